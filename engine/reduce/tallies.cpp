#include "reduce/tallies.hpp"

#include <array>
#include <numeric>

namespace rasterproc {
namespace {

/// A radix sort that passes over the digits in which all keys agree, as most do for floats and
/// integers.
void sort_by_key(std::span<Tallies::Tally> tallies) {
  constexpr std::size_t digits = 256;
  if (tallies.size() < digits) {
    std::ranges::sort(tallies, {}, &Tallies::Tally::key);
    return;
  }
  std::uint64_t differing = 0;
  for (const Tallies::Tally& tally : tallies) differing |= tally.key ^ tallies[0].key;
  std::vector<Tallies::Tally> spare(tallies.size());
  std::span from = tallies;
  std::span to(spare);
  while (differing != 0) {
    const int shift = std::countr_zero(differing);
    differing &= ~((digits - 1) << shift);
    std::array<std::size_t, digits> places{};
    for (const Tallies::Tally& tally : from) ++places[(tally.key >> shift) % digits];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    for (const Tallies::Tally& tally : from) to[places[(tally.key >> shift) % digits]++] = tally;
    std::swap(from, to);
  }
  if (from.data() != tallies.data()) std::ranges::copy(from, tallies.begin());
}

}  // namespace

Tallies Tallies::blank() const {
  Tallies empty(lowest_, highest_);
  empty.bin_span_ = bin_span_;
  return empty;
}

void Tallies::add(std::span<const double> values, std::span<const double> weights) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t key = key_of(values[i]);
    if (key - lowest_ > highest_ - lowest_) continue;
    const Tally tally{key & ~bin_span_, weights.empty() ? Weight{1} : Weight::of(weights[i])};
    if (!tallies_.empty() && tallies_.back().key == tally.key) {
      tallies_.back().weight += tally.weight;
    } else {
      tallies_.push_back(tally);
    }
  }
}

void Tallies::operator+=(const Tallies& more) {
  if (more.bin_span_ > bin_span_) rebin(more.bin_span_);
  highest_ = std::min(highest_, more.highest_);
  for (const auto& [key, weight] : more.tallies_) tallies_.push_back({key & ~bin_span_, weight});
  if (tallies_.size() > 2 * sorted_count_ + fewest) sorted();
}

std::span<const Tallies::Tally> Tallies::sorted() {
  sort_by_key(std::span(tallies_).subspan(sorted_count_));
  std::ranges::inplace_merge(
      tallies_, tallies_.begin() + static_cast<std::ptrdiff_t>(sorted_count_), {}, &Tally::key);
  sorted_count_ = 0;
  for (const Tally tally : tallies_) {
    if (tally.key > highest_) break;
    if (sorted_count_ > 0 && tallies_[sorted_count_ - 1].key == tally.key) {
      tallies_[sorted_count_ - 1].weight += tally.weight;
    } else {
      tallies_[sorted_count_++] = tally;
    }
  }
  tallies_.resize(sorted_count_);
  return tallies_;
}

void Tallies::rebin(std::uint64_t span) {
  bin_span_ = span;
  for (Tally& tally : tallies_) tally.key &= ~span;
  sorted();
}

// Two neighbours come to share a bin once it spans the highest bit in which they differ.
void Tallies::coarsen() {
  std::array<std::size_t, 65> neighbours_by_bits{};
  const std::span all = sorted();
  for (std::size_t i = 1; i < all.size(); ++i)
    ++neighbours_by_bits.at(static_cast<std::size_t>(std::bit_width(all[i].key ^ all[i - 1].key)));
  std::size_t bits = 0;
  for (std::size_t bins = all.size(); bins > fewest;) bins -= neighbours_by_bits.at(++bits);
  if (bits > 0) rebin((std::uint64_t{1} << bits) - 1);
  tallies_.shrink_to_fit();
}

void Tallies::narrow() {
  if (sorted().size() > fewest) {
    tallies_.resize(sorted_count_ = std::max(fewest, sorted_count_ / 2));
    highest_ = tallies_.back().key;
  }
  tallies_.shrink_to_fit();
}

void Tallies::save(SavedState& state) {
  for (const std::uint64_t word : {lowest_, highest_, bin_span_}) state.put(word);
  state.put(sorted().size());
  for (const auto& [key, weight] : tallies_) {
    state.put(key);
    weight.save(state);
  }
}

Tallies Tallies::load(SavedState& state) {
  Tallies loaded{state.take(), state.take()};
  loaded.bin_span_ = state.take();
  loaded.tallies_.resize(state.take_count());
  for (Tally& tally : loaded.tallies_) tally = {state.take(), Weight::load(state)};
  return loaded;
}

}  // namespace rasterproc
