#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/job_context.hpp"
#include "schedule/frame.hpp"
#include "schedule/plane_view.hpp"
#include "schedule/schedule.hpp"

namespace rasterproc {

/// All that a device is told of a job: what to run on each tile, and how much memory to do it in.
struct SlotPlan {
  Schedule schedule;
  std::vector<PassShape> shapes;  ///< One for each pass of the schedule.
  Size tile;
  int slots = 2;
  bool maps_planes = false;         ///< Whether the host fills the device's planes in place.
  Bill bill;                        ///< The device allocates only what is billed.
  std::uint64_t ceiling_bytes = 0;  ///< Bounds the bill plus memory cached by earlier jobs.
};

/// What the host fills before a tile is uploaded.
struct TileInputs {
  std::vector<PlaneView> planes;   ///< All cover the same cells: tile, halo and padding.
  std::span<CellSize> cell_sizes;  ///< One for each row of the planes.
  std::vector<std::span<std::byte>> tables{};  ///< The schedule's TileTables, in its order.
};

/// A device as the pipeline sees it: a fixed ring of slots, each with the memory for one tile.
///
/// A slot goes through the five calls below in order, once for each tile. Only `await` waits for
/// the tile; `launch` waits only while the device has enough to do. Different slots may be in
/// different calls at once, but only `begin_tile` may be called for two slots at once. Destruction
/// waits until the device is idle.
class Slots {
 public:
  virtual ~Slots() = default;

  [[nodiscard]] virtual std::size_t count() const = 0;

  virtual TileInputs begin_tile(std::size_t slot, const Rect& tile) = 0;
  virtual void upload(std::size_t slot) = 0;
  /// A slow kernel runs as several launches, between which the job may be stopped.
  virtual void launch(std::size_t slot, JobContext& context) = 0;
  virtual void download(std::size_t slot) = 0;
  /// Returns the tile's output planes, which are valid until the slot's next `begin_tile`.
  virtual std::vector<PlaneView> await(std::size_t slot) = 0;
};

}  // namespace rasterproc
