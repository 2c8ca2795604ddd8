#include "io/read/regrid.hpp"

#include <algorithm>

#include "core/pixel_type.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/projection.hpp"
#include "io/gdal/suggested_grid.hpp"
#include "io/mosaic/warped_source.hpp"
#include "io/read/converted_heights.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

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
void note_resampling(OpenedInput& input, Resampling resampling) {
  input.resampled_by = resampling;
  if (picks_values(resampling)) return;
  for (Band& band : input.raster.bands) {
    band.type = fits_float(band.type) ? PixelType::float32 : PixelType::float64;
    band.legend = {};
    if (resampling == Resampling::sum) band.nodata.reset();  // which a sum may equal
  }
}

/// The same raster, with its decoded blocks kept in the cache from one sweep to the next. Several
/// sweeps may read it at once.
class KeptSource final : public BlockSource {
 public:
  KeptSource(std::shared_ptr<BlockSource> source, PartCache& cache)
      : source_(std::move(source)),
        cache_(cache),
        key_(cache.add(demand_of(source_->raster(), 0))) {
    cache.keep_all_blocks();
  }

  [[nodiscard]] const Raster& raster() const override { return source_->raster(); }
  [[nodiscard]] int most_readers() const override { return source_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return source_->codec_bytes(); }
  [[nodiscard]] bool is_empty(const Rect& cells) const override { return source_->is_empty(cells); }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    const auto lock =
        most_readers() == 1 ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
    const Rect part = moved(needed, -cells.x, -cells.y);
    cache_.for_each_block(key_, *source_, cells, [&](const Rect&, const std::byte* kept) {
      for (std::size_t band = 0; band < raster().bands.size(); ++band) {
        for (const auto layer : {values_in, mask_in}) {
          if (layer == mask_in && !raster().bands[band].has_mask) continue;
          copy_cells(part_of(layer(raster(), band, const_cast<std::byte*>(kept)), part),
                     part_of(layer(raster(), band, block), part));
        }
      }
    });
  }

 private:
  std::shared_ptr<BlockSource> source_;
  PartCache& cache_;
  PartCache::Key key_;
  std::mutex mutex_;
};

}  // namespace

std::optional<std::string> grid_difference(const Grid& grid, const OpenedInput& input) {
  const Grid& own = input.raster.grid;
  if (auto how = difference(grid, own)) return how;
  if (!crs_agree(grid.crs, own.crs)) return "their CRSs are " + contrast(grid.crs, own.crs);
  return std::nullopt;
}

void bring_to_grid(OpenedInput& input, const Grid& grid, Resampling method, const Opener& opener) {
  const bool is_there = !grid_difference(grid, input);
  const Raster as_opened = input.raster;
  if (is_there && !input.set) {
    convert_heights(input, as_opened, grid);
    return;
  }
  if (input.held && *input.held != whole(input.raster.grid.size))
    fail(ErrorKind::usage, "{} is a piece of a raster, and cannot be brought to another grid",
         input.name);
  const Grid& own = input.raster.grid;
  const std::optional<Rect> cells =
      crs_agree(own.crs, grid.crs) ? place_on(grid, input.raster.grid) : std::nullopt;
  if (!cells)
    std::ignore = grid_in(own.crs, own, input.name);  // refuses one without georeferencing
  if (!cells || (input.set && !input.set->is_on_one_lattice())) note_resampling(input, method);
  if (input.set) {
    input.source = input.set->source_on(grid, method);
  } else if (cells) {
    input.source = mosaic_source(plan_of_one(input.source, grid, *cells), opener.cache);
  } else {
    PartCache::Demand demand = demand_of(input.source->raster(), input.source->codec_bytes());
    demand.block_bytes += warping_bytes;
    opener.cache.resampler.expect(method);
    input.source = warped_source(input.source, grid, method, input.name, opener.cache,
                                 opener.cache.add(demand));
  }
  for (Band& band : input.raster.bands) band.has_mask = band.has_mask || !is_there;
  input.raster.grid = grid;
  input.held.reset();
  convert_heights(input, as_opened, grid);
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
  if (input.is_path) input.source = std::make_shared<KeptSource>(input.source, cache);
}

}  // namespace rasterproc
