//! rasterproc 1
//! about  The least cost of travel to the nearest source, over ground of varying friction.
//! input  friction "The cost of each metre; missing cells are barriers"
//! output cost_distance real "The least cost over steps to eight neighbours; missing where no source can be reached"
//! output nearest uint32 nodata 0 labels "That source's number, from 1 in the file's order, or its value in a raster"
//! output back uint8 nodata 255 labels "The direction of the first step toward it, as flow_direction gives them; 0 at a source"
//! param  sources zones "Points, lines or polygons, X,Y, or a raster or a step whose cells other than 0 are sources"
//! param  max_cost float in [0, inf) optional "Beyond this, cells are missing, and are not read"
//! param  dem raster optional "Elevation, by which a step takes longer as the walk toward the source is steeper"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! instead nearest real if sources_is_raster
//! measures_ground
//! whole_raster of friction, sources, dem

// Each tile spreads costs from its sources and its border, and wakes the neighbours whose costs
// that may lower. The cheapest is visited first, so few are visited often.

#include "core/fail.hpp"
#include "whole/direction_codes.hpp"
#include "whole/travel.hpp"

namespace rasterproc::operations {
namespace {

class Travelling {
 public:
  explicit Travelling(WholeRaster& raster) : raster_(raster) {}

  void run() {
    for (Tiles tiles = tiles_with_sources(); !tiles.empty(); tiles = std::exchange(unread_, {})) {
      read(tiles);
      for (const auto& [tile, priority] : tiles)
        priority == 0 ? raster_.agenda.list(tile) : raster_.agenda.wake(tile, priority);
      raster_.settle([this](const Tile& tile) { visit(tile); });
    }
    check_sources();
    raster_.sweep_on_host([this](const Tile& tile) { finish(tile); });
  }

 private:
  /// With their priorities.
  using Tiles = std::map<std::int64_t, double>;

  struct Border {
    Waypoint waypoint;
    bool is_known;
  };

  void for_each_source(const Tile& tile,
                       const std::function<void(Point, double label)>& take) const {
    if (features_ != nullptr)
      return features_->for_each_cell(tile.cells, [&](Point cell, std::size_t number) {
        take(cell, static_cast<double>(number + 1));
      });
    HostPlane<double> labels(tile.cells.size());
    raster_.inputs[1]->read(labels.of(tile.cells));
    for (std::int64_t i = 0; i < tile.cells.area(); ++i) {
      if (labels[i] != 0 && !std::isnan(labels[i]))
        take({tile.cells.x + i % tile.width, tile.cells.y + i / tile.width}, labels[i]);
    }
  }

  Tiles tiles_with_sources() {
    if (features_ == nullptr) raster_.need(1, {whole(raster_.tiling.raster())});
    Tiles tiles;
    raster_.in_parallel(raster_.tiling.tiles().count(), [&](std::int64_t index) {
      bool has_any = false;
      for_each_source({raster_.tiling, index}, [&](Point, double) { has_any = true; });
      const std::scoped_lock lock(mutex_);
      if (has_any) tiles[index] = 0;
    });
    return tiles;
  }

  void read(const Tiles& tiles) {
    std::vector<Rect> cells;
    for (const auto& [tile, priority] : tiles) {
      cells.push_back(raster_.tiling.tiles()[tile]);
      is_read_[tile] = 1;
    }
    raster_.need(0, cells);
    if (rules_.has_heights) raster_.need(2, cells);
  }

  void add_sources(const Tile& tile, TravelTile& travel) {
    std::set<double> placed;
    for_each_source(tile, [&](Point cell, double label) {
      if (travel.add_source(tile.cell_of(cell), label))
        placed.insert(features_ != nullptr ? label : 1);
    });
    const std::scoped_lock lock(mutex_);
    placed_.merge(placed);
  }

  void check_sources() const {
    if (placed_.empty())
      fail(
          ErrorKind::input,
          "no source{} lies on a valid cell of the friction{}; check where they lie, and their CRS",
          features_ != nullptr ? " of " + features_->path() : "",
          rules_.has_heights ? " that has a height too" : "");
    if (features_ == nullptr) return;
    const auto is_left_out = [this](const Sites::Spot& spot) {
      return !placed_.contains(static_cast<double>(spot.number + 1));
    };
    const auto first = std::ranges::find_if(features_->spots(), is_left_out);
    if (first != features_->spots().end())
      raster_.context.warn(
          "{} lies on a missing cell, and is left out{}", features_->name_of(*first),
          and_others(std::count_if(first + 1, features_->spots().end(), is_left_out)));
  }

  void learn_ring(const Tile& tile, TravelTile& travel) {
    const Values<Node> nodes = tile.for_ring<Node>(std::identity());
    Values<Border> ring;
    std::unique_lock lock(mutex_);
    for (const Node node : nodes) ring.push_back(borders_[node]);
    lock.unlock();
    for (auto border = ring.begin(); const int cell : tile.ring()) {
      if (border->is_known) travel.learn(cell, border->waypoint);
      ++border;
    }
  }

  /// Whether a cell's new cost or label may change those of the one that way.
  [[nodiscard]] bool may_change(const Border& other, const Waypoint& own, double metres) const {
    if (!other.is_known) return true;
    const double cost = rules_.cost_after(own, other.waypoint, static_cast<float>(metres));
    return cost < other.waypoint.cost || (rules_.has_labels && cost == other.waypoint.cost);
  }

