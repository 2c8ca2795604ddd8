#include "whole/sites.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc::operations {
namespace {

std::optional<Point> cell_holding(const Position& point, Size raster, std::int64_t period) {
  const auto [x, y] = snapped_to_sides(point);
  if (x < 0 || y < 0 || x >= static_cast<double>(raster.width) ||
      y >= static_cast<double>(raster.height))
    return std::nullopt;
  const auto column = static_cast<std::int64_t>(x);
  return Point{period > 0 ? column % period : column, static_cast<std::int64_t>(y)};
}

std::string extent_text(const Grid& grid) {
  const GeoTransform transform = with_transform(grid).transform.value();
  const Position first = map_position(transform, 0, 0);
  const Position last = map_position(transform, static_cast<double>(grid.size.width),
                                     static_cast<double>(grid.size.height));
  return fmt::format("which reaches from {:.9g},{:.9g} to {:.9g},{:.9g}{}", first[0], first[1],
                     last[0], last[1], grid.crs.name.empty() ? "" : " in '" + grid.crs.name + "'");
}

/// Those of a feature's points that lie on the raster.
std::vector<Sites::Spot> spots_of(const Features::Placed& placed, Size raster,
                                  std::int64_t period) {
  if (placed.dimension != 0)
    fail(ErrorKind::input, "it {}, and must be a point",
         placed.dimension < 0    ? "has no shape"
         : placed.dimension == 1 ? "is a line"
                                 : "is a polygon");
  std::vector<Sites::Spot> spots;
  for (const Position& point : placed.shape.points) {
    const std::optional<Point> cell = cell_holding(point, raster, period);
    if (!cell || (!spots.empty() && spots.back().cell == cell)) continue;
    const double turns = std::floor(snapped_to_sides(point)[0]) - static_cast<double>(cell->x);
    spots.push_back({{point[0] - turns, point[1]}, *cell, placed.number, placed.id});
  }
  return spots;
}

}  // namespace

Sites::Sites(Features& features, Wanted wanted, const Grid& grid, std::int64_t period,
             const Location& folder, JobContext& context)
    : path_(features.name().path), noun_(features.noun()), shapes_(whole(grid.size), folder) {
  const std::string outside = fmt::format(
      "lies outside the raster, {}; check its coordinates and their CRS{}", extent_text(grid),
      grid.crs.ellipsoid ? "" : ". Degrees need a table with the columns lon and lat");
  std::vector<std::int64_t> passed_over;
  std::size_t count = 0;
  features.place(grid, {}, context, [&](const Features::Placed& placed) {
    ++count;
    if (wanted == Wanted::shapes) shapes_.add(placed.number, placed.shape);
    if (wanted == Wanted::shapes && placed.dimension != 0) return;
    const std::size_t before = spots_.size();
    std::ranges::copy(spots_of(placed, grid.size, period), std::back_inserter(spots_));
    if (wanted == Wanted::one_point && spots_.size() > before + 1)
      fail(ErrorKind::input, "it has several points, and must have one");
    if (spots_.size() > before) return;
    if (wanted != Wanted::some_points)
      fail(ErrorKind::input, "it {}. To leave features out, add |where= to the file's name",
           outside);
    passed_over.push_back(placed.id);
  });
  shapes_.finish();
  bool is_any_inside = wanted != Wanted::shapes;
  shapes_.find(whole(grid.size), [&](ShapeIndex::Parts) { is_any_inside = true; });
  if (count == 0 && wanted != Wanted::shapes) fail(ErrorKind::input, "{} has no point", path_);
  if (!is_any_inside) context.warn("no feature of {} lies on the raster; check their CRS", path_);
  if (passed_over.empty()) return;
  if (spots_.empty()) fail(ErrorKind::input, "{} {}: it {}", noun_, passed_over[0], outside);
  context.warn("{} {} lies outside the raster, and is left out{}", noun_, passed_over[0],
               and_others(std::ssize(passed_over) - 1));
}

std::string Sites::name_of(const Spot& spot) const { return fmt::format("{} {}", noun_, spot.id); }

void Sites::for_each_cell(const Rect& cells,
                          const std::function<void(Point, std::size_t)>& visit) const {
  shapes_.find(cells, [&](ShapeIndex::Parts parts) {
    for (const ShapeIndex::Part* part : parts) {
      burn(shapes_, *part, cells, Burning::centres, [&](const Rect& run) {
        for (std::int64_t x = run.x; x < run.right(); ++x) visit({x, run.y}, part->shape);
      });
    }
  });
}

std::string and_others(std::int64_t count) {
  return count > 0 ? fmt::format(", as {} {} more", count > 1 ? "are" : "is", count) : "";
}

}  // namespace rasterproc::operations
