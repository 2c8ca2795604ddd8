#pragma once

#include <cstdint>
#include <optional>

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

/// The bytes of all the private arrays that a kernel's source declares, for drivers that do not
/// report them. Nothing if the size or count of any array cannot be read from the source.
std::optional<std::uint64_t> private_array_bytes(const BoundKernel& bound, Precision precision);

}  // namespace rasterproc
