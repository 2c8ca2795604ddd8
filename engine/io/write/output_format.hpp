#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/tiff/settings.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// How an output will be written, settled before any file is made.
///
/// Blocks always go to a TiffWriter. If that cannot write the format, or does not know one of the
/// options, it makes a scratch file for GDAL to copy, since every driver supports copying.
struct OutputFormat {
  std::string driver;
  TiffSettings tiff;
  std::optional<std::vector<std::string>> copy_options;  ///< Present if GDAL is to copy.
};

/// Whether the output's format has room for a mask in the file itself.
bool holds_a_mask(const Output& output);

/// Chooses the driver and its options, or throws a usage error. All `bands` have one type.
/// `tile` is a TIFF's, unless an option says otherwise. A COG that `keeps_lzw` has the default
/// codec of release 0.1.0, which has begun it.
OutputFormat choose_format(const Output& output, Size size, const std::vector<Band>& bands,
                           Size tile, bool keeps_lzw = false);

}  // namespace rasterproc
