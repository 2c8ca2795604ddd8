#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "io/mosaic/part_cache.hpp"

namespace rasterproc {

/// What a mosaic is made of.
struct MosaicPlan {
  struct Placement {
    std::size_t part = 0;
    Rect cells;    ///< Those of the mosaic that come from the part.
    Point corner;  ///< Where the part's first cell lies, even if that is not used.
  };

  Raster raster;  ///< Its bands are all Float32 or all Float64: see real_bands().
  std::vector<Placement> placements{};  ///< Later ones lie on top.
  std::function<std::shared_ptr<BlockSource>(std::size_t part)> open{};
  PartCache::Demand demand{};
  /// The parts' keys, if the cache has made room for them already. `demand` is then not used.
  std::function<PartCache::Key(std::size_t part)> key_of{};
  bool is_parallel = true;
  bool is_opaque = false;  ///< Whether a part's missing cells hide what lies under them.
  /// Whether only a part's nodata value shows what lies under it, and not a NaN or an infinity.
  bool only_nodata_is_clear = false;
  bool has_zero_gaps = false;  ///< Whether a cell under no part is 0, and not missing.
};

/// A source that finds the parts of each block in a spatial index, and opens only those.
std::unique_ptr<BlockSource> mosaic_source(MosaicPlan plan, PartCache& cache);

/// Bands that hold the values of `bands` exactly, after their scale and offset, with NaN for
/// missing.
std::vector<Band> real_bands(const std::vector<Band>& bands);

/// What a raster of that layout asks of the cache if it is a mosaic's part.
PartCache::Demand demand_of(const Raster& part, std::uint64_t codec_bytes);

}  // namespace rasterproc
