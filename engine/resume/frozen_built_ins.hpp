// A kernel as an earlier release saw it. All that was built in comes from frozen tables, so today's
// built-in kernels and headers may change freely.
#pragma once

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

/// What that release's journals hold of a kernel's code: for 0.1.0 as a checksum, which continues
/// from `so_far`, and for 0.2.0 as text.
std::uint32_t code_in_0_1_0(const KernelFile& file, std::uint32_t so_far);
std::string code_in_0_2_0(const KernelFile& file);

/// What they hold of its arguments: its halo, every number that its header named, and its tables.
std::string parameters_in(std::string_view release, const BoundKernel& kernel,
                          std::span<const double> measured);

/// Whether an expression compares an input with a constant, which 0.1.0 did in another precision.
bool compares_constants(const KernelFile& expression);

}  // namespace rasterproc
