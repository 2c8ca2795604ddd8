#pragma once

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "io/tiff/block_store.hpp"

namespace rasterproc {

/// Writes a GeoTIFF or a COG, with the compression and the overviews done on the callers' threads.
///
/// Blocks are appended to a store as they come, after room for the directories. At the end the
/// directories are written and the store is renamed, or for a COG is copied in the COG's order.
class TiffWriter final : public BlockSink {
 public:
  /// `raster` has the settings' block size, and bands of one type that all have masks or none. The
  /// journal must outlive the writer.
  TiffWriter(Location path, Location store_path, Journal& journal, Raster raster,
             TiffSettings settings);

  /// For a file that will be synced: see os::File::write_through.
  void write_through();

  /// Resumes from an earlier run's journal entries. Call it before any block is encoded.
  void restore(std::span<const Journal::Entry> entries, JobContext& context);
  [[nodiscard]] const BlockSet& restored() const { return store_.restored(0); }
  void read_restored(std::int64_t index, std::byte* block) const {
    store_.read(raster_, 0, index, block);
  }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  Write encode(const Rect& cells, std::byte* block) override;

  /// Replaces the bands' descriptions with ones whose metadata differs and takes no more room.
  void redescribe(std::vector<Band> bands);

  /// Completes the file. Call it after every block is written.
  void finish(int threads, JobContext& context);

 private:
  [[nodiscard]] bool goes_into_overview(int level, const Rect& cells) const;
  void add_to_overviews(int level, const Rect& cells, const std::byte* block,
                        std::vector<EncodedBlock>& encoded);
  [[nodiscard]] Buffer head(bool big) const;
  [[nodiscard]] std::uint64_t store_start() const;
  [[nodiscard]] bool needs_bigtiff(std::uint64_t file_bytes) const;

  Location path_;
  Location store_path_;
  Raster raster_;
  TiffSettings settings_;
  TiffImages images_;
  BlockEncoder encoder_;
  Overviews overviews_;
  BlockStore store_;
  bool writes_through_ = false;
};

}  // namespace rasterproc
