#pragma once

#include <string>

#include "rasterproc/rasterproc.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace rasterproc::test {

/// A pixel kernel with the input `a`, the output `out` of type real, and these further header
/// lines.
Kernel pixel_kernel(const std::string& header, const std::string& body);

/// Runs jobs through the public API.
class JobTest : public InFolder {
 protected:
  /// From "in.tif", which this writes, to "out.tif".
  static Job job_for(const Kernel& kernel, const Cells& input, const RasterOptions& options = {});
  static Job slope_of(const Cells& input, const RasterOptions& options = {});
  /// Returns the first band of the result, and keeps the report.
  Cells run(Job job);

  Engine engine;
  Report report;
};

}  // namespace rasterproc::test
