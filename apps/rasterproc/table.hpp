#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "rasterproc/geometry.hpp"

namespace rasterproc::cli {

/// A line of a table of two columns.
inline std::string row(std::string_view left, std::string_view right) {
  constexpr std::size_t width = 22;
  if (right.empty()) return fmt::format("  {}\n", left);
  if (left.size() > width) return fmt::format("  {}\n  {:{}}  {}\n", left, "", width, right);
  return fmt::format("  {:{}}  {}\n", left, width, right);
}

inline std::string sides(Size size) { return fmt::format("{} x {}", size.width, size.height); }

}  // namespace rasterproc::cli
