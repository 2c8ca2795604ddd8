// How much of each cell a shape covers.
#pragma once

#include "shapes/burning.hpp"

namespace rasterproc {

/// Works out a shape's share of each cell of a box. A cell's share has the same bits in any box.
/// It keeps its memory from one shape to the next.
class CellShares {
 public:
  /// The fraction that the polygons cover, which must be valid, and 1 where a line or a point
  /// touches. The result is row by row, and lasts until the next call.
  std::span<const double> by_area(const ShapeIndex& index, ShapeIndex::Parts parts,
                                  const Rect& box);
  /// 1 for the cells that the rule gives it, and otherwise 0.
  std::span<const double> by_rule(const ShapeIndex& index, ShapeIndex::Parts parts, const Rect& box,
                                  Burning rule);

 private:
  void add_edge(const Position& from, const Position& to);
  void add_in_row(std::int64_t row, double left, double right, std::int64_t height);
  void set_whole(const ShapeIndex& index, const ShapeIndex::Part& part, Burning rule);

  Rect box_;
  /// For each cell, and one more in each row, how much more is covered than of the one on its left.
  std::vector<std::int64_t> steps_;
  std::vector<double> shares_;
};

}  // namespace rasterproc
