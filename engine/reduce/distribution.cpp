#include "reduce/distribution.hpp"

#include <map>

namespace rasterproc {

RankSearch RankSearch::blank() const {
  RankSearch empty;
  empty.ranges_.resize(ranges_.size());
  std::ranges::transform(ranges_, empty.ranges_.begin(), &Tallies::blank);
  return empty;
}

void RankSearch::add(std::span<const double> values, std::span<const double> weights) {
  for (Tallies& range : ranges_) range.add(values, weights);
}

void RankSearch::operator+=(const RankSearch& more) {
  // Beyond this, another pass takes less time than sorting does.
  constexpr std::size_t most_tallies = 1 << 20;
  for (std::size_t i = 0; i < std::min(ranges_.size(), more.ranges_.size()); ++i) {
    ranges_[i] += more.ranges_[i];
    if (ranges_[i].size() > most_tallies) ranges_[i].coarsen();
  }
}

void RankSearch::sort() { std::ranges::for_each(ranges_, &Tallies::sorted); }

void RankSearch::shrink() { std::ranges::for_each(ranges_, &Tallies::coarsen); }

std::uint64_t RankSearch::bytes() const {
  std::uint64_t bytes = targets_.size() * sizeof(Target);
  for (const Tallies& range : ranges_) bytes += sizeof range + range.bytes();
  return bytes;
}

bool RankSearch::end_pass(const Marks& marks_for) {
  if (targets_.empty() && !ranges_.empty()) {
    Weight all;
    for (const Tallies::Tally& tally : ranges_[0].sorted()) all += tally.weight;
    total_ = all.value();
    for (const double mark : total_ > 0 ? marks_for(total_) : std::vector<double>())
      targets_.push_back({std::clamp(mark, 0.0, std::nextafter(total_, 0.0))});
  }
  std::vector<Tallies> bins;
  std::map<std::uint64_t, std::size_t> bin_at_key;
  for (Target& target : targets_) {
    if (!std::isnan(target.value)) continue;
    Tallies& range = ranges_[target.range];
    for (const auto& [key, weight] : range.sorted()) {
      Weight reached = target.below;
      reached += weight;
      if (reached.value() <= target.mark) {
        target.below = reached;
        continue;
      }
      if (range.bin_span() == 0) {
        target.value = value_of_key(key);
      } else {
        target.range = bin_at_key.try_emplace(key, bins.size()).first->second;
        if (target.range == bins.size()) bins.emplace_back(key, key + range.bin_span());
      }
      break;
    }
  }
  ranges_ = std::move(bins);
  return ranges_.empty();
}

void RankSearch::save(SavedState& state) {
  state.put(ranges_.size());
  for (Tallies& range : ranges_) range.save(state);
}

RankSearch RankSearch::load(SavedState& state) {
  RankSearch loaded;
  loaded.ranges_.resize(state.take_count());
  for (Tallies& range : loaded.ranges_) range = Tallies::load(state);
  return loaded;
}

Census Census::blank() const {
  Census empty;
  empty.tallies_ = tallies_.blank();
  empty.is_complete_ = is_complete_;
  return empty;
}

void Census::add(std::span<const double> values, std::span<const double> weights) {
  if (!is_complete_) tallies_.add(values, weights);
}

bool Census::end_pass() {
  if (is_complete_) return true;
  for (const auto& [key, weight] : tallies_.sorted()) {
    ++variety_;
    if (weight <= weight_of_mode_) continue;
    weight_of_mode_ = weight;
    mode_ = value_of_key(key);
  }
  const std::uint64_t last = Tallies().highest();
  is_complete_ = tallies_.highest() == last;
  tallies_ = {tallies_.highest() + 1, last};
  return is_complete_;
}

Census Census::load(SavedState& state) {
  Census loaded;
  loaded.tallies_ = Tallies::load(state);
  return loaded;
}

}  // namespace rasterproc
