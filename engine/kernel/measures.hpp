// The statistics of the whole raster that a kernel asks for.
#pragma once

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

/// Whether an interval's text has an end that is a percentile of the input, as "2%,98%" has.
inline bool has_percentile(const std::string& interval) {
  return interval.find('%') != std::string::npos;
}

/// Lists those of its intervals, its header and its expression. Adds the kernels that compute what
/// they are of to `kernels`.
void bind_measures(const Step& step, const Surroundings& surroundings, BoundKernel& bound,
                   std::vector<BoundKernel>& kernels);

}  // namespace rasterproc
