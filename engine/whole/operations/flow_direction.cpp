//! rasterproc 1
//! about  The neighbour to which each cell drains (D8), across flats too.
//! input  dem "Elevation, with its depressions filled"
//! output flow_direction uint8 nodata 255 "In ESRI's codes E 1, SE 2, S 4, SW 8, W 16, NW 32, N 64, NE 128; 0 where a path ends"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! use    steepest, flat = steepest_descent(dem)
//! whole_raster of steepest, flat
//! resample nearest

// steepest_descent has settled every cell but those inside flats. They drain toward an exit and
// away from higher ground (Barnes, Lehman and Mulla 2014, doi:10.1016/j.cageo.2013.01.009), which
// takes the steps to each. Tiles pass these counts across borders, until none changes.

#include <atomic>
#include <limits>
#include <mutex>

#include "whole/direction_codes.hpp"

namespace rasterproc::operations {
namespace {

// The steps across a flat count from 1. kernels/flats.cl has the same two marks.
constexpr int closed = 0;
constexpr int unreached = std::numeric_limits<int>::max();

bool is_reached(int count) { return count != closed && count != unreached; }

/// Steps are counted from two origins: the exits, and higher ground.
constexpr std::size_t origins = 2;

/// A cell on the border, with the steps that are known to reach it.
struct Seed {
  int cell;
  int steps;
};
using Seeds = std::array<std::vector<Seed>, origins>;

/// A tile's flats, on the device.
class Flats {
 public:
  /// Finds the fewest steps to each cell from the seeds and, if `has_sources`, from within the
  /// tile.
  Flats(const WholeRaster& raster, DeviceTile& tile, const Seeds& seeds, bool has_sources)
      : codes(tile.load(PixelType::uint8, 0, *raster.inputs[0])),
        kinds(tile.load(PixelType::uint8, 0, *raster.inputs[1])),
        steps(tile.planes(PixelType::int32, origins)),
        tile_(tile) {
    Values<int> states;
    for (const auto& own : seeds)
      states.insert(states.end(), {0, 0, 0, 0, 0, static_cast<int>(own.size())});
    const DeviceArray searches = tile.list(states);
    const DeviceArray queues = tile.planes(PixelType::int32, origins);
    const std::array lists{in_order(seeds[0]), in_order(seeds[1])};
    tile.queue.launch("begin_searches", tile.size, tile.size, has_sources ? 1 : 0, codes, kinds,
                      steps, queues, searches);
    tile.queue.launch_until_done("search_flats", tile.queue.groups("search_flats", origins),
                                 tile.shape(), tile.size, lists[0], lists[1], steps, queues,
                                 searches);
  }

  /// The places in `steps` of those cells, for each origin in turn.
  [[nodiscard]] DeviceArray for_both_origins(Values<int> cells) const {
    for (const int cell : Values<int>(cells)) cells.push_back(tile_.size + cell);
    return tile_.list(cells);
  }

  DeviceArray codes;
  DeviceArray kinds;
  DeviceArray steps;

 private:
  [[nodiscard]] DeviceArray in_order(std::vector<Seed> seeds) const {
    std::ranges::sort(seeds, {}, &Seed::steps);
    Values<int> pairs;
    for (const Seed& seed : seeds) pairs.insert(pairs.end(), {seed.cell, seed.steps});
    return tile_.list(pairs);
  }

  DeviceTile& tile_;
};

class Draining {
 public:
  explicit Draining(WholeRaster& raster) : raster_(raster) {}

  void run() {
    raster_.for_each_node([this](Node node) { borders_[node].steps = {unreached, unreached}; });
    raster_.sweep_until_settled(std::bind_front(&Draining::spread, this));
    raster_.sweep([this](DeviceTile& tile) { finish(tile); });
    if (stuck_ == 0 || raster_.is_conditioned) return;
    raster_.context.warn(
        "{} of the cells lie in pits, or on flats with no way out, and have the direction {}; "
        "unless they are real sinks, run breach_depressions or fill_depressions first",
        stuck_.load(), codes_.path_end());
  }

