// Marching squares over a raster's rows, with lines that are whole however large it is.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "trace/strands.hpp"

namespace rasterproc {

/// Follows the lines at which the cells' centres pass some levels, and gives each as it ends.
/// docs/tables.md has the rules. Memory holds two rows and the lines that cross between them.
class ContourTracer {
 public:
  /// Is given a line in columns and rows, with higher ground on its right if the first row is on
  /// top. It has two different vertices at least.
  using TakeLine = std::function<void(double level, std::span<const Position> line)>;

  /// `levels` are in rising order. If the map `is_mirrored`, so are the saddles.
  ContourTracer(std::int64_t width, std::int64_t first_row, std::vector<double> levels,
                bool is_mirrored, Strands& strands, TakeLine take);

  /// NaN is missing.
  void add_row(std::span<const double> cells);
  /// Call it after the last row.
  void finish() { add_row({}); }

 private:
  /// A row, with a missing cell beyond each end.
  struct Row {
    std::vector<double> values;
    std::vector<int>
        ranks;  ///< How many levels are at or below each value, or -1 if it is missing.
  };
  /// The corners, and the sides that follow them, go clockwise from the top left.
  template <typename Each>
  using Four = std::array<Each, 4>;

  void trace_square(std::size_t column);
  void trace_quarters(const Four<double>& values, const Four<Strands::Id>& sides, Position corner);
  void link_sides(const Four<double>& values, const Four<Strands::Id>& sides);
  Strands::Id add_crossing(const Position& from, const Position& to, double from_value,
                           double to_value, unsigned marks = 0);
  void link(Strands::Id last, Strands::Id first);

  std::vector<double> levels_;
  bool is_mirrored_;
  Strands& strands_;
  TakeLine take_;
  Row upper_;
  Row lower_;
  std::int64_t lower_y_;
  double level_ = 0;  ///< The one that is being traced in a square.
  /// Where lines cross the upper and the lower row, in order of column and then of level.
  std::vector<Strands::Id> tops_;
  std::vector<Strands::Id> bottoms_;
  std::size_t next_top_ = 0;
  /// Where they cross a square's left and right side, in order of level.
  std::vector<Strands::Id> lefts_;
  std::vector<Strands::Id> rights_;
  std::vector<Position> line_;
};

}  // namespace rasterproc
