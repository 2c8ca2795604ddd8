#pragma once

// What the generators of the pixel and plain forms share: the OpenCL text before a user's source.

#include <string>
#include <string_view>
#include <vector>

#include "kernel/codegen/generate.hpp"

namespace rasterproc {

/// The text of prelude/NAME.cl, after a #line directive that names it.
std::string prelude(std::string_view name);

/// The text that begins every program in the pixel form: `real`, and access to a plane's cells.
std::string planes_prelude(const Target& target);

/// The text that `--check` puts before a kernel of either form.
std::string check_prelude(const BoundKernel& bound, const Target& target);

Argument number_argument(const BoundKernel& bound, const std::string& name, PixelType type);

Programs pixel_programs(const BoundKernel& bound, const Target& target);

/// OpenCL text that declares HALO_X and HALO_Y, the grid's constants, and every number of the
/// header that is not among the kernel's `arguments`. `real` names the kernel's floating type.
std::string constants_in_scope(const BoundKernel& bound, std::string_view real,
                               const std::vector<std::string>& arguments);

}  // namespace rasterproc
