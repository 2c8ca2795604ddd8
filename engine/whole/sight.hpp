#pragma once

#include "whole/fan.hpp"
#include "whole/tile_states.hpp"

namespace rasterproc::operations {

/// What some observers see of an operation's input.
///
/// For each of the four headings in turn it takes the tiles strip by strip. A tile is given the
/// ground beside it too, so that it needs only the horizons that the strip before has left.
class Sight {
 public:
  static constexpr std::int64_t most_bundles = 4096;  ///< In one launch.
  static constexpr OperationWindow window{
      .halo = {Fan::margin, Fan::margin},
      .strip_bytes = sizeof(float),
      .list_bytes = most_bundles * (sizeof(Bundle) + sizeof(Bundle::Horizons))};

  /// What a tile has been found to be.
  struct Results {
    Results(TileStates::Lease& lease, const Tile& tile, bool has_needed);

    int* counts;  ///< The observers that see each cell. Negative for a missing one within a radius.
    float* needed;  ///< Endless beyond every radius. Null unless it is wanted.
  };

  Sight(WholeRaster& raster, const std::vector<Observer>& observers, TileStates& results);

  /// Counts as four sweeps.
  void look();

 private:
  /// A tile on a heading's way. It is `shift` columns from where it lies, if that is beyond the
  /// seam.
  struct Stage {
    Heading heading;
    std::int64_t shift;
    std::size_t parity;  ///< Of its strip: which half of `horizons_` it reads.
  };
  class Crossing;

  /// Gives `take` each bundle of each observer, and the place of its horizons.
  void for_each_bundle(
      const Rect& tile, const Stage& stage,
      const std::function<void(const Bundle&, std::int64_t place, bool passes)>& take) const;
  void cross(const Tile& tile, const Stage& stage);

  WholeRaster& raster_;
  const std::vector<Observer>& observers_;
  TileStates& results_;
  /// The place of each observer's first bundle, and then the number of all bundles.
  std::vector<std::int64_t> firsts_;
  std::array<Bundle::Horizons*, 2> horizons_{};
  std::mutex mutex_;  ///< Guards the writing of horizons, since two tiles may find the same.
};

}  // namespace rasterproc::operations
