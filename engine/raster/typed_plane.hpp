// Planes whose cells are codes, labels or counts as well as reals.
#pragma once

#include <cmath>

#include "schedule/plane_view.hpp"

namespace rasterproc {

/// What stands for a missing cell in a typed plane. Codes may be 0, and labels and counts are not.
constexpr double missing_in(PixelType type) {
  if (is_floating(type)) return NAN;
  return type == PixelType::uint8 ? 255 : 0;
}

/// A view of host memory with a value for each cell of a rectangle.
struct TypedPlane {
  void* data = nullptr;  ///< Points to the top left cell.
  PixelType type = PixelType::float32;
  Rect cells;
  std::int64_t pitch_cells = 0;

  template <typename T>
  [[nodiscard]] T* at(std::int64_t x, std::int64_t y) const {
    return static_cast<T*>(data) + (y - cells.y) * pitch_cells + (x - cells.x);
  }

  /// The same memory, restricted to `part` of the cells.
  [[nodiscard]] TypedPlane only(const Rect& part) const {
    return {with_type(type, [&]<typename T>(T) -> void* { return at<T>(part.x, part.y); }), type,
            part, pitch_cells};
  }
};

/// Copies the cells of `from`, all of which `to` has. Unless the types are the same, `to` is of
/// reals, or is of bytes that can hold the values.
void copy_plane(const TypedPlane& from, const TypedPlane& to);

/// For a plane of reals, the smallest of bytes, floats and doubles that holds all its values. For
/// any other, its own type.
PixelType narrowest_type(const TypedPlane& plane);

}  // namespace rasterproc
