#pragma once

#include "io/tiles/tile_files.hpp"
#include "io/tiles/tile_painter.hpp"
#include "io/write/file_sink.hpp"
#include "raster/overviews.hpp"

namespace rasterproc {

/// Writes a pyramid of web tiles. Its blocks are the tiles of the highest zoom, and the lower zooms
/// are made of them as they pass, as a COG's overviews are.
///
/// A later run takes up each **patch** that is finished: 8 x 8 of those tiles, under one ancestor.
class TileSink final : public Destination {
 public:
  /// `shown` are the cells that may be valid. `files` must outlive it.
  TileSink(const Output& output, const TileFormat& format, AtomicOutput& files, Raster raster,
           const Rect& shown, double height_metres, const FileOrigin& origin, JobContext& context);
  TileSink(const TileSink&) = delete;
  TileSink& operator=(const TileSink&) = delete;
  ~TileSink() override;

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] bool encodes() const override { return true; }
  Write encode(const Rect& cells, std::byte* block) override;

  [[nodiscard]] BlockSet restored() const override { return restored_; }
  std::vector<Location> finish(int threads) override;
  void publish() override;

 private:
  using Images = std::vector<std::pair<WebTile, std::string>>;

  struct Patch {
    Buffer canvas;
    std::int64_t written_tiles = 0;
  };

  void take_over_folder(const FileOrigin& origin);
  void restore();
  /// Adds the images of a tile, and of the ancestors that it completes.
  void ascend(const WebTile& tile, const std::byte* canvas, Images& images);
  void count_written(const WebTile& tile);
  [[nodiscard]] TileMetadata metadata() const;

  Output output_;
  TileFormat format_;
  AtomicOutput& files_;
  Raster raster_;
  Rect shown_;
  JobContext& context_;
  TileRange top_;
  int least_zoom_;
  int patch_levels_ = std::min(3, top_.zoom);
  TilePainter painter_;
  Buffer blank_ = painter_.blank();
  Overviews overviews_;
  BlockSet restored_{{whole(raster_.grid.size), raster_.block}};
  std::optional<TileDatabase> database_;
  std::optional<TileFiles> as_files_;
  int threads_ = 1;
  std::mutex mutex_;                       ///< Guards `patches_`.
  std::map<std::int64_t, Patch> patches_;  ///< Those that have been begun, by their ancestor's id.
};

}  // namespace rasterproc
