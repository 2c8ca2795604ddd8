#pragma once

#include <string>

#include "rasterproc/rasterproc.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace rasterproc::test {

/// A pixel kernel with the input `a`, the output `out` of type real, and these further header
/// lines.
Kernel pixel_kernel(const std::string& header, const std::string& body);

/// Of a job with one step.
inline auto& step_of(auto& job) { return job.chains.at(0).steps.at(0); }
inline auto& output_of(auto& job) { return job.chains.at(0).output; }

/// To "out.tif".
Job job_with(const std::vector<Input>& inputs, const std::vector<Step>& steps);

/// Runs jobs through the public API.
class JobTest : public InFolder {
 protected:
  /// From "in.tif", which this writes, to "out.tif".
  static Job job_for(const Kernel& kernel, const Cells& input, const RasterOptions& options = {});
  static Job slope_of(const Cells& input, const RasterOptions& options = {});
  /// Returns the first band of the result, and keeps the report.
  Cells run(Job job);

  /// The same, after checking that other tiles give the same bits.
  Cells run_in_several_tilings(Job job);

  /// A built-in kernel, in several tilings.
  Cells compute(const std::string& kernel, const std::map<std::string, Value>& parameters,
                const Cells& input, const RasterOptions& options = {}, const Names& outputs = {});

  Engine engine;
  Report report;
};

}  // namespace rasterproc::test
