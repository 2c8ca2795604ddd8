// The tiles of an operation on the whole raster, and the numbering of the cells on their borders.
#pragma once

#include <array>
#include <bit>
#include <memory_resource>

#include "core/block_grid.hpp"

namespace rasterproc::operations {

/// A vector with signed indices.
template <typename T>
class Values : public std::pmr::vector<T> {
 public:
  Values() = default;
  explicit Values(std::int64_t count, const T& value = {},
                  std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : std::pmr::vector<T>(static_cast<std::size_t>(count), value, memory) {}

  T& operator[](std::int64_t index) { return this->data()[index]; }
  const T& operator[](std::int64_t index) const { return this->data()[index]; }
};

/// The number of a cell on the border of a tile. An operation joins its tiles by solving a smaller
/// problem on these nodes.
using Node = std::int64_t;
constexpr Node no_node = 0;

/// From a cell to its neighbours. The first four share a side with it.
constexpr std::array<Point, 8> steps{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};

/// `&&` without a branch.
constexpr bool all(std::same_as<bool> auto... tests) {
  return (static_cast<int>(tests) & ...) != 0;
}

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

/// One tile. Its arrays have a ring of one more cell all round, and a `cell` is an index into them.
class Tile {
 public:
  Tile(const Tiling& tiling, std::int64_t index,
       std::pmr::memory_resource* memory = std::pmr::new_delete_resource());

  template <typename T>
  [[nodiscard]] Values<T> array_of(const T& value) const {
    return Values<T>(size, value, memory_);
  }

  [[nodiscard]] int cell_at(int x, int y) const { return (y + 1) * pitch + x + 1; }
  [[nodiscard]] int offset_of(Point step) const {
    return static_cast<int>(step.y * pitch + step.x);
  }
  /// A cell's column and row in the raster.
  [[nodiscard]] Point place_of(int cell) const {
    return {cells.x + cell % pitch - 1, cells.y + cell / pitch - 1};
  }
  /// The node of a cell on the border or in the ring.
  [[nodiscard]] Node node_of(int cell) const { return tiling_.node_at(place_of(cell)); }

  /// Calls `action(cell)` in row order.
  void for_each_cell(const auto& action) const {
    for (int y = 0; y < height; ++y) {
      for (int cell = cell_at(0, y), end = cell + width; cell < end; ++cell) action(cell);
    }
  }

  // On rough ground branches are mispredicted, so cells_where() and for_neighbours_where() make all
  // their tests first, without a branch.

  /// The cells that pass a test, in row order.
  [[nodiscard]] Values<int> cells_where(const auto& test) const {
    Values<int> found = array_of(0);
    int count = 0;
    for_each_cell([&](int cell) {
      found[count] = cell;
      count += static_cast<int>(test(cell));
    });
    found.resize(static_cast<std::size_t>(count));
    return found;
  }

  /// Calls `action(neighbour)` for the neighbours of a cell that pass a test.
  void for_neighbours_where(int cell, const auto& test, const auto& action) const {
    unsigned passed = 0;
    for (unsigned i = 0; i < neighbours.size(); ++i)
      passed |= static_cast<unsigned>(test(cell + neighbours[i])) << i;
    for (; passed != 0; passed &= passed - 1)
      action(cell + neighbours[static_cast<std::size_t>(std::countr_zero(passed))]);
  }

  /// Calls `action(cell, node)` for the outermost cells of the tile.
  void for_each_on_border(const auto& action) const {
    Node node = first_node;
    round(0, [&](int cell) { action(cell, node++); });
  }

  /// Calls `action(cell, node)`, with no_node for a cell outside the raster.
  void for_each_in_ring(const auto& action) const {
    round(1, [&](int cell) { action(cell, node_of(cell)); });
  }

  std::int64_t number;
  Rect cells;
  int width;
  int height;
  int pitch;
  int size;  ///< The length of an array, with the ring.
  Node first_node;
  std::array<int, steps.size()> neighbours{};  ///< The offsets of `steps`.

 private:
  /// Goes in row order round the tile, grown by `margin`.
  void round(int margin, const auto& action) const {
    const int last = width - 1 + margin;
    for (int y = -margin; y < height + margin; ++y) {
      const int stride = y == -margin || y == height - 1 + margin ? 1 : std::max(1, last + margin);
      for (int x = -margin; x <= last; x += stride) action(cell_at(x, y));
    }
  }

  const Tiling& tiling_;
  std::pmr::memory_resource* memory_;
};

}  // namespace rasterproc::operations
