#include "whole/region_map.hpp"

#include <unordered_map>

#include "whole/links.hpp"

namespace rasterproc::operations {

Pieces::Pieces(DeviceTile& of_tile, const Store& band, bool diagonal)
    : tile(of_tile), values(tile.load(tile.types.value, NAN, band)) {
  DeviceArray links = tile.plane(PixelType::int32, no_cell);
  {
    const DeviceArray other_links = tile.plane();
    tile.launch("link_equals", diagonal ? 1 : 0, values, links, other_links);
    tile.queue.launch_until_done("join_pieces", tile.cells.area(), tile.shape(), other_links,
                                 links);
  }
  roots = tile.ends_of(std::move(links));
}

RegionMap::RegionMap(WholeRaster& raster, bool measures, const Look& look)
    : raster_(raster),
      diagonal_(raster.numbers.at("diagonal") != 0),
      regions_(raster.per_node<Region>()),
      roots_(raster.per_node<int>()) {
  raster.sweep([&](DeviceTile& tile) { note_border(pieces_in(tile), measures, look); });

  const auto parent_of = [this](Node node) -> Node& { return regions_[node].node; };
  raster.for_each_crossing(neighbours(), [&](Node node, Node other) {
    if (other < node || regions_[node].value != regions_[other].value) return;
    Region* a = &regions_[root_of(node, parent_of)];
    Region* b = &regions_[root_of(other, parent_of)];
    if (a == b || a->size == 0 || b->size == 0) return;
    if (b->first < a->first) std::swap(a, b);
    a->size += b->size;
    b->node = a->node;
  });
  raster.for_each_node([&](Node node) { parent_of(node) = root_of(node, parent_of); });
}

void RegionMap::note_border(const Pieces& pieces, bool measures, const Look& look) {
  DeviceTile& tile = pieces.tile;
  const DeviceArray listed = tile.gather(pieces.roots, tile.list(tile.border()));
  const auto roots = tile.values_of<int>(listed);
  const auto values = tile.values_of<double>(tile.gather(pieces.values, listed));
  const auto sizes =
      measures
          ? tile.values_of<std::int64_t>(tile.gather(tile.cells_ending_at(pieces.roots), listed))
          : Values<std::int64_t>(listed.count, 1);
  std::unordered_map<int, Node> first_nodes;
  for (std::int64_t i = 0; i < listed.count; ++i) {
    const Node node = tile.first_node + i;
    roots_[node] = no_cell;
    if (roots[i] == no_cell) continue;
    const Node first = first_nodes.try_emplace(roots[i], node).first->second;
    if (first == node) roots_[node] = roots[i];
    // Adding 0 makes one region of -0 and 0.
    regions_[node] = {sizes[i], rank_of(tile.place_of(roots[i])), values[i] + 0.0, first};
  }
  if (look) look(pieces, tile.list(roots_in(tile)));
}

Values<int> RegionMap::roots_in(const Tile& tile) const {
  const int* first = roots_ + tile.first_node;
  return Values<int>(std::vector(first, first + tile.border().size()));
}

DeviceArray RegionMap::sizes_of(const Pieces& pieces) const {
  DeviceArray sizes = pieces.tile.cells_ending_at(pieces.roots);
  put_on_roots(pieces.tile, sizes, [](const Region& region, int) { return region.size; });
  return sizes;
}

}  // namespace rasterproc::operations
