// The grid that a job computes on, and which of its cells it writes.
#pragma once

#include <memory>
#include <optional>

#include "io/read/input.hpp"
#include "raster/cutline.hpp"

namespace rasterproc {

/// Whether the job asks for its inputs to be brought to one grid.
bool chooses_grid(const Job& job);

/// The grid that the request gives for those inputs, which are still on their own grids.
Grid job_grid(const GridRequest& request, const std::vector<OpenedInput>& inputs,
              const Opener& opener);

struct Selection {
  Rect window;
  std::shared_ptr<const Cutline> cutline{};
};

/// What the job's window, box and cutline leave of the raster. Throws if that is nothing, or is
/// beyond the engine's limits.
Selection select_cells(const Job& job, const Grid& grid);

}  // namespace rasterproc
