#include "raster/typed_plane.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "core/vectorised.hpp"

namespace rasterproc {
namespace {

template <typename From, typename To>
RP_VECTORISED void convert_row(const From* from, std::int64_t count, From missing, To marker,
                               To* to) {
  for (std::int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_floating_point_v<From>) {
      to[i] = static_cast<To>(std::isnan(from[i]) ? static_cast<From>(marker) : from[i]);
    } else {
      const auto value = static_cast<To>(from[i]);
      to[i] = from[i] == missing ? marker : value;
    }
  }
}

template <typename To>
void convert_plane(const TypedPlane& from, const TypedPlane& to) {
  const Rect& cells = from.cells;
  with_type(from.type, [&]<typename From>(From) {
    for (std::int64_t y = cells.y; y < cells.bottom(); ++y) {
      convert_row(from.at<From>(cells.x, y), cells.width, static_cast<From>(missing_in(from.type)),
                  static_cast<To>(missing_in(to.type)), to.at<To>(cells.x, y));
    }
  });
}

template <typename Real>
RP_VECTORISED PixelType narrowest_for_reals(const TypedPlane& plane) {
  constexpr auto missing_byte = static_cast<float>(missing_in(PixelType::uint8));
  int needs_float = 0;
  int needs_double = 0;
  for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
    if ((sizeof(Real) == sizeof(float) ? needs_float : needs_double) != 0) break;
    for (const Real value :
         std::span(plane.at<Real>(plane.cells.x, y), static_cast<std::size_t>(plane.cells.width))) {
      const auto single = static_cast<float>(value);
      constexpr float whole_from = 1 << 23;  // adding it rounds a small number
      // The bits of a negative number, of -0 too, are above those of any byte.
      const int is_large =
          std::bit_cast<std::uint32_t>(single) >= std::bit_cast<std::uint32_t>(missing_byte);
      const int is_valid = value == value;  // NOLINT(misc-redundant-expression): this vectorises
      needs_float |=
          is_valid & (is_large | static_cast<int>(single + whole_from - whole_from != single));
      needs_double |= is_valid & static_cast<int>(single != value);
    }
  }
  if (needs_double != 0) return PixelType::float64;
  return needs_float != 0 ? PixelType::float32 : PixelType::uint8;
}

}  // namespace

void copy_plane(const TypedPlane& from, const TypedPlane& to) {
  if (from.type == to.type) {
    const Rect& cells = from.cells;
    with_type(from.type, [&]<typename T>(T) {
      for (std::int64_t y = cells.y; y < cells.bottom(); ++y)
        std::copy_n(from.at<T>(cells.x, y), cells.width, to.at<T>(cells.x, y));
    });
  } else if (to.type == PixelType::uint8) {
    convert_plane<std::uint8_t>(from, to);
  } else {
    to.type == PixelType::float32 ? convert_plane<float>(from, to)
                                  : convert_plane<double>(from, to);
  }
}

PixelType narrowest_type(const TypedPlane& plane) {
  if (!is_floating(plane.type)) return plane.type;
  return plane.type == PixelType::float32 ? narrowest_for_reals<float>(plane)
                                          : narrowest_for_reals<double>(plane);
}

}  // namespace rasterproc
