#include "job/longitudes.hpp"

#include <algorithm>
#include <cmath>

#include "core/rect.hpp"
#include "job/selection.hpp"

namespace rasterproc {
namespace {

Rect with_columns_of(const Rect& columns, const Rect& rows) {
  return {columns.x, rows.y, columns.width, rows.height};
}

/// The cells of the job's box, at the longitudes that were given, if it crosses the grid's seam.
std::optional<Rect> box_across_seam(const Job& job, const Grid& grid, std::int64_t turn) {
  const BoundingBox box = box_on(grid, job.bbox.value(), job.bbox_crs, job.inputs[0].name());
  if (!is_in_longitudes(box, grid.crs)) return std::nullopt;
  const Rect given = cells_of_box(box, grid);
  const bool lies_within = modulo(given.x, turn) + given.width <= grid.size.width;
  const bool covers_all = given.x <= 0 && given.right() >= turn;
  return lies_within || covers_all ? std::nullopt : std::optional(given);
}

/// The fewest columns that hold the job's polygons, if those lie across the grid's seam: they touch
/// it from both sides, or leave over half the globe free between them.
std::optional<Rect> polygons_across_seam(const Job& job, const Grid& grid, std::int64_t turn) {
  std::vector<std::pair<std::int64_t, std::int64_t>> spans;
  JobContext silent;
  for_each_cutline_shape(job, grid, silent, [&](const Shape& shape) {
    for (const Polygon& polygon : shape.polygons) {
      const Rect cells = intersection(cells_round(polygon), {0, 0, turn, grid.size.height});
      if (!cells.empty()) spans.emplace_back(cells.x, cells.right());
    }
  });
  if (spans.empty()) return std::nullopt;
  std::ranges::sort(spans);
  std::int64_t reached = spans[0].first;
  Rect columns{0, 0, turn, 1};
  for (const auto& [begin, end] : spans) {
    if (turn - (begin - reached) < columns.width) columns = {begin, 0, turn - (begin - reached), 1};
    reached = std::max(reached, end);
  }
  const bool touch_seam = spans[0].first == 0 && reached == turn;
  if (columns.width >= (touch_seam ? turn : turn / 2)) return std::nullopt;
  // The result is to begin between 180 degrees west and east.
  const double first = map_position(*grid.transform, static_cast<double>(columns.x) + 0.5, 0)[0];
  const double turns = std::floor(first / turn_of(grid.crs) + 0.5);
  return moved(columns, std::llround((*grid.transform)[1] > 0 ? -turns : turns) * turn, 0);
}

}  // namespace

Grid turned_to_selection(const Job& job, const Grid& grid, const std::vector<OpenedInput>& inputs) {
  const std::int64_t turn = columns_per_turn(grid).value_or(0);
  const auto is_array = [](const OpenedInput& input) { return !input.memory.empty(); };
  if ((!job.bbox && job.cutline.empty()) || turn == 0 || grid.size.width < turn ||
      std::ranges::any_of(inputs, is_array))
    return grid;
  const std::optional<Rect> cells =
      job.bbox ? box_across_seam(job, grid, turn) : polygons_across_seam(job, grid, turn);
  if (!cells) return grid;
  const std::int64_t shift = (cells->x - (turn - cells->width) / 2) % turn;
  if (shift == 0) return grid;
  // A part's window was found on the turned grid, but a user's counts the file's columns.
  if (job.window && !job.is_part)
    fail(ErrorKind::usage,
         "{} crosses the seam of {}, where columns begin again; leave out `--window`",
         job.bbox ? "`--bbox`" : "`--cutline`", job.inputs[0].name());
  return cropped(grid, {shift, 0, turn, grid.size.height});
}

Rect combined_cells(const GeoTransform& lattice, const Rect& cells, Grid other, Coverage coverage) {
  const Grid so_far = cropped({{}, lattice, other.crs}, cells);
  const Rect given = cells_under(lattice, other);
  GeoTransform& place = other.transform.value();
  place[0] +=
      turns_toward(so_far, map_position(place, static_cast<double>(other.size.width) / 2, 0)[0]);
  const Rect own = cells_under(lattice, other);
  Rect both = coverage == Coverage::intersection ? intersection(cells, own) : enclosing(cells, own);
  const std::int64_t turn = columns_per_turn(so_far).value_or(0);
  if (turn == 0) return both;
  if (coverage != Coverage::intersection) {
    if (cells.width >= turn) return with_columns_of(cells, both);
    if (own.width >= turn) return with_columns_of(given, both);
    both.width = std::min(both.width, turn);
    return both;
  }
  if (both.empty()) return both;
  if (own.width >= turn) return with_columns_of(cells, both);
  if (cells.width >= turn) return both.width == own.width ? both : with_columns_of(given, both);
  for (const std::int64_t shift : {-turn, turn}) {
    if (const Rect more = intersection(cells, moved(own, shift, 0)); !more.empty())
      both = enclosing(both, more);
  }
  return both;
}

}  // namespace rasterproc
