#include "trace/contour_tracer.hpp"

#include <algorithm>
#include <cmath>

namespace rasterproc {
namespace {

double mean_of_valid(std::span<const double> values) {
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    sum += std::isnan(value) ? 0 : value;
    count += std::isnan(value) ? 0 : 1;
  }
  return sum / count;
}

}  // namespace

ContourTracer::ContourTracer(std::int64_t width, std::int64_t first_row, std::vector<double> levels,
                             bool is_mirrored, Lines& strands, TakeLine take)
    : levels_(std::move(levels)),
      is_mirrored_(is_mirrored),
      strands_(strands),
      take_(std::move(take)),
      lower_y_(first_row - 1) {
  const auto count = static_cast<std::size_t>(width + 2);
  upper_ = lower_ = {std::vector<double>(count, NAN), std::vector(count, -1)};
}

void ContourTracer::fill_lower_row(std::span<const double> cells) {
  if (cells.empty()) std::ranges::fill(lower_.values, NAN);
  std::ranges::copy(cells, lower_.values.begin() + 1);
  // A cell mostly lies between the same two levels as its neighbour.
  int rank = -1;
  double low = NAN;
  double high = NAN;
  for (std::size_t x = 1; x + 1 < lower_.values.size(); ++x) {
    const double value = lower_.values[x];
    if (!(value >= low && value < high) && !std::isnan(value)) {
      auto above = rank < 0 ? std::ranges::upper_bound(levels_, value) : levels_.begin() + rank;
      while (above != levels_.end() && *above <= value) ++above;
      while (above != levels_.begin() && above[-1] > value) --above;
      rank = static_cast<int>(above - levels_.begin());
      low = above == levels_.begin() ? -HUGE_VAL : above[-1];
      high = above == levels_.end() ? HUGE_VAL : *above;
    }
    lower_.ranks[x] = std::isnan(value) ? -1 : rank;
  }
}

void ContourTracer::add_row(std::span<const double> cells) {
  std::swap(upper_, lower_);
  ++lower_y_;
  fill_lower_row(cells);
  std::swap(tops_, bottoms_);
  bottoms_.clear();
  next_top_ = 0;
  const int* upper = upper_.ranks.data();
  const int* lower = lower_.ranks.data();
  for (std::size_t x = 0; x + 1 < lower_.values.size(); ++x) {
    if (((upper[x] ^ upper[x + 1]) | (upper[x] ^ lower[x]) | (upper[x] ^ lower[x + 1])) != 0)
      trace_square(x);
  }
}

void ContourTracer::trace_square(std::size_t column) {
  const Four<double> values{upper_.values[column], upper_.values[column + 1],
                            lower_.values[column + 1], lower_.values[column]};
  const Four<int> ranks{upper_.ranks[column], upper_.ranks[column + 1], lower_.ranks[column + 1],
                        lower_.ranks[column]};
  const int highest = std::ranges::max(ranks);
  int lowest = highest;
  for (const int rank : ranks) lowest = rank >= 0 ? std::min(lowest, rank) : lowest;
  const double left = static_cast<double>(column) - 0.5;
  const double top = static_cast<double>(lower_y_) - 0.5;

  std::swap(lefts_, rights_);
  rights_.clear();
  auto next_left = lefts_.begin();
  for (int rank = lowest; rank < highest; ++rank) {
    level_ = levels_[static_cast<std::size_t>(rank)];
    const auto is_crossed = [&](std::size_t side) {
      const auto [low, high] = std::minmax(ranks[side], ranks[(side + 1) % 4]);
      return low >= 0 && low <= rank && rank < high;
    };
    Four<Crossing> sides;
    if (is_crossed(0)) sides[0].stretch = tops_[next_top_++];
    if (is_crossed(1))
      sides[1].place = crossing_between({left + 1, top}, {left + 1, top + 1}, values[1], values[2]);
    if (is_crossed(2))
      sides[2].place = crossing_between({left, top + 1}, {left + 1, top + 1}, values[3], values[2]);
    if (is_crossed(3)) sides[3].stretch = *next_left++;
    if (std::ranges::min(ranks) >= 0) {
      link_sides(values, {sides.data(), &sides[1], &sides[2], &sides[3]});
    } else {
      trace_quarters(values, sides, {left, top});
    }
    if (is_crossed(1)) rights_.push_back(sides[1].stretch);
    if (is_crossed(2)) bottoms_.push_back(sides[2].stretch);
  }
}

