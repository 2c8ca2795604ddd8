#pragma once

namespace rasterproc {

/// For std::visit: a function made of one for each alternative.
template <typename... Functions>
struct Cases : Functions... {
  using Functions::operator()...;
};

template <typename... Functions>
Cases(Functions...) -> Cases<Functions...>;

}  // namespace rasterproc
