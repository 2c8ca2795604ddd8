#pragma once

#include <deque>
#include <map>

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "io/scratch/spilling_memory.hpp"
#include "io/scratch/store.hpp"
#include "whole/operation.hpp"
#include "whole/tiling.hpp"

namespace rasterproc::operations {

/// What one run of an operation is given.
struct Request {
  Grid grid;
  std::optional<Graticule> graticule;  ///< Set if lengths are to be those on the ellipsoid.
  Orientation orientation;
  Tiling tiling;
  int threads = 1;
  /// The inputs that the operation's header declares or, if it uses kernels, their outputs.
  std::vector<const Store*> inputs{};
  std::vector<Store*> outputs{};  ///< In the header's order. Null for an output that is not wanted.
  std::map<std::string, double> numbers{};
  std::map<std::string, std::vector<double>> lists{};
  Location folder{};  ///< For temporary data.
  std::uint64_t border_allowance = 0;
};

/// The raster as an operation sees it: tiles that it sweeps, and memory for their borders.
class WholeRaster : public Request {
 public:
  using TileWork = std::function<void(const Tile&)>;

  WholeRaster(Request request, ProgressShare& progress)
      : Request(std::move(request)),
        context(progress.context),
        progress_(progress),
        memory_(border_allowance, folder) {}

  /// Works on every tile, several at once.
  void sweep(const TileWork& work);
  /// Makes `count` calls, several at once. Each calls finish() for any tile that counts as swept.
  void in_parallel(std::int64_t count, const std::function<void(std::int64_t)>& work);
  /// A tile whose arrays come from a pool. Use it only within a call from in_parallel().
  [[nodiscard]] Tile tile(std::int64_t index);
  void finish(const Tile& tile);

  /// Calls `action(node, other)` for each cell on a border and each of its first `neighbours` that
  /// is in another tile, or outside the raster.
  void for_each_crossing(std::size_t neighbours, const std::function<void(Node, Node)>& action);
  void for_each_node(const auto& action) {
    for (Node node = 1; node < tiling.nodes(); ++node, poll()) action(node);
  }
  /// Any other loop over the borders calls this at each step, to heed the budget and a request to
  /// stop.
  void poll() {
    if (++steps_ % 1024 == 0) release_pages();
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

  /// A store for what a later sweep needs of an earlier one, as precise as the first input.
  Store& scratch();

  JobContext& context;

 private:
  /// Gives spilled pages back to the system, and throws if the job must stop.
  void release_pages();

  ProgressShare& progress_;
  SpillingMemory memory_;
  /// malloc would hand a tile's large arrays back to the system, which clears them for the next.
  std::pmr::synchronized_pool_resource large_arrays_{
      {.max_blocks_per_chunk = 4, .largest_required_pool_block = 4 << 20}};
  std::deque<Store> scratch_;
  std::uint64_t steps_ = 0;
};

/// A tile's cells, with a ring of missing ones.
Values<double> read(const Store& from, const Tile& tile);
/// Does nothing if `to` is null.
void write(Store* to, const Tile& tile, const Values<double>& values);

}  // namespace rasterproc::operations
