#include "job/selection.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/rect.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/projection.hpp"
#include "io/vector/features.hpp"
#include "job/resources.hpp"
#include "raster/ground.hpp"

namespace rasterproc {
namespace {

// A kernel's positions are ints, and progress and the file's tables take memory for each block.
constexpr std::int64_t longest_side = 1'000'000'000;
constexpr std::int64_t most_cells = 100'000'000'000'000;

/// A box or a polygon that overshoots a cell by no more than this does so by rounding.
constexpr double rounding_cells = 1e-6;

[[noreturn]] void refuse_as_outside(std::string_view what, const Grid& grid, const Rect& window,
                                    std::string_view advice) {
  const Grid part = cropped(grid, window);
  const auto [left, top] = map_position(*part.transform, 0, 0);
  const auto [right, bottom] = map_position(*part.transform, static_cast<double>(window.width),
                                            static_cast<double>(window.height));
  fail(ErrorKind::usage,
       "{} holds no cell of {}, which spans {:.10g},{:.10g},{:.10g},{:.10g}{}; {}", what,
       window == whole(grid.size) ? "the raster" : "the chosen part of the raster",
       std::min(left, right), std::min(top, bottom), std::max(left, right), std::max(top, bottom),
       grid.crs.name.empty() ? "" : " in " + grid.crs.name, advice);
}

BoundingBox moved_east(BoundingBox box, double by) {
  box.x_min += by;
  box.x_max += by;
  return box;
}

BoundingBox nearest_to(const Grid& grid, const BoundingBox& box) {
  if (!is_in_longitudes(box, grid.crs)) return box;
  return moved_east(box, turns_toward(grid, (box.x_min + box.x_max) / 2));
}

/// The cells of the grid itself that the job's box touches, in any turn of longitude.
Rect cells_in_jobs_box(const Job& job, const Grid& grid) {
  const BoundingBox box =
      nearest_to(grid, box_on(grid, job.bbox.value(), job.bbox_crs, job.inputs[0].name()));
  const Rect all = whole(grid.size);
  const Rect wanted = cells_of_box(box, grid);
  Rect cells = intersection(wanted, all);
  if (!is_in_longitudes(box, grid.crs) || cells.width == wanted.width) return cells;
  for (const double turn : {-turn_of(grid.crs), turn_of(grid.crs)}) {
    BoundingBox other = moved_east(box, turn);
    const Rect more = intersection(cells_of_box(other, grid), all);
    // A box that ends at the seam overshoots it by up to half a cell, if the grid is shifted.
    other.x_min += 0.51 * std::abs((*grid.transform)[1]);
    other.x_max -= 0.51 * std::abs((*grid.transform)[1]);
    if (intersection(cells_of_box(other, grid), more).empty()) continue;
    const Rect both = enclosing(cells, more);
    if (both.width > cells.width + more.width)
      fail(ErrorKind::usage,
           "`--bbox` holds cells at both ends of {}, which can be joined only for a file whose "
           "cells fill 360 degrees exactly; give a box for each end, or `--like` a raster that "
           "covers the box",
           job.inputs[0].name());
    cells = both;
  }
  return cells;
}

/// Reads the job's cutline, and shrinks the window to the box round its polygons.
void cut_to_polygons(const Job& job, const Grid& grid, JobContext& context, Selection& chosen) {
  std::optional<Rect> box;
  ShapeIndex index(chosen.window, temporary_folder_of(job));
  for_each_cutline_shape(job, grid, context, [&](const Shape& shape) {
    for (const Polygon& polygon : shape.polygons)
      box = enclosing(box.value_or(cells_round(polygon)), cells_round(polygon));
    index.add(0, shape);
  });
  index.finish();
  chosen.cutline = std::make_shared<Cutline>(std::move(index));
  const Rect cells = intersection(chosen.window, box.value_or(Rect{}));
  if (!job.is_part && !chosen.cutline->touches(cells))
    refuse_as_outside("`--cutline` " + job.cutline, grid, chosen.window, "check the file's CRS");
  chosen.window = cells;
}

}  // namespace

void check_size(Size size, const std::string& subject) {
  if (std::max(size.width, size.height) > longest_side)
    fail(ErrorKind::input, "{} is {} x {} cells, and the limit is 10^9 on a side", subject,
         size.width, size.height);
}

BoundingBox box_on(const Grid& grid, BoundingBox box, const std::string& crs,
                   const std::string& name) {
  if (!grid.transform)
    fail(ErrorKind::usage, "{} has no geotransform, so `--bbox` cannot apply; give `--window`",
         name);
  if (!crs.empty() && grid.crs.wkt.empty())
    fail(ErrorKind::usage, "{} has no CRS, so `--bbox-crs` cannot apply", name);
  const Crs own = crs.empty() ? grid.crs : with_error_prefix(ErrorKind::usage, "`--bbox-crs`", [&] {
    return parse_crs(crs);
  });
  if (box.x_min > box.x_max && is_in_longitudes(box, own)) box.x_max += turn_of(own);
  if (!(box.x_min < box.x_max && box.y_min < box.y_max &&
        std::isfinite(box.x_max - box.x_min + box.y_max - box.y_min)))
    fail(ErrorKind::usage,
         "`--bbox` is XMIN,YMIN,XMAX,YMAX, and each minimum must be less than its maximum, but "
         "for longitudes across the antimeridian");
  return crs.empty() ? box : box_in(grid.crs, box, own);
}

bool is_in_longitudes(const BoundingBox& box, const Crs& crs) {
  return crs.ellipsoid && std::max(std::abs(box.x_min), std::abs(box.x_max)) < 2.01 * turn_of(crs);
}

Rect cells_of_box(const BoundingBox& box, const Grid& grid) {
  std::vector<Position> corners;
  for (const double x : {box.x_min, box.x_max}) {
    for (const double y : {box.y_min, box.y_max})
      corners.push_back(cell_position(grid.transform.value(), {x, y}));
  }
  return cells_covering(corners, rounding_cells);
}

Rect cells_round(const Polygon& polygon) { return cells_covering(polygon[0], rounding_cells); }

BoundingBox box_near(const Grid& grid, const BoundingBox& box, const std::string& name) {
  return nearest_to(grid, box_on(grid, box, {}, name));
}

Rect cells_in_box(BoundingBox box, const std::string& crs, const Grid& grid,
                  const std::string& name) {
  return cells_of_box(nearest_to(grid, box_on(grid, box, crs, name)), grid);
}

Rect widened_to_squares(const Rect& cells, Size square) {
  const Point corner{cells.x - modulo(cells.x, square.width),
                     cells.y - modulo(cells.y, square.height)};
  return {corner.x, corner.y, round_up(cells.right() - corner.x, square.width),
          round_up(cells.bottom() - corner.y, square.height)};
}

void check_window(const Rect& window, Size raster) {
  if (window.empty() || window.x < 0 || window.y < 0 || window.width > raster.width - window.x ||
      window.height > raster.height - window.y) {
    fail(ErrorKind::usage, "`--window {},{},{},{}` is not a part of the raster, which is {} x {}",
         window.x, window.y, window.width, window.height, raster.width, raster.height);
  }
}

void for_each_cutline_shape(const Job& job, const Grid& grid, JobContext& context,
                            const std::function<void(const Shape&)>& visit) {
  bool has_polygon = false;
  Features(job.cutline, job.features, 2)
      .place(grid, {.is_cutline = true}, context, [&](const Features::Placed& placed) {
        has_polygon = has_polygon || placed.dimension == 2;
        visit({placed.shape.polygons});
      });
  if (!has_polygon) fail(ErrorKind::input, "`--cutline`: {} holds no polygon", job.cutline);
}

Selection select_cells(const Job& job, const Grid& grid, JobContext& context) {
  check_size(grid.size, job.inputs[0].name());
  Selection chosen{job.window.value_or(whole(grid.size))};
  check_window(chosen.window, grid.size);
  if (!job.bbox && !job.bbox_crs.empty())
    fail(ErrorKind::usage, "`--bbox-crs` is for `--bbox`, which is not given");
  if ((job.bbox || !job.cutline.empty()) && !grid.transform)
    fail(ErrorKind::usage,
         "{} has no geotransform, so `--bbox` and `--cutline` cannot apply; give `--window`",
         job.inputs[0].name());
  if (job.bbox) {
    const Rect cells = intersection(chosen.window, cells_in_jobs_box(job, grid));
    if (cells.empty())
      refuse_as_outside("`--bbox`", grid, chosen.window,
                        "for a box in another CRS, give `--bbox-crs`");
    chosen.window = cells;
  }
  if (!job.cutline.empty()) cut_to_polygons(job, grid, context, chosen);
  if (chosen.window.area() > most_cells) {
    fail(ErrorKind::usage,
         "the output would be {} x {} cells, and the limit is 10^14; give `--window`",
         chosen.window.width, chosen.window.height);
  }
  return chosen;
}

}  // namespace rasterproc
