#include "raster/edges.hpp"

#include <algorithm>
#include <limits>

#include "core/rect.hpp"

namespace rasterproc {
namespace {

/// The cell in [0, length) that stands in for the one at `at`.
std::int64_t source_index(std::int64_t at, std::int64_t length, Edge edge) {
  if (edge == Edge::clamp || length == 1) return std::clamp<std::int64_t>(at, 0, length - 1);
  const std::int64_t folded = modulo(at, 2 * (length - 1));
  return folded < length ? folded : 2 * (length - 1) - folded;
}

template <typename Real>
void clear_outside(const PlaneView& plane, const Rect& kept) {
  const Rect& all = plane.cells;
  const auto clear = [&](std::int64_t y, std::int64_t from, std::int64_t to) {
    std::fill_n(plane.at<Real>(from, y), to - from, std::numeric_limits<Real>::quiet_NaN());
  };
  for (std::int64_t y = all.y; y < all.bottom(); ++y) {
    if (y < kept.y || y >= kept.bottom()) {
      clear(y, all.x, all.right());
    } else {
      clear(y, all.x, kept.x);
      clear(y, kept.right(), all.right());
    }
  }
}

template <typename Real>
void extend(const PlaneView& plane, const Rect& inside, const Rect& wanted, Size raster,
            Edge edge) {
  for (std::int64_t y = inside.y; y < inside.bottom(); ++y) {
    const auto copy = [&](std::int64_t x) {
      *plane.at<Real>(x, y) = *plane.at<Real>(source_index(x, raster.width, edge), y);
    };
    for (std::int64_t x = wanted.x; x < inside.x; ++x) copy(x);
    for (std::int64_t x = inside.right(); x < wanted.right(); ++x) copy(x);
  }
  const auto copy_row = [&](std::int64_t y) {
    std::copy_n(plane.at<Real>(wanted.x, source_index(y, raster.height, edge)), wanted.width,
                plane.at<Real>(wanted.x, y));
  };
  for (std::int64_t y = wanted.y; y < inside.y; ++y) copy_row(y);
  for (std::int64_t y = inside.bottom(); y < wanted.bottom(); ++y) copy_row(y);
}

}  // namespace

std::vector<Piece> pieces_of(const Rect& wanted, Size raster, std::int64_t period) {
  std::vector<Piece> pieces;
  const auto add = [&](std::int64_t first, std::int64_t columns, std::int64_t shift) {
    const Rect cells = intersection(moved(wanted, -shift, 0), {first, 0, columns, raster.height});
    if (!cells.empty()) pieces.push_back({cells, shift});
    return !cells.empty();
  };
  add(0, raster.width, 0);
  if (period == 0) return pieces;
  for (std::int64_t shift = -period; add(0, period, shift);) shift -= period;
  for (std::int64_t shift = period; add(raster.width - period, period, shift);) shift += period;
  return pieces;
}

void fill_surroundings(const PlaneView& plane, const Rect& wanted, Size raster, Edge edge,
                       bool wraps) {
  const Rect inside =
      intersection(wanted, wraps ? Rect{wanted.x, 0, wanted.width, raster.height} : whole(raster));
  with_type(plane.precision, [&]<typename Real>(Real) {
    clear_outside<Real>(plane, inside);
    if (edge != Edge::nodata) extend<Real>(plane, inside, wanted, raster, edge);
  });
}

Rect cells_to_read(const Rect& window, Halo halo, Size raster, std::int64_t period) {
  const Rect wanted = grown(window, halo);
  const bool crosses_seam = period > 0 && (wanted.x < 0 || wanted.right() > raster.width);
  return intersection(crosses_seam ? Rect{0, wanted.y, raster.width, wanted.height} : wanted,
                      whole(raster));
}

}  // namespace rasterproc
