#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

/// OpenCL text that declares HALO_X and HALO_Y, the grid's constants, and every number of a
/// header's that is not among the kernel's `arguments`. `real` names the kernel's floating type.
std::string constants_in_scope(const BoundKernel& bound, std::string_view real,
                               const std::vector<std::string>& arguments);

}  // namespace rasterproc
