#include "options.hpp"

#include <algorithm>

namespace rasterproc::cli {

std::string flag_for(const Parameter& parameter) {
  // Held back, so that a kernel's flag cannot change its meaning when it arrives.
  constexpr std::array reserved{"resume"};
  std::string flag = parameter.name;
  std::ranges::replace(flag, '_', '-');
  const bool taken = std::ranges::count(options, flag, &Option::name) > 0 ||
                     std::ranges::count(reserved, flag) > 0 || flag.starts_with('-');
  return taken ? "" : flag;
}

}  // namespace rasterproc::cli
