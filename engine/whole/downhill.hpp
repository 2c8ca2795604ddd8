// Passes loads from cell to cell, each once the cell has all that it is to get (Kahn's order).
#pragma once

#include "core/vectorised.hpp"
#include "whole/tile_states.hpp"

namespace rasterproc::operations {

/// A cell's load is made of those that its donors give it, in a way that their order cannot change.
/// So tiles may be visited in any order, each time taking up the cells that have become ready.
///
/// `Cells` is the rule, and is made for each visit from a `Shared`, the tile, and its lease:
/// - `Load`, of which `Load{}` is none, and `merged(Load, Load)`.
/// - `read(loads)` fills its own planes with their rings, and sets the loads that cells start with.
/// - `is_valid(cell)`, and `gives(cell, way, next)` for whether it is a donor of that neighbour.
/// - `pass_on(cell, load, give)` calls `give(next, part)` for each neighbour of which it is one.
/// - `result(load)` is what is written for a valid cell.
template <typename Cells>
class Downhill {
 public:
  using Load = typename Cells::Load;

  Downhill(WholeRaster& raster, const typename Cells::Shared& shared)
      : raster_(raster), shared_(shared) {}

  /// Counts as two sweeps. Returns whether any cell is valid.
  bool run() {
    for (std::int64_t tile = 0; tile < std::ssize(unfinished_); ++tile) raster_.agenda.list(tile);
    raster_.settle([this](const Tile& tile) { Visit(*this, tile).run(); });
    return has_valid_cells_;
  }

 private:
  /// What a cell waits for if it is done, missing or in the ring. That is more than it can be
  /// given.
  static constexpr std::uint8_t never = 255;

  /// What some donors in another tile give a cell.
  struct Parcel {
    Point place;
    Load load;
    std::uint8_t donors;
  };

  struct Inbox {
    std::mutex mutex;
    std::vector<Parcel> parcels;
  };

  /// Water that runs along a border crosses it at nearly every cell, so most visits are short, and
  /// must cost no more than the cells that they take up.
  class Visit {
   public:
    Visit(Downhill& all, const Tile& tile) : all_(all), tile_(tile) {}

    void run() {
      if (lease_.is_new && unfinished_ == 0) {
        lease_.drop();
        return;
      }
      if (lease_.is_new) begin();
      take_parcels();
      pass_on_ready_cells();
      all_.unfinished_[tile_.number] = unfinished_;
      post_parcels();
      if (unfinished_ > 0) return;
      save_cells(all_.raster_.outputs[0], tile_.cells, [this](std::int64_t x, std::int64_t y) {
        const int cell = tile_.cell_of({x, y});
        return cells_.is_valid(cell) ? cells_.result(loads_[cell]) : NAN;
      });
      lease_.drop();
      all_.raster_.finish(tile_);
    }

   private:
    void begin() {
      std::fill_n(loads_, tile_.size, Load{});
      std::fill_n(awaited_, tile_.size, never);
      cells_.read(loads_);
      unfinished_ = 0;
      for (int y = 0; y < tile_.height; ++y) {
        const int first = tile_.cell_at(0, y);
        count_donors(cells_, tile_.offsets(), first, first + tile_.width, awaited_);
        for (int cell = first; cell < first + tile_.width; ++cell) {
          if (!cells_.is_valid(cell)) awaited_[cell] = never;
          if (awaited_[cell] == 0) ready_.push_back(cell);
          unfinished_ += awaited_[cell] != never ? 1 : 0;
        }
      }
      std::ranges::reverse(ready_);
      if (unfinished_ > 0) all_.has_valid_cells_ = true;
      all_.raster_.finish(tile_);
    }

    RP_VECTORISED static void count_donors(Cells cells, std::array<int, 8> offsets, int first,
                                           int end, std::uint8_t* donors) {
      std::fill(donors + first, donors + end, 0);
      for (std::size_t way = 0; way < offsets.size(); ++way) {
        for (int cell = first; cell < end; ++cell)
          donors[cell] += static_cast<std::uint8_t>(cells.gives(cell - offsets[way], way, cell));
      }
    }

    void give(int cell, Load part, std::uint8_t donors) {
      loads_[cell] = Cells::merged(loads_[cell], part);
      if (awaited_[cell] == never) given_beyond_.push_back(cell);
      if ((awaited_[cell] -= donors) == 0) ready_.push_back(cell);
    }

    void take_parcels() {
      Inbox& inbox = all_.inboxes_[static_cast<std::size_t>(tile_.number)];
      std::unique_lock lock(inbox.mutex);
      const std::vector<Parcel> parcels = std::exchange(inbox.parcels, {});
      lock.unlock();
      for (const auto& [place, load, donors] : parcels) give(tile_.cell_of(place), load, donors);
    }

    void pass_on_ready_cells() {
      while (!ready_.empty()) {
        const int cell = ready_.back();
        ready_.pop_back();
        --unfinished_;
        cells_.pass_on(cell, loads_[cell], [this](int next, Load part) { give(next, part, 1); });
      }
    }

    // A tile that has been begun comes before a new one, so that its state can soon go.
    void post_parcels() {
      std::set<std::int64_t> woken;
      for (const int cell : given_beyond_) {
        Point place = tile_.place_of(cell);
        place.x = modulo(place.x, tile_.tiling.raster().width);
        const std::int64_t tile = tile_.tiling.tiles().index_at(place);
        const auto donors = static_cast<std::uint8_t>(never - std::exchange(awaited_[cell], never));
        Inbox& inbox = all_.inboxes_[static_cast<std::size_t>(tile)];
        const std::scoped_lock lock(inbox.mutex);
        inbox.parcels.push_back({place, std::exchange(loads_[cell], {}), donors});
        woken.insert(tile);
      }
      for (const std::int64_t tile : woken) all_.raster_.agenda.wake(tile, -1);
    }

    Downhill& all_;
    const Tile& tile_;
    /// A copy, since its place in the list shares a cache line with those of other threads' tiles.
    int unfinished_ = all_.unfinished_[tile_.number];
    TileStates::Lease lease_{all_.states_, tile_.number};
    Load* loads_ = lease_.template plane<Load>();
    /// For each cell, the donors that are yet to give.
    std::uint8_t* awaited_ = lease_.template plane<std::uint8_t>();
    Cells cells_{all_.shared_, tile_, lease_};
    std::vector<int> ready_;
    std::vector<int> given_beyond_;  ///< The cells of the ring that have been given something.
  };

  WholeRaster& raster_;
  const typename Cells::Shared& shared_;
  TileStates states_{raster_};
  /// The cells that are left in each tile, or -1 before its first visit.
  Values<int> unfinished_{raster_.tiling.tiles().count(), -1};
  std::vector<Inbox> inboxes_{unfinished_.size()};
  std::atomic<bool> has_valid_cells_ = false;
};

}  // namespace rasterproc::operations
