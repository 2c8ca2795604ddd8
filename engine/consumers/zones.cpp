#include "consumers/zones.hpp"

#include <algorithm>

namespace rasterproc {
namespace {

double share_within(const Shape& shape, const Rect& window) {
  const Position lowest{static_cast<double>(window.x), static_cast<double>(window.y)};
  const Position highest{static_cast<double>(window.right()), static_cast<double>(window.bottom())};
  const auto is_inside = [&](const Position& vertex) {
    const Position p = snapped_to_sides(vertex);
    return p[0] >= lowest[0] && p[0] <= highest[0] && p[1] >= lowest[1] && p[1] <= highest[1];
  };
  double area = 0;
  for (const Polygon& polygon : shape.polygons) {
    if (std::ranges::all_of(polygon[0], is_inside)) {
      area += area_of(polygon);
      continue;
    }
    Polygon part;
    for (const Path& ring : polygon) part.push_back(ring_within(ring, lowest, highest));
    area += area_of(part);
  }
  return area < shape.area_cells * (1 - 1e-9) ? area / shape.area_cells : 1;
}

/// Cells of one row that have the same label.
struct LabelRun {
  double label;
  std::uint32_t offset;
  std::uint32_t count;
};

std::vector<LabelRun> runs_by_label(const PlaneView& labels) {
  std::vector<LabelRun> runs;
  with_type(labels.precision, [&]<typename Real>(Real) {
    for (std::int64_t y = 0; y < labels.cells.height; ++y) {
      const Real* row = labels.at<Real>(labels.cells.x, labels.cells.y + y);
      for (std::int64_t x = 0; x < labels.cells.width; ++x) {
        if (x > 0 && row[x] == row[x - 1]) {
          ++runs.back().count;
        } else if (!std::isnan(row[x])) {
          runs.push_back({row[x] + 0.0, static_cast<std::uint32_t>(y * labels.pitch_cells + x), 1});
        }
      }
    }
  });
  std::ranges::sort(runs, {}, &LabelRun::label);
  return runs;
}

}  // namespace

Zones::Zones(const ConsumerSetup& setup, Features* features, std::optional<Burning> rule,
             JobContext& context)
    : rule_(rule) {
  if (features == nullptr) return;
  index_.emplace(setup.window, setup.folder);
  if (setup.is_only_outlined) return;
  features->place(setup.grid, {.mends = true}, context, [&](const Features::Placed& placed) {
    index_->add(placed.number, placed.shape);
    shares_in_window_.push_back(share_within(placed.shape, setup.window));
  });
  index_->finish();
}

std::uint64_t Zones::bytes() const {
  // Each also has a count of the blocks that are still to come.
  return index_ ? index_->bytes() + feature_count() * (sizeof(double) + sizeof(std::uint32_t)) : 0;
}

void Zones::for_each_feature(const Rect& cells, std::int64_t pitch, const Visit& visit) const {
  const ShapeIndex& index = index_.value();
  CellShares shares;
  index.find(cells, [&](ShapeIndex::Parts parts) {
    Rect box = parts[0]->box;
    for (const ShapeIndex::Part* part : parts) box = enclosing(box, part->box);
    // Most of the box of a long shape that lies aslant is empty.
    bool touches = box.area() <= 4 * cells.area();
    for (const ShapeIndex::Part* part : parts) {
      if (!touches)
        burn(index, *part, cells, Burning::touched, [&](const Rect&) { touches = true; });
    }
    if (!touches) return;
    box = intersection(box, cells);
    visit(static_cast<double>(parts[0]->shape), [&](CellGrouper& grouper) {
      std::span rest =
          rule_ ? shares.by_rule(index, parts, box, *rule_) : shares.by_area(index, parts, box);
      const auto width = static_cast<std::size_t>(box.width);
      for (std::int64_t y = box.y - cells.y; !rest.empty(); ++y, rest = rest.subspan(width))
        grouper.add_shares(static_cast<std::uint32_t>(y * pitch + box.x - cells.x),
                           rest.first(width));
    });
  });
}

void Zones::for_each_in(const Rect& cells, std::int64_t pitch, const PlaneView* labels,
                        const Visit& visit) const {
  if (are_features()) return for_each_feature(cells, pitch, visit);
  if (labels == nullptr) {
    return visit(0, [&](CellGrouper& grouper) {
      for (std::int64_t y = 0; y < cells.height; ++y)
        grouper.add_whole(static_cast<std::uint32_t>(y * pitch),
                          static_cast<std::uint32_t>(cells.width));
    });
  }
  const std::vector<LabelRun> runs = runs_by_label(*labels);
  for (auto first = runs.begin(), end = first; first != runs.end(); first = end) {
    while (end != runs.end() && end->label == first->label) ++end;
    visit(first->label, [&](CellGrouper& grouper) {
      for (const LabelRun& run : std::span(first, end)) grouper.add_whole(run.offset, run.count);
    });
  }
}

}  // namespace rasterproc