  /// Publishes the border, and returns the tiles for which that is news, with its least cost.
  Tiles publish(const Tile& tile, const TravelTile& travel) {
    const Values<Node> ring = tile.for_ring<Node>(std::identity());
    const Values<int> border = tile.border();
    Tiles woken;
    const std::scoped_lock lock(mutex_);
    for (Border* known = borders_ + tile.first_node; const int cell : border) {
      const Waypoint own = travel[cell];
      const Border before = std::exchange(*known++, {own, true});
      if (own.cost == rules_.unreached || (before.is_known && before.waypoint.cost == own.cost &&
                                           before.waypoint.label == own.label))
        continue;
      const Point place = tile.place_of(cell);
      for (std::size_t way = 0; way < steps.size(); ++way) {
        const Point next{place.x + steps[way].x, place.y + steps[way].y};
        const Node node = tile.holds(next) ? no_node : ring[tile.along_ring(next)];
        if (node == no_node || !may_change(borders_[node], own, rules_.metric[place.y].metres[way]))
          continue;
        double& least = woken.try_emplace(tile.tiling.tile_of(node), own.cost).first->second;
        least = std::min(least, own.cost);
      }
    }
    return woken;
  }

  // While tiles with sources come in row order, those that they change are visited at once, since
  // they are still in memory.
  void wake(std::int64_t tile, double cost) {
    const double priority = cost + std::numeric_limits<double>::min();
    const bool has_listed = raster_.agenda.has_listed();
    const std::scoped_lock lock(mutex_);
    if (is_read_[tile] == 0) unread_.try_emplace(tile, priority);
    if (is_read_[tile] != 0)
      raster_.agenda.wake(
          tile, has_listed && borders_[raster_.tiling.first_node(tile)].is_known ? -1 : priority);
  }

  void visit(const Tile& tile) {
    BucketQueue queue = queues_.take([] { return BucketQueue(); });
    TileStates::Lease lease(states_, tile.number);
    TravelTile travel(rules_, tile, lease, queue);
    if (lease.is_new) {
      travel.read(raster_);
      add_sources(tile, travel);
      raster_.finish(tile);
    }
    learn_ring(tile, travel);
    travel.spread();
    for (const auto& [other, cost] : publish(tile, travel)) wake(other, cost);
    queues_.give_back(std::move(queue));
  }

  void finish_unreached(const Tile& tile) {
    if (!raster_.operation.reads_on_demand) {
      HostPlane<float> frictions(tile.cells.size());
      raster_.inputs[0]->read(frictions.of(tile.cells));
      refuse_negative_friction(frictions.of(tile.cells));
    }
    for (Store* output : raster_.outputs)
      save_cells(output, tile.cells, [](auto, auto) { return NAN; });
  }

  void finish(const Tile& tile) {
    if (!states_.has(tile.number)) return finish_unreached(tile);
    BucketQueue queue;
    TileStates::Lease lease(states_, tile.number);
    lease.drop();
    TravelTile travel(rules_, tile, lease, queue);
    const auto save = [&](Store* output, const auto& of_cell) {
      save_cells(output, tile.cells, [&](std::int64_t x, std::int64_t y) -> double {
        const int cell = tile.cell_of({x, y});
        return travel[cell].cost < rules_.unreached ? of_cell(cell) : NAN;
      });
    };
    // A free step has added less than this.
    save(raster_.outputs[0],
         [&](int cell) { return travel[cell].cost < 1e-180 ? 0 : travel[cell].cost; });
    save(raster_.outputs[1], [&](int cell) { return travel[cell].label; });
    if (raster_.outputs[2] == nullptr) return;
    learn_ring(tile, travel);
    const WaysByCode ways = ways_on(raster_.orientation);
    const std::array<Direction, 8> directions = directions_on(raster_.orientation);
    save(raster_.outputs[2], [&](int cell) -> double {
      for (const Direction& direction : directions) {
        if (travel.comes_from(cell, ways[static_cast<std::size_t>(direction.code)]))
          return codes_.from_esri()[direction.code];
      }
      return codes_.path_end();
    });
  }

  WholeRaster& raster_;
  const double most_cost_ = raster_.numbers.at("max_cost");
  const TravelRules rules_{
      {raster_.metric, raster_.tiling.raster()},
      std::isnan(most_cost_) ? HUGE_VAL : std::nextafter(most_cost_ + 1e-180, HUGE_VAL),
      raster_.inputs[2] != nullptr,
      raster_.outputs[1] != nullptr || raster_.outputs[2] != nullptr};
  const DirectionCodes codes_{raster_};
  const Sites* features_ = raster_.sites["sources"];
  TileStates states_{raster_};
  Pool<BucketQueue> queues_;
  Values<char> is_read_{raster_.tiling.tiles().count(),
                        raster_.operation.reads_on_demand ? '\0' : '\1'};

  std::mutex mutex_;  ///< Guards the rest.
  Border* borders_ = raster_.per_node<Border>();
  Tiles unread_;             ///< Those that have been woken, and must be read first.
  std::set<double> placed_;  ///< The labels of the features that have a valid cell.
};

void suit_to_travel(Operation& operation, const Numbers& numbers) {
  const bool has_labels = numbers.at("gives_nearest") != 0 || numbers.at("gives_back") != 0;
  operation.state_bytes = TravelTile::state_bytes(numbers.at("dem_is_given") != 0, has_labels);
  operation.reads_on_demand = !std::isnan(numbers.at("max_cost"));
}

}  // namespace

extern const Operation cost_distance{.run = [](WholeRaster& raster) { Travelling(raster).run(); },
                                     .sweeps = 2,
                                     .border_bytes = 32,
                                     .suit = suit_to_travel};

}  // namespace rasterproc::operations
