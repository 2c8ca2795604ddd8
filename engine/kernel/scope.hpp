#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "kernel/call.hpp"

namespace rasterproc {

/// OpenCL text that declares HALO_X and HALO_Y, the constants of every choice, and the parameters
/// that `is_constant` picks. `tokens` are the kernel's own, and `real` names its floating type.
std::string constants_in_scope(const Call& call, Tokens tokens, std::string_view real,
                               const std::function<bool(const Parameter&)>& is_constant);

}  // namespace rasterproc
