//! rasterproc 1
//! about  The neighbour to which each cell drains (D8), across flats too.
//! input  dem "Elevation, with its depressions filled"
//! output flow_direction uint8 nodata 255 "In ESRI's codes E 1, SE 2, S 4, SW 8, W 16, NW 32, N 64, NE 128; 0 where a path ends"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! use    steepest, flat = steepest_descent(dem)
//! whole_raster
//! resample nearest

// The device has settled every cell but those inside flats. They drain toward an exit and away from
// higher ground (Barnes, Lehman and Mulla 2014, doi:10.1016/j.cageo.2013.01.009), which takes the
// steps to each. Tiles pass these counts across borders, until none changes.

#include <atomic>
#include <limits>
#include <mutex>
#include <set>

#include "whole/drainage.hpp"

namespace rasterproc::operations {
namespace {

/// The steps across a flat from an exit, or from higher ground. They count from 1.
using Steps = std::int64_t;
constexpr Steps unreached_steps = 0;

/// The two counts of steps in one tile.
class Flats {
 public:
  Flats(const WholeRaster& raster, const Tile& tile)
      : codes(read(*raster.inputs[0], tile)),
        is_flat(tile.array_of<char>(0)),
        steps{tile.array_of(unreached_steps), tile.array_of(unreached_steps)},
        tile_(tile) {
    const Values<double> kinds = read(*raster.inputs[1], tile);
    tile.for_each_cell([&](int cell) {
      if (!(kinds[cell] > 0)) return;
      is_flat[cell] = 1;
      if (codes[cell] > 0) sources_[0].push_back(cell);
      if (kinds[cell] > 1) sources_[1].push_back(cell);
    });
  }

  /// Lowers the counts by what the ring holds and, if `afresh` is set, by the tile's own sources.
  void spread(std::size_t count, bool afresh) {
    Values<Steps>& found = steps[count];
    std::vector<int> starts;
    tile_.for_each_in_ring([&](int cell, Node) {
      if (found[cell] != unreached_steps) starts.push_back(cell);
    });
    std::ranges::sort(starts, std::greater(), [&](int cell) { return found[cell]; });
    Values<int> queue = tile_.array_of(0);
    queue.assign(sources_[count].begin(), afresh ? sources_[count].end() : sources_[count].begin());
    for (const int cell : queue) found[cell] = 1;

    for (std::int64_t next = 0; next < std::ssize(queue) || !starts.empty();) {
      const bool takes_start = next == std::ssize(queue) ||
                               (!starts.empty() && found[starts.back()] <= found[queue[next]]);
      const int cell = takes_start ? starts.back() : queue[next++];
      if (takes_start) starts.pop_back();
      const Steps further = found[cell] + 1;
      for (const int offset : tile_.neighbours) {
        const int beside = cell + offset;
        if (takes_start && (beside < 0 || beside >= tile_.size)) continue;
        if (!is_fewer(further, found[beside]) || is_flat[beside] == 0) continue;
        found[beside] = further;
        queue.push_back(beside);
      }
    }
  }

  /// Unreached counts wrap round to the largest.
  static bool is_fewer(Steps one, Steps other) {
    return static_cast<std::uint64_t>(one - 1) < static_cast<std::uint64_t>(other - 1);
  }

  Values<double> codes;
  Values<char> is_flat;
  std::array<Values<Steps>, 2> steps;

 private:
  const Tile& tile_;
  std::array<std::vector<int>, 2> sources_;
};

class Draining {
 public:
  explicit Draining(WholeRaster& raster) : raster_(raster) {}

  void run() {
    raster_.sweep([this](const Tile& tile) { propagate(tile, true); });
    while (!changed_.empty()) {
      const std::vector<std::int64_t> tiles(changed_.begin(), changed_.end());
      raster_.in_parallel(std::ssize(tiles), [&](std::int64_t i) {
        propagate(raster_.tile(tiles[static_cast<std::size_t>(i)]), false);
      });
    }
    raster_.sweep([this](const Tile& tile) { finish(tile); });
    if (stuck_ == 0) return;
    raster_.context.warn(
        "{} of the cells lie in pits, or on flats with no way out, and have the direction {}; to "
        "have them drain, run fill_depressions first",
        stuck_.load(), codes_.from_esri(0));
  }

