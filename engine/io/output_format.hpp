#pragma once

#include <string>
#include <vector>

#include "rasterproc/job.hpp"

namespace rasterproc {

/// How an output will be written, settled before any file is made.
///
/// Blocks always go into a GeoTIFF. For another format that is a scratch file, which the format's
/// driver then copies: the one way that every driver of GDAL supports.
struct OutputFormat {
  std::string driver;
  std::vector<std::string> tiff_options;
  std::vector<std::string> copy_options;
  Size block;

  [[nodiscard]] bool is_copied() const { return driver != "GTiff"; }
};

OutputFormat choose_format(const Output& output, Size size, PixelType type);

}  // namespace rasterproc
