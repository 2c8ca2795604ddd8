#pragma once

#include <deque>
#include <map>
#include <set>

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "core/pool.hpp"
#include "io/scratch/spilling_memory.hpp"
#include "whole/device_tile.hpp"
#include "whole/operation.hpp"

namespace rasterproc::operations {

/// What one run of an operation is given.
struct Request {
  Grid grid;
  std::optional<Graticule> graticule;  ///< Set if lengths are to be those on the ellipsoid.
  Orientation orientation;
  Tiling tiling;
  OperationBudget budget;
  /// The inputs that the operation's header declares or, if it uses kernels, their outputs.
  std::vector<const Store*> inputs{};
  std::vector<Store*> outputs{};  ///< In the header's order. Null for an output that is not wanted.
  std::map<std::string, double> numbers{};
  std::map<std::string, std::vector<double>> lists{};
  Location folder{};  ///< For temporary data.
};

/// The raster as an operation sees it: tiles that it sweeps, and memory for their borders.
class WholeRaster : public Request {
 public:
  WholeRaster(Request request, Device& device, StoreMemory& stores, ProgressShare& progress);

  /// Works on every tile, several at once.
  void sweep(const std::function<void(DeviceTile&)>& work);
  void sweep_on_host(const std::function<void(const Tile&)>& work);

  /// Sweeps, and then visits each tile that has been woken since its last visit began, until none
  /// has. `work` is told whether it is the tile's first visit.
  void sweep_until_settled(const std::function<void(DeviceTile&, bool is_first)>& work);
  /// Asks for another visit to the node's tile. Any thread may call it.
  void wake(Node node);

  /// Makes `count` calls, several at once. Each calls finish() for any tile that counts as swept.
  void in_parallel(std::int64_t count, const std::function<void(std::int64_t)>& work);
  /// Lends such a call a queue, on which it may have one tile at a time.
  void with_queue(const std::function<void(Queue&)>& work);
  [[nodiscard]] DeviceTile tile_on(Queue& queue, std::int64_t index) const {
    return {{tiling, index}, queue, types, budget.block.height};
  }
  void finish(const Tile& tile);

  /// Calls `action(node, other)` for each cell on a border and each of its first `neighbours` that
  /// is in another tile, or outside the raster.
  void for_each_crossing(std::size_t neighbours, const auto& action) {
    for (std::int64_t index = 0; index < tiling.tiles().count(); ++index) {
      Tile(tiling, index).for_each_crossing(neighbours, [&](Node node, Node other) {
        action(node, other);
        poll();
      });
    }
  }
  void for_each_node(const auto& action) {
    for (Node node = 1; node < tiling.nodes(); ++node, poll()) action(node);
  }
  /// Any other loop over the borders calls this at each step, to heed the budget and a request to
  /// stop.
  void poll() {
    if (++steps_ % 4096 == 0) release_pages();
  }

  /// Zeroed memory for the problem on the borders, which may lie on the disk.
  template <typename T>
  T* array_of(std::int64_t count) {
    return static_cast<T*>(memory_.take(static_cast<std::uint64_t>(count) * sizeof(T)));
  }
  template <typename T>
  T* per_node() {
    return array_of<T>(tiling.nodes());
  }

  /// A store for what a later sweep needs of an earlier one.
  Store& scratch();

  /// Adds what has been asked of the device.
  void add_usage_to(DeviceUsage& usage);

  JobContext& context;
  /// Values are those of the last input. Counts can number all cells.
  const PlaneTypes types;

 private:
  void visit(std::int64_t index, const std::function<void(DeviceTile&)>& work);
  /// Gives spilled pages back to the system, and throws if the job must stop.
  void release_pages();

  Device& device_;
  StoreMemory& stores_;
  ProgressShare& progress_;
  SpillingMemory memory_;
  std::deque<Store> scratch_;
  std::mutex mutex_;  ///< Guards `queues_` and `woken_`.
  std::deque<Queue> queues_;
  Pool<Queue*> idle_queues_;
  std::set<std::int64_t> woken_;
  std::uint64_t steps_ = 0;
};

/// The cells of one block or tile in the host's memory.
template <typename T>
class HostPlane : public Values<T> {
 public:
  HostPlane(PixelType type, Size most) : Values<T>(most.area()), type_(type) {}

  /// The plane for those cells, whose rows follow each other without a gap.
  TypedPlane of(const Rect& cells) { return {this->data(), type_, cells, cells.width}; }

 private:
  PixelType type_;
};

}  // namespace rasterproc::operations
