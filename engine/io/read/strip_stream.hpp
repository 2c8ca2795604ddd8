#pragma once

#include <memory>
#include <string>
#include <vector>

#include "raster/raster.hpp"

namespace rasterproc {

/// Decodes a TIFF whose strips are huge a few rows at a time. GDAL takes a strip whole, and some
/// programs save a raster as a single one.
class StripStream {
 public:
  /// Null unless the file is such a TIFF of `raster`'s size, whose values need no conversion.
  /// `bands` are the file's numbers, from 1, for the raster's bands.
  static std::unique_ptr<StripStream> open(const std::string& path, const Raster& raster,
                                           const std::vector<int>& bands);

  ~StripStream();

  [[nodiscard]] std::uint64_t memory_bytes() const;

  /// Fills the values of a block as wide as the raster. To go back is to start a strip again.
  void read(const Raster& raster, const Rect& cells, std::byte* block);

 private:
  class Reader;

  StripStream();

  std::vector<std::unique_ptr<Reader>> readers_;  ///< One, or one for each band if they lie apart.
  std::vector<int> bands_;
};

}  // namespace rasterproc
