#pragma once

#include <cmath>
#include <cstdint>
#include <random>

#include "rasterproc/geometry.hpp"

namespace rasterproc::test {

/// Seeded random numbers for property tests.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }
  /// A number for which each order of magnitude is as likely as any other.
  std::int64_t spread(double least, double most) {
    return std::llround(
        std::exp(std::uniform_real_distribution(std::log(least), std::log(most))(random_)));
  }
  bool one_in(std::int64_t count) { return between(1, count) == 1; }
  Size size(std::int64_t most) { return {between(1, most), between(1, most)}; }
  Rect window(Size raster) {
    const std::int64_t x = between(0, raster.width - 1);
    const std::int64_t y = between(0, raster.height - 1);
    return {x, y, between(1, raster.width - x), between(1, raster.height - y)};
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace rasterproc::test
