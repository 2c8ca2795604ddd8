#pragma once

#include "io/publish/atomic_output.hpp"
#include "io/tiles/tile_database.hpp"

namespace rasterproc {

/// Web tiles as a file each, on a disk or in object storage. Tiles of other places and zooms may
/// lie among them, and stay.
class TileFiles {
 public:
  /// `pattern` has "{z}", "{x}" and "{y}". `top` is the range at the highest zoom.
  TileFiles(std::string pattern, const TileRange& top, int least_zoom, bool overwrites,
            IsInput is_input);

  /// Throws if one of the lowest tiles is in the way, as it is after any earlier run.
  void check_some() const;
  /// Throws if any tile on a disk is in the way.
  void check_all(JobContext& context) const;
  /// Each tile appears whole, by way of `folder`. One that is now empty is removed if the output
  /// overwrites.
  void publish(TileDatabase& tiles, const Location& folder, int threads, JobContext& context) const;

 private:
  [[nodiscard]] Location path_of(const WebTile& tile) const;
  void check_replaceable(const WebTile& tile) const;
  void put(const WebTile& tile, const std::string& image, const Location& made,
           JobContext& context) const;

  std::string pattern_;
  bool is_remote_ = Location(pattern_).is_in_object_storage();
  std::vector<TileRange> ranges_;  ///< From the highest zoom, so that the lowest tiles come last.
  bool overwrites_;
  IsInput is_input_;
};

}  // namespace rasterproc
