#include "resample/source_plane.hpp"

#include <algorithm>
#include <cmath>

#include "core/rect.hpp"

namespace rasterproc {

SourcePlane::SourcePlane(const Grid& grid, std::optional<double> turn) : size_(grid.size) {
  if (!turn || !grid.transform || (*grid.transform)[4] != 0) return;
  const GeoTransform& t = *grid.transform;
  if (grid.crs.ellipsoid) {
    const auto is_pole = [&](std::int64_t row) {
      const double latitude = t[3] + static_cast<double>(row) * t[5];
      return std::abs(std::abs(latitude) - *turn / 4) <= grid_tolerance_cells * std::abs(t[5]);
    };
    has_pole_above_ = is_pole(0);
    has_pole_below_ = is_pole(size_.height);
  }
  turn_columns_ = *turn / std::abs(t[1]);
  if (turn_columns_ < 1 || turn_columns_ > 1e15) return;
  if (std::abs(turn_columns_ - std::round(turn_columns_)) <= grid_tolerance_cells)
    turn_columns_ = std::round(turn_columns_);
  period_ = static_cast<std::int64_t>(std::ceil(turn_columns_));
  first_ = (size_.width - period_) / 2;
}

double SourcePlane::on_plane(double column) const {
  const double lack = static_cast<double>(period_) - turn_columns_;
  if (period_ == 0 || lack == 0) return column;
  return column + lack * std::floor((column - static_cast<double>(first_)) / turn_columns_);
}

double SourcePlane::beside(double column, double other) const {
  const auto period = static_cast<double>(period_);
  const bool is_far = period_ != 0 && std::abs(other - column) > period / 2;
  return is_far ? column + period * std::round((other - column) / period) : column;
}

std::int64_t SourcePlane::repeated(std::int64_t column) const {
  return period_ == 0 ? column : first_ + modulo(column - first_, period_);
}

bool SourcePlane::holds(Position position) const {
  const auto width = static_cast<double>(size_.width);
  const double column = beside(position[0], width / 2);
  return column >= 0 && column <= width && position[1] >= 0 &&
         position[1] <= static_cast<double>(size_.height);
}

Rect SourcePlane::trimmed(Rect window) const {
  if (period_ == 0) return intersection(window, whole(size_));
  const std::int64_t first = repeated(window.x);
  const std::int64_t last = repeated(window.right() - 1);
  const std::int64_t before = first < 0 || first >= size_.width ? modulo(-first, period_) : 0;
  const std::int64_t after =
      last < 0 || last >= size_.width ? modulo(last - (size_.width - 1), period_) : 0;
  return intersection(window, {window.x + before, 0, window.width - before - after, size_.height});
}

void SourcePlane::for_each_part(const Rect& window,
                                const std::function<void(const Rect&, std::int64_t)>& visit) const {
  const Rect own =
      period_ == 0 ? whole(size_) : intersection(whole(size_), {first_, 0, period_, size_.height});
  for (std::int64_t shift = window.x - repeated(window.x); shift + own.x < window.right();
       shift += period_) {
    const Rect cells = intersection(own, moved(window, -shift, 0));
    if (!cells.empty()) visit(cells, shift);
    if (period_ == 0) break;
  }
}

}  // namespace rasterproc
