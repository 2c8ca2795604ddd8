// Where the cells of a grid lie on a source. Few places are transformed, and the rest interpolated.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "resample/source_plane.hpp"

namespace rasterproc {

/// Replaces columns and rows of the grid with their positions on a SourcePlane, or with NaN.
using ToSource = std::function<void(std::span<Position>)>;

inline bool is_placed(Position position) { return !std::isnan(position[0]); }

inline Position between(Position a, Position b, double share) {
  return share == 0 ? a : Position{a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share};
}

inline double length_between(Position a, Position b) {
  return std::sqrt((b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1]));
}

/// The positions of every `step`th corner or centre of some cells, from the first on.
struct Lattice {
  Rect cells;
  bool has_corners = false;
  std::int64_t step = 1;  ///< A power of two.
  /// Whether neighbours may have been given repetitions of their columns that are turns apart.
  /// Only with a step of 1 can that be, or a position be NaN.
  bool may_jump = false;
  std::vector<Position> positions{};  ///< Row by row.
  /// For each cell, row by row, whether to leave it out. It may be empty.
  std::vector<std::uint8_t> is_skipped{};

  /// How many positions there are in a row and in a column.
  [[nodiscard]] Size points() const;
  /// The centre or the top left corner of a cell, which is counted from the first of `cells`.
  [[nodiscard]] Position at(std::int64_t x, std::int64_t y) const;
  /// A cell's corners, clockwise from that.
  [[nodiscard]] std::array<Position, 4> corners_of(std::int64_t x, std::int64_t y) const {
    return {at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)};
  }
  [[nodiscard]] std::size_t index_of(std::int64_t x, std::int64_t y) const {
    return static_cast<std::size_t>(y * cells.width + x);
  }
};

/// The most positions that a lattice has, and the most cells that it may skip.
constexpr std::int64_t most_lattice_points = std::int64_t{129} * 129;

/// Lattices that cover those of `cells` that have a place, each within 0.01 of a cell of the source
/// and of the grid. They depend on nothing but `cells`, which are at most 512 x 512.
std::vector<Lattice> lattices_of(const Rect& cells, bool has_corners, bool may_jump,
                                 const SourcePlane& plane, const ToSource& to_source);

/// Skips the cells whose corners do not stand for them, because one is beyond a limb or on the
/// other side of a cut in the source's map, and returns the centres of those cells. A cell whose
/// diagonals are up to `usual_cells` long is trusted.
std::optional<Lattice> take_broken_cells(Lattice& corners, double usual_cells,
                                         const SourcePlane& plane, const ToSource& to_source);

/// The cells of a source that some cells of a lattice read.
struct SourceWindow {
  Rect source;
  double column = 0;  ///< Their positions count as SourcePlane::beside() this one.
  /// Whether that could put one cell's corners at opposite ends of the window.
  bool may_tear = false;
};

/// For a `part` of the lattice's cells, which read up to `reach` cells beyond their positions.
SourceWindow window_for(const Lattice& lattice, const Rect& part, const SourcePlane& plane,
                        Halo reach);

}  // namespace rasterproc
