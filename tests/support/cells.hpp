#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "rasterproc/geometry.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc::test {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// A band in memory, with NaN for missing: what tests compute their references on.
struct Cells {
  using Formula = std::function<double(std::int64_t x, std::int64_t y)>;

  Cells(Size size, const Formula& formula);
  Cells(Size size, std::vector<double> values) : size(size), values(std::move(values)) {}

  /// The value of a cell. Outside the raster, the edge rule gives it.
  [[nodiscard]] double at(std::int64_t x, std::int64_t y, Edge edge = Edge::nodata) const;
  [[nodiscard]] Cells part(const Rect& window) const;

  Size size;
  std::vector<double> values;
};

/// Cells from a formula of column and row, with the border missing if `bordered`.
Cells surface(Size size, const std::function<double(double, double)>& formula,
              bool bordered = false);

/// Repeatable rough heights that floats hold exactly. `holes` is the share of missing cells.
Cells terrain(Size size, double holes = 0, unsigned seed = 1);

/// Succeeds if the same cells are missing, not all are, and the others differ by `tolerance` at
/// most.
testing::AssertionResult agree(const Cells& got, const Cells& wanted, double tolerance = 0);
/// Succeeds if the cells agree bit for bit, so that 0 differs from -0. Any NaN equals any other.
testing::AssertionResult same_bits(const Cells& got, const Cells& wanted);

}  // namespace rasterproc::test
