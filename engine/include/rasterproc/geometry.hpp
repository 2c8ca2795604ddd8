// Positions and extents in a raster, counted in cells.
#pragma once

#include <cstdint>

namespace rasterproc {

/// A column and a row, counted from 0 at the top left.
struct Point {
  std::int64_t x = 0;
  std::int64_t y = 0;

  bool operator==(const Point&) const = default;
};

struct Size {
  std::int64_t width = 0;
  std::int64_t height = 0;

  [[nodiscard]] std::int64_t area() const { return width * height; }
  bool operator==(const Size&) const = default;
};

/// How many cells a kernel reaches to each side (`x`), and up and down (`y`).
struct Halo {
  std::int64_t x = 0;
  std::int64_t y = 0;

  bool operator==(const Halo&) const = default;
};

/// The cells in [x, right()) by [y, bottom()).
struct Rect {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;

  [[nodiscard]] std::int64_t right() const { return x + width; }
  [[nodiscard]] std::int64_t bottom() const { return y + height; }
  [[nodiscard]] Size size() const { return {width, height}; }
  [[nodiscard]] std::int64_t area() const { return width * height; }
  [[nodiscard]] bool empty() const { return width <= 0 || height <= 0; }
  bool operator==(const Rect&) const = default;
};

}  // namespace rasterproc
