#pragma once

#include "core/system.hpp"
#include "io/tiff/block_encoder.hpp"

namespace rasterproc {

/// Writes a GeoTIFF or a COG, with the compression and the overviews done on the callers' threads.
///
/// Blocks are appended as they come, after room for the directories, which go in last. A COG wants
/// its blocks in another order, so they are spooled to a second file and copied at the end.
class TiffWriter final : public Sink {
 public:
  /// `raster` has the settings' block size, and bands of one type that all have masks or none.
  TiffWriter(const std::filesystem::path& path, const std::filesystem::path& spool_path,
             Raster raster, TiffSettings settings);

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] bool encodes_in_parallel() const override;
  Write encode(const Rect& cells, std::byte* block) override;

  /// After every block is written. `check_stop` is called now and then, and may throw.
  void finish(const std::function<void()>& check_stop);

 private:
  void append(const EncodedBlock& block);
  [[nodiscard]] Buffer head(bool big) const;
  [[nodiscard]] bool needs_bigtiff(std::uint64_t file_bytes) const;

  Raster raster_;
  TiffSettings settings_;
  TiffImages images_;
  BlockEncoder encoder_;
  Overviews overviews_;
  os::File file_;
  std::optional<os::File> spool_;
  std::uint64_t end_ = 0;  ///< Of the blocks so far, in the spool if there is one.
};

/// Whether a TiffWriter has more to do with a block than to write it as it is.
bool takes_encoding(const Raster& raster, const TiffSettings& settings);

}  // namespace rasterproc
