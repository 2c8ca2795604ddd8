#pragma once

#include <array>
#include <cstdint>

#include "core/pixel_type.hpp"
#include "rasterproc/geometry.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// A view of host memory with one `real` for each cell of a rectangle, NaN where a cell is missing.
struct PlaneView {
  void* data = nullptr;  ///< Points to the top left cell.
  Precision precision = Precision::float32;
  Rect cells;  ///< In the whole raster's coordinates. May reach outside the raster.
  std::int64_t pitch_cells = 0;

  template <typename Real>
  [[nodiscard]] Real* at(std::int64_t x, std::int64_t y) const {
    return static_cast<Real*>(data) + (y - cells.y) * pitch_cells + (x - cells.x);
  }

  /// The same memory, restricted to `part` of the cells.
  [[nodiscard]] PlaneView only(const Rect& part) const {
    void* first = with_type(precision,
                            [&]<typename Real>(Real) -> void* { return at<Real>(part.x, part.y); });
    return {first, precision, part, pitch_cells};
  }
};

/// The ground size of a cell along a row (`x`) and along a column (`y`). Both are positive.
struct CellSize {
  double x = 1;
  double y = 1;

  bool operator==(const CellSize&) const = default;
};

/// Unit vectors (east, north) of a step along a row (`right`) and along a column (`down`).
struct Orientation {
  std::array<double, 2> right{1, 0};
  std::array<double, 2> down{0, -1};
};

}  // namespace rasterproc
