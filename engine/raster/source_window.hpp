// Finds the cells of a source that resampling reads for some cells of another grid. It is given
// their positions on the source, so it knows no projection, and holds at poles and limbs too.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "raster/grid.hpp"

namespace rasterproc {

/// The columns and rows of a source. If its x is a longitude, they repeat with every turn of the
/// globe, so a window may begin before the first column or end after the last.
class SourcePlane {
 public:
  /// `turn` is the length of 360 degrees along the map's x, if that is the same everywhere.
  SourcePlane(const Grid& grid, std::optional<double> turn);

  /// The whole columns after which the plane repeats, or 0 if it does not.
  [[nodiscard]] std::int64_t period() const { return period_; }
  [[nodiscard]] Size size() const { return size_; }

  /// Where the plane has a column that was worked out from the geotransform. The two differ only
  /// if a turn is not a whole number of columns.
  [[nodiscard]] double on_plane(double column) const;
  /// The repetition of a column that is within half a turn of `other`, which may be NaN for none.
  [[nodiscard]] double beside(double column, double other) const;
  /// Moves a row that is on a pole, and so on the raster's very edge, into the raster.
  [[nodiscard]] double off_pole(double row) const;

  /// Whether the raster, or a repetition of it, lies at that position.
  [[nodiscard]] bool holds(Position position) const;
  /// The least part of a window that has all its cells of the raster and of its repetitions.
  [[nodiscard]] Rect trimmed(Rect window) const;
  /// Calls `visit` with each rectangle of the raster that the window shows, and with how many
  /// columns further right it is in the window.
  void for_each_part(const Rect& window,
                     const std::function<void(const Rect& cells, std::int64_t shift)>& visit) const;

 private:
  /// The column of the raster, or of the gap beside it, that a column of the plane repeats.
  [[nodiscard]] std::int64_t repeated(std::int64_t column) const;

  Size size_;
  std::int64_t period_ = 0;
  double turn_columns_ = 0;
  std::int64_t first_ = 0;  ///< Where the turn begins that has the raster in its middle.
  bool has_pole_above_ = false;
  bool has_pole_below_ = false;
};

/// Where some cells of a grid lie on a SourcePlane.
struct Footprints {
  Size size;
  /// Whether a cell is the box from its top left corner to its bottom right one, or else its
  /// centre.
  bool are_boxes = false;
  /// Whether neighbours may have been given repetitions of their columns that are turns apart.
  bool may_jump = false;
  /// Of the corners or centres, row by row. NaN where the source's CRS has no such place.
  std::vector<Position> positions{};
  std::vector<char> is_used{};  ///< For each cell, row by row: whether to resample it.

  /// How many positions there are in a row and in a column.
  [[nodiscard]] Size points() const {
    return are_boxes ? Size{size.width + 1, size.height + 1} : size;
  }
  [[nodiscard]] std::size_t index_of(std::int64_t x, std::int64_t y) const {
    return static_cast<std::size_t>(y * size.width + x);
  }
  /// The centre or the top left corner of a cell.
  [[nodiscard]] Position start(std::int64_t x, std::int64_t y) const {
    return positions[static_cast<std::size_t>(y * points().width + x)];
  }
  /// The centre or the bottom right corner of a cell.
  [[nodiscard]] Position end(std::int64_t x, std::int64_t y) const {
    return are_boxes ? start(x + 1, y + 1) : start(x, y);
  }
};

/// Replaces columns and rows among some cells with their positions on a SourcePlane, or with NaN.
using ToSource = std::function<void(std::span<Position>)>;

/// The footprints of `cells`. Every cell that has one is used.
Footprints footprints_of(const Rect& cells, bool are_boxes, bool may_jump, const SourcePlane& plane,
                         const ToSource& to_source);

/// Stops using the boxes of `cells` that do not stand for their cells, because a corner is beyond a
/// limb or on the other side of a cut in the source's map, and returns the centres of those cells.
/// A box whose diagonal is up to `usual_cells` long is trusted.
std::optional<Footprints> take_broken_boxes(Footprints& boxes, const Rect& cells,
                                            double usual_cells, const SourcePlane& plane,
                                            const ToSource& to_source);

/// Some cells of a Footprints, and all that they read.
struct SourceWindow {
  Rect cells;
  Rect source;
  double column = 0;  ///< Their positions count as SourcePlane::beside() this one.
};

/// Cuts the footprints up until a window has at most `most_cells` of the source, or serves one
/// cell. Resampling reads up to `reach` cells beyond a footprint. Cells off the source get none.
std::vector<SourceWindow> source_windows(const Footprints& footprints, const SourcePlane& plane,
                                         Halo reach, std::int64_t most_cells);

}  // namespace rasterproc
