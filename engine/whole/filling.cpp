// After Barnes (2016), doi:10.1016/j.cageo.2016.07.001. Each tile is flooded as if its whole border
// drained, which divides it into catchments. The saddles between catchments then say how high the
// water really stands in each.

#include "whole/filling.hpp"

#include <cmath>
#include <limits>

#include "whole/labels.hpp"
#include "whole/links.hpp"

namespace rasterproc::operations {
namespace {

/// A catchment has the number of its first node, and the sea that of no node.
constexpr Node sea = no_node;

/// The catchment that has a label in a tile.
Node catchment_of(const Tile& tile, std::int64_t label) {
  return label > 0 ? tile.first_node + label - 1 : sea;
}

/// Floods one tile up to where it drains to its border, a hole or a sink: see kernels/filling.cl.
class Flood {
 public:
  Flood(DeviceTile& tile, DeviceArray ground, const std::vector<Point>& sinks,
        const DeviceArray& border)
      : heights(std::move(ground)), tile_(tile) {
    find_catchments(sinks);
    const DeviceArray levels = tile.quarter_plane(heights.type, catchments_);
    lakes_ = tile.quarter_plane(PixelType::int32, catchments_);
    labels_ = tile.quarter_plane(PixelType::int32, catchments_);
    tile.queue.launch("begin_lakes", catchments_, catchments_, lakes_, labels_, levels);
    tile.queue.launch("label_shores", border.count, static_cast<int>(border.count), border, pits_,
                      labels_);
    join_lakes(std::numeric_limits<int>::max(), "overflow", levels);
    labels_ = tile.gather(labels_, lakes_);
    cell_labels = tile.plane(PixelType::uint16);
    tile.launch("flood", pits_, labels_, levels, heights, cell_labels);
  }

  /// A minimum spanning forest of the catchments, with at most one saddle for each node.
  std::vector<Filling::Saddle> saddles(std::int64_t nodes) {
    const DeviceArray levels = tile_.list(heights.type, nodes);
    const DeviceArray sides = tile_.list(Values<int>(2 * nodes));
    tile_.queue.fill(levels, 0);
    join_lakes(1, "note_saddles", labels_, levels, sides);
    const Values<int> labels = tile_.values_of<int>(sides);
    std::vector<Filling::Saddle> found;
    for (auto label = labels.begin(); const double level : tile_.values_of<double>(levels)) {
      if (label[0] != label[1])
        found.push_back({level, catchment_of(tile_, label[0]), catchment_of(tile_, label[1])});
      label += 2;
    }
    return found;
  }

  DeviceArray heights;
  DeviceArray cell_labels;

 private:
  void find_catchments(const std::vector<Point>& sinks) {
    DeviceArray links = tile_.plane(PixelType::int32, no_cell);
    const DeviceArray count = tile_.list({1});
    tile_.launch("descend", heights, links);
    std::vector<std::pair<int, double>> outlets;
    outlets.reserve(sinks.size());
    for (const Point sink : sinks) outlets.emplace_back(tile_.cell_of(sink), ~sea);
    tile_.set(links, outlets);
    tile_.launch("number_pits", links, count);
    pits_ = tile_.ends_of(std::move(links));
    catchments_ = tile_.values_of<int>(count)[0];
    passes_ = tile_.plane(PixelType::uint8);
    passes_.count = round_up(passes_.count, 8);
    tile_.queue.fill(passes_, 0);
    tile_.launch("find_passes", heights, pits_, passes_);
  }

  /// Boruvka's rounds, in which the lakes from `least_label` on join others by `kernel`.
  void join_lakes(int least_label, const std::string& kernel, const auto&... arguments) {
    const DeviceArray lowest = tile_.quarter_plane(PixelType::int32, catchments_);
    const auto words = static_cast<int>(passes_.count / 8);
    while (true) {
      DeviceArray links = tile_.quarter_plane(PixelType::int32, catchments_);
      tile_.queue.fill(lowest, no_cell);
      tile_.queue.launch("find_lowest_passes", words, tile_.shape(), words, least_label, heights,
                         pits_, lakes_, labels_, passes_, lowest);
      if (!tile_.queue.launch_and_ask(kernel, catchments_, tile_.shape(), catchments_, heights,
                                      pits_, lakes_, lowest, links, arguments...))
        return;
      lakes_ = tile_.ends_of(std::move(links));
    }
  }

