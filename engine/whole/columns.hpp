#pragma once

#include "whole/metrics.hpp"
#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

/// For each column of a strip of tiles, the targets that take turns at being the nearest to it.
/// They are on the device: see kernels/distance.cl.
class Columns {
 public:
  /// The most that a column holds for each row, with a target's value.
  static constexpr std::uint64_t site_bytes = 24;

  struct Nearest {
    DeviceArray offsets;  ///< A plane of Offsets, whose row is negative if there is no target.
    DeviceArray values;
  };

  /// `top` is the strip's first tile.
  Columns(DeviceTile& top, const MetricTables& tables, bool has_values);

  /// Takes the next tile down. `beyond` has two columns for each row: of the nearest targets to the
  /// left and right of the tile. Their values are in the ring of `values`.
  void add(DeviceTile& tile, const DeviceArray& kinds, const DeviceArray& beyond,
           const DeviceArray& values);
  /// Gives the next tile down its nearest targets, once all tiles have been added.
  Nearest nearest_in(DeviceTile& tile);

 private:
  MetricTables::Numbers metric_;
  int raster_rows_;
  int has_values_;
  DeviceArray rows_;
  DeviceArray cosines_;
  DeviceArray haversines_;
  DeviceArray stacks_;
  DeviceArray stacked_values_;
  DeviceArray adding_;  ///< For each column, how far add() has come, and nearest_in().
  DeviceArray reading_;
};

}  // namespace rasterproc::operations