 private:
  /// What is known of a cell on a border, for each origin.
  struct Border {
    std::array<int, origins> steps{};
    /// Whether the steps are from another tile, and are yet to be spread.
    std::array<bool, origins> is_news{};
  };

  Seeds take_seeds(const Tile& tile, bool only_news) {
    const Values<int> border = tile.border();
    Seeds seeds;
    const std::scoped_lock lock(mutex_);
    for (Border* known = borders_ + tile.first_node; const int cell : border) {
      for (std::size_t origin = 0; origin < origins; ++origin) {
        const bool is_news = std::exchange(known->is_news[origin], false);
        if ((is_news || !only_news) && is_reached(known->steps[origin]))
          seeds[origin].push_back({cell, known->steps[origin]});
      }
      ++known;
    }
    return seeds;
  }

  /// Spreads the steps through a tile, and offers them to its neighbours.
  void spread(DeviceTile& tile, bool is_first) {
    const Flats flats(raster_, tile, take_seeds(tile, true), is_first);
    const auto found =
        tile.values_of<int>(tile.gather(flats.steps, flats.for_both_origins(tile.border())));
    const std::int64_t nodes = std::ssize(found) / 2;
    const auto steps_at = [&](Node node) {
      return std::array{found[node - tile.first_node], found[nodes + node - tile.first_node]};
    };
    std::vector<std::pair<Node, Node>> crossings;
    tile.for_each_crossing(steps.size(), [&](Node node, Node other) {
      if (std::ranges::any_of(steps_at(node), is_reached)) crossings.emplace_back(node, other);
    });

    const std::scoped_lock lock(mutex_);
    for (std::size_t origin = 0; origin < origins; ++origin) {
      for (Node node = tile.first_node; node < tile.first_node + nodes; ++node)
        borders_[node].steps[origin] =
            std::min(borders_[node].steps[origin], steps_at(node)[origin]);
      for (const auto& [node, other] : crossings) offer(other, origin, steps_at(node)[origin]);
    }
  }

  /// Tells a node of the steps to a cell beside it.
  void offer(Node node, std::size_t origin, int beside) {
    Border& known = borders_[node];
    if (!is_reached(beside) || beside + 1 >= known.steps[origin]) return;
    known.steps[origin] = beside + 1;
    known.is_news[origin] = true;
    raster_.wake(node);
  }

  void finish(DeviceTile& tile) {
    const Flats flats(raster_, tile, take_seeds(tile, false), true);
    const Values<Node> ring = tile.for_ring<Node>(std::identity());
    Values<int> beyond;
    for (std::size_t origin = 0; origin < origins; ++origin) {
      for (const Node node : ring) beyond.push_back(borders_[node].steps[origin]);
    }
    tile.scatter(flats.steps, flats.for_both_origins(tile.ring()), tile.list(beyond));
    Values<int> ways;
    for (const auto& [code, step] : directions_on(raster_.orientation))
      ways.insert(ways.end(), {tile.offset_of(step), code});
    const DeviceArray stuck = tile.list({0});
    tile.launch("drain_flats", tile.size, tile.list(ways),
                tile.list(PixelType::uint8, codes_.from_esri()), flats.kinds, flats.steps,
                flats.codes, stuck);
    stuck_ += tile.values_of<int>(stuck)[0];
    tile.save(flats.codes, raster_.outputs[0]);
  }

  WholeRaster& raster_;
  const DirectionCodes codes_{raster_};
  Border* borders_ = raster_.per_node<Border>();
  std::mutex mutex_;  ///< Guards `borders_` while they change.
  std::atomic<std::int64_t> stuck_ = 0;
};

}  // namespace

extern const Operation flow_direction{.run = [](WholeRaster& raster) { Draining(raster).run(); },
                                      .takes_codes = true,
                                      .sweeps = 2,
                                      .planes = {.other_bytes = 18, .widest_bytes = 8},
                                      .border_bytes = 12};

}  // namespace rasterproc::operations
