#pragma once

#include "budget/operation_budget.hpp"
#include "device/queue.hpp"
#include "io/scratch/store.hpp"
#include "whole/tiling.hpp"

namespace rasterproc::operations {

/// The types that the kernels of one run call `value` and `count`.
struct PlaneTypes {
  PixelType value = PixelType::float32;
  PixelType count = PixelType::uint32;

  /// The OpenCL program of all operations, for these types.
  [[nodiscard]] std::string source() const;
};

/// A tile whose planes are on the device. kernels/tile.cl is the other side of it.
///
/// A **plane** has a value for each cell of the tile and its ring. A **list** has at most one for
/// each cell of the ring.
class DeviceTile : public Tile {
 public:
  using UsePlane = std::function<void(const TypedPlane&)>;

  /// Cells travel in bands of `band_rows`, which are whole blocks of the stores that are written.
  DeviceTile(const Tile& tile, Queue& of_queue, PlaneTypes of_types, std::int64_t band_rows)
      : Tile(tile), queue(of_queue), types(of_types), band_rows_(band_rows) {}

  /// A plane, with undefined values or with one in all its cells and in the ring.
  DeviceArray plane(PixelType type = PixelType::int32);
  DeviceArray plane(PixelType type, double value);
  /// Several planes, one after the other.
  DeviceArray planes(PixelType type, std::size_t count);
  /// An array for things of which there is at most one for each square of four cells.
  DeviceArray quarter_plane(PixelType type, std::int64_t count);

  DeviceArray list(PixelType type, std::int64_t count);
  template <typename T>
  DeviceArray list(PixelType type, const std::vector<T>& values) {
    DeviceArray result = list(type, std::ssize(values));
    queue.upload(result, values);
    return result;
  }
  DeviceArray list(const std::vector<int>& values) { return list(PixelType::int32, values); }
  template <typename T>
  Values<T> values_of(const DeviceArray& list) {
    return Values<T>(queue.download<T>(list));
  }

  /// A plane whose cells `set` fills, a band of rows at a time, and which has `ring` round them.
  DeviceArray load(PixelType type, double ring, const UsePlane& set);
  DeviceArray load(PixelType type, double ring, const Store& from);
  /// Shows `use` the cells of a plane, a band of rows at a time.
  void read(const DeviceArray& plane, const UsePlane& use);
  /// Does nothing if `to` is null.
  void save(const DeviceArray& plane, Store* to);

  /// Launches a kernel that takes TILE first, for each cell.
  void launch(const std::string& kernel, const auto&... arguments) {
    queue.launch(kernel, cells.area(), shape(), arguments...);
  }
  /// The argument for TILE.
  [[nodiscard]] std::array<int, 2> shape() const { return {width, height}; }

  /// The values at those indices, which are a plane or a list. They are missing for no_cell.
  DeviceArray gather(const DeviceArray& from, const DeviceArray& indices);
  void scatter(const DeviceArray& into, const DeviceArray& indices, const DeviceArray& values);
  /// Gives any number of a plane's cells their values.
  void set(const DeviceArray& plane, const std::vector<std::pair<int, double>>& values);
  /// Gives each entry the end of its chain of links, which links to itself or is negative. A chain
  /// into a circle ends on it. It uses up `links`.
  DeviceArray ends_of(DeviceArray links);
  /// A plane of counts: how many of the tile's cells have each cell as their end.
  DeviceArray cells_ending_at(const DeviceArray& ends);

  Queue& queue;
  const PlaneTypes types;

 private:
  /// A new array that has the room and length of `other`.
  DeviceArray like(const DeviceArray& other, PixelType type);
  void for_each_band(const std::function<void(const Rect&)>& action) const;

  std::int64_t band_rows_;
  TileArrays sizes_{tiling.tiles()[0].size()};
};

}  // namespace rasterproc::operations
