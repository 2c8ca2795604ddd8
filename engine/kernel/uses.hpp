// The kernels that a kernel uses.
#pragma once

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

/// Binds those uses and aliases of the header whose conditions hold, and adds their kernels to
/// `kernels`. They follow any edge rule that the `step` gives.
void bind_uses(const Step& step, const Surroundings& surroundings, BoundKernel& bound,
               std::vector<BoundKernel>& kernels);

}  // namespace rasterproc
