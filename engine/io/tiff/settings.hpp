#pragma once

#include <optional>
#include <string>
#include <vector>

#include "raster/overviews.hpp"

namespace rasterproc {

/// How a TiffWriter is to write.
struct TiffSettings {
  Size block;
  std::vector<std::string> layout_options{};  ///< GDAL's, for the directories.
  std::vector<std::string> codec_options{};   ///< GDAL's, for the directories and for each block.
  bool is_compressed = false;
  int level = 0;               ///< Of DEFLATE or ZSTD.
  std::optional<bool> big{};   ///< By default, BigTIFF only if the file comes to need it.
  bool omits_missing = false;  ///< Whether blocks without a valid cell are left out.
  bool is_cog = false;
  int overviews = 0;
  Resampling resampling = Resampling::average;
};

/// The settings that the creation options of GDAL's GTiff or COG driver stand for. Nothing if there
/// is one that a TiffWriter does not know, or whose value is better left to GDAL to judge.
std::optional<TiffSettings> tiff_settings(const std::vector<std::string>& given, Size size);
std::optional<TiffSettings> cog_settings(const std::vector<std::string>& given, Size size,
                                         PixelType type);

}  // namespace rasterproc
