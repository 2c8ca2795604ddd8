#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace rasterproc::operations {

/// Turns reals into integers, whose sums are the same in any order. The unit is the least in which
/// no sum of some known numbers can overflow.
class FixedPoint {
 public:
  /// The numbers, counted by their exponents. That too is the same in any order.
  class Census {
   public:
    void add(double number, std::int64_t times = 1) {
      counts_[std::bit_cast<std::uint64_t>(number) >> 52 & 0x7ff] += times;
    }
    Census& operator+=(const Census& other) {
      for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
      return *this;
    }
    /// No sum of the numbers' magnitudes is above it.
    [[nodiscard]] double bound() const {
      double sum = 0;
      for (int exponent = -1022; const std::int64_t count : counts_)
        sum += std::ldexp(static_cast<double>(count), exponent++);
      return sum;
    }

   private:
    std::array<std::int64_t, 2048> counts_{};
  };

  explicit FixedPoint(const Census& census)
      : unit_(std::ldexp(1.0, std::clamp(std::ilogb(census.bound() + 0x1p-900), -900, 1024) - 61)),
        units_in_one_(1 / unit_) {}

  [[nodiscard]] std::int64_t fixed(double number) const {
    return static_cast<std::int64_t>(number * units_in_one_);
  }
  [[nodiscard]] double real(std::int64_t units) const { return static_cast<double>(units) * unit_; }

 private:
  double unit_;
  double units_in_one_;
};

}  // namespace rasterproc::operations
