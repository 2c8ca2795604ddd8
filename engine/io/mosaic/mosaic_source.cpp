#include "io/mosaic/mosaic_source.hpp"

#include <cpl_conv.h>
#include <cpl_quad_tree.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/pixel_type.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

/// The tree's rectangles include their edges, so these go through the outer cells' centres.
CPLRectObj bounds_of(const Rect& cells) {
  return {static_cast<double>(cells.x), static_cast<double>(cells.y),
          static_cast<double>(cells.right() - 1), static_cast<double>(cells.bottom() - 1)};
}

/// Makes the plane's cells missing where the block's are neither finite nor its nodata value.
void hide_under_non_finite(const Raster& raster, std::size_t band, const std::byte* block,
                           const Rect& block_cells, const PlaneView& plane) {
  if (!is_floating(raster.bands[band].type)) return;
  const double nodata = as_double(raster.bands[band].nodata.value());
  const PlaneView stored = plane_in(raster, band, const_cast<std::byte*>(block), block_cells);
  with_type(stored.precision, [&]<typename Stored>(Stored) {
    for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
      for (std::int64_t x = plane.cells.x; x < plane.cells.right(); ++x) {
        const double value = *stored.at<Stored>(x, y);
        if (!std::isfinite(value) && value != nodata && !(std::isnan(value) && std::isnan(nodata)))
          fill_plane(plane.only({x, y, 1, 1}), NAN);
      }
    }
  });
}

class MosaicSource final : public BlockSource {
 public:
  using Placement = MosaicPlan::Placement;

  MosaicSource(MosaicPlan plan, PartCache& cache) : plan_(std::move(plan)), cache_(cache) {
    if (!plan_.key_of)
      plan_.key_of = [first = cache.add(plan_.demand)](std::size_t part) { return first + part; };
    const Rect all = whole(plan_.raster.grid.size);
    const CPLRectObj bounds = bounds_of(all);
    index_.reset(CPLQuadTreeCreate(&bounds, nullptr));
    for (Placement& placement : plan_.placements) {
      placement.cells = intersection(placement.cells, all);
      const CPLRectObj own = bounds_of(placement.cells);
      if (!placement.cells.empty()) CPLQuadTreeInsertWithBounds(index_.get(), &placement, &own);
    }
  }

  [[nodiscard]] const Raster& raster() const override { return plan_.raster; }
  [[nodiscard]] int most_readers() const override {
    return plan_.is_parallel ? std::numeric_limits<int>::max() : 1;
  }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }  // the cache counts them

  [[nodiscard]] bool is_empty(const Rect& cells) const override {
    return !plan_.has_zero_gaps && touching(cells).empty();
  }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    std::vector<PlaneView> planes;
    for (std::size_t band = 0; band < plan_.raster.bands.size(); ++band) {
      planes.push_back(plane_in(plan_.raster, band, block, cells).only(needed));
      fill_plane(planes.back(), plan_.has_zero_gaps ? 0 : NAN);
    }
    std::vector<Rect> painted;
    for (const Placement* placement : touching(needed)) {
      const Rect own = intersection(placement->cells, needed);
      const auto overlaps = [&](const Rect& earlier) {
        return !intersection(earlier, own).empty();
      };
      paint(*placement, own, !plan_.is_opaque && std::ranges::any_of(painted, overlaps), planes);
      painted.push_back(own);
    }
  }

 private:
  /// The placements that touch `cells`, bottom one first.
  [[nodiscard]] std::vector<const Placement*> touching(const Rect& cells) const {
    const CPLRectObj bounds = bounds_of(cells);
    int count = 0;
    const std::unique_ptr<void*, decltype(&VSIFree)> found(
        CPLQuadTreeSearch(index_.get(), &bounds, &count), VSIFree);
    std::vector<const Placement*> placements;
    for (const void* each : std::span(found.get(), static_cast<std::size_t>(count)))
      placements.push_back(static_cast<const Placement*>(each));
    std::ranges::sort(placements);
    return placements;
  }

  /// Copies a part's `cells`. If it `blends`, its missing cells leave what is there.
  void paint(const Placement& placement, const Rect& cells, bool blends,
             const std::vector<PlaneView>& planes) {
    const PartCache::Key key = plan_.key_of(placement.part);
    const Point corner = placement.corner;
    const auto open = [&] { return plan_.open(placement.part); };
    cache_.with_part(key, open, [&](BlockSource& part) {
      const auto copy = [&](const Rect& own_cells, const std::byte* block) {
        const Rect block_cells = moved(own_cells, corner.x, corner.y);
        for (std::size_t band = 0; band < planes.size(); ++band) {
          const PlaneView into = planes[band].only(intersection(cells, block_cells));
          if (blends) {
            unpack_valid(part.raster(), band, block, block_cells, into);
            if (plan_.only_nodata_is_clear)
              hide_under_non_finite(part.raster(), band, block, block_cells, into);
          } else {
            unpack(part.raster(), band, block, block_cells, into);
          }
        }
      };
      cache_.for_each_block(key, part, moved(cells, -corner.x, -corner.y), copy);
    });
  }

  MosaicPlan plan_;
  PartCache& cache_;
  std::unique_ptr<CPLQuadTree, decltype(&CPLQuadTreeDestroy)> index_{nullptr, CPLQuadTreeDestroy};
};

}  // namespace

std::unique_ptr<BlockSource> mosaic_source(MosaicPlan plan, PartCache& cache) {
  return std::make_unique<MosaicSource>(std::move(plan), cache);
}

std::vector<Band> real_bands(const std::vector<Band>& bands) {
  const bool fit = std::ranges::all_of(bands, [](const Band& band) {
    return fits_float(band.type) && band.scale == 1 && band.offset == 0;
  });
  return {bands.size(), Band{fit ? PixelType::float32 : PixelType::float64}};
}

PartCache::Demand demand_of(const Raster& part, std::uint64_t codec_bytes) {
  const std::int64_t blocks = BlockGrid(whole(part.grid.size), part.block, part.part).count();
  return {1, codec_bytes, part.block_bytes(), (Bytes(part.block_bytes()) * blocks).count()};
}

}  // namespace rasterproc
