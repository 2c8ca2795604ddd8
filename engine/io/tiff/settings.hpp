#pragma once

#include <optional>
#include <string>
#include <vector>

#include "raster/overviews.hpp"

namespace rasterproc {

/// The layout and compression with which a TiffWriter writes.
struct TiffSettings {
  Size block;
  std::vector<std::string> layout_options{};  ///< GDAL's creation options for the directories.
  std::vector<std::string> codec_options{};   ///< GDAL's options for directories and blocks alike.
  bool is_compressed = false;
  int level = 0;               ///< That of ZSTD, or of DEFLATE: see Deflater.
  std::optional<bool> big{};   ///< Whether to write BigTIFF. By default, only if needed.
  bool omits_missing = false;  ///< Whether blocks without a valid cell are left out.
  bool is_cog = false;
  int overviews = 0;
  Resampling resampling = Resampling::average;
};

constexpr Size usual_tiff_tile{512, 512};

/// A tile no larger than a small raster needs, and of which many bands do not take many megabytes.
Size fitting_tiff_tile(Size raster, std::size_t cell_bytes);

/// Translates the creation options of GDAL's GTiff or COG driver. Gives nothing if a TiffWriter
/// does not support an option or its value, so that GDAL must write the file. `tile` is the
/// default size of a tile.
std::optional<TiffSettings> tiff_settings(const std::vector<std::string>& given, Size size,
                                          Size tile);
std::optional<TiffSettings> cog_settings(const std::vector<std::string>& given, Size size,
                                         PixelType type, Size tile);

}  // namespace rasterproc
