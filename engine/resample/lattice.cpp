#include "resample/lattice.hpp"

#include <algorithm>
#include <cmath>

#include "core/block_grid.hpp"

namespace rasterproc {
namespace {

/// Beyond every raster, and near enough for a window's width to fit an int.
constexpr double farthest_source_cell = 1e9;

class LatticeMaker {
 public:
  LatticeMaker(bool has_corners, bool may_jump, const SourcePlane& plane, const ToSource& to_source)
      : has_corners_(has_corners),
        may_jump_(may_jump && plane.period() != 0),
        plane_(plane),
        to_source_(to_source) {}

  [[nodiscard]] Lattice transformed(const Rect& cells, std::int64_t step) const {
    Lattice lattice{cells, has_corners_, step, may_jump_ && step == 1};
    const Size points = lattice.points();
    for (std::int64_t y = 0; y < points.height; ++y) {
      for (std::int64_t x = 0; x < points.width; ++x)
        lattice.positions.push_back(point_of(cells.x + x * step, cells.y + y * step));
    }
    to_source_(lattice.positions);
    for (Position& position : lattice.positions) {
      for (double& each : position)
        each = std::clamp(each, -farthest_source_cell, farthest_source_cell);
    }
    // Each point goes beside the one before it, and a row's first beside the one above.
    const auto width = static_cast<std::size_t>(points.width);
    for (std::size_t i = 1; may_jump_ && step > 1 && i < lattice.positions.size(); ++i) {
      double& column = lattice.positions[i][0];
      column = plane_.beside(column, lattice.positions[i - (i % width == 0 ? width : 1)][0]);
    }
    return lattice;
  }

  /// Whether any cell has a place. Land that is on no point of this test is under 8 cells wide, and
  /// reaches no side of `cells`.
  [[nodiscard]] bool has_any_place(const Rect& cells) const {
    std::vector<Position> positions;
    for (std::int64_t y = cells.y; y <= cells.bottom(); ++y) {
      const bool is_side = y == cells.y || y == cells.bottom();
      const std::int64_t stride = is_side ? 1 : y % 8 == 0 ? 8 : cells.width;
      for (std::int64_t x = cells.x; x < cells.right(); x += stride)
        positions.push_back(point_of(x, y));
      positions.push_back(point_of(cells.right(), y));
    }
    to_source_(positions);
    return std::ranges::any_of(positions, is_placed);
  }

 private:
  [[nodiscard]] Position point_of(std::int64_t x, std::int64_t y) const {
    const double fraction = has_corners_ ? 0 : 0.5;
    return {static_cast<double>(x) + fraction, static_cast<double>(y) + fraction};
  }

