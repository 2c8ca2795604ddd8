#include "raster/source_window.hpp"

#include <algorithm>
#include <cmath>

#include "core/rect.hpp"

namespace rasterproc {
namespace {

/// Beyond every raster, and near enough for a window's width to fit an int.
constexpr double farthest_source_cell = 1e9;

/// The least box round the used footprints of some cells.
struct FootprintBounds {
  Position low{HUGE_VAL, HUGE_VAL};
  Position high{-HUGE_VAL, -HUGE_VAL};
  double column = NAN;  ///< See SourceWindow::column.
};

FootprintBounds bounds_of_footprints(const Footprints& footprints, const Rect& cells,
                                     const SourcePlane& plane) {
  FootprintBounds bounds;
  const auto add = [&](Position position) {
    if (footprints.may_jump && std::isnan(bounds.column)) bounds.column = position[0];
    const double column = plane.beside(position[0], bounds.column);
    bounds.low = {std::min(bounds.low[0], column), std::min(bounds.low[1], position[1])};
    bounds.high = {std::max(bounds.high[0], column), std::max(bounds.high[1], position[1])};
  };
  for (std::int64_t y = cells.y; y < cells.bottom(); ++y) {
    for (std::int64_t x = cells.x; x < cells.right(); ++x) {
      if (footprints.is_used[footprints.index_of(x, y)] == 0) continue;
      add(footprints.start(x, y));
      if (footprints.are_boxes) add(footprints.end(x, y));
    }
  }
  return bounds;
}

Rect cells_within(const FootprintBounds& bounds) {
  const auto cell = [](double position) {
    return static_cast<std::int64_t>(
        std::floor(std::clamp(position, -farthest_source_cell, farthest_source_cell)));
  };
  return enclosing({cell(bounds.low[0]), cell(bounds.low[1]), 1, 1},
                   {cell(bounds.high[0]), cell(bounds.high[1]), 1, 1});
}

std::array<Rect, 2> halves_of_cells(const Rect& cells) {
  const auto [x, y, width, height] = cells;
  if (width > height)
    return {Rect{x, y, width / 2, height}, Rect{x + width / 2, y, width - width / 2, height}};
  return {Rect{x, y, width, height / 2}, Rect{x, y + height / 2, width, height - height / 2}};
}

Position point_in_cell(const Rect& cells, std::int64_t x, std::int64_t y, double fraction) {
  return {static_cast<double>(cells.x + x) + fraction, static_cast<double>(cells.y + y) + fraction};
}

}  // namespace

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

double SourcePlane::off_pole(double row) const {
  const double last = static_cast<double>(size_.height) - 1e-6;
  if (has_pole_above_ && row < 0 && row >= -grid_tolerance_cells) return 0;
  return has_pole_below_ && row > last && row <= last + grid_tolerance_cells ? last : row;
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

Footprints footprints_of(const Rect& cells, bool are_boxes, bool may_jump, const SourcePlane& plane,
                         const ToSource& to_source) {
  Footprints result{cells.size(), are_boxes, may_jump && plane.period() != 0};
  const Size points = result.points();
  result.positions.reserve(static_cast<std::size_t>(points.width * points.height));
  for (std::int64_t y = 0; y < points.height; ++y) {
    for (std::int64_t x = 0; x < points.width; ++x)
      result.positions.push_back(point_in_cell(cells, x, y, are_boxes ? 0 : 0.5));
  }
  to_source(result.positions);
  if (!are_boxes) {
    for (Position& centre : result.positions) centre[1] = plane.off_pole(centre[1]);
  }
  result.is_used.reserve(static_cast<std::size_t>(cells.area()));
  for (std::int64_t y = 0; y < cells.height; ++y) {
    for (std::int64_t x = 0; x < cells.width; ++x)
      result.is_used.push_back(std::isnan(result.start(x, y)[0] + result.end(x, y)[0]) ? 0 : 1);
  }
  return result;
}

std::optional<Footprints> take_broken_boxes(Footprints& boxes, const Rect& cells,
                                            double usual_cells, const SourcePlane& plane,
                                            const ToSource& to_source) {
  const auto step = [&](Position from, Position to) {
    return Position{plane.beside(to[0], from[0]) - from[0], to[1] - from[1]};
  };
  const auto squared = [](Position side) { return side[0] * side[0] + side[1] * side[1]; };
  std::optional<Footprints> centres;
  for (std::int64_t y = 0; y < cells.height; ++y) {
    std::vector<std::int64_t> doubtful;
    std::vector<Position> positions;
    for (std::int64_t x = 0; x < cells.width; ++x) {
      if (squared(step(boxes.start(x, y), boxes.end(x, y))) <= usual_cells * usual_cells) continue;
      doubtful.push_back(x);
      positions.push_back(point_in_cell(cells, x, y, 0.5));
    }
    to_source(positions);
    for (std::size_t i = 0; i < doubtful.size(); ++i) {
      const std::int64_t x = doubtful[i];
      const Position diagonal = step(boxes.start(x, y), boxes.end(x, y));
      const Position half = step(boxes.start(x, y), positions[i]);
      // The centre of a sound box is near the middle of its diagonal.
      const Position miss{half[0] - diagonal[0] / 2, half[1] - diagonal[1] / 2};
      if (16 * squared(miss) <= squared(diagonal)) continue;
      const std::size_t index = boxes.index_of(x, y);
      boxes.is_used[index] = 0;
      if (std::isnan(positions[i][0])) continue;
      if (!centres) {
        const std::size_t count = boxes.is_used.size();
        centres = Footprints{boxes.size, false, boxes.may_jump,
                             std::vector(count, Position{NAN, NAN}), std::vector<char>(count)};
      }
      centres->positions[index] = {positions[i][0], plane.off_pole(positions[i][1])};
      centres->is_used[index] = 1;
    }
  }
  return centres;
}

std::vector<SourceWindow> source_windows(const Footprints& footprints, const SourcePlane& plane,
                                         Halo reach, std::int64_t most_cells) {
  std::vector<SourceWindow> windows;
  std::vector<Rect> waiting{whole(footprints.size)};
  while (!waiting.empty()) {
    const Rect cells = waiting.back();
    waiting.pop_back();
    const FootprintBounds bounds = bounds_of_footprints(footprints, cells, plane);
    if (bounds.low[0] > bounds.high[0]) continue;
    Rect source = plane.trimmed(grown(cells_within(bounds), reach));
    const bool is_too_large = source.area() > most_cells;
    // Within half a turn, no box can have its two corners at opposite ends of the window.
    const bool may_tear =
        footprints.are_boxes && footprints.may_jump &&
        2 * (bounds.high[0] - bounds.low[0]) >= static_cast<double>(plane.period());
    if (cells.area() > 1 && (is_too_large || may_tear)) {
      for (const Rect& half : halves_of_cells(cells)) waiting.push_back(half);
      continue;
    }
    // A cell that is wider than the globe reads the raster once.
    if (is_too_large && plane.period() != 0 && source.width > plane.period())
      source = intersection(source, whole(plane.size()));
    if (!source.empty()) windows.push_back({cells, source, bounds.column});
  }
  return windows;
}

}  // namespace rasterproc
