#include "consumers/cell_picker.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "raster/values.hpp"
#include "reduce/saved_state.hpp"

namespace rasterproc {

CellPicker::CellPicker(const std::deque<Position>& places, bool interpolates,
                       std::uint64_t allowance_bytes, ConsumerRun run, TakeBatch take)
    : places_(places),
      cells_per_place_(interpolates ? 4 : 1),
      run_(std::move(run)),
      take_(std::move(take)),
      blocks_(whole(raster().grid.size), raster().block),
      batch_size_(run_.is_in_parts
                      ? places.size()
                      : 1 + allowance_bytes / cells_per_place_ /
                                (sizeof(Pick) + raster().bands.size() * sizeof(double))) {
  begin_batch();
}

Position CellPicker::cell_for(const Position& place, std::size_t corner) const {
  if (cells_per_place_ == 1)
    return {std::floor(snapped_to_sides(place)[0]), std::floor(snapped_to_sides(place)[1])};
  return {std::floor(place[0] - 0.5) + (corner % 2 == 0 ? 0 : 1),
          std::floor(place[1] - 0.5) + (corner < 2 ? 0 : 1)};
}

void CellPicker::begin_batch() {
  first_ = end_;
  end_ = std::min(first_ + batch_size_, places_.size());
  const std::size_t slots = (end_ - first_) * cells_per_place_;
  values_.assign(slots * raster().bands.size(), NAN);
  picks_.clear();
  const Size size = raster().grid.size;
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    const Position cell =
        cell_for(places_[first_ + slot / cells_per_place_], slot % cells_per_place_);
    const double x = cell[0] - static_cast<double>(run_.corner.x);
    const double y = cell[1] - static_cast<double>(run_.corner.y);
    if (!(x >= 0 && y >= 0 && x < static_cast<double>(size.width) &&
          y < static_cast<double>(size.height)))
      continue;
    const Point own{static_cast<std::int64_t>(x), static_cast<std::int64_t>(y)};
    const Size block = raster().block;
    picks_.push_back(
        {blocks_.index_at(own),
         static_cast<std::uint32_t>(own.y % block.height * block.width + own.x % block.width),
         slot});
  }
  std::ranges::sort(picks_, {}, &Pick::block);
}

BlockSet CellPicker::restored() const {
  BlockSet unneeded(blocks_);
  for (std::int64_t block = 0; block < blocks_.count(); ++block) {
    if (!std::ranges::binary_search(picks_, block, {}, &Pick::block)) unneeded.insert(block);
  }
  return unneeded;
}

BlockSink::Write CellPicker::encode(const Rect& cells, std::byte* block) {
  const std::int64_t index = blocks_.index_at({cells.x, cells.y});
  const std::span own(std::ranges::lower_bound(picks_, index, {}, &Pick::block),
                      std::ranges::upper_bound(picks_, index, {}, &Pick::block));
  const std::size_t bands = raster().bands.size();
  for (std::size_t band = 0; band < bands; ++band) {
    const PlaneView plane = plane_in(raster(), band, block, cells);
    with_type(plane.precision, [&]<typename Real>(Real) {
      for (const Pick& pick : own)
        values_[pick.slot * bands + band] = static_cast<const Real*>(plane.data)[pick.offset];
    });
  }
  return [] {};
}

double CellPicker::value_at(std::size_t place, std::size_t band) const {
  const auto picked = [&](std::size_t corner) {
    return values_[((place - first_) * cells_per_place_ + corner) * raster().bands.size() + band];
  };
  if (cells_per_place_ == 1) return picked(0);
  const Position& at = places_[place];
  const Position first = cell_for(at, 0);
  const Position share{at[0] - 0.5 - first[0], at[1] - 0.5 - first[1]};
  const double own = picked((share[0] < 0.5 ? 0U : 1U) + (share[1] < 0.5 ? 0U : 2U));
  double sum = 0;
  double weights = 0;
  for (std::size_t corner = 0; corner < 4; ++corner) {
    if (std::isnan(picked(corner))) continue;
    const double weight =
        (corner % 2 == 0 ? 1 - share[0] : share[0]) * (corner < 2 ? 1 - share[1] : share[1]);
    sum += weight * (picked(corner) - own);
    weights += weight;
  }
  return own + sum / weights;
}

bool CellPicker::next_pass() {
  take_(first_, end_, std::bind_front(&CellPicker::value_at, this));
  if (end_ == places_.size()) return false;
  begin_batch();
  return true;
}

Measurement CellPicker::measurement() {
  SavedState state;
  state.put(picks_.size());
  const std::size_t bands = raster().bands.size();
  for (const Pick& pick : picks_) {
    state.put(pick.slot);
    for (std::size_t band = 0; band < bands; ++band)
      state.put_real(values_[pick.slot * bands + band]);
  }
  return {state.text()};
}

// A job that is only outlined has no places.
bool CellPicker::take(const Measurement& merged) {
  const std::size_t bands = raster().bands.size();
  for (const std::string_view line : split_lines(merged.state)) {
    SavedState state = SavedState::from_text(line);
    for (std::size_t left = state.is_exhausted() ? 0 : state.take_count(); left > 0; --left) {
      const std::uint64_t slot = state.take();
      for (std::size_t band = 0; band < bands; ++band) {
        const double value = state.take_real();
        if (slot < values_.size() / bands) values_[slot * bands + band] = value;
      }
    }
  }
  picks_.clear();
  return true;
}

}  // namespace rasterproc
