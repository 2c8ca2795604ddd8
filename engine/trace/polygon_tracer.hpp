// The outlines of a raster's regions, from a scan of its rows.
#pragma once

#include <functional>
#include <span>

#include "shapes/shape.hpp"
#include "trace/open_regions.hpp"

namespace rasterproc {

/// Outlines each region of equal cells, and gives it as it ends. Memory holds two rows and the
/// outlines of the regions that reach them.
class PolygonTracer {
 public:
  /// Is given valid polygons in columns and rows: one, unless cells join at their corners. If the
  /// first row is on top, a region lies on the left of its rings, whose ends are not repeated.
  using TakeRegion = std::function<void(double value, double area, std::span<const Polygon>)>;

  PolygonTracer(std::int64_t width, bool joins_at_corners, Outlines& outlines, TakeRegion take);

  /// NaN is missing. `areas` are those of the cells, or empty if each is 1.
  void add_row(std::span<const double> cells, std::span<const double> areas);
  /// Call it after the last row.
  void finish() { add_row({}, {}); }

 private:
  /// Equal cells of a row, up to the next run's `begin`. Missing cells have runs too.
  struct Run {
    std::int64_t begin;
    double value;
    OpenRegions::Id piece = 0;   ///< Of the cells that are joined at their sides.
    OpenRegions::Id region = 0;  ///< Of those that are joined at their corners too, if they are.
  };
  /// The open ends on a side between two cells: that of the outline which comes to a corner along
  /// it, and that of the one which leaves.
  struct Ends {
    Outlines::Id coming = Outlines::none;
    Outlines::Id leaving = Outlines::none;
  };

  void find_runs(std::span<const double> cells);
  void label_runs(OpenRegions& labels, OpenRegions::Id Run::*label, std::int64_t reach);
  void trace_corner(std::int64_t x, const Run& upper_left, const Run& upper_right,
                    double lower_left, double lower_right);
  void end_regions();
  void give(const OpenRegions::Region& region, double value);

  std::int64_t width_;
  bool joins_at_corners_;
  Outlines& outlines_;
  TakeRegion take_;
  std::int64_t y_ = 0;      ///< Of the corners between `upper_` and `lower_`.
  std::vector<Run> upper_;  ///< Each row has a missing run before it, and two after it.
  std::vector<Run> lower_;
  OpenRegions pieces_;
  OpenRegions regions_;
  std::vector<Ends> from_above_;  ///< For each corner of the row.
  Ends from_left_;
  std::vector<Polygon> polygons_;
};

}  // namespace rasterproc
