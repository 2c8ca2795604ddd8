//! rasterproc 1
//! about  Raises each hollow to the height at which it overflows.
//! input  dem "Elevation"
//! output fill_depressions real unit_of dem "The lowest surface on which every cell reaches an edge or a hole without climbing"
//! output depth real unit_of dem "How far that lies above the input"
//! whole_raster

// After Barnes (2016), doi:10.1016/j.cageo.2016.07.001. Each tile is flooded as if its whole border
// drained, which divides it into catchments. The saddles between catchments then say how high the
// water really stands in each.

#include <cmath>

#include "whole/links.hpp"
#include "whole/rising_queue.hpp"
#include "whole/whole_raster.hpp"

namespace rasterproc::operations {
namespace {

/// A tile's catchment n has the number of its nth node, and the sea that of no node.
constexpr Node sea = no_node;

struct Saddle {
  double height = 0;
  Node one = sea;
  Node other = sea;
};

/// Floods one tile from its border and its holes, lowest cell first.
class Flood {
 public:
  Flood(const Tile& tile, Values<double>& heights) : tile_(tile), heights_(heights) {
    tile.for_each_cell(
        [this](int cell) { catchments_[cell] = std::isnan(heights_[cell]) ? closed : unreached; });
    tile.for_each_cell([this](int cell) {
      if (catchments_[cell] != closed) return;
      for (const int offset : tile_.neighbours) start_at(cell + offset, 0);
    });
    tile.for_each_on_border([this](int cell, Node) { start_at(cell, undecided); });
    while (!drowned_.empty() || !shore_.empty()) spread_from(take_lowest());
  }

  /// A cell's catchment, from 1. It is 0 for the sea, and negative for a missing cell.
  [[nodiscard]] int catchment_at(int cell) const { return catchments_[cell]; }
  [[nodiscard]] Node number_of(int catchment) const {
    return catchment > 0 ? tile_.first_node + catchment - 1 : sea;
  }

  /// A minimum spanning forest of the catchments, so there are no more saddles than catchments.
  std::vector<Saddle> saddles;

 private:
  enum : int { unreached = -1, closed = -2, undecided = -3 };

  void start_at(int cell, int catchment) {
    if (catchments_[cell] != unreached) return;
    catchments_[cell] = catchment;
    shore_.push(cell);
  }

  int take_lowest() {
    if (drowned_.empty()) return shore_.pop();
    const int cell = drowned_.back();
    drowned_.pop_back();
    return cell;
  }

  /// A border cell begins a catchment only if it cannot drain into one.
  int catchment_beside(int cell) {
    for (const int offset : tile_.neighbours) {
      if (is_done_[cell + offset] != 0) return catchments_[cell + offset];
    }
    return joined_.emplace_back(static_cast<int>(joined_.size()));
  }

  void spread_from(int cell) {
    if (catchments_[cell] == undecided) catchments_[cell] = catchment_beside(cell);
    is_done_[cell] = 1;
    const double height = heights_[cell];
    const int own = catchments_[cell];
    const auto is_apart = [&](int next) { return catchments_[next] != own; };
    tile_.for_neighbours_where(cell, is_apart, [&](int next) {
      if (is_done_[next] != 0) join(own, catchments_[next], height);
      if (catchments_[next] != unreached) return;
      catchments_[next] = own;
      heights_[next] = std::max(heights_[next], height);
      heights_[next] > height ? shore_.push(next) : drowned_.push_back(next);
    });
  }

  void join(int one, int other, double height) {
    const auto parent_of = [this](int catchment) -> int& { return joined_[catchment]; };
    const int a = root_of(one, parent_of);
    const int b = root_of(other, parent_of);
    if (a == b) return;
    joined_[a] = b;
    saddles.push_back({height, number_of(one), number_of(other)});
  }

  const Tile& tile_;
  Values<double>& heights_;
  Values<int> catchments_ = tile_.array_of<int>(closed);
  Values<char> is_done_ = tile_.array_of<char>(0);
  Values<int> joined_{1};
  RisingQueue shore_{tile_, heights_};
  std::vector<int> drowned_;  ///< Cells at the water's present level, which need no sorting.
};

class Filling {
 public:
  explicit Filling(WholeRaster& raster) : raster_(raster) {}

  void run() {
    raster_.sweep([this](const Tile& tile) { flood(tile); });
    raise_the_sea(all_saddles());
    raster_.sweep([this](const Tile& tile) { finish(tile); });
  }

 private:
  struct Shore {
    double height = 0;
    Node catchment = sea;
    bool is_valid = false;
  };

