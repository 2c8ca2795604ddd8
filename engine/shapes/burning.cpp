#include "shapes/burning.hpp"

#include <algorithm>

#include "core/rect.hpp"

namespace rasterproc {
namespace {

std::int64_t clamped_cell(double whole, std::int64_t low, std::int64_t high) {
  return static_cast<std::int64_t>(
      std::clamp(whole, static_cast<double>(low), static_cast<double>(high)));
}

/// The first cell from `low` to `high` whose centre is at or beyond `position`.
std::int64_t first_centre(double position, std::int64_t low, std::int64_t high) {
  return clamped_cell(std::ceil(position - 0.5), low, high);
}

/// Finds the runs of one polygon within some cells. Along each row's middle line, the polygon lies
/// between one crossing of its rings and the next.
class RingScanner {
 public:
  RingScanner(const Rect& cells, bool ties_go_left) : cells_(cells), ties_go_left_(ties_go_left) {}

  /// Adds a path on the left of the cells, from one row to another. Only its ends matter.
  void add_on_left(std::int64_t from_row, std::int64_t to_row) {
    for (const std::int64_t row : {from_row, to_row}) {
      const std::int64_t flip = std::clamp(row, cells_.y, cells_.bottom());
      if (!flips_.empty() && flips_.back() == flip) {
        flips_.pop_back();
      } else {
        flips_.push_back(flip);
      }
    }
  }

  void add_edge(const Position& a, const Position& b) {
    const auto [top, bottom] =
        std::ranges::minmax(a, b, {}, [](const Position& p) { return p[1]; });
    const RingEdge edge{top, bottom, first_centre(top[1], cells_.y, cells_.bottom()),
                        first_centre(bottom[1], cells_.y, cells_.bottom())};
    if (edge.first_row == edge.end_row) return;
    const auto [left, right] =
        std::minmax({crossing(edge, edge.first_row), crossing(edge, edge.end_row - 1)});
    if (right == cells_.x) {
      add_on_left(edge.first_row, edge.end_row);
    } else if (left < cells_.right()) {
      edges_.push_back(edge);
    }
  }

  void scan(const RunVisitor& visit) {
    std::ranges::sort(flips_);
    std::ranges::sort(edges_, {}, &RingEdge::first_row);
    auto next_flip = flips_.begin();
    auto next_edge = edges_.begin();
    bool starts_inside = false;
    std::vector<const RingEdge*> active;
    for (std::int64_t y = cells_.y;; ++y) {
      if (!starts_inside && active.empty())
        y = std::min(next_flip != flips_.end() ? *next_flip : cells_.bottom(),
                     next_edge != edges_.end() ? next_edge->first_row : cells_.bottom());
      if (y == cells_.bottom()) return;
      for (; next_flip != flips_.end() && *next_flip == y; ++next_flip)
        starts_inside = !starts_inside;
      std::erase_if(active, [y](const RingEdge* edge) { return edge->end_row == y; });
      for (; next_edge != edges_.end() && next_edge->first_row == y; ++next_edge)
        active.push_back(&*next_edge);
      visit_row(y, starts_inside, active, visit);
    }
  }

 private:
  struct RingEdge {
    Position top;
    Position bottom;
    std::int64_t first_row;
    std::int64_t end_row;
  };

  void visit_row(std::int64_t y, bool starts_inside, const std::vector<const RingEdge*>& active,
                 const RunVisitor& visit) {
    ends_.assign(starts_inside ? 1 : 0, cells_.x);
    for (const RingEdge* edge : active) ends_.push_back(crossing(*edge, y));
    std::ranges::sort(ends_);
    ends_.push_back(cells_.right());
    for (std::size_t i = 0; i + 1 < ends_.size(); i += 2) {
      if (ends_[i] < ends_[i + 1]) visit({ends_[i], y, ends_[i + 1] - ends_[i], 1});
    }
  }

  /// The first column on the right of the edge in row `y`.
  [[nodiscard]] std::int64_t crossing(const RingEdge& edge, std::int64_t y) const {
    const double share =
        (static_cast<double>(y) + 0.5 - edge.top[1]) / (edge.bottom[1] - edge.top[1]);
    const double x = std::lerp(edge.top[0], edge.bottom[0], share);
    return ties_go_left_ ? clamped_cell(std::floor(x + 0.5), cells_.x, cells_.right())
                         : first_centre(x, cells_.x, cells_.right());
  }