 private:
  struct Border {
    std::array<Steps, 2> steps{};
    bool is_flat = false;
  };

  void take(Flats& flats, int cell, Node node) const {
    for (std::size_t count = 0; count < 2; ++count)
      flats.steps[count][cell] = borders_[node].steps[count];
  }

  /// Spreads the counts through a tile to its border. On a later visit the inner counts start
  /// unreached, and spread only from the ring.
  void propagate(const Tile& tile, bool is_first) {
    Flats flats(raster_, tile);
    std::unique_lock lock(mutex_);
    changed_.erase(tile.number);
    tile.for_each_in_ring([&](int cell, Node node) { take(flats, cell, node); });
    tile.for_each_on_border([&](int cell, Node node) {
      take(flats, cell, node);
      borders_[node].is_flat = flats.is_flat[cell] != 0;
    });
    lock.unlock();

    for (std::size_t count = 0; count < 2; ++count) flats.spread(count, is_first);

    lock.lock();
    tile.for_each_on_border([&](int cell, Node node) {
      const std::array<Steps, 2> found{flats.steps[0][cell], flats.steps[1][cell]};
      if (std::exchange(borders_[node].steps, found) != found) tell_neighbours(tile, cell, found);
    });
  }

  void tell_neighbours(const Tile& tile, int cell, const std::array<Steps, 2>& found) {
    const Point place = tile.place_of(cell);
    for (const Point step : steps) {
      const Rect beside{place.x + step.x, place.y + step.y, 1, 1};
      if (!intersection(beside, tile.cells).empty()) continue;
      const Node node = raster_.tiling.node_at({beside.x, beside.y});
      const auto gains = [&](std::size_t count) {
        return found[count] != unreached_steps &&
               Flats::is_fewer(found[count] + 1, borders_[node].steps[count]);
      };
      if (borders_[node].is_flat && (gains(0) || gains(1)))
        changed_.insert(raster_.tiling.tile_of(node));
    }
  }

  void finish(const Tile& tile) {
    Flats flats(raster_, tile);
    tile.for_each_in_ring([&](int cell, Node node) { take(flats, cell, node); });
    for (std::size_t count = 0; count < 2; ++count) flats.spread(count, true);
    const std::array<Direction, 8> directions = directions_on(raster_.orientation);
    std::int64_t stuck = 0;
    tile.for_each_cell([&](int cell) {
      if (flats.is_flat[cell] == 0 || flats.codes[cell] > 0) return;
      Steps least = std::numeric_limits<Steps>::max();
      for (const auto& [code, step] : directions) {
        const int beside = cell + tile.offset_of(step);
        const Steps rank = 2 * flats.steps[0][beside] - flats.steps[1][beside];
        if (flats.steps[0][beside] == unreached_steps || rank >= least) continue;
        least = rank;
        flats.codes[cell] = code;
      }
      stuck += flats.codes[cell] == 0 ? 1 : 0;
    });
    stuck_ += stuck;
    tile.for_each_cell([&](int cell) { flats.codes[cell] = codes_.from_esri(flats.codes[cell]); });
    write(raster_.outputs[0], tile, flats.codes);
  }

  WholeRaster& raster_;
  const DirectionCodes codes_{raster_};
  Border* borders_ = raster_.per_node<Border>();
  std::set<std::int64_t> changed_;  ///< The tiles whose ring offers them fewer steps.
  std::mutex mutex_;                ///< Guards `borders_` and `changed_`.
  std::atomic<std::int64_t> stuck_ = 0;
};

}  // namespace

extern const Operation flow_direction{
    .run = [](WholeRaster& raster) { Draining(raster).run(); }, .sweeps = 2, .border_bytes = 24};

}  // namespace rasterproc::operations
