#include "options.hpp"

#include <algorithm>

namespace rasterproc::cli {

std::string flag_for(const Parameter& parameter) {
  std::string flag = parameter.name;
  std::ranges::replace(flag, '_', '-');
  const bool taken = std::ranges::count(options, flag, &Option::name) > 0 || flag.starts_with('-');
  return taken ? "" : flag;
}

}  // namespace rasterproc::cli
