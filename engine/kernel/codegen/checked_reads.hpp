#pragma once

#include <string>

#include "kernel/kernel_file.hpp"

namespace rasterproc {

/// A plain kernel's source with every read_imagef turned to rp_read_imagef (see prelude/check.cl).
/// Each function that takes an image gains a last argument `rp_reach`. Line numbers do not change.
std::string with_checked_reads(const KernelFile& file);

}  // namespace rasterproc
