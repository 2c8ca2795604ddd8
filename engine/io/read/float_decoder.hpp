#pragma once

#include <memory>
#include <string>

#include "core/bytes.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

class TiffFile;

/// Decodes the blocks of a TIFF with the floating-point predictor, which most elevation data uses.
/// libtiff takes as long to undo that as to inflate, so it is left to do only the inflating.
class FloatDecoder {
 public:
  /// Null unless the file is such a TIFF, with `raster`'s values and one band in each block.
  static std::unique_ptr<FloatDecoder> open(const std::string& path, const Raster& raster);
  ~FloatDecoder();

  /// Reads the block at `corner` as GDALReadBlock would. False if the block is absent or damaged,
  /// in which case the caller should ask GDAL.
  [[nodiscard]] bool read(int band, Point corner, std::byte* values);

 private:
  FloatDecoder(std::unique_ptr<TiffFile> file, PixelType type);

  std::unique_ptr<TiffFile> file_;
  PixelType type_;
  Buffer row_;
};

}  // namespace rasterproc
