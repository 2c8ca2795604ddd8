// What the generators of the two forms of kernel share.

#pragma once

#include "kernel/codegen/generate.hpp"

namespace rasterproc {

/// One of the files in prelude/.
std::string prelude(std::string_view name);

/// What every program in the pixel form begins with: `real`, and the way to a plane's cells.
std::string planes_prelude(const Target& target);

/// What --check puts before a kernel of either form.
std::string check_prelude(const BoundKernel& bound, const Target& target);

Argument number_argument(const BoundKernel& bound, const std::string& name, PixelType type);

Programs pixel_programs(const BoundKernel& bound, const Target& target);
Program plain_program(const BoundKernel& bound, const Target& target);

}  // namespace rasterproc
