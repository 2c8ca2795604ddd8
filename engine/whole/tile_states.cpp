#include "whole/tile_states.hpp"

namespace rasterproc::operations {

TileStates::TileStates(const WholeRaster& raster)
    : folder_(raster.folder),
      plane_cells_(TileArrays{raster.budget.tile}.plane_cells()),
      bytes_(raster.budget.state_bytes),
      memory_(offset_of(raster.budget.held_states), folder_),
      states_(raster.tiling.tiles().count()) {
  auto* const all = static_cast<std::byte*>(memory_.take(offset_of(raster.budget.held_states)));
  for (std::int64_t i = raster.budget.held_states; i-- > 0;) spare_.push_back(all + offset_of(i));
}

std::byte* TileStates::spill_oldest(std::unique_lock<std::mutex>& lock) {
  if (idle_.empty()) fail(ErrorKind::output, "cannot hold temporary data in {}", folder_);
  ScratchFile& file = file_ ? *file_ : file_.emplace(folder_);
  const std::int64_t tile = idle_.front();
  idle_.pop_front();
  State& state = states_[tile];
  std::byte* const memory = std::exchange(state.memory, nullptr);
  state.is_being_spilled = true;
  lock.unlock();
  const auto end_spilling = [&](State*) {
    lock.lock();
    state.is_being_spilled = false;
    spilled_.notify_all();
  };
  const std::unique_ptr<State, decltype(end_spilling)> spilling(&state, end_spilling);
  file.write(offset_of(tile), {memory, bytes_});
  return memory;
}

std::byte* TileStates::bring_in(std::int64_t tile) {
  std::unique_lock lock(mutex_);
  State& state = states_[tile];
  spilled_.wait(lock, [&] { return !state.is_being_spilled; });
  if (state.memory != nullptr) {
    idle_.erase(state.among_idle);
    return state.memory;
  }
  if (spare_.empty()) {
    state.memory = spill_oldest(lock);
  } else {
    state.memory = spare_.back();
    spare_.pop_back();
  }
  lock.unlock();
  if (state.exists) file_.value().read(offset_of(tile), {state.memory, bytes_});
  return state.memory;
}

TileStates::Lease::Lease(TileStates& states, std::int64_t tile)
    : is_new(!states.has(tile)), states_(states), tile_(tile), next_(states.bring_in(tile)) {}

TileStates::Lease::~Lease() {
  const std::scoped_lock lock(states_.mutex_);
  State& state = states_.states_[tile_];
  state.exists = !is_dropped_;
  if (is_dropped_) {
    states_.spare_.push_back(std::exchange(state.memory, nullptr));
  } else {
    state.among_idle = states_.idle_.insert(states_.idle_.end(), tile_);
  }
}

}  // namespace rasterproc::operations