  Rect cells_;
  bool ties_go_left_;
  std::vector<std::int64_t> flips_;  ///< The rows at which a path on the left begins or ends.
  std::vector<RingEdge> edges_;
  std::vector<std::int64_t> ends_;  ///< Of the runs in one row.
};

/// An edge that runs along a side of the cells has those below it or on its right, if `has_sides`.
void burn_touched(const Position& a, const Position& b, const Rect& cells, bool has_sides,
                  const RunVisitor& visit) {
  const auto cells_between = [has_sides](double from, double to, std::int64_t low,
                                         std::int64_t high) {
    const double end = has_sides ? std::max(std::ceil(to), std::floor(from) + 1) : std::ceil(to);
    return std::pair(clamped_cell(std::floor(from), low, high), clamped_cell(end, low, high));
  };
  const Position top = snapped_to_sides(a[1] < b[1] ? a : b);
  const Position bottom = snapped_to_sides(a[1] < b[1] ? b : a);
  const auto x_at = [&](std::int64_t side) {
    const double share = (static_cast<double>(side) - top[1]) / (bottom[1] - top[1]);
    return snapped_to_sides({std::lerp(top[0], bottom[0], share), 0})[0];
  };
  const auto [first_row, end_row] = cells_between(top[1], bottom[1], cells.y, cells.bottom());
  for (std::int64_t y = first_row; y < end_row; ++y) {
    const double enters = static_cast<double>(y) <= top[1] ? top[0] : x_at(y);
    const double leaves = static_cast<double>(y + 1) >= bottom[1] ? bottom[0] : x_at(y + 1);
    const auto [left, right] =
        cells_between(std::min(enters, leaves), std::max(enters, leaves), cells.x, cells.right());
    if (left < right) visit({left, y, right - left, 1});
  }
}

/// Bresenham's line, of which any step can be found without the ones before it.
void burn_thinly(const Position& from, const Position& to, const Rect& cells,
                 const RunVisitor& visit) {
  if (std::max({std::abs(from[0]), std::abs(from[1]), std::abs(to[0]), std::abs(to[1])}) > 1e9)
    return burn_touched(from, to, cells, true, visit);  // the products below would overflow
  const auto cell_of = [](const Position& p) {
    return std::array{static_cast<std::int64_t>(std::floor(p[0])),
                      static_cast<std::int64_t>(std::floor(p[1]))};
  };
  const std::array start = cell_of(from);
  const std::array way{cell_of(to)[0] - start[0], cell_of(to)[1] - start[1]};
  const std::size_t longer = std::abs(way[0]) >= std::abs(way[1]) ? 0 : 1;
  const std::size_t shorter = 1 - longer;
  const std::int64_t steps = std::abs(way[longer]);
  const std::int64_t first = std::max(std::min(start[longer], start[longer] + way[longer]),
                                      longer == 0 ? cells.x : cells.y);
  const std::int64_t last = std::min(std::max(start[longer], start[longer] + way[longer]),
                                     (longer == 0 ? cells.right() : cells.bottom()) - 1);
  std::array cell = start;
  for (cell[longer] = first; cell[longer] <= last; ++cell[longer]) {
    const std::int64_t step = std::abs(cell[longer] - start[longer]);
    const std::int64_t aside =
        step == 0 ? 0 : (2 * step * std::abs(way[shorter]) + steps - 1) / (2 * steps);
    cell[shorter] = start[shorter] + (way[shorter] < 0 ? -aside : aside);
    const Rect one{cell[0], cell[1], 1, 1};
    if (!intersection(one, cells).empty()) visit(one);
  }
}

void burn_polygon(const ShapeIndex& index, const ShapeIndex::Part& part, const Rect& cells,
                  Burning rule, const RunVisitor& visit) {
  RingScanner scanner(cells, rule == Burning::as_gdal);
  const auto add_edges = [&](std::span<const Position> path) {
    for (std::size_t i = 1; i < path.size(); ++i) {
      scanner.add_edge(path[i - 1], path[i]);
      if (rule == Burning::touched) burn_touched(path[i - 1], path[i], cells, false, visit);
    }
  };
  index.for_each_stretch(part, cells, add_edges, [&](double from, double to) {
    scanner.add_on_left(first_centre(from, cells.y, cells.bottom()),
                        first_centre(to, cells.y, cells.bottom()));
  });
  scanner.scan(visit);
}

}  // namespace

void burn(const ShapeIndex& index, const ShapeIndex::Part& part, const Rect& cells, Burning rule,
          const RunVisitor& visit) {
  const Rect own = intersection(part.box, cells);
  if (part.kind == ShapeIndex::Part::Kind::polygon)
    return burn_polygon(index, part, own, rule, visit);
  index.for_each_stretch(part, own, [&](std::span<const Position> path) {
    for (std::size_t i = std::min<std::size_t>(1, path.size() - 1); i < path.size(); ++i) {
      const Position& before = path[std::max<std::size_t>(i, 1) - 1];
      // GDAL draws a line from its end, which decides the ties.
      if (rule == Burning::as_gdal) {
        burn_thinly(path[i], before, own, visit);
      } else {
        burn_touched(before, path[i], own, true, visit);
      }
    }
  });
}

}  // namespace rasterproc
