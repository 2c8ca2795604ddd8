#include "resample/outlines.hpp"

#include <algorithm>

namespace rasterproc {
namespace {

/// A square of the grid, and where it lies on the source. Side k runs clockwise from corner k.
struct GridSquare {
  Point owner;
  Position origin;
  double side = 1;
  std::array<Position, 4> corners{};
  /// A straight side stays so in the quarters, since the square beyond it may not be split.
  std::array<bool, 4> is_straight{};
};

/// The middles of a square's sides, and its centre.
constexpr std::array<Position, 5> halfway_points{
    {{0.5, 0}, {1, 0.5}, {0.5, 1}, {0, 0.5}, {0.5, 0.5}}};

class SquareSplitter {
 public:
  SquareSplitter(double usual_cells, const SourcePlane& plane)
      : usual_cells_(usual_cells), plane_(plane) {}

  /// Whether it is sound, as far as can be told without the middles of its sides.
  [[nodiscard]] bool is_plain(const GridSquare& square) const {
    for (std::size_t k = 0; k < 4; ++k) {
      if (!square.is_straight[k] && !is_short(square, k)) return false;
    }
    return is_narrow(square);
  }

  /// Adds its quarters to `quarters` and returns true, unless it proves sound. `found` has the
  /// positions of its halfway_points.
  bool split(GridSquare square, std::span<Position> found,
             std::vector<GridSquare>& quarters) const {
    for (std::size_t k = 0; k < 4; ++k) {
      const Position from = square.corners[k];
      const Position to = beside(square.corners[(k + 1) % 4], from);
      square.is_straight[k] = square.is_straight[k] || is_short(square, k) ||
                              is_halved(from, to, beside(found[k], from));
      if (square.is_straight[k]) found[k] = between(from, to, 0.5);
    }
    if (is_plain(square)) return false;
    for (std::size_t k = 0; k < 4; ++k) {
      const std::size_t before = (k + 3) % 4;
      const double side = square.side / 2;
      GridSquare quarter{square.owner,
                         {square.origin[0] + (k == 1 || k == 2 ? side : 0),
                          square.origin[1] + (k >= 2 ? side : 0)},
                         side};
      quarter.corners[k] = square.corners[k];
      quarter.corners[(k + 1) % 4] = found[k];
      quarter.corners[(k + 2) % 4] = found[4];
      quarter.corners[before] = found[before];
      quarter.is_straight[k] = square.is_straight[k];
      quarter.is_straight[before] = square.is_straight[before];
      if (std::ranges::any_of(quarter.corners, is_placed)) quarters.push_back(quarter);
    }
    return true;
  }

 private:
  [[nodiscard]] Position beside(Position position, Position other) const {
    return {plane_.beside(position[0], other[0]), position[1]};
  }

  [[nodiscard]] bool is_short(const GridSquare& square, std::size_t side) const {
    const Position from = square.corners[side];
    return length_between(from, beside(square.corners[(side + 1) % 4], from)) <= usual_cells_;
  }

  /// Whether it spans little of a turn of the globe, as one that holds a pole does not.
  [[nodiscard]] bool is_narrow(const GridSquare& square) const {
    const Position first = square.corners[0];
    return plane_.period() == 0 || std::ranges::all_of(square.corners, [&](Position corner) {
             return 5 * std::abs(beside(corner, first)[0] - first[0]) <
                    static_cast<double>(plane_.period());
           });
  }

  /// Whether a side's true middle is near the straight one's, with only a sliver between the two.
  static bool is_halved(Position a, Position b, Position middle) {
    constexpr double most_cells = 0.02;
    const double sliver = (b[0] - a[0]) * (middle[1] - a[1]) - (b[1] - a[1]) * (middle[0] - a[0]);
    return std::abs(sliver) <= most_cells &&
           8 * length_between(between(a, b, 0.5), middle) <= length_between(a, b);
  }

