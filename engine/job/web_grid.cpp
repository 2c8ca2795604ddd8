#include "job/web_grid.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/projection.hpp"
#include "io/gdal/suggested_grid.hpp"
#include "io/read/file_set.hpp"
#include "io/tiles/web_tiles.hpp"
#include "job/path_marks.hpp"
#include "job/selection.hpp"

namespace rasterproc {

std::optional<std::int64_t> web_tile_side(const Job& job) {
  const auto lattice_of = [](const Output& output) {
    const std::optional<TileFormat> format = tile_format_of(output);
    return std::pair(format ? format->side : 0, output.zooms ? output.zooms->most : -1);
  };
  const Output& first = job.chains.at(0).output;
  for (const Chain& chain : job.chains) {
    if (lattice_of(chain.output) == lattice_of(first)) continue;
    fail(ErrorKind::usage,
         "a job that writes web tiles is computed on their grid, which {} and {} do not share; run "
         "a job for each",
         first.name(), chain.output.name());
  }
  const std::int64_t side = lattice_of(first).first;
  if (side == 0) return std::nullopt;
  if (job.window)
    fail(ErrorKind::usage,
         "web tiles have a grid of their own, so give `--bbox` and not `--window`");
  if (has_mark(job, name_mark))
    fail(ErrorKind::usage,
         "web tiles are made of the whole mosaic, so their path cannot have {} in it", name_mark);
  if (!job.grid.crs.empty() && !crs_agree(parse_crs(job.grid.crs), parse_crs(web_crs)))
    fail(ErrorKind::usage, "web tiles are in {}; leave out `--dst-crs`", web_crs);
  return side;
}

void check_tile_count(double tiles) {
  if (tiles * 4 / 3 > 1e9)
    fail(ErrorKind::usage,
         "that would make {:.2g} tiles, and the limit is 10^9; give a lower `--zoom`",
         tiles * 4 / 3);
}

WebGrid web_grid(const Job& job, const Grid& own) {
  if (own.crs.wkt.empty())
    fail(ErrorKind::input,
         "{} has no CRS, and so no place on a web map; give it one with `--src-crs`",
         job.inputs[0].name());
  const Grid fine = grid_in(parse_crs(web_crs), own, job.inputs[0].name());
  const GeoTransform& transform = fine.transform.value();
  const std::int64_t side = web_tile_side(job).value();
  const double at_zoom_0 = web_world_metres / static_cast<double>(side);
  const double finest =
      std::min(std::hypot(transform[1], transform[4]), std::hypot(transform[2], transform[5]));
  const std::optional<Zooms>& zooms = job.chains[0].output.zooms;
  const int zoom =
      zooms ? zooms->most
            : std::clamp(static_cast<int>(std::ceil(std::log2(at_zoom_0 / finest) - 1e-3)), 0,
                         most_zoom);
  const double metres = std::ldexp(at_zoom_0, -zoom);
  const std::int64_t world = side << zoom;
  const Grid lattice{
      {},
      GeoTransform{-web_world_metres / 2, metres, 0, web_world_metres / 2, 0, -metres},
      fine.crs};

  Rect cells = cells_under_all(*lattice.transform, {fine});
  cells = intersection(cells, {cells.x, 0, cells.width, world});
  if (cells.empty())
    fail(ErrorKind::input, "{} lies beyond 85 degrees, where web maps end", job.inputs[0].name());
  Rect tiles = widened_to_squares(cells, {side, side});
  if (tiles.width > world) {
    tiles = {0, tiles.y, world, tiles.height};
    cells = {0, cells.y, world, cells.height};
  }
  if (!job.bbox && job.cutline.empty())
    check_tile_count(static_cast<double>(tiles.width) * static_cast<double>(tiles.height) /
                     static_cast<double>(side * side));
  check_size(tiles.size(), "the grid of that `--zoom`");
  return {cropped(lattice, tiles), moved(cells, -tiles.x, -tiles.y)};
}

}  // namespace rasterproc
