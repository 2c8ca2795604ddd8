#pragma once

#include <memory>
#include <string>

#include "core/bytes.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

class TiffFile;

/// Decodes the blocks of a TIFF with the floating-point predictor, as most elevation has. Undoing
/// that takes libtiff as long as inflating does, so here libtiff only inflates.
class FloatDecoder {
 public:
  /// Null unless the file is such a TIFF, with `raster`'s values and one band in each block.
  static std::unique_ptr<FloatDecoder> open(const std::string& path, const Raster& raster);
  ~FloatDecoder();

  /// As GDALReadBlock, for the block with that `corner`. False if the file leaves it out or is
  /// damaged there, which is for GDAL to deal with.
  [[nodiscard]] bool read(int band, Point corner, std::byte* values);

 private:
  FloatDecoder(std::unique_ptr<TiffFile> file, PixelType type);

  std::unique_ptr<TiffFile> file_;
  PixelType type_;
  Buffer row_;
};

}  // namespace rasterproc
