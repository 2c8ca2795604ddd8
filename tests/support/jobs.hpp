#pragma once

#include <string>

#include "rasterproc/rasterproc.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace rasterproc::test {

/// A pixel kernel with the input `a`, the output `out` of type real, and these further header
/// lines.
Kernel pixel_kernel(const std::string& header, const std::string& body);

/// The first step and the output of a job's first chain.
inline auto& step_of(auto& job) { return job.chains.at(0).steps.at(0); }
inline auto& output_of(auto& job) { return job.chains.at(0).output; }

/// A job of one chain that writes "out.tif".
Job job_with(const std::vector<Input>& inputs, const std::vector<Step>& steps);

/// Runs jobs through the public API.
class JobTest : public InFolder {
 protected:
  /// Writes `input` to "in.tif", and returns a job from there to "out.tif".
  static Job job_for(const Kernel& kernel, const Cells& input, const RasterOptions& options = {});
  static Job slope_of(const Cells& input, const RasterOptions& options = {});
  /// Runs the job with overwrite, keeps its report, and returns the first band of its output.
  Cells run(Job job);

  /// Runs the job, and expects two other tile sizes to give the same bits.
  Cells run_in_several_tilings(Job job);

  /// Runs a built-in kernel on `input` in several tilings.
  Cells compute(const std::string& kernel, const std::map<std::string, Value>& parameters,
                const Cells& input, const RasterOptions& options = {}, const Names& outputs = {});

  Engine engine;
  Report report;
};

}  // namespace rasterproc::test
