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

#include "whole/links.hpp"
#include "whole/region_map.hpp"

namespace rasterproc::operations {
namespace {

/// The larger region wins; a tie goes to the first in row order.
bool outranks(const Region& one, const Region& other) {
  return 2 * one.size + static_cast<int>(one.first < other.first) > 2 * other.size;
}

class Sieve {
 public:
  explicit Sieve(WholeRaster& raster)
      : raster_(raster),
        map_(raster),
        least_size_(static_cast<std::int64_t>(raster.numbers.at("min_size"))) {}

  void run() {
    raster_.sweep([this](const Tile& tile) { propose(tile); });
    settle_borders();
    raster_.sweep([this](const Tile& tile) { merge(tile); });
  }

 private:
  /// For each piece of a tile: its largest neighbour there, or else itself, and the last piece of
  /// its chain there.
  struct Chains {
    Values<int> largest;
    Values<int> last;
  };

  [[nodiscard]] bool is_small(const Region& region) const { return region.size < least_size_; }

  /// A neighbour with the end of its chain: a large region's value, or else any node to go on from.
  [[nodiscard]] Region leading_to(const Region& neighbour, const Region& end) const {
    return {neighbour.size, neighbour.first, is_small(end) ? NAN : end.value,
            is_small(end) ? end.node : no_node};
  }

  void offer(Node node, const Region& neighbour) {
    if (outranks(neighbour, largest_[node])) largest_[node] = neighbour;
  }

  [[nodiscard]] Chains chains_of(const Pieces& pieces) const {
    Chains chains{Values<int>(pieces.count()), Values<int>(pieces.count())};
    std::iota(chains.largest.begin(), chains.largest.end(), 0);
    const auto meet = [&](int piece, int neighbour) {
      int& largest = chains.largest[piece];
      const bool stays =
          all(largest != piece, !outranks(pieces.regions[neighbour], pieces.regions[largest]));
      largest = neighbour + (largest - neighbour) * static_cast<int>(stays);
    };
    pieces.for_each_contact([&](int one, int other) {
      meet(one, other);
      meet(other, one);
    });
    for (int piece = 0; piece < pieces.count(); ++piece) {
      const Region& region = pieces.regions[piece];
      chains.last[piece] =
          all(is_small(region), region.node == no_node) ? chains.largest[piece] : piece;
    }
    skip_to_ends(
        chains.last.data(), pieces.count(), [] {}, [](int) {});
    return chains;
  }

  void propose(const Tile& tile) {
    const Pieces pieces = map_.pieces_in(tile);
    const Chains chains = chains_of(pieces);
    tile.for_each_on_border([&](int cell, Node node) {
      const int piece = pieces.piece_at(cell);
      if (piece < 0 || !is_small(pieces.regions[piece])) return;
      if (const int neighbour = chains.largest[piece]; neighbour != piece)
        largest_[node] =
            leading_to(pieces.regions[neighbour], pieces.regions[chains.last[neighbour]]);
    });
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
    const Pieces pieces = map_.pieces_in(tile);
    const Chains chains = chains_of(pieces);
    Values<double> values(pieces.count());
    for (int piece = 0; piece < pieces.count(); ++piece) {
      const Region& last = pieces.regions[chains.last[piece]];
      const Region& end = is_small(last) ? largest_[last_[last.node]] : last;
      values[piece] =
          end.size > 0 && !std::isnan(end.value) ? end.value : pieces.regions[piece].value;
    }
    write(raster_.outputs[0], tile, pieces.painted(values));
  }

  WholeRaster& raster_;
  const RegionMap map_;
  std::int64_t least_size_;
  /// Each region's largest neighbour, as leading_to() gives it.
  Region* largest_ = raster_.per_node<Region>();
  Node* last_ = raster_.per_node<Node>();
};

}  // namespace

extern const Operation sieve{.run = [](WholeRaster& raster) { Sieve(raster).run(); },
                             .sweeps = 3,
                             .border_bytes = 2 * sizeof(Region) + 8};

}  // namespace rasterproc::operations
