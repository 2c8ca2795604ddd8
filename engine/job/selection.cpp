#include "job/selection.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/rect.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/projection.hpp"

namespace rasterproc {
namespace {

// A kernel's positions are ints, and progress and the file's tables take memory for each block.
constexpr std::int64_t longest_side = 1'000'000'000;
constexpr std::int64_t most_cells = 100'000'000'000'000;

/// A box or a polygon that overshoots a cell by no more than this does so by rounding.
constexpr double rounding_cells = 1e-6;

Rect cells_round(const std::vector<Polygon>& polygons) {
  Rect cells = cells_covering(polygons[0][0], rounding_cells);
  for (const Polygon& polygon : polygons)
    cells = enclosing(cells, cells_covering(polygon[0], rounding_cells));
  return cells;
}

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

}  // namespace

void check_size(Size size, const std::string& subject) {
  if (std::max(size.width, size.height) > longest_side)
    fail(ErrorKind::input, "{} is {} x {} cells, and the limit is 10^9 on a side", subject,
         size.width, size.height);
}

Rect cells_in_box(BoundingBox box, const std::string& crs, const Grid& grid,
                  const std::string& name) {
  if (!grid.transform)
    fail(ErrorKind::usage, "{} has no geotransform, so `--bbox` cannot apply; give `--window`",
         name);
  if (!(box.x_min < box.x_max && box.y_min < box.y_max &&
        std::isfinite(box.x_max - box.x_min + box.y_max - box.y_min)))
    fail(ErrorKind::usage,
         "`--bbox` is XMIN,YMIN,XMAX,YMAX, and each minimum must be less than its maximum");
  if (!crs.empty()) {
    if (grid.crs.wkt.empty())
      fail(ErrorKind::usage, "{} has no CRS, so `--bbox-crs` cannot apply", name);
    box =
        box_in(grid.crs, box,
               with_error_prefix(ErrorKind::usage, "`--bbox-crs`", [&] { return parse_crs(crs); }));
  }
  // Only a box that is nearly a longitude can be one a turn away; another is in the wrong CRS.
  const double turns =
      std::abs(box.x_min) <= 360 ? turns_toward(grid, (box.x_min + box.x_max) / 2) : 0;
  std::vector<Position> corners;
  for (const double x : {box.x_min, box.x_max}) {
    for (const double y : {box.y_min, box.y_max})
      corners.push_back(cell_position(*grid.transform, {x + turns, y}));
  }
  return cells_covering(corners, rounding_cells);
}

void check_window(const Rect& window, Size raster) {
  if (window.empty() || window.x < 0 || window.y < 0 || window.width > raster.width - window.x ||
      window.height > raster.height - window.y) {
    fail(ErrorKind::usage, "`--window {},{},{},{}` is not a part of the raster, which is {} x {}",
         window.x, window.y, window.width, window.height, raster.width, raster.height);
  }
}

Selection select_cells(const Job& job, const Grid& grid) {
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
    const Rect cells = intersection(
        chosen.window, cells_in_box(*job.bbox, job.bbox_crs, grid, job.inputs[0].name()));
    if (cells.empty())
      refuse_as_outside("`--bbox`", grid, chosen.window,
                        "for a box in another CRS, give `--bbox-crs`");
    chosen.window = cells;
  }
  if (!job.cutline.empty()) {
    const std::vector<Polygon> polygons = read_polygons(job.cutline, grid);
    const Rect cells = intersection(chosen.window, cells_round(polygons));
    chosen.cutline = std::make_shared<Cutline>(polygons, cells);
    if (!job.is_part && !chosen.cutline->touches(cells))
      refuse_as_outside("`--cutline` " + job.cutline, grid, chosen.window, "check the file's CRS");
    chosen.window = cells;
  }
  if (chosen.window.area() > most_cells) {
    fail(ErrorKind::usage,
         "the output would be {} x {} cells, and the limit is 10^14; give `--window`",
         chosen.window.width, chosen.window.height);
  }
  return chosen;
}

}  // namespace rasterproc