  struct Lake {
    Node joined = sea;  ///< Another catchment of the same lake, or its own number.
    double level = 0;
    bool drains = false;
  };

  void flood(const Tile& tile) {
    Values<double> values = read(*raster_.inputs[0], tile);
    const Flood flood(tile, values);
    write(&flooded_, tile, values);
    std::ranges::copy(flood.saddles, inner_saddles_ + tile.first_node);
    tile.for_each_on_border([&](int cell, Node node) {
      shores_[node] = {values[cell], flood.number_of(flood.catchment_at(cell)),
                       !std::isnan(values[cell])};
    });
    tile.for_each_cell([&](int cell) { values[cell] = std::max(0, flood.catchment_at(cell)); });
    write(&catchments_, tile, values);
  }

  /// Calls `action` for the saddles within tiles and between them.
  void for_each_saddle(const auto& action) {
    raster_.for_each_node([&](Node node) {
      if (inner_saddles_[node].one != inner_saddles_[node].other) action(inner_saddles_[node]);
    });
    Saddle lowest;  // of a stretch along which the same two catchments meet
    raster_.for_each_crossing(steps.size(), [&](Node node, Node other) {
      const Shore& here = shores_[node];
      const Shore& there = shores_[other];
      if (!here.is_valid || (there.is_valid && other < node)) return;
      const Saddle saddle{there.is_valid ? std::max(here.height, there.height) : here.height,
                          here.catchment, there.catchment};
      if (saddle.one != lowest.one || saddle.other != lowest.other)
        action(std::exchange(lowest, saddle));
      lowest.height = std::min(lowest.height, saddle.height);
    });
    action(lowest);
  }

  std::span<Saddle> all_saddles() {
    std::int64_t count = 0;
    for_each_saddle([&](const Saddle&) { ++count; });
    const std::span saddles(raster_.array_of<Saddle>(count), static_cast<std::size_t>(count));
    auto next = saddles.begin();
    for_each_saddle([&](const Saddle& saddle) { *next++ = saddle; });
    return saddles;
  }

  /// Lakes merge over saddles in rising order. The first that drains a lake gives its level.
  void raise_the_sea(std::span<Saddle> saddles) {
    std::ranges::sort(saddles, [this](const Saddle& a, const Saddle& b) {
      return raster_.poll(), a.height < b.height;
    });
    raster_.for_each_node([this](Node node) { lakes_[node].joined = node; });
    lakes_[sea] = {sea, -HUGE_VAL, true};
    const auto parent_of = [this](Node node) -> Node& { return lakes_[node].joined; };
    for (const Saddle& saddle : saddles) {
      Lake& a = lakes_[root_of(saddle.one, parent_of)];
      Lake& b = lakes_[root_of(saddle.other, parent_of)];
      if (a.drains != b.drains) {
        Lake& closed = a.drains ? b : a;
        closed = {closed.joined, saddle.height, true};
      } else if (!a.drains) {
        a.joined = b.joined;
      }
      raster_.poll();
    }
    raster_.for_each_node(
        [&](Node node) { lakes_[node].level = lakes_[root_of(node, parent_of)].level; });
  }

  void finish(const Tile& tile) const {
    Values<double> filled = read(flooded_, tile);
    const Values<double> catchments = read(catchments_, tile);
    tile.for_each_cell([&](int cell) {
      const auto catchment = static_cast<Node>(catchments[cell]);
      const double level = lakes_[catchment > 0 ? tile.first_node + catchment - 1 : sea].level;
      // Adding 0 turns -0 into 0, since the sign would otherwise depend on the tiles.
      filled[cell] = (level > filled[cell] ? level : filled[cell]) + 0.0;
    });
    write(raster_.outputs[0], tile, filled);
    if (raster_.outputs[1] == nullptr) return;
    const Values<double> heights = read(*raster_.inputs[0], tile);
    tile.for_each_cell([&](int cell) { filled[cell] -= heights[cell]; });
    write(raster_.outputs[1], tile, filled);
  }

  WholeRaster& raster_;
  Store& flooded_ = raster_.scratch();
  Store& catchments_ = raster_.scratch();
  Shore* shores_ = raster_.per_node<Shore>();
  Saddle* inner_saddles_ = raster_.per_node<Saddle>();
  Lake* lakes_ = raster_.per_node<Lake>();
};

}  // namespace

extern const Operation fill_depressions{.run = [](WholeRaster& raster) { Filling(raster).run(); },
                                        .sweeps = 2,
                                        .scratch_stores = 2,
                                        .border_bytes = 168};

}  // namespace rasterproc::operations