  DeviceTile& tile_;
  int catchments_ = 0;
  DeviceArray pits_;    ///< For each cell, the complement of its catchment's number.
  DeviceArray passes_;  ///< For each cell, a bit for each pass.
  DeviceArray lakes_;   ///< For each catchment, the one that stands for all it has joined.
  DeviceArray labels_;  ///< For each catchment.
};

}  // namespace

void Filling::run(const DeviceTile::UsePlane& read_ground, const Sinks& sinks, Store& filled,
                  Store* change) {
  saddle_count_ = 0;
  raster_.sweep([&](DeviceTile& tile) {
    flood(tile, tile.load(tile.types.value, HUGE_VAL, read_ground),
          sinks.contains(tile.number) ? sinks.at(tile.number) : std::vector<Point>(), filled);
  });
  raster_.in_parallel(raster_.tiling.tiles().count(), [this](std::int64_t tile) {
    add(saddles_round({raster_.tiling, tile}));
  });
  raise_the_sea({saddles_, saddle_count_});
  raster_.sweep_on_host([&](const Tile& tile) {
    finish(tile, filled);
    if (change == nullptr) return;
    for (const std::int64_t block : filled.blocks().touching(tile.cells))
      write_change(filled.blocks()[block], filled, *change);
  });
}

void Filling::run(const Sinks& sinks, Store& filled, Store* change) {
  run([this](const TypedPlane& band) { raster_.inputs[0]->read(band); }, sinks, filled, change);
}

void Filling::flood(DeviceTile& tile, DeviceArray ground, const std::vector<Point>& sinks,
                    Store& filled) {
  const DeviceArray border = tile.list(tile.border());
  Flood flood(tile, std::move(ground), sinks, border);
  add(flood.saddles(border.count));
  const auto heights = tile.values_of<double>(tile.gather(flood.heights, border));
  const auto labels = tile.values_of<int>(tile.gather(flood.cell_labels, border));
  for (std::int64_t i = 0; i < border.count; ++i)
    shores_[tile.first_node + i] = {heights[i], catchment_of(tile, labels[i]),
                                    !std::isnan(heights[i])};
  tile.save(flood.heights, &filled);
  tile.save(flood.cell_labels, &labels_);
}

void Filling::add(const std::vector<Saddle>& more) {
  std::ranges::copy(more, saddles_ + saddle_count_.fetch_add(more.size()));
}

// The lowest saddle between each of a tile's catchments and each of later tiles, or the sea.
std::vector<Filling::Saddle> Filling::saddles_round(const Tile& tile) const {
  std::vector<Saddle> found;
  tile.for_each_crossing(steps.size(), [&](Node node, Node other) {
    const Shore& here = shores_[node];
    const Shore& there = shores_[other];
    if (!here.is_valid || (there.is_valid && other < node)) return;
    found.push_back({there.is_valid ? std::max(here.height, there.height) : here.height,
                     here.catchment, there.catchment});
  });
  const auto sides = [](const Saddle& saddle) { return std::pair(saddle.one, saddle.other); };
  std::ranges::sort(found, {},
                    [&](const Saddle& each) { return std::pair(sides(each), each.height); });
  found.erase(std::unique(found.begin(), found.end(),
                          [&](const Saddle& a, const Saddle& b) { return sides(a) == sides(b); }),
              found.end());
  return found;
}

// Lakes merge over saddles in rising order. The first that drains a lake gives its level.
void Filling::raise_the_sea(std::span<Saddle> saddles) {
  std::ranges::sort(saddles, [this](const Saddle& a, const Saddle& b) {
    return raster_.poll(), a.height < b.height;
  });
  raster_.for_each_node([this](Node node) { lakes_[node] = {node}; });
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

void Filling::finish(const Tile& tile, Store& filled) {
  Values<double> levels(std::ssize(tile.border()) + 1);
  for (std::int64_t label = 0; label < std::ssize(levels); ++label)
    levels[label] = lakes_[catchment_of(tile, label)].level;
  // Adding 0 turns -0 into 0, since the sign would otherwise depend on the tiles.
  revise_by_label(tile, filled, labels_, raster_.types.value, levels,
                  [](auto height, auto level) { return (level > height ? level : height) + 0; });
}

void Filling::write_change(const Rect& block, const Store& filled, Store& change) const {
  HostPlane<double> water(block.size());
  HostPlane<double> ground = water;
  filled.read(water.of(block));
  raster_.inputs[0]->read(ground.of(block));
  std::ranges::transform(water, ground, water.begin(), std::minus());
  change.write(water.of(block));
}

}  // namespace rasterproc::operations