// Side i of the square has a spoke from its middle to the centre, between quarters i and i + 1.
void ContourTracer::trace_quarters(const Four<double>& values, Four<Crossing>& sides,
                                   Position corner) {
  constexpr Four<Position> middles{{{0.5, 0}, {1, 0.5}, {0.5, 1}, {0, 0.5}}};
  const double centre = mean_of_valid(values);
  Four<double> at_middles{};
  Four<Crossing> spokes;
  for (std::size_t i = 0; i < 4; ++i) {
    const std::array ends{values[i], values[(i + 1) % 4]};
    at_middles[i] = mean_of_valid(ends);
    if (std::isnan(at_middles[i]) || (at_middles[i] >= level_) == (centre >= level_)) continue;
    spokes[i].place = crossing_between({corner[0] + middles[i][0], corner[1] + middles[i][1]},
                                       {corner[0] + 0.5, corner[1] + 0.5}, at_middles[i], centre);
    spokes[i].meets_missing_ground = std::isnan(ends[0] + ends[1]);
  }
  for (std::size_t i = 0; i < 4; ++i) {
    if (std::isnan(values[i])) continue;
    const std::size_t before = (i + 3) % 4;
    Four<double> own{values[i], at_middles[i], centre, at_middles[before]};
    Four<Crossing*> own_sides{&sides[i], &spokes[i], &spokes[before], &sides[before]};
    std::rotate(own.begin(), own.end() - i, own.end());
    std::rotate(own_sides.begin(), own_sides.end() - i, own_sides.end());
    link_sides(own, own_sides);
  }
}

// A line enters by a side along which the ground falls, going clockwise, and leaves by one along
// which it rises.
void ContourTracer::link_sides(const Four<double>& values, const Four<Crossing*>& sides) {
  const auto is_high = [&](std::size_t corner) { return values[corner % 4] >= level_; };
  const bool is_saddle = is_high(0) == is_high(2) && is_high(1) == is_high(3);
  for (std::size_t side = 0; side < 4; ++side) {
    if (!is_high(side) || is_high(side + 1)) continue;
    std::size_t exit = side + 1;
    while (!is_high(exit + 1)) ++exit;
    if (is_saddle) exit = is_mirrored_ ? 3 - side : side ^ 1U;
    link(*sides[side], *sides[exit % 4]);
  }
}

Position ContourTracer::crossing_between(const Position& from, const Position& to,
                                         double from_value, double to_value) const {
  const double share = (level_ - from_value) / (to_value - from_value);
  return {from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share};
}

void ContourTracer::append(Lines::Id last, Crossing& crossing) {
  crossing.stretch = last;
  if (strands_[last].end == Stretch::room)
    strands_.join(last, crossing.stretch = strands_.add({{}, 0, 0}));
  Stretch& stretch = strands_[crossing.stretch];
  stretch.places[stretch.end++] = crossing.place;
  stretch.ends_line = crossing.meets_missing_ground;
}

void ContourTracer::prepend(Crossing& crossing, Lines::Id first) {
  crossing.stretch = first;
  if (strands_[first].first == 0)
    strands_.join(crossing.stretch = strands_.add({{}, Stretch::room, Stretch::room}), first);
  Stretch& stretch = strands_[crossing.stretch];
  stretch.places[--stretch.first] = crossing.place;
  stretch.starts_line = crossing.meets_missing_ground;
}

void ContourTracer::link(Crossing& from, Crossing& to) {
  if (from.stretch != Lines::none && to.stretch != Lines::none) {
    const bool is_ring = strands_[from.stretch].other_end == to.stretch;
    return give_if_whole(strands_.join(from.stretch, to.stretch), is_ring);
  }
  if (to.stretch != Lines::none) {
    prepend(from, to.stretch);
    if (from.meets_missing_ground) give_if_whole(from.stretch, false);
    return;
  }
  constexpr std::uint8_t middle = Stretch::room / 2;
  if (from.stretch == Lines::none) prepend(from, strands_.add({{}, middle, middle}));
  append(from.stretch, to);
  if (to.meets_missing_ground) give_if_whole(strands_[to.stretch].other_end, false);
}

void ContourTracer::give_if_whole(Lines::Id start, bool is_ring) {
  if (!is_ring && !(strands_[start].starts_line && strands_[strands_[start].other_end].ends_line))
    return;
  line_.clear();
  const auto add = [this](const Position& place) {
    if (line_.empty() || line_.back() != place) line_.push_back(place);
  };
  strands_.consume(start, [&](const Stretch& stretch) {
    std::for_each(stretch.places.begin() + stretch.first, stretch.places.begin() + stretch.end,
                  add);
  });
  if (is_ring) add(Position(line_.front()));
  if (line_.size() > 1) take_(level_, line_);
}

}  // namespace rasterproc
