// The paths that a raster of flow directions describes.
#pragma once

#include "whole/direction_codes.hpp"
#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

/// The paths within one tile, on the device.
class Paths {
 public:
  Paths(DeviceTile& tile, DeviceArray codes, DeviceArray offsets);

  /// For each cell, the last of its path within the tile, or the first in the ring. It uses up
  /// `links`, and throws if there is a circle.
  DeviceArray ends();

  /// For each cell, the next of its path, or itself at the end, or no_cell if it is missing.
  DeviceArray links;

 private:
  DeviceTile& tile_;
  DeviceArray codes_;
  DeviceArray offsets_;
};

class Drainage {
 public:
  /// Ends more paths, by giving cells of a band of codes that `code`. Missing cells must stay so.
  using Stops = std::function<void(const TypedPlane& codes, std::uint8_t code)>;
  /// Makes a plane that has a value at each of a tile's cells where a path ends.
  using EndValues = std::function<DeviceArray(DeviceTile&, const DeviceArray& ends)>;

  /// Sweeps the first input once, and throws if any of its cells is not a code.
  explicit Drainage(WholeRaster& raster, Stops stops = {});

  /// `into` is of bytes.
  void read_codes(const TypedPlane& into) const;
  [[nodiscard]] Paths paths_in(DeviceTile& tile) const;

  /// Gives each cell the value at the end of its path, in two sweeps.
  void carry_upstream(const EndValues& values_at, Store* result);

 private:
  [[nodiscard]] std::uint8_t checked_code(double value, Point cell) const;
  void check(const Tile& tile);

  WholeRaster& raster_;
  Stops stops_;
  DirectionCodes codes_;
  bool* is_valid_;  ///< For each node.
};

[[noreturn]] void refuse_circle(Point cell);

}  // namespace rasterproc::operations
