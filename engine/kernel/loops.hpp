// A CPU's compiler computes several cells at once only if no loop is left in a kernel. So the loops
// of a user's kernel are unrolled for it, where their rounds are known and not too many.
#pragma once

#include <string>
#include <vector>

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

struct Unrolling {
  std::vector<std::size_t> loops{};  ///< Where each `for` to unroll stands in the source's text.
  std::string obstacle{};            ///< If a loop has to stay: where it is, and why.
};

Unrolling plan_unrolling(const BoundKernel& bound);

/// The kernel's `text`, with those loops marked for the compiler and every column where it was.
std::string unrolled(std::string text, const Unrolling& unrolling);

}  // namespace rasterproc
