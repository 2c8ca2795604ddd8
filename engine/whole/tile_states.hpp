#pragma once

#include <condition_variable>
#include <list>

#include "io/scratch/scratch_file.hpp"
#include "io/scratch/spilling_memory.hpp"
#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

/// The planes that tiles keep between their visits. Those that were used last are in memory, as
/// many as the budget holds, and the others in a temporary file.
class TileStates {
 public:
  /// One tile's state, for as long as it lives. No other thread may ask for that meanwhile.
  class Lease {
   public:
    Lease(TileStates& states, std::int64_t tile);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    /// The next of its planes, each of which has a ring. Together they must keep to
    /// what the Operation declares.
    template <typename T>
    T* plane() {
      return reinterpret_cast<T*>(std::exchange(next_, next_ + states_.plane_cells_ * sizeof(T)));
    }
    /// Lets the state go at the end of this visit.
    void drop() { is_dropped_ = true; }

    const bool is_new;  ///< If so, its values are undefined.

   private:
    TileStates& states_;
    std::int64_t tile_;
    std::byte* next_;
    bool is_dropped_ = false;
  };

  explicit TileStates(const WholeRaster& raster);

  [[nodiscard]] bool has(std::int64_t tile) const { return states_[tile].exists; }

 private:
  struct State {
    bool exists = false;
    bool is_being_spilled = false;
    std::byte* memory = nullptr;
    std::list<std::int64_t>::iterator among_idle{};
  };

  std::byte* bring_in(std::int64_t tile);
  std::byte* spill_oldest(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] std::uint64_t offset_of(std::int64_t tile) const {
    return static_cast<std::uint64_t>(tile) * bytes_;
  }

  Location folder_;
  std::size_t plane_cells_;
  std::size_t bytes_;  ///< Of one state.
  SpillingMemory memory_;
  std::mutex mutex_;
  std::condition_variable spilled_;
  Values<State> states_;
  std::vector<std::byte*> spare_;
  std::list<std::int64_t> idle_;  ///< The tiles in memory that have no lease, the oldest first.
  std::optional<ScratchFile> file_;
};

}  // namespace rasterproc::operations
