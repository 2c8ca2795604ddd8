#pragma once

#include <string>

#include "kernel/kernel_file.hpp"

namespace rasterproc {

/// A plain kernel's source with the coordinates of every read_imagef passed through rp_checked (see
/// prelude/check.cl). Each function that takes an image gains the last argument `rp_reach` for it.
/// Lines stay where they were.
std::string with_checked_reads(const KernelFile& file);

}  // namespace rasterproc
