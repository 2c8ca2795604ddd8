#pragma once

// What the arguments of a kernel in the plain form stand for.

#include "kernel/kernel_file.hpp"

namespace rasterproc {

/// Settles the kind of each argument of `file.plain`, and adds to `file.info` the inputs, outputs
/// and parameters that no header has declared. Throws if header and signature disagree.
void match_signature(KernelFile& file);

}  // namespace rasterproc
