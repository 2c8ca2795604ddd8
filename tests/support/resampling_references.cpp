#include "support/resampling_references.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace rasterproc::test {
namespace {

using Corner = std::array<double, 2>;
using Outline = std::vector<Corner>;

/// The part of an outline on the `side` (1 or -1) of a line across an axis.
Outline clipped(const Outline& outline, std::size_t axis, double at, double side) {
  Outline kept;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Corner a = outline[i];
    const Corner b = outline[(i + 1) % outline.size()];
    const double share = (at - a[axis]) / (b[axis] - a[axis]);
    if (side * (a[axis] - at) >= 0) kept.push_back(a);
    if (share > 0 && share < 1)
      kept.push_back({std::lerp(a[0], b[0], share), std::lerp(a[1], b[1], share)});
  }
  return kept;
}

double share_of_cell(Outline outline, double x, double y) {
  outline =
      clipped(clipped(clipped(clipped(outline, 0, x, 1), 0, x + 1, -1), 1, y, 1), 1, y + 1, -1);
  double twice = 0;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Corner next = outline[(i + 1) % outline.size()];
    twice += (outline[i][0] - x) * (next[1] - y) - (outline[i][1] - y) * (next[0] - x);
  }
  return std::abs(twice) / 2;
}

/// Calls `action(value, column, row)` for the valid cells within `reach` of a point, in row order.
void for_cells_round(const Cells& source, Corner point, double reach, const auto& action) {
  const auto cell = [](double along) { return static_cast<std::int64_t>(std::floor(along)); };
  for (auto y = std::max<std::int64_t>(0, cell(point[1] - reach));
       y < source.size.height && y <= cell(point[1] + reach); ++y) {
    for (auto x = std::max<std::int64_t>(0, cell(point[0] - reach));
         x < source.size.width && x <= cell(point[0] + reach); ++x) {
      if (!std::isnan(source.at(x, y)))
        action(source.at(x, y), static_cast<double>(x), static_cast<double>(y));
    }
  }
}

double under_outline(const Cells& source, const Outline& outline, Resampling method) {
  const double diagonal = std::hypot(outline[2][0] - outline[0][0], outline[2][1] - outline[0][1]);
  double sum = 0;
  double area = 0;
  std::map<double, int> counts;
  double mode = missing;
  for_cells_round(source, outline[0], 2 * diagonal, [&](double value, double x, double y) {
    const double share = share_of_cell(outline, x, y);
    sum += share * value;
    area += share;
    if (share < 1e-4) return;
    const int most = counts.empty() ? 0 : counts[mode];
    if (++counts[value] > most) mode = value;
  });
  if (counts.empty()) return missing;
  if (method == Resampling::sum) return sum;
  if (method == Resampling::average) return sum / area;
  if (method == Resampling::mode) return mode;
  return method == Resampling::min ? counts.begin()->first : counts.rbegin()->first;
}

double filter_weight(double way, bool is_cubic) {
  if (!is_cubic) return std::max(0.0, 1 - way);
  if (way <= 1) return (1.5 * way - 2.5) * way * way + 1;
  return way <= 2 ? ((-0.5 * way + 2.5) * way - 4) * way + 2 : 0;
}

double round_centre(const Cells& source, Corner centre, Corner scale, Resampling method) {
  double nearest = missing;
  for_cells_round(source, {centre[0] + 5e-8, centre[1] + 5e-8}, 0,
                  [&](double value, double, double) { nearest = value; });
  if (method == Resampling::nearest || std::isnan(nearest)) return nearest;
  const bool is_widened = std::min(scale[0], scale[1]) < 0.95;
  for (double& each : scale) each = is_widened ? std::min(each, 1.0) : 1;
  int cells = 0;
  for_cells_round(source, {std::floor(centre[0] + 0.5), std::floor(centre[1] + 0.5)}, 1.5,
                  [&](double, double, double) { ++cells; });
  const bool is_cubic = method == Resampling::cubic && (is_widened || cells == 16);
  double sum = 0;
  double weights = 0;
  for_cells_round(
      source, centre, 3 / std::min(scale[0], scale[1]), [&](double value, double x, double y) {
        const double weight = filter_weight(std::abs(x + 0.5 - centre[0]) * scale[0], is_cubic) *
                              filter_weight(std::abs(y + 0.5 - centre[1]) * scale[1], is_cubic);
        sum += weight * value;
        weights += weight;
      });
  return sum / weights;
}

}  // namespace

Cells resampled(const Cells& source, const GeoTransform& from, Size size, const GeoTransform& to,
                Resampling method) {
  const auto on_source = [&](double column, double row) {
    const double x = to[0] + column * to[1] + row * to[2] - from[0];
    const double y = to[3] + column * to[4] + row * to[5] - from[3];
    const double area = from[1] * from[5] - from[2] * from[4];
    return Corner{(x * from[5] - y * from[2]) / area, (y * from[1] - x * from[4]) / area};
  };
  const auto scale = [&](std::size_t axis) {
    return 1 / std::hypot(on_source(1, 0)[axis] - on_source(0, 0)[axis],
                          on_source(0, 1)[axis] - on_source(0, 0)[axis]);
  };
  return surface(size, [&](double x, double y) {
    if (method <= Resampling::cubic)
      return round_centre(source, on_source(x + 0.5, y + 0.5), {scale(0), scale(1)}, method);
    return under_outline(
        source,
        {on_source(x, y), on_source(x + 1, y), on_source(x + 1, y + 1), on_source(x, y + 1)},
        method);
  });
}

}  // namespace rasterproc::test
