#include "whole/sinks.hpp"

#include <tuple>

#include "whole/links.hpp"

namespace rasterproc::operations {

struct SinkFinder::Planes {
  Planes(const Tile& tile, const Store& dem, const Store& filled, const Sites* kept)
      : ground(tile.size, NAN), water(ground), is_kept(tile.size) {
    dem.read(tile.view_of(ground.data()).only(tile.cells));
    filled.read(tile.view_of(water.data()).only(tile.cells));
    if (kept != nullptr)
      kept->for_each_cell(tile.cells,
                          [&](Point cell, std::size_t) { is_kept[tile.cell_of(cell)] = 1; });
  }

  Values<double> ground;
  Values<double> water;  ///< A cell is dried once it has been surveyed.
  Values<char> is_kept;
};

void SinkFinder::Depression::merge(const Depression& other) {
  is_real = is_real || other.is_real;
  if (std::tie(other.lowest, other.sink.y, other.sink.x) >= std::tie(lowest, sink.y, sink.x))
    return;
  lowest = other.lowest;
  sink = other.sink;
}

std::vector<SinkFinder::Depression> SinkFinder::survey(const Tile& tile, Planes& planes,
                                                       double most_depth) {
  std::fill_n(nodes_ + tile.first_node, tile.border().size(), Depression{});
  const Rect inside = grown(tile.cells, {-1, -1});
  std::vector<Depression> inland;
  std::vector<int> reached;
  const auto reach = [&](int cell) {
    if (!(planes.water[cell] > planes.ground[cell])) return;
    planes.water[cell] = NAN;
    reached.push_back(cell);
  };
  for (int start = 0; start < tile.size; ++start) {
    const double level = planes.water[start];
    reach(start);
    if (reached.empty()) continue;
    Depression found{.lowest = level};
    while (!reached.empty()) {
      const int cell = reached.back();
      reached.pop_back();
      const Point place = tile.place_of(cell);
      const double height = planes.ground[cell];
      found.merge({height, place, level - height > most_depth || planes.is_kept[cell] != 0});
      if (!holds(inside, place)) {
        if (found.joined == no_node) found.joined = tile.node_of(cell);
        nodes_[tile.node_of(cell)].joined = found.joined;
      }
      for (const Point step : steps) reach(cell + tile.offset_of(step));
    }
    if (found.joined != no_node) nodes_[found.joined] = found;
    if (found.joined == no_node && found.is_real) inland.push_back(found);
  }
  return inland;
}

bool SinkFinder::add_to(Sinks& sinks, const Store& filled, double most_depth, const Sites* kept) {
  std::mutex mutex;
  bool has_added = false;
  const auto add = [&](const Depression& found) {
    const std::scoped_lock lock(mutex);
    sinks[raster_.tiling.tiles().index_at(found.sink)].push_back(found.sink);
    has_added = true;
  };
  raster_.sweep_on_host([&](const Tile& tile) {
    Planes planes(tile, *raster_.inputs[0], filled, kept);
    std::ranges::for_each(survey(tile, planes, most_depth), add);
  });
  const auto parent_of = [this](Node node) -> Node& { return nodes_[node].joined; };
  raster_.for_each_crossing(steps.size(), [&](Node node, Node other) {
    if (parent_of(node) == no_node || parent_of(other) == no_node) return;
    Depression& root = nodes_[root_of(node, parent_of)];
    Depression& joining = nodes_[root_of(other, parent_of)];
    root.merge(joining);
    joining.joined = root.joined;
  });
  raster_.for_each_node([&](Node node) {
    if (parent_of(node) == node && nodes_[node].is_real) add(nodes_[node]);
  });
  return has_added;
}

}  // namespace rasterproc::operations
