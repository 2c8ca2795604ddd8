// Whether a kernel takes the sizes and directions of its cells from the map, or from the globe.
#pragma once

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

/// The surroundings in which a kernel's lengths are converted.
Surroundings on_its_ground(const KernelFile& file, Surroundings surroundings);

/// Call it once the header's formulas are evaluated.
void choose_north(const TrueGround& truth, BoundKernel& bound);

/// Throws a usage error if the kernel cannot run on the ground that it has been given.
void check_ground(const BoundKernel& bound);

}  // namespace rasterproc
