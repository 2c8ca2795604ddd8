#pragma once

// How the graph's values get into the buffers and colour images of a plain kernel, and out again.

#include "kernel/codegen/plain_program.hpp"
#include "plan/graph.hpp"

namespace rasterproc {

/// Stages an input whose first plane holds `value`. Throws a usage error if it is a buffer of
/// integers that cannot hold the value, or has nothing to stand for its missing cells.
Staged staged_input(const BoundKernel& kernel, const Signature::Argument& argument,
                    const Graph::Value& value);

/// Stages an output. `value` is that of its first plane, or null if no one wants the output.
Staged staged_output(const BoundKernel& kernel, const Signature::Argument& argument,
                     const Graph::Value* value);

/// The results along the raster's edge that are missing because of `input`: those that would read
/// missing cells outside the raster, if its integers have no value for them.
Halo blind_border(const BoundKernel& kernel, const Staged& input);

}  // namespace rasterproc
