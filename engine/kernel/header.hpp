#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernel/expression.hpp"
#include "rasterproc/kernel.hpp"

namespace rasterproc {

/// An expression of the parameters, and the "file:line" that it stands on.
struct Formula {
  Expression expression;
  std::string place;
};

/// What the `//!` lines of a kernel file say. docs/kernels.md has the syntax.
struct Header {
  KernelInfo info;
  Formula halo_x;
  Formula halo_y;
  std::optional<Formula> private_bytes;
};

/// Nothing if the text has no header. Mistakes are kernel errors that begin with "name:line".
std::optional<Header> parse_header(std::string_view text, const std::string& name);

}  // namespace rasterproc
