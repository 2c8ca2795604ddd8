#include "whole/travel.hpp"

#include <bit>

#include "core/fail.hpp"

namespace rasterproc::operations {

void refuse_negative_friction(const TypedPlane& frictions) {
  const Rect& cells = frictions.cells;
  for (std::int64_t y = cells.y; y < cells.bottom(); ++y) {
    const std::span row(frictions.at<float>(cells.x, y), static_cast<std::size_t>(cells.width));
    const auto negative = std::ranges::find_if(row, [](float friction) { return friction < 0; });
    if (negative == row.end()) continue;
    fail(ErrorKind::input,
         "the friction in column {}, row {} is negative, {:.9g}; if that marks a barrier, give it "
         "as `--src-nodata`",
         cells.x + (negative - row.begin()), y, *negative);
  }
}

TravelTile::TravelTile(const TravelRules& rules, const Tile& tile, TileStates::Lease& lease,
                       BucketQueue& queue)
    : rules_(rules),
      tile_(tile),
      queue_(queue),
      costs_(lease.plane<double>()),
      labels_(rules.has_labels ? lease.plane<double>() : nullptr),
      frictions_(lease.plane<float>()),
      heights_(rules.has_heights ? lease.plane<float>() : nullptr),
      marks_(lease.plane<Mark>()) {
  queue.reset(1);
}

void TravelTile::read(const WholeRaster& raster) {
  std::fill_n(costs_, tile_.size, rules_.unreached);
  std::fill_n(marks_, tile_.size, Mark::settled);
  if (rules_.has_labels) std::fill_n(labels_, tile_.size, 0);
  for (const int cell : tile_.ring()) {
    frictions_[cell] = NAN;
    marks_[cell] = Mark::ring;
  }
  const TypedPlane frictions = tile_.view_of(frictions_).only(tile_.cells);
  raster.inputs[0]->read(frictions);
  refuse_negative_friction(frictions);
  if (!rules_.has_heights) return;
  std::fill_n(heights_, tile_.size, NAN);
  raster.inputs[2]->read(tile_.view_of(heights_).only(tile_.cells));
  for (int cell = 0; cell < tile_.size; ++cell) {
    heights_[cell] *= static_cast<float>(raster.height_metres[2]);
    if (std::isnan(heights_[cell])) frictions_[cell] = NAN;
  }
}

bool TravelTile::add_source(int cell, double label) {
  if (std::isnan(frictions_[cell])) return false;
  if (costs_[cell] == 0) return true;
  costs_[cell] = 0;
  if (rules_.has_labels) labels_[cell] = label;
  marks_[cell] = Mark::waiting;
  queue_.push(cell, 0);
  return true;
}

void TravelTile::learn(int cell, const Waypoint& known) {
  if (known.cost == costs_[cell] && known.label == (*this)[cell].label) return;
  costs_[cell] = known.cost;
  frictions_[cell] = known.friction;
  if (rules_.has_labels) labels_[cell] = known.label;
  if (rules_.has_heights) heights_[cell] = known.height;
  const Point place = tile_.place_of(cell);
  for (std::size_t way = 0; way < steps.size(); ++way) {
    if (!tile_.holds({place.x + steps[way].x, place.y + steps[way].y})) continue;
    const int from = cell;
    const int next = from + offsets_[way];
    offer(next,
          rules_.cost_after(known, (*this)[next], static_cast<float>(row_of(from).metres[way])),
          from);
  }
}

bool TravelTile::is_tight(int cell, std::size_t way) const {
  const auto metres = static_cast<float>(row_of(cell).metres[way]);
  return costs_[cell + offsets_[way]] < costs_[cell] &&
         rules_.cost_after((*this)[cell + offsets_[way]], (*this)[cell], metres) <= costs_[cell];
}

bool TravelTile::comes_from(int cell, std::size_t way) const {
  return labels_[cell + offsets_[way]] == labels_[cell] && is_tight(cell, way);
}

inline void TravelTile::offer(int cell, double cost, int from) {
  if (marks_[cell] == Mark::ring) return;
  if (cost < costs_[cell]) {
    costs_[cell] = cost;
    if (rules_.has_labels) labels_[cell] = labels_[from];
  } else {
    if (cost != costs_[cell] || cost == rules_.unreached || !rules_.has_labels ||
        labels_[cell] == labels_[from])
      return;
    double lowest = labels_[from];
    for (std::size_t way = 0; way < steps.size(); ++way) {
      if (is_tight(cell, way)) lowest = std::min(lowest, labels_[cell + offsets_[way]]);
    }
    if (std::exchange(labels_[cell], lowest) == lowest) return;
  }
  marks_[cell] = Mark::waiting;
  queue_.push(cell, cost);
}

// All eight steps are tried before any is taken, since a branch for each would be mispredicted.
inline void TravelTile::leave(int cell) {
  if (std::exchange(marks_[cell], Mark::settled) == Mark::settled) return;
  const Waypoint own = (*this)[cell];
  const RowMetric::Row& row = row_of(cell);
  std::array<double, 8> costs{};
  unsigned worthwhile = 0;
  for (std::size_t way = 0; way < steps.size(); ++way) {
    const int next = cell + offsets_[way];
    if (rules_.has_heights && costs_[next] <= own.cost) continue;
    costs[way] = rules_.cost_after(own, (*this)[next], static_cast<float>(row.metres[way]));
    worthwhile |= static_cast<unsigned>(costs[way] <= costs_[next]) << way;
  }
  for (; worthwhile != 0; worthwhile &= worthwhile - 1) {
    const auto way = static_cast<std::size_t>(std::countr_zero(worthwhile));
    offer(cell + offsets_[way], costs[way], cell);
  }
}

// Any width gives the same costs. That of a cheap step has few cells taken twice.
double TravelTile::bucket_width() const {
  std::vector<float> sample;
  for (int cell = 0; cell < tile_.size; cell += 1 + tile_.size / 251) {
    if (frictions_[cell] > 0 && std::isfinite(frictions_[cell])) sample.push_back(frictions_[cell]);
  }
  if (sample.empty()) return 1;
  const auto cheap = sample.begin() + std::ssize(sample) / 10;
  std::ranges::nth_element(sample, cheap);
  return *cheap * std::max(std::ranges::min(row_of(tile_.size / 2).metres), 1e-9);
}

void TravelTile::spread() {
  queue_.reset(bucket_width());
  queue_.drain([this](int cell) { leave(cell); });
}

}  // namespace rasterproc::operations
