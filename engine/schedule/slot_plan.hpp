#pragma once

#include "schedule/frame.hpp"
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

}  // namespace rasterproc
