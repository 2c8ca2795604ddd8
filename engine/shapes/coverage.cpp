// An edge covers all that lies on its right, and one that runs the other way takes that back. The
// areas are in fixed point, so what is taken back leaves nothing, and a cell within has exactly 1.

#include "shapes/coverage.hpp"

#include <algorithm>
#include <utility>

namespace rasterproc {
namespace {

constexpr double whole_cell = 0x1p48;

std::int64_t nearest_unit(double units) {
  return static_cast<std::int64_t>(units + std::copysign(0.5, units));
}

}  // namespace

// `height` is how much of the row's height the edge spans, and is negative if it runs upward.
void CellShares::add_in_row(std::int64_t row, double left, double right, std::int64_t height) {
  const auto first = static_cast<double>(box_.x);
  const auto end = static_cast<double>(box_.right());
  if (left >= end) return;
  const auto height_up_to = [&](double x) -> std::int64_t {
    if (x <= left) return 0;
    return x >= right ? height
                      : nearest_unit(static_cast<double>(height) * ((x - left) / (right - left)));
  };
  std::int64_t* steps = &steps_[static_cast<std::size_t>((row - box_.y) * (box_.width + 1))];
  std::int64_t passed = height_up_to(first);
  steps[0] += passed;
  for (auto column = static_cast<std::int64_t>(std::floor(std::max(left, first)));
       column < box_.right() && passed != height; ++column) {
    const auto side = static_cast<double>(column);
    const std::int64_t within = height_up_to(side + 1) - passed;
    const double middle = (std::max(left - side, 0.0) + std::min(right - side, 1.0)) / 2;
    const std::int64_t own = nearest_unit(static_cast<double>(within) * (1 - middle));
    steps[column - box_.x] += own;
    steps[column - box_.x + 1] += within - own;
    passed += within;
  }
}

void CellShares::add_edge(const Position& from, const Position& to) {
  const bool is_downward = from[1] < to[1];
  const Position& top = is_downward ? from : to;
  const Position& bottom = is_downward ? to : from;
  const double first = std::max(top[1], static_cast<double>(box_.y));
  const double last = std::min(bottom[1], static_cast<double>(box_.bottom()));
  if (first >= last) return;
  const double slope = (bottom[0] - top[0]) / (bottom[1] - top[1]);
  const auto x_at = [&](double y) {
    return y == bottom[1] ? bottom[0] : top[0] + (y - top[1]) * slope;
  };
  for (auto row = static_cast<std::int64_t>(std::floor(first)); static_cast<double>(row) < last;
       ++row) {
    const auto side = static_cast<double>(row);
    const double enters = std::max(first, side);
    const double leaves = std::min(last, side + 1);
    const std::int64_t height =
        nearest_unit((leaves - side) * whole_cell) - nearest_unit((enters - side) * whole_cell);
    const auto [left, right] = std::minmax({x_at(enters), x_at(leaves)});
    add_in_row(row, left, right, is_downward ? height : -height);
  }
}

void CellShares::set_whole(const ShapeIndex& index, const ShapeIndex::Part& part, Burning rule) {
  burn(index, part, box_, rule, [this](const Rect& run) {
    std::fill_n(shares_.begin() + (run.y - box_.y) * box_.width + run.x - box_.x, run.width, 1);
  });
}

std::span<const double> CellShares::by_area(const ShapeIndex& index, ShapeIndex::Parts parts,
                                            const Rect& box) {
  using Kind = ShapeIndex::Part::Kind;
  box_ = box;
  steps_.assign(static_cast<std::size_t>((box.width + 1) * box.height), 0);
  const auto add_edges = [this](std::span<const Position> path) {
    Position before = snapped_to_sides(path[0]);
    for (const Position& vertex : path.subspan(1)) {
      const Position next = snapped_to_sides(vertex);
      add_edge(std::exchange(before, next), next);
    }
  };
  const auto pass_by = [this, x = static_cast<double>(box.x - 1)](double from, double to) {
    add_edge(snapped_to_sides({x, from}), snapped_to_sides({x, to}));
  };
  for (const ShapeIndex::Part* part : parts) {
    if (part->kind == Kind::polygon) index.for_each_stretch(*part, box, add_edges, pass_by);
  }
  shares_.resize(static_cast<std::size_t>(box.area()));
  auto share = shares_.begin();
  for (auto step = steps_.begin(); step != steps_.end(); ++step) {
    std::int64_t covered = 0;
    for (const auto end = step + box.width; step != end; ++step) {
      covered += *step;
      *share++ = std::min(std::abs(static_cast<double>(covered)) / whole_cell, 1.0);
    }
  }
  for (const ShapeIndex::Part* part : parts) {
    if (part->kind != Kind::polygon) set_whole(index, *part, Burning::touched);
  }
  return shares_;
}

std::span<const double> CellShares::by_rule(const ShapeIndex& index, ShapeIndex::Parts parts,
                                            const Rect& box, Burning rule) {
  box_ = box;
  shares_.assign(static_cast<std::size_t>(box.area()), 0);
  for (const ShapeIndex::Part* part : parts) set_whole(index, *part, rule);
  return shares_;
}

}  // namespace rasterproc