  bool has_corners_;
  bool may_jump_;
  const SourcePlane& plane_;
  const ToSource& to_source_;
};

/// Whether every other point alone would give all within the tolerance. The whole lattice is then
/// about four times as near.
bool is_fine_enough(const Lattice& lattice) {
  constexpr double tolerance_cells = 0.005;
  const Size points = lattice.points();
  const auto at = [&](std::int64_t x, std::int64_t y) {
    return lattice.positions[static_cast<std::size_t>(y * points.width + x)];
  };
  for (std::int64_t y = 0; y < points.height; ++y) {
    for (std::int64_t x = 0; x < points.width; ++x) {
      const std::int64_t left = x - x % 2;
      const std::int64_t right = x + x % 2;
      const Position above = between(at(left, y - y % 2), at(right, y - y % 2), 0.5);
      const Position below = between(at(left, y + y % 2), at(right, y + y % 2), 0.5);
      const double own_cell = std::min(length_between(at(x, y), at(x > 0 ? x - 1 : 1, y)),
                                       length_between(at(x, y), at(x, y > 0 ? y - 1 : 1))) /
                              static_cast<double>(lattice.step);
      const double miss = length_between(at(x, y), between(above, below, 0.5));
      if (!(miss <= tolerance_cells * std::clamp(own_cell, 1e-3, 1.0))) return false;
    }
  }
  return true;
}

}  // namespace

// With a step over 1 the number is odd and at least 5, since every other point checks the rest.
Size Lattice::points() const {
  const auto along = [this](std::int64_t count) {
    const std::int64_t last = has_corners ? count : count - 1;
    return step == 1 ? last + 1 : 2 * std::max<std::int64_t>(2, divide_up(last, 2 * step)) + 1;
  };
  return {along(cells.width), along(cells.height)};
}

Position Lattice::at(std::int64_t x, std::int64_t y) const {
  const std::int64_t width = step == 1 ? cells.width + (has_corners ? 1 : 0) : points().width;
  const Position* first = positions.data() + y / step * width + x / step;
  const auto share = [this](std::int64_t along) {
    return static_cast<double>(along % step) / static_cast<double>(step);
  };
  const auto across = [&](const Position* row) {
    return x % step == 0 ? row[0] : between(row[0], row[1], share(x));
  };
  return y % step == 0 ? across(first) : between(across(first), across(first + width), share(y));
}

std::vector<Lattice> lattices_of(const Rect& cells, bool has_corners, bool may_jump,
                                 const SourcePlane& plane, const ToSource& to_source) {
  constexpr std::int64_t first_step = 32;
  const LatticeMaker maker(has_corners, may_jump, plane, to_source);
  if (Lattice all = maker.transformed(cells, first_step); is_fine_enough(all)) return {all};

  std::vector<Lattice> lattices;
  const BlockGrid squares(cells, {128, 128});
  for (std::int64_t index = 0; index < squares.count(); ++index) {
    Lattice lattice = maker.transformed(squares[index], first_step / 2);
    if (std::ranges::none_of(lattice.positions, is_placed) && !maker.has_any_place(lattice.cells))
      continue;
    while (lattice.step > 1 && !is_fine_enough(lattice))
      lattice = maker.transformed(lattice.cells, lattice.step / 2);
    lattices.push_back(std::move(lattice));
  }
  return lattices;
}

std::optional<Lattice> take_broken_cells(Lattice& corners, double usual_cells,
                                         const SourcePlane& plane, const ToSource& to_source) {
  if (corners.step > 1) return std::nullopt;
  const Rect& cells = corners.cells;
  const auto beside = [&](Position position, Position other) {
    return Position{plane.beside(position[0], other[0]), position[1]};
  };
  const auto is_short = [&](Position a, Position b) {
    return length_between(a, beside(b, a)) <= usual_cells;
  };
  // The centre of a sound cell is near the middle of each diagonal.
  const auto is_halved = [&](Position a, Position b, Position centre) {
    return 4 * length_between(between(a, beside(b, a), 0.5), beside(centre, a)) <=
           length_between(a, beside(b, a));
  };
  std::vector<Point> doubtful;
  std::vector<Position> positions;
  for (std::int64_t y = 0; y < cells.height; ++y) {
    for (std::int64_t x = 0; x < cells.width; ++x) {
      const auto [a, b, c, d] = corners.corners_of(x, y);
      if (is_short(a, c) && is_short(b, d)) continue;
      doubtful.push_back({x, y});
      positions.push_back(
          {static_cast<double>(cells.x + x) + 0.5, static_cast<double>(cells.y + y) + 0.5});
    }
  }
  to_source(positions);

  corners.is_skipped.resize(static_cast<std::size_t>(cells.area()));
  Lattice centres{cells, false, 1, corners.may_jump, {corners.is_skipped.size(), {NAN, NAN}}};
  for (auto centre = positions.begin(); const auto [x, y] : doubtful) {
    const auto [a, b, c, d] = corners.corners_of(x, y);
    if (!is_halved(a, c, *centre) || !is_halved(b, d, *centre)) {
      corners.is_skipped[corners.index_of(x, y)] = 1;
      centres.positions[corners.index_of(x, y)] = *centre;
    }
    ++centre;
  }
  return std::ranges::any_of(centres.positions, is_placed) ? std::optional(centres) : std::nullopt;
}

SourceWindow window_for(const Lattice& lattice, const Rect& part, const SourcePlane& plane,
                        Halo reach) {
  Position low{HUGE_VAL, HUGE_VAL};
  Position high{-HUGE_VAL, -HUGE_VAL};
  double reference = NAN;
  const auto add = [&](Position position) {
    if (!is_placed(position)) return;
    if (lattice.may_jump && std::isnan(reference)) reference = position[0];
    const double column = plane.beside(position[0], reference);
    // Half a turn away, the device may take either repetition.
    const bool is_opposite =
        2 * std::abs(column - reference) > static_cast<double>(plane.period()) - 1e-3;
    const double other = is_opposite ? 2 * reference - column : column;
    low = {std::min({low[0], column, other}), std::min(low[1], position[1])};
    high = {std::max({high[0], column, other}), std::max(high[1], position[1])};
  };
  // What is interpolated lies within the hull of the lattice's points and the part's own edges.
  const auto next = [&](std::int64_t along, std::int64_t end) {
    return along + 1 < end ? std::min(end - 1, round_down(along, lattice.step) + lattice.step)
                           : end;
  };
  for (std::int64_t y = part.y; y < part.bottom(); y = next(y, part.bottom())) {
    for (std::int64_t x = part.x; x < part.right(); x = next(x, part.right())) {
      if (!lattice.has_corners) {
        add(lattice.at(x, y));
      } else if (lattice.is_skipped.empty() || lattice.is_skipped[lattice.index_of(x, y)] == 0) {
        std::ranges::for_each(lattice.corners_of(x, y), add);
      }
    }
  }
  if (low[0] > high[0]) return {};
  const auto cell = [](Position position) {
    return Rect{std::llround(std::floor(position[0])), std::llround(std::floor(position[1])), 1, 1};
  };
  return {plane.trimmed(grown(enclosing(cell(low), cell(high)), reach)), reference,
          lattice.has_corners && lattice.may_jump &&
              2 * (high[0] - low[0]) >= static_cast<double>(plane.period())};
}

}  // namespace rasterproc
