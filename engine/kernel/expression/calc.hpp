#pragma once

#include <string>
#include <string_view>

namespace rasterproc {

/// The kernel file that computes an expression of the inputs A, B and so on. Nothing of the text
/// gets into it but letters and numbers that have been parsed. A mistake is a usage error that
/// points at its column.
std::string calc_source(std::string_view text);

}  // namespace rasterproc
