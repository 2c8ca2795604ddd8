#pragma once

#include <cstdint>
#include <optional>

#include "core/location.hpp"

namespace rasterproc::os {

/// What is free under the memory limit of a cgroup of either version, if it has a limit. The page
/// cache counts as free, since the kernel gives it up on demand.
std::optional<std::uint64_t> free_bytes_in_cgroup(const Location& folder);

}  // namespace rasterproc::os
