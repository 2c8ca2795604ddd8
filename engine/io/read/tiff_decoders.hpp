// Decoders that use libtiff directly, for the TIFFs that GDAL reads slowly or with much memory.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "io/read/tiff_file.hpp"

namespace rasterproc {

/// Decodes the blocks of a TIFF with a predictor, which most elevation data and imagery has.
/// libtiff takes up to as long to undo that as to inflate, so it is left to do only the inflating.
class PredictedBlocks {
 public:
  /// Null unless the file is such a TIFF, with `raster`'s values and one band in each block.
  static std::unique_ptr<PredictedBlocks> open(const std::string& path, const Raster& raster);

  /// Reads the block at `corner` as GDALReadBlock would. False if the block is absent or damaged,
  /// in which case the caller should ask GDAL.
  [[nodiscard]] bool read(int band, Point corner, std::byte* values);

 private:
  PredictedBlocks(const std::string& path, PixelType type) : file_(path, false), type_(type) {}

  TiffFile file_;
  PixelType type_;
  std::uint16_t predictor_ = file_.tag<std::uint16_t>(TIFFTAG_PREDICTOR);
  Buffer row_;
};

/// Decodes a TIFF with huge strips a few rows at a time. GDAL decodes a strip whole, and some
/// programs save a raster as a single strip.
class StripStream {
 public:
  /// Null unless the file is such a TIFF of `raster`'s size, whose values need no conversion.
  /// `bands` are the file's numbers, from 1, for the raster's bands.
  static std::unique_ptr<StripStream> open(const std::string& path, const Raster& raster,
                                           const std::vector<int>& bands);

  ~StripStream();

  [[nodiscard]] std::uint64_t memory_bytes() const;

  /// Fills the values of a block as wide as the raster. Reading backwards restarts the strip.
  void read(const Raster& raster, const Rect& cells, std::byte* block);

 private:
  class Reader;

  StripStream();

  std::vector<std::unique_ptr<Reader>> readers_;  ///< One, or one for each band stored apart.
  std::vector<int> bands_;
};

}  // namespace rasterproc
