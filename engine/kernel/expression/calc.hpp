#pragma once

#include <string>
#include <string_view>

namespace rasterproc {

/// Translates a `--calc` expression of the inputs A, B and so on into a kernel file. Only parsed
/// names and numbers are copied into it. A mistake is a usage error that points at its column.
std::string calc_source(std::string_view text);

}  // namespace rasterproc
