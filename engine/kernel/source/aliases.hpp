#pragma once

#include <vector>

#include "kernel/source/tokens.hpp"

namespace rasterproc {

/// As much of a preprocessor as it takes to read declarations without a device: the tokens outside
/// directives, with macros that take no arguments and typedefs of plain types written
/// out. A name with two different definitions is left as it is.
std::vector<Token> code_without_aliases(Tokens live);

}  // namespace rasterproc
