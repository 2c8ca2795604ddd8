#pragma once

// The built-in kernels by their definitions, in double precision. Cells measure 2 x 3 m.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <string>
#include <vector>

#include "support/cells.hpp"

namespace rasterproc::test {

constexpr double degree = std::numbers::pi / 180;

/// A 3 x 3 window, north row first, with its gradient and shading on cells of 2 x 3 m.
struct Window3x3 {
  Window3x3(const Cells& dem, std::int64_t x, std::int64_t y) {
    for (std::size_t k = 0; k < 9; ++k)
      z[k] = dem.at(x + static_cast<int>(k % 3) - 1, y + static_cast<int>(k / 3) - 1);
    const double gap = 0 * std::accumulate(z.begin(), z.end(), 0.0);
    for (double& value : z) value += gap;
    p = (z[2] - z[0] + 2 * (z[5] - z[3]) + z[8] - z[6]) / 16;
    q = (z[0] - z[6] + 2 * (z[1] - z[7]) + z[2] - z[8]) / 24;
  }

  [[nodiscard]] double slope() const { return std::atan(std::hypot(p, q)); }
  [[nodiscard]] double aspect() const {
    return std::fmod(std::atan2(-p, -q) + 360 * degree, 360 * degree);
  }
  [[nodiscard]] double light(double azimuth) const {
    return std::cos(slope()) * std::sin(30 * degree) +
           std::sin(slope()) * std::cos(30 * degree) * std::cos(azimuth * degree - aspect());
  }
  [[nodiscard]] double sum(const std::function<double(double)>& of_difference) const {
    double total = 0;
    for (const double value : z) total += of_difference(value - z[4]);
    return total;
  }

  [[nodiscard]] double shade(double azimuth) const {
    return 1 + 254 * std::max(0.0, light(azimuth));
  }
  [[nodiscard]] double ruggedness() const {
    return std::sqrt(sum([](double d) { return d * d; }));
  }
  [[nodiscard]] double position() const { return -sum(std::identity()) / 8; }
  [[nodiscard]] double roughness() const { return std::ranges::max(z) - std::ranges::min(z); }
  [[nodiscard]] double profile_curvature() const {
    const double r = (z[3] - 2 * z[4] + z[5]) / 4;
    const double t = (z[1] - 2 * z[4] + z[7]) / 9;
    const double s = (z[2] + z[6] - z[0] - z[8]) / 24;
    const double g = p * p + q * q;
    return -(p * p * r + 2 * p * q * s + q * q * t) / (g * std::pow(1 + g, 1.5));
  }

  std::array<double, 9> z{};
  double p;
  double q;
};

/// The window that `--compute-edges` makes: any gap that is left takes the centre's value.
Window3x3 window_with_edges(const Cells& dem, Point at);

/// A formula of each cell's window, which is missing where a cell of that is.
Cells of_windows(const Cells& dem, const std::function<double(const Window3x3&)>& formula);

/// With `fill`, a missing cell gets the statistic too. `percent` is for "percentile".
Cells focal(const Cells& cells, const std::string& stat, double radius, bool circle,
            bool fill = false, double percent = 50);
Cells series(const std::vector<Cells>& layers, const std::string& stat, double percent = 50);
Cells fill_voids(const Cells& cells, double radius);
/// One step of `smooth`.
Cells diffused(const Cells& cells, double contrast);
Cells gaussian(const Cells& cells, double sigma);
Cells local_relief(const Cells& cells, double radius);
Cells convolved(const Cells& cells, const Cells& weights);

/// The mean over all rays of a term of the lowest and the highest angle along each, in radians.
Cells mean_over_rays(const Cells& dem, int radius, int directions,
                     const std::function<double(double, double)>& term);
/// Ground that is less than `nearest` cells away is passed over.
Cells sky_view(const Cells& dem, int radius, int directions, int nearest = 1);
Cells local_dominance(const Cells& dem, int nearest, int farthest, double height);
Cells geomorphons(const Cells& dem, int radius, double flat_degrees);
Cells shadow(const Cells& dem, double azimuth, double altitude, double radius);

/// A hillshade from 1 to 255, with the default sun and its edges computed.
Cells hillshade_with_edges(const Cells& dem);
Cells vat(const Cells& dem, const std::string& preset);
/// One channel, unrounded, from squares whose radius is 1 to `count` times `step`.
Cells mstp(const Cells& dem, std::int64_t step, std::int64_t count, double lightness);

/// A value of a cell, and what one channel of a colour ramp holds for it.
struct RampStop {
  double value;
  double level;
};

/// One channel of color_relief, unrounded. The stops are in rising order.
Cells blended(const Cells& cells, const std::vector<RampStop>& stops);
/// The lowest and the highest valid value.
std::pair<double, double> range_of(const Cells& cells);
/// Each row is a low bound, a high bound and a class.
Cells reclassified(const Cells& cells, const std::vector<std::array<double, 3>>& rows);

}  // namespace rasterproc::test