  double usual_cells_;
  const SourcePlane& plane_;
};

/// Drops the squares that have no point on the map. With every corner drawn to the limb, one may
/// still hold a tip of the map, which is then within a cell of it.
void drop_those_beyond_the_map(std::vector<GridSquare>& squares, const ToLimb& to_source) {
  std::vector<Position> tried;
  for (const GridSquare& square : squares) {
    const double reach = std::ranges::all_of(square.corners, is_placed) ? square.side : 0;
    for (const double x : {-reach, square.side / 2, square.side + reach}) {
      for (const double y : {-reach, square.side / 2, square.side + reach})
        tried.push_back({square.origin[0] + x, square.origin[1] + y});
    }
  }
  to_source.exact(tried);
  std::vector<GridSquare> kept;
  for (std::size_t i = 0; i < squares.size(); ++i) {
    if (std::ranges::any_of(std::span(tried).subspan(9 * i, 9), is_placed))
      kept.push_back(squares[i]);
  }
  squares = std::move(kept);
}

/// Twice the area on the source, which is negative if the corners turn the other way there.
double area_in_source(const std::array<Position, 4>& corners, const SourcePlane& plane) {
  const auto x = [&](std::size_t k) { return plane.beside(corners[k][0], corners[0][0]); };
  return (x(2) - x(0)) * (corners[3][1] - corners[1][1]) -
         (x(3) - x(1)) * (corners[2][1] - corners[0][1]);
}

/// Cuts each square that is folded on the source into two triangles, which cannot be.
void unfold(std::vector<GridSquare>& parts, const SourcePlane& plane) {
  for (std::size_t i = 0, count = parts.size(); i < count; ++i) {
    const auto [a, b, c, d] = parts[i].corners;
    if (area_in_source({a, b, c, c}, plane) * area_in_source({a, c, d, d}, plane) >= 0 &&
        area_in_source({b, c, d, d}, plane) * area_in_source({b, d, a, a}, plane) >= 0)
      continue;
    parts[i].corners = {a, b, c, c};
    parts.push_back(parts[i]);
    parts.back().corners = {a, c, d, d};
  }
}

/// Parts that are near each other on the source share a lattice, and so its windows.
std::vector<Quadrangles> packed(std::vector<GridSquare> parts, bool may_jump,
                                const SourcePlane& plane) {
  unfold(parts, plane);
  std::ranges::stable_sort(parts, {}, [](const GridSquare& part) {
    return std::pair(std::floor(part.corners[0][0] / 256), std::floor(part.corners[0][1] / 256));
  });
  double whole_area = 0;
  for (const GridSquare& part : parts) whole_area += area_in_source(part.corners, plane);

  constexpr std::size_t most = most_lattice_points / 4;
  std::vector<Quadrangles> all;
  for (std::size_t first = 0; first < parts.size(); first += most) {
    const std::span some(parts.data() + first, std::min(most, parts.size() - first));
    auto& [lattice, roles] =
        all.emplace_back(Quadrangles{{{0, 0, 2 * std::ssize(some) - 1, 1}, true, 1, may_jump}, {}});
    for (const GridSquare& part : some) {
      lattice.positions.insert(lattice.positions.end(), {part.corners[0], part.corners[1]});
      lattice.is_skipped.insert(lattice.is_skipped.end(), {0, 1});
      roles.push_back({part.owner, area_in_source(part.corners, plane) * whole_area < 0 ? -1 : 1});
    }
    for (const GridSquare& part : some)
      lattice.positions.insert(lattice.positions.end(), {part.corners[3], part.corners[2]});
  }
  return all;
}

/// Marks the cells that are not plain as skipped, and returns those of them that are on the map.
std::vector<GridSquare> take_bent_cells(Lattice& corners, const SquareSplitter& splitter) {
  const Rect& cells = corners.cells;
  corners.is_skipped.resize(static_cast<std::size_t>(cells.area()));
  std::vector<GridSquare> squares;
  for (std::int64_t y = 0; y < cells.height; ++y) {
    for (std::int64_t x = 0; x < cells.width; ++x) {
      const GridSquare cell{{x, y},
                            {static_cast<double>(cells.x + x), static_cast<double>(cells.y + y)},
                            1,
                            corners.corners_of(x, y)};
      if (splitter.is_plain(cell)) continue;
      corners.is_skipped[corners.index_of(x, y)] = 1;
      if (std::ranges::any_of(cell.corners, is_placed)) squares.push_back(cell);
    }
  }
  return squares;
}

}  // namespace

void ToLimb::operator()(std::span<Position> positions) const {
  struct Bracket {
    Position* result;
    Position beyond, within;
  };
  constexpr double most_cells = 8;
  const std::vector<Position> asked(positions.begin(), positions.end());
  exact(positions);
  std::vector<Bracket> brackets;
  std::vector<Position> tried;
  for (std::size_t i = 0; i < asked.size(); ++i) {
    if (is_placed(positions[i])) continue;
    const Position inside{is_cylindrical ? asked[i][0] : middle[0], middle[1]};
    tried.push_back(
        between(asked[i], inside, std::min(1.0, most_cells / length_between(asked[i], inside))));
    brackets.push_back({&positions[i], asked[i], tried.back()});
  }
  exact(tried);
  for (std::size_t i = 0; i < tried.size(); ++i) *brackets[i].result = tried[i];
  std::erase_if(brackets, [](const Bracket& each) { return !is_placed(*each.result); });

  for (int halving = 0; halving < 20 && !brackets.empty(); ++halving) {
    tried.clear();
    for (const Bracket& each : brackets) tried.push_back(between(each.beyond, each.within, 0.5));
    exact(tried);
    for (auto found = tried.begin(); auto& [result, beyond, within] : brackets) {
      (is_placed(*found) ? within : beyond) = between(beyond, within, 0.5);
      if (is_placed(*found)) *result = *found;
      ++found;
    }
  }
}

std::vector<Quadrangles> split_bent_cells(Lattice& corners, double usual_cells,
                                          const SourcePlane& plane, const ToLimb& to_source) {
  if (corners.step > 1) return {};
  const SquareSplitter splitter(usual_cells, plane);
  std::vector<GridSquare> squares = take_bent_cells(corners, splitter);

  // Round a pole few squares are left at each level, and along a cut twice as many as before.
  // Those of the last level are given up.
  constexpr int most_levels = 24;
  constexpr std::size_t most_squares = 4096;
  std::vector<GridSquare> parts;
  for (int level = 0; level < most_levels && !squares.empty(); ++level) {
    drop_those_beyond_the_map(squares, to_source);
    std::vector<Position> found;
    for (const GridSquare& square : squares) {
      for (const auto& [x, y] : halfway_points)
        found.push_back({square.origin[0] + x * square.side, square.origin[1] + y * square.side});
    }
    to_source(found);
    std::vector<GridSquare> quarters;
    for (std::size_t i = 0; i < squares.size(); ++i) {
      if (!splitter.split(squares[i], std::span(found).subspan(5 * i, 5), quarters))
        parts.push_back(squares[i]);
    }
    squares.clear();
    for (const GridSquare& quarter : quarters)
      (splitter.is_plain(quarter) ? parts : squares).push_back(quarter);
    if (squares.size() > most_squares && level >= 3) break;
  }
  return packed(std::move(parts), corners.may_jump, plane);
}

}  // namespace rasterproc
