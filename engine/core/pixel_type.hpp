#pragma once

#include <cstddef>
#include <cstdint>

#include "rasterproc/types.hpp"

namespace rasterproc {

/// Calls `action` with a zero of the C++ type that stores `type`.
template <typename Action>
constexpr auto with_type(PixelType type, const Action& action) {
  // clang-format off
  switch (type) {
    case PixelType::uint8:   return action(std::uint8_t{});
    case PixelType::int8:    return action(std::int8_t{});
    case PixelType::uint16:  return action(std::uint16_t{});
    case PixelType::int16:   return action(std::int16_t{});
    case PixelType::uint32:  return action(std::uint32_t{});
    case PixelType::int32:   return action(std::int32_t{});
    case PixelType::uint64:  return action(std::uint64_t{});
    case PixelType::int64:   return action(std::int64_t{});
    case PixelType::float32: return action(float{});
    case PixelType::float64: break;
  }
  // clang-format on
  return action(double{});
}

template <typename Action>
constexpr auto with_type(Precision precision, const Action& action) {
  return precision == Precision::float32 ? action(float{}) : action(double{});
}

/// The bytes in one value of a PixelType or a Precision.
constexpr std::size_t size_of(auto type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}

constexpr bool is_floating(PixelType type) {
  return type == PixelType::float32 || type == PixelType::float64;
}

/// Whether a float holds every value of the type.
constexpr bool fits_float(PixelType type) {
  return size_of(type) < 4 || type == PixelType::float32;
}

inline double as_double(const NoData& value) {
  return std::visit([](auto number) { return static_cast<double>(number); }, value);
}

/// Whether `value` can be stored: exactly in an integer type, after rounding in a floating one.
bool holds(PixelType type, const NoData& value);

/// The type of a kernel's `real`.
constexpr PixelType real_type(Precision precision) {
  return precision == Precision::float32 ? PixelType::float32 : PixelType::float64;
}

}  // namespace rasterproc
