#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/source/tokens.hpp"

namespace rasterproc {

struct FunctionBody {
  std::string_view name;
  std::size_t start;  ///< The indices of its braces.
  std::size_t end;
};

/// Those that `code`, from code_without_aliases, defines.
std::vector<FunctionBody> functions_in(Tokens code);

/// A place where one of `names` stands in the functions `roots`, or in a function or a macro that
/// they use. `live` is what `code` was made from.
std::optional<Token> find_use(const std::vector<std::string_view>& names,
                              const std::vector<std::string>& roots, Tokens code, Tokens live);

}  // namespace rasterproc
