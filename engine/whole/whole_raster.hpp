#pragma once

#include <deque>
#include <map>

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "core/pool.hpp"
#include "io/scratch/spilling_memory.hpp"
#include "raster/ground_metric.hpp"
#include "whole/agenda.hpp"
#include "whole/device_tile.hpp"
#include "whole/operation.hpp"
#include "whole/sites.hpp"

namespace rasterproc::operations {

/// What one run of an operation is given.
struct Request {
  Operation operation;
  Grid grid;
  std::optional<Graticule> graticule;  ///< Set if lengths are to be those on the ellipsoid.
  GroundMetric metric;
  Orientation orientation;
  Tiling tiling;
  OperationBudget budget;
  /// The planes that its header lists, or else its inputs. Null for one that is left out.
  std::vector<const Store*> inputs{};
  std::vector<double> height_metres{};  ///< For each of those, its unit if it holds heights.
  /// Has an input's blocks read that touch any of those cells. An operation that reads on demand
  /// calls it while it has no other work under way. Until then the cells are missing.
  std::function<void(std::size_t input, const std::vector<Rect>& cells)> need{};
  std::vector<Store*> outputs{};  ///< In the header's order. Null for an output that is not wanted.
  Numbers numbers{};
  std::map<std::string, std::vector<double>> lists{};
  std::map<std::string, const Sites*> sites{};  ///< By parameter, for those that name features.
  /// Whether its first input has been breached or filled, so that any pit in it is a real sink.
  bool is_conditioned = false;
  Location folder{};  ///< For temporary data.
};

/// The raster as an operation sees it: tiles that it sweeps, and memory for their borders.
class WholeRaster : public Request {
 public:
  WholeRaster(Request request, Device& device, StoreMemory& stores, ProgressShare& progress);

  /// Works on every tile, several at once.
  void sweep(const std::function<void(DeviceTile&)>& work);
  void sweep_on_host(const std::function<void(const Tile&)>& work);

  /// Visits the tiles of the `agenda`, several at once, until it is empty.
  void settle(const std::function<void(const Tile&)>& work);
  /// Lists all tiles, and settles on the device. `work` is told whether it is a tile's first visit.
  void sweep_until_settled(const std::function<void(DeviceTile&, bool is_first)>& work);
  /// Asks for another visit to the node's tile, after all that are waiting. Any thread may call it.
  void wake(Node node);

  /// Makes `count` calls, several at once. Each calls finish() for any tile that counts as swept.
  void in_parallel(std::int64_t count, const std::function<void(std::int64_t)>& work);
  /// Lends such a call a queue, on which it may have one tile at a time.
  void with_queue(const std::function<void(Queue&)>& work);
  [[nodiscard]] DeviceTile tile_on(Queue& queue, std::int64_t index) const {
    return {{tiling, index}, queue, types, budget.block.height};
  }
  void finish(const Tile& tile) { finish(tile.cells); }
  void finish(const Rect& cells);

  /// Reads cells of an input, which may lie beyond its edges or its seam.
  void read(std::size_t input, const TypedPlane& into) const {
    inputs[input]->read_around(into, tiling.wraps());
  }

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
  Agenda agenda{tiling.tiles().count()};

 private:
  void visit(std::int64_t index, const std::function<void(DeviceTile&)>& work);
  /// Gives spilled pages back to the system, and throws if the job must stop.
  void release_pages();

  Device& device_;
  StoreMemory& stores_;
  ProgressShare& progress_;
  SpillingMemory memory_;
  std::deque<Store> scratch_;
  std::mutex mutex_;  ///< Guards `queues_`.
  std::deque<Queue> queues_;
  Pool<Queue*> idle_queues_;
  std::atomic<std::int64_t> wakes_ = 0;
  /// Of the operation's share of the progress. How often some sweep depends on what they find.
  std::atomic<std::int64_t> cells_left_ = operation.sweeps * tiling.raster().area();
  std::uint64_t steps_ = 0;
};

/// The cells of one block or tile in the host's memory.
template <typename T>
class HostPlane : public Values<T> {
 public:
  HostPlane(PixelType type, Size most) : Values<T>(most.area()), type_(type) {}
  explicit HostPlane(Size most) : HostPlane(pixel_type_of<T>(), most) {}

  /// The plane for those cells, whose rows follow each other without a gap.
  TypedPlane of(const Rect& cells) { return {this->data(), type_, cells, cells.width}; }

 private:
  PixelType type_;
};

/// Writes `value_at(x, y)` to the blocks among those cells, in the type in which the store is read.
/// NaN is missing. Does nothing if `to` is null.
void save_cells(Store* to, const Rect& cells, const auto& value_at) {
  if (to == nullptr) return;
  const auto save = [&]<typename T>(T) {
    constexpr auto missing = static_cast<T>(missing_in(pixel_type_of<T>()));
    HostPlane<T> values(to->blocks()[0].size());
    for (const std::int64_t index : to->blocks().touching(cells)) {
      const Rect block = to->blocks()[index];
      T* next = values.data();
      for (std::int64_t y = block.y; y < block.bottom(); ++y) {
        for (std::int64_t x = block.x; x < block.right(); ++x) {
          const double value = value_at(x, y);
          *next++ = std::isnan(value) ? missing : static_cast<T>(value);
        }
      }
      to->write(values.of(block));
    }
  };
  switch (to->raster().bands[0].type) {
    case PixelType::uint8:
      return save(std::uint8_t{});
    case PixelType::uint32:
      return save(std::uint32_t{});
    case PixelType::uint64:
      return save(std::uint64_t{});
    case PixelType::float32:
      return save(float{});
    default:
      return save(double{});
  }
}

}  // namespace rasterproc::operations
