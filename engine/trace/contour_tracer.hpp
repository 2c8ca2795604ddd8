// Marching squares over a raster's rows, with lines that are whole however large it is.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "raster/grid.hpp"
#include "trace/strands.hpp"

namespace rasterproc {

/// Follows the lines at which the cells' centres pass some levels, and gives each as it ends.
/// docs/kernels.md has the rules. Memory holds two rows and the lines that cross between them.
class ContourTracer {
 public:
  /// Some vertices of a line. With one to a link, the time would go to missing the cache.
  struct Stretch {
    static constexpr std::uint8_t room = 7;

    std::array<Position, room> places;
    std::uint8_t first;
    std::uint8_t end;
    bool starts_line = false;
    bool ends_line = false;
  };
  using Lines = Strands<Stretch>;

  /// Is given a line in columns and rows, with higher ground on its right if the first row is on
  /// top. It has two different vertices at least.
  using TakeLine = std::function<void(double level, std::span<const Position> line)>;

  /// `levels` are in rising order. If the map `is_mirrored`, so are the saddles.
  ContourTracer(std::int64_t width, std::int64_t first_row, std::vector<double> levels,
                bool is_mirrored, Lines& strands, TakeLine take);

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
  /// Where a line passes from one square, or quarter of one, to the next.
  struct Crossing {
    Lines::Id stretch = Lines::none;  ///< Which has it at an end, once it has been linked.
    Position place{};
    bool meets_missing_ground = false;
  };
  /// The corners, and the sides that follow them, go clockwise from the top left.
  template <typename Each>
  using Four = std::array<Each, 4>;

  void fill_lower_row(std::span<const double> cells);
  void trace_square(std::size_t column);
  void trace_quarters(const Four<double>& values, Four<Crossing>& sides, Position corner);
  void link_sides(const Four<double>& values, const Four<Crossing*>& sides);
  [[nodiscard]] Position crossing_between(const Position& from, const Position& to,
                                          double from_value, double to_value) const;
  void append(Lines::Id last, Crossing& crossing);
  void prepend(Crossing& crossing, Lines::Id first);
  void link(Crossing& from, Crossing& to);
  void give_if_whole(Lines::Id start, bool is_ring);

  std::vector<double> levels_;
  bool is_mirrored_;
  Lines& strands_;
  TakeLine take_;
  Row upper_;
  Row lower_;
  std::int64_t lower_y_;
  double level_ = 0;  ///< The one that is being traced in a square.
  /// Where lines cross the upper and the lower row, in order of column and then of level.
  std::vector<Lines::Id> tops_;
  std::vector<Lines::Id> bottoms_;
  std::size_t next_top_ = 0;
  /// Where they cross a square's left and right side, in order of level.
  std::vector<Lines::Id> lefts_;
  std::vector<Lines::Id> rights_;
  std::vector<Position> line_;
};

}  // namespace rasterproc
