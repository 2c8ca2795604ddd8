#include "io/read/regrid.hpp"

#include <algorithm>

#include "core/pixel_type.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/projection.hpp"
#include "io/mosaic/kept_source.hpp"
#include "io/mosaic/warped_source.hpp"

namespace rasterproc {
namespace {

bool holds_plain_integers(const Band& band) {
  return !is_floating(band.type) && band.scale == 1 && band.offset == 0;
}

/// A mosaic of one part, which lies at `cells` of the grid.
MosaicPlan plan_of_one(const std::shared_ptr<BlockSource>& source, const Grid& grid,
                       const Rect& cells) {
  const Raster& own = source->raster();
  MosaicPlan plan{.raster = {grid, real_bands(own.bands),
                             intersection(whole(own.block), whole(grid.size)).size()},
                  .open = [source](std::size_t) { return source; },
                  .demand = demand_of(own, source->codec_bytes()),
                  .is_parallel = source->most_readers() > 1};
  if (plan.raster.block.width < std::min(grid.size.width, warped_block.width))
    plan.raster.block = intersection(whole(warped_block), whole(grid.size)).size();
  add_placements(0, cells, plan);
  return plan;
}

/// Notes in the input's description that its cells are resampled.
void note_resampling(OpenedInput& input, const Grid& grid, Resampling resampling) {
  input.resampled_by = resampling;
  if (resampling == Resampling::nearest) {
    // Between two CRSs, cells of about the same size repeat here and there.
    const double least = crs_agree(input.raster.grid.crs, grid.crs) ? 1.001 : 0.75;
    input.repeats_cells =
        std::ranges::max(magnification(input.raster.grid, grid, input.name)) > least;
  }
  if (resampling == Resampling::nearest || resampling == Resampling::mode) return;
  for (Band& band : input.raster.bands) {
    band.type = fits_float(band.type) ? PixelType::float32 : PixelType::float64;
    band.legend = {};
  }
}

}  // namespace

std::optional<std::string> grid_difference(const Grid& grid, const OpenedInput& input) {
  const Grid& own = input.raster.grid;
  if (auto how = difference(grid, own)) return how;
  if (!crs_agree(grid.crs, own.crs)) return "their CRSs are " + contrast(grid.crs, own.crs);
  return std::nullopt;
}

void bring_to_grid(OpenedInput& input, const Grid& grid, std::optional<Resampling> resampling,
                   const Opener& opener) {
  const bool is_there = !grid_difference(grid, input);
  if (is_there && !input.set) return;
  if (input.held && *input.held != whole(input.raster.grid.size))
    fail(ErrorKind::usage, "{} is a piece of a raster, and cannot be brought to another grid",
         input.name);
  const Resampling method = resampling.value_or(
      std::ranges::all_of(input.raster.bands, holds_plain_integers) ? Resampling::nearest
                                                                    : Resampling::bilinear);
  const Grid& own = input.raster.grid;
  const std::optional<Rect> cells =
      crs_agree(own.crs, grid.crs) ? place_on(grid, input.raster.grid) : std::nullopt;
  if (!cells)
    std::ignore = grid_in(own.crs, own, input.name);  // refuses one without georeferencing
  if (!cells || (input.set && !input.set->is_on_one_lattice()))
    note_resampling(input, grid, method);
  if (input.set) {
    input.source = input.set->source_on(grid, method);
  } else if (cells) {
    input.source = mosaic_source(plan_of_one(input.source, grid, *cells), opener.cache);
  } else {
    PartCache::Demand demand = demand_of(input.source->raster(), input.source->codec_bytes());
    demand.block_bytes += warping_bytes;
    input.source = warped_source(input.source, grid, method, input.name, opener.cache,
                                 opener.cache.add(demand));
  }
  for (Band& band : input.raster.bands) band.has_mask = band.has_mask || !is_there;
  input.raster.grid = grid;
  input.held.reset();
}

void limit_blocks(OpenedInput& input, std::uint64_t most_bytes, const Opener& opener) {
  const Grid& grid = input.source->raster().grid;
  if (input.source->raster().block_bytes() <= most_bytes) return;
  MosaicPlan plan = plan_of_one(input.source, grid, whole(grid.size));
  while (plan.raster.block_bytes() > most_bytes && plan.raster.block.height > 1)
    plan.raster.block.height = divide_up(plan.raster.block.height, 2);
  input.source = mosaic_source(std::move(plan), opener.cache);
}

void keep_blocks(OpenedInput& input, PartCache& cache) {
  if (input.is_path) input.source = kept_source(input.source, cache);
}

}  // namespace rasterproc
