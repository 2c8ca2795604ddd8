#pragma once

namespace rasterproc {

/// Combines a lambda for each alternative of a variant into one visitor for std::visit.
template <typename... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};

template <typename... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

}  // namespace rasterproc
