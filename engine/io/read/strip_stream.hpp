#pragma once

#include <memory>
#include <string>
#include <vector>

#include "raster/raster.hpp"

namespace rasterproc {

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
