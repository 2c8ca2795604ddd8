// The tiles of an operation on the whole raster, and the numbering of the cells on their borders.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "core/block_grid.hpp"
#include "raster/typed_plane.hpp"
#include "rasterproc/raster.hpp"

namespace rasterproc::operations {

/// A vector with signed indices.
template <typename T>
class Values : public std::vector<T> {
 public:
  Values() = default;
  explicit Values(std::int64_t count, const T& value = {})
      : std::vector<T>(static_cast<std::size_t>(count), value) {}
  explicit Values(std::vector<T> values) : std::vector<T>(std::move(values)) {}

  T& operator[](std::int64_t index) { return this->data()[index]; }
  const T& operator[](std::int64_t index) const { return this->data()[index]; }
};

/// The number of a cell on the border of a tile. An operation joins its tiles by solving a smaller
/// problem on these nodes.
using Node = std::int64_t;
constexpr Node no_node = 0;

/// From a cell to its neighbours. The first four share a side with it. A **way** is a place in
/// this.
constexpr std::array<Point, 8> steps{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};

constexpr std::size_t opposite(std::size_t way) { return way ^ 2; }

/// The index of no cell: NONE in kernels/tile.cl.
constexpr int no_cell = -1;

class Tiling {
 public:
  /// If it `wraps`, the last column lies beside the first.
  Tiling(Size raster, Size tile, bool wraps);

  [[nodiscard]] const BlockGrid& tiles() const { return tiles_; }
  [[nodiscard]] Size raster() const { return tiles_.region().size(); }
  [[nodiscard]] bool wraps() const { return wraps_; }

  /// One more than the last node. Some numbers go unused.
  [[nodiscard]] std::int64_t nodes() const { return first_node(tiles_.count()); }
  [[nodiscard]] Node first_node(std::int64_t tile) const { return 1 + tile * nodes_per_tile_; }
  [[nodiscard]] std::int64_t tile_of(Node node) const { return (node - 1) / nodes_per_tile_; }
  /// The node of a cell on a tile's border, or no_node for a cell just outside the raster.
  [[nodiscard]] Node node_at(Point cell) const;
  [[nodiscard]] Point place_of(Node node) const;

 private:
  BlockGrid tiles_;
  bool wraps_;
  std::int64_t nodes_per_tile_;
};

/// One tile. Its planes have a ring of one more cell all round, and a `cell` is an index into them.
class Tile {
 public:
  Tile(const Tiling& tiling, std::int64_t index);

  [[nodiscard]] int cell_at(int x, int y) const { return (y + 1) * pitch + x + 1; }
  [[nodiscard]] int offset_of(Point step) const {
    return static_cast<int>(step.y * pitch + step.x);
  }
  /// From a cell to each of its neighbours, by way.
  [[nodiscard]] std::array<int, 8> offsets() const {
    std::array<int, 8> all{};
    std::ranges::transform(steps, all.begin(), [this](Point step) { return offset_of(step); });
    return all;
  }
  /// The cell at a column and row of the raster.
  [[nodiscard]] int cell_of(Point place) const {
    return cell_at(static_cast<int>(place.x - cells.x), static_cast<int>(place.y - cells.y));
  }
  /// A cell's column and row in the raster.
  [[nodiscard]] Point place_of(int cell) const {
    return {cells.x + cell % pitch - 1, cells.y + cell / pitch - 1};
  }
  [[nodiscard]] bool holds(Point place) const { return rasterproc::holds(cells, place); }
  /// The node of a cell on the border or in the ring. Outside the raster it is no_node.
  [[nodiscard]] Node node_of(int cell) const { return tiling.node_at(place_of(cell)); }

  /// A view of a plane in the host's memory, with its ring.
  template <typename T>
  [[nodiscard]] TypedPlane view_of(T* plane) const {
    return {plane, pixel_type_of<T>(), grown(cells, {1, 1}), pitch};
  }

  /// The outermost cells of the tile, which are its nodes from `first_node` on.
  [[nodiscard]] Values<int> border() const { return round(0); }
  [[nodiscard]] Values<int> ring() const { return round(1); }
  /// A cell's place in the ring.
  [[nodiscard]] std::int64_t along_ring(Point place) const;
  /// Something for each cell of the ring.
  template <typename T>
  [[nodiscard]] Values<T> for_ring(const auto& of_node) const {
    Values<T> values;
    for (const int cell : ring()) values.push_back(of_node(node_of(cell)));
    return values;
  }

  /// Calls `action(node, other)` for each cell on the border and each of its first `neighbours`
  /// that is in the ring.
  void for_each_crossing(std::size_t neighbours, const auto& action) const {
    const Values<Node> beyond = for_ring<Node>(std::identity());
    for (Node node = first_node; const int cell : border()) {
      const Point place = place_of(cell);
      for (const Point step : std::span(steps).first(neighbours)) {
        const Point next{place.x + step.x, place.y + step.y};
        if (!holds(next)) action(node, beyond[along_ring(next)]);
      }
      ++node;
    }
  }

  const Tiling& tiling;
  std::int64_t number;
  Rect cells;
  int width;
  int height;
  int pitch;
  int size;  ///< The length of a plane, with the ring.
  Node first_node;

 private:
  /// The cells round the tile, grown by `margin`, in row order.
  [[nodiscard]] Values<int> round(int margin) const;
};

}  // namespace rasterproc::operations
