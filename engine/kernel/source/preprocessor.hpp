#pragma once

// As much of a C preprocessor as it takes to read a kernel's declarations without a device.

#include <string>
#include <vector>

#include "kernel/source/tokens.hpp"

namespace rasterproc {

/// The tokens without the branches of #if that the source alone shows to be skipped: `#if 0`, and
/// tests for a macro that is surely defined or undefined. `given` are the names the engine defines.
std::vector<Token> without_dead_branches(Tokens tokens, const std::vector<std::string>& given);

/// The tokens outside directives, with macros that take no arguments and typedefs of plain types
/// expanded. A name with two different definitions is left as it is.
std::vector<Token> code_without_aliases(Tokens live);

}  // namespace rasterproc
