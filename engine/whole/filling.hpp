#pragma once

#include <atomic>

#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

/// Cells at which water leaves the ground, by tile.
using Sinks = std::map<std::int64_t, std::vector<Point>>;

/// Raises ground to the lowest surface on which every cell reaches an edge, a hole or a sink
/// without climbing. It may do so any number of times, each in two sweeps.
class Filling {
 public:
  static constexpr Operation::Planes planes{.values = 1, .other_bytes = 20};
  static constexpr std::uint64_t border_bytes = 192;

  /// The lowest way between two catchments, each of which has the number of a node.
  struct Saddle {
    double height = 0;
    Node one = no_node;
    Node other = no_node;
  };

  explicit Filling(WholeRaster& raster) : raster_(raster) {}

  /// `read_ground` is asked for whole blocks. If `change` is not null, it gets the result less the
  /// operation's input.
  void run(const DeviceTile::UsePlane& read_ground, const Sinks& sinks, Store& filled,
           Store* change = nullptr);
  /// The same for the operation's input.
  void run(const Sinks& sinks, Store& filled, Store* change = nullptr);

 private:
  struct Shore {
    double height = 0;
    Node catchment = no_node;
    bool is_valid = false;
  };

  struct Lake {
    Node joined = no_node;  ///< Another catchment of the same lake, or its own number.
    double level = 0;
    bool drains = false;
  };

  void flood(DeviceTile& tile, DeviceArray ground, const std::vector<Point>& sinks, Store& filled);
  void add(const std::vector<Saddle>& more);
  [[nodiscard]] std::vector<Saddle> saddles_round(const Tile& tile) const;
  void raise_the_sea(std::span<Saddle> saddles);
  void finish(const Tile& tile, Store& filled);
  void write_change(const Rect& block, const Store& filled, Store& change) const;

  WholeRaster& raster_;
  Store& labels_ = raster_.scratch();
  Shore* shores_ = raster_.per_node<Shore>();
  Lake* lakes_ = raster_.per_node<Lake>();
  /// A node has at most one within its tile, one to the sea, and four to later nodes.
  Saddle* saddles_ = raster_.array_of<Saddle>(6 * raster_.tiling.nodes());
  std::atomic<std::size_t> saddle_count_ = 0;
};

}  // namespace rasterproc::operations
