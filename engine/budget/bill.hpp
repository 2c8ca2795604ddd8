#pragma once

// The bill: how much memory a layout of tiles takes, and whether that is within the limits.

#include <optional>
#include <string_view>

#include "budget/limits.hpp"
#include "budget/workload.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc {

/// How a job is cut up and run: everything that the planner decides.
struct Layout {
  Size tile;
  std::int64_t panel_columns = 1;  ///< A panel's width in tiles: see TileGrid.
  int slots = 2;
  int threads = 1;

  /// How many finished blocks may wait to be encoded. It is enough to keep every thread busy behind
  /// a slow block, such as one that completes blocks of several overviews.
  [[nodiscard]] int queued_blocks() const { return 4 * (threads - 1); }
  [[nodiscard]] std::int64_t panel_width() const { return panel_columns * tile.width; }
};

/// For how many tiles beyond those in the slots the blocks of remote sources are fetched. A layout
/// that has had to give up its spare slots does without.
int tiles_ahead(const Workload& work, const Layout& layout);

/// Whether the host fills the device's planes in place, with no staging and no copy.
bool maps_planes(const DeviceInfo& device, Storage storage);

Bill bill_for(const DeviceLimits& device, const Workload& work, const Layout& layout);

std::uint64_t device_ceiling_bytes(const Limits& limits);
std::uint64_t host_ceiling_bytes(const Limits& limits);

enum class Limit {
  image_width,
  image_height,
  largest_allocation,
  address_range,
  device_memory,
  host_memory,
  shared_memory,  ///< The one pool that a CPU or an integrated GPU shares with the host.
};

std::string_view to_string(Limit limit);

/// A limit that a layout breaks. Images and addresses are counted in cells, the rest in bytes.
struct Excess {
  Limit limit;
  std::uint64_t needed = 0;
  std::uint64_t allowed = 0;
};

/// The first limit, in the order of Limit, that the layout breaks. Nothing if the layout fits.
std::optional<Excess> first_excess(const Limits& limits, const Workload& work,
                                   const Layout& layout);

}  // namespace rasterproc
