#pragma once

#include <string>
#include <vector>

#include "kernel/source/tokens.hpp"

namespace rasterproc {

/// The tokens without the branches of #if that the source alone shows to be skipped: `#if 0`, and
/// tests for a macro that it defines or that nobody does. Other branches are all kept. `given` are
/// the names that the engine defines.
std::vector<Token> without_dead_branches(Tokens tokens, const std::vector<std::string>& given);

}  // namespace rasterproc
