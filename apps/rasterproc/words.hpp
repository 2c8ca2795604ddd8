#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rasterproc/kernel.hpp"

namespace rasterproc::cli {

/// A command line sorted by option, with its values still as they were typed.
struct Words {
  std::optional<Kernel> kernel;
  /// Those that were given. A kernel's flags are here as values of "param".
  std::map<std::string, std::vector<std::string>, std::less<>> options;
  std::vector<std::string> files;
};

Words sort_words(const std::vector<std::string>& arguments);

}  // namespace rasterproc::cli
