//! rasterproc 1
//! about  Merges small regions into their largest neighbours, as gdal_sieve does.
//! input  band "Classes, or a mask"
//! output sieve like band "The values, without the small regions"
//! param  min_size int in [1, inf) "How many cells a region needs to stay"
//! param  diagonal bool "Let cells connect at their corners too"
//! whole_raster
//! resample nearest

// A small region follows largest neighbours until one is large enough. The part of that chain which
// lies within a tile is followed there, so only the regions that reach a border are resolved
// across tiles.

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "whole/labels.hpp"
#include "whole/links.hpp"
#include "whole/region_map.hpp"

namespace rasterproc::operations {
namespace {

/// The larger region wins; a tie goes to the first in row order.
bool outranks(const Region& one, const Region& other) {
  return 2 * one.size + static_cast<int>(one.first < other.first) > 2 * other.size;
}

/// The chains of largest neighbours within one tile, on the device. Each stops at a region that is
/// large enough, or that reaches the border.
struct Chains {
  Chains(const RegionMap& map, DeviceTile& tile, std::int64_t least_size)
      : pieces(map.pieces_in(tile)),
        sizes(map.sizes_of(pieces)),
        firsts(tile.plane(tile.types.count)),
        verdicts(tile.plane(tile.types.value)),
        border_roots(tile.list(map.roots_in(tile))) {
    tile.launch("rank_cells", map.rank_of({tile.cells.x, tile.cells.y}), tile.tiling.raster().width,
                firsts);
    map.put_on_roots(tile, firsts, [](const Region& region, int) { return region.first; });
    DeviceArray links = tile.plane(PixelType::int32, no_cell);
    {
      const DeviceArray largest = tile.plane(PixelType::int32, no_cell);
      tile.launch("find_largest_neighbours", map.is_diagonal() ? 1 : 0, least_size, pieces.roots,
                  sizes, firsts, largest);
      border_neighbours = tile.gather(largest, border_roots);
      map.put_on_roots(tile, largest, [](const Region&, int) { return no_cell; });
      tile.launch("link_to_neighbours", least_size, pieces.values, pieces.roots, sizes, largest,
                  links, verdicts);
    }
    lasts = tile.ends_of(std::move(links));
  }

  Pieces pieces;
  DeviceArray sizes;     ///< At each root, of its whole region.
  DeviceArray firsts;    ///< The same for Region::first.
  DeviceArray verdicts;  ///< At each root, the value that a chain takes if it stops there, if any.
  DeviceArray lasts;     ///< For each cell, the root at which its chain stops.
  DeviceArray border_roots;
  DeviceArray border_neighbours;  ///< For each of those that is small, its largest neighbour here.
};

class Sieve {
 public:
  explicit Sieve(WholeRaster& raster)
      : raster_(raster),
        map_(raster, true),
        least_size_(static_cast<std::int64_t>(raster.numbers.at("min_size"))) {}

  void run() {
    raster_.sweep([this](DeviceTile& tile) { propose(tile); });
    settle_borders();
    raster_.sweep_on_host([this](const Tile& tile) { merge(tile); });
  }

 private:
  [[nodiscard]] bool is_small(const Region& region) const { return region.size < least_size_; }

  /// A neighbour with the end of its chain: a large region's value, or else any node to go on from.
  [[nodiscard]] Region leading_to(const Region& neighbour, const Region& end) const {
    return {neighbour.size, neighbour.first, is_small(end) ? NAN : end.value,
            is_small(end) ? end.node : no_node};
  }

  void offer(Node node, const Region& neighbour) {
    if (outranks(neighbour, largest_[node])) largest_[node] = neighbour;
  }

  /// Saves what the tile knows of each cell: its new value, or else the node that its chain stops
  /// at.
  void settle_within(const Chains& chains) {
    DeviceTile& tile = chains.pieces.tile;
    tile.launch("take_verdicts", chains.lasts, chains.verdicts, chains.pieces.values);
    tile.save(chains.pieces.values, raster_.outputs[0]);
    Values<int> numbers(chains.border_roots.count);
    std::iota(numbers.begin(), numbers.end(), 1);
    const DeviceArray labels = tile.plane(PixelType::uint16, 0);
    tile.scatter(labels, chains.border_roots, tile.list(PixelType::uint16, numbers));
    tile.save(tile.gather(labels, chains.lasts), &labels_);
  }

  void propose(DeviceTile& tile) {
    const Chains chains(map_, tile, least_size_);
    settle_within(chains);
    const DeviceArray& neighbours = chains.border_neighbours;
    const DeviceArray listed = tile.gather(chains.lasts, neighbours);
    const auto lasts = tile.values_of<int>(listed);
    const auto verdicts = tile.values_of<double>(tile.gather(chains.verdicts, listed));
    const auto sizes = tile.values_of<std::int64_t>(tile.gather(chains.sizes, neighbours));
    const auto firsts = tile.values_of<std::int64_t>(tile.gather(chains.firsts, neighbours));
    std::unordered_map<int, Node> regions;
    for (Node node = tile.first_node; const int root : map_.roots_in(tile))
      regions[root] = map_.region_at(node++).node;
    for (std::int64_t i = 0; i < listed.count; ++i) {
      if (lasts[i] == no_cell) continue;
      largest_[tile.first_node + i] = {sizes[i], firsts[i], verdicts[i],
                                       std::isnan(verdicts[i]) ? regions[lasts[i]] : no_node};
    }
  }

  void settle_borders() {
    raster_.for_each_node([this](Node node) { offer(map_.region_at(node).node, largest_[node]); });
    raster_.for_each_crossing(map_.neighbours(), [this](Node node, Node other) {
      const Region& own = map_.region_at(node);
      const Region& neighbour = map_.region_at(other);
      if (own.node != no_node && own.node != neighbour.node)
        offer(own.node, leading_to(neighbour, neighbour));
    });
    raster_.for_each_node([this](Node node) {
      last_[node] = largest_[node].node != no_node ? largest_[node].node : node;
    });
    skip_to_ends(
        last_, raster_.tiling.nodes(), [this] { raster_.poll(); }, [](Node) {});
  }

  void merge(const Tile& tile) const {
    Values<double> verdicts(1, NAN);
    for (Node node = tile.first_node, after = node + std::ssize(tile.border()); node < after;
         ++node) {
      const Region& end = largest_[last_[map_.region_at(node).node]];
      verdicts.push_back(is_small(map_.region_at(node)) && end.size > 0 ? end.value : NAN);
    }
    revise_by_label(tile, *raster_.outputs[0], labels_, raster_.types.value, verdicts,
                    [](auto value, auto verdict) { return std::isnan(verdict) ? value : verdict; });
  }

  WholeRaster& raster_;
  const RegionMap map_;
  std::int64_t least_size_;
  Store& labels_ = raster_.scratch();
  /// Each region's largest neighbour, as leading_to() gives it.
  Region* largest_ = raster_.per_node<Region>();
  Node* last_ = raster_.per_node<Node>();
};

}  // namespace

extern const Operation sieve{.run = [](WholeRaster& raster) { Sieve(raster).run(); },
                             .sweeps = 3,
                             .planes = {.values = 2, .counts = 2, .other_bytes = 16},
                             .scratch_stores = 2,
                             .border_bytes = 2 * sizeof(Region) + 12};

}  // namespace rasterproc::operations
