#pragma once

#include <functional>
#include <optional>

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
  /// Whether the raster's top edge is a pole, and its bottom edge.
  [[nodiscard]] std::array<bool, 2> poles() const { return {has_pole_above_, has_pole_below_}; }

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

}  // namespace rasterproc
