#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "kernel/call.hpp"

namespace rasterproc {

/// OpenCL text that declares HALO_X and HALO_Y, the constants of every choice, and the parameters
/// that `is_constant` picks. `real` names the kernel's floating type.
std::string constants_in_scope(const Call& call, std::string_view real,
                               const std::function<bool(const Parameter&)>& is_constant);

}  // namespace rasterproc
