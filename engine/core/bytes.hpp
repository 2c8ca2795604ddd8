#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace rasterproc {

constexpr std::uint64_t kib = 1024;
constexpr std::uint64_t mib = 1024 * kib;
constexpr std::uint64_t gib = 1024 * mib;

using Buffer = std::vector<std::byte>;

/// A byte count that sticks at its largest value instead of wrapping, so that an absurd request is
/// over every limit.
class Bytes {
 public:
  constexpr Bytes() = default;
  constexpr explicit Bytes(std::uint64_t count) : count_(count) {}

  [[nodiscard]] constexpr std::uint64_t count() const { return count_; }

  constexpr Bytes operator+(Bytes other) const {
    return Bytes(other.count_ > most - count_ ? most : count_ + other.count_);
  }
  /// `times` must not be negative.
  constexpr Bytes operator*(std::int64_t times) const {
    const auto factor = static_cast<std::uint64_t>(times);
    return Bytes(factor != 0 && count_ > most / factor ? most : count_ * factor);
  }
  constexpr Bytes& operator+=(Bytes other) { return *this = *this + other; }
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that a defaulted <=> compares with
  constexpr auto operator<=>(const Bytes&) const = default;

 private:
  static constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t count_ = 0;
};

}  // namespace rasterproc
