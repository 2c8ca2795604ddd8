#include "raster/ground_metric.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rasterproc {

GroundMetric::GroundMetric(const Grid& grid, const Places* true_ground)
    : steps_(grid.transform.value_or(GeoTransform{0, 1, 0, 0, 0, 1})),
      ellipsoid_(grid.transform ? grid.crs.ellipsoid : std::nullopt),
      true_ground_(ellipsoid_ ? nullptr : true_ground) {
  for (double& step : steps_) step *= grid.transform ? grid.crs.unit : 1;
  const double radius = ellipsoid_ ? ellipsoid_->semi_major_metres : 1;
  unit_square_metres_ = std::abs(steps_[1] * steps_[5] - steps_[2] * steps_[4]) * radius * radius;
}

// Gauss's rule of three points is within 10^-9 for a cell of 10 degrees.
double GroundMetric::area_on_ellipsoid(double column, double row) const {
  constexpr double pole = std::numbers::pi / 2;
  const Ellipsoid& ellipsoid = ellipsoid_.value();
  const double middle = map_position(steps_, column + 0.5, row + 0.5)[1];
  const double height = std::hypot(steps_[4], steps_[5]);
  const double south = std::clamp(middle - height / 2, -pole, pole);
  const double north = std::clamp(middle + height / 2, -pole, pole);
  double mean = 0;
  for (const double side : {-1.0, 0.0, 1.0}) {
    const auto [east_metres, north_metres] =
        radians_at(ellipsoid, std::lerp(south, north, 0.5 + side * std::sqrt(0.15)));
    mean += east_metres * north_metres * (side == 0 ? 8 : 5) / 18;
  }
  const double share_on_globe = std::abs(middle) + height / 2 > pole ? (north - south) / height : 1;
  return mean * share_on_globe / (ellipsoid.semi_major_metres * ellipsoid.semi_major_metres);
}

void GroundMetric::fill_true_areas(const Rect& cells, std::span<double> areas,
                                   std::int64_t pitch) const {
  const std::int64_t step = true_ground_->step();
  const Rect nodes{cells.x / step, cells.y / step, (cells.right() - 1) / step - cells.x / step + 2,
                   (cells.bottom() - 1) / step - cells.y / step + 2};
  std::vector<Position> points;
  for (std::int64_t y = nodes.y; y < nodes.bottom(); ++y) {
    for (std::int64_t x = nodes.x; x < nodes.right(); ++x)
      points.push_back({static_cast<double>(x * step) + 0.5, static_cast<double>(y * step) + 0.5});
  }
  std::vector<double> at_nodes;
  for (const auto& [latitude, longitude, right, down] : true_ground_->at(points))
    at_nodes.push_back(std::abs(right[0] * down[1] - right[1] * down[0]) / unit_square_metres_);
  // A node beside the cell may be off the globe, and then must not count.
  const auto between = [step](double from, double to, std::int64_t cell) {
    const double share = static_cast<double>(cell % step) / static_cast<double>(step);
    return std::isnan(to) || std::isnan(from) ? std::fmax(from, share > 0 ? to : from)
                                              : from + (to - from) * share;
  };
  for (std::int64_t y = cells.y; y < cells.bottom(); ++y) {
    for (std::int64_t x = cells.x; x < cells.right(); ++x) {
      const double* node =
          at_nodes.data() + (y / step - nodes.y) * nodes.width + x / step - nodes.x;
      const double area = between(between(node[0], node[1], x),
                                  between(node[nodes.width], node[nodes.width + 1], x), y);
      areas[static_cast<std::size_t>((y - cells.y) * pitch + x - cells.x)] = std::fmax(area, 0);
    }
  }
}

void GroundMetric::fill_areas(const Rect& cells, std::span<double> areas,
                              std::int64_t pitch) const {
  if (true_ground_ != nullptr) return fill_true_areas(cells, areas, pitch);
  for (std::int64_t y = 0; y < cells.height; ++y) {
    double area = 1;
    for (std::int64_t x = 0; x < cells.width; ++x) {
      if (ellipsoid_ && (x == 0 || steps_[4] != 0))
        area =
            area_on_ellipsoid(static_cast<double>(cells.x + x), static_cast<double>(cells.y + y));
      areas[static_cast<std::size_t>(y * pitch + x)] = area;
    }
  }
}

double GroundMetric::metres_between(const Position& from, const Position& to) const {
  const Position middle{(from[0] + to[0]) / 2, (from[1] + to[1]) / 2};
  Position right{steps_[1], steps_[4]};
  Position down{steps_[2], steps_[5]};
  if (ellipsoid_) {
    const auto [east, north] =
        radians_at(*ellipsoid_, map_position(steps_, middle[0], middle[1])[1]);
    right = {right[0] * east, right[1] * north};
    down = {down[0] * east, down[1] * north};
  } else if (true_ground_ != nullptr) {
    const Place place = true_ground_->at({middle})[0];
    right = place.right;
    down = place.down;
  }
  const Position way{to[0] - from[0], to[1] - from[1]};
  return std::hypot(way[0] * right[0] + way[1] * down[0], way[0] * right[1] + way[1] * down[1]);
}

}  // namespace rasterproc
