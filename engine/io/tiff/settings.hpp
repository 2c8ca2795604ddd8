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
  int level = 0;               ///< The compression level of DEFLATE or ZSTD.
  std::optional<bool> big{};   ///< Whether to write BigTIFF. By default, only if needed.
  bool omits_missing = false;  ///< Whether blocks without a valid cell are left out.
  bool is_cog = false;
  int overviews = 0;
  Resampling resampling = Resampling::average;
};

/// Translates the creation options of GDAL's GTiff or COG driver. Gives nothing if a TiffWriter
/// does not support an option or its value, so that GDAL must write the file.
std::optional<TiffSettings> tiff_settings(const std::vector<std::string>& given, Size size);
std::optional<TiffSettings> cog_settings(const std::vector<std::string>& given, Size size,
                                         PixelType type);

}  // namespace rasterproc
