// How many planes a step takes and gives, which can be told before it is bound.
#pragma once

#include "kernel/kernel_file.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// How many planes each image of a plain kernel holds.
int channels_of(const Step& step);

/// The planes that an input or an output of a plain kernel holds.
inline std::size_t planes_in(const Signature::Argument& argument, int channels) {
  return argument.is_image ? static_cast<std::size_t>(channels) : 1;
}

/// The step once for each choice, if it has several for a parameter, and else as it is.
std::vector<Step> variants_of(const Step& step);

/// How many planes a step takes.
std::size_t input_planes(const Step& step);

/// The kernel's output that each plane of a step's result belongs to, as in BoundKernel::outputs.
std::vector<std::size_t> output_planes(const Step& step);

}  // namespace rasterproc
