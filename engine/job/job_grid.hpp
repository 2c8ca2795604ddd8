// The grid that a job computes on, and which of its cells it writes.
#pragma once

#include <memory>

#include "io/read/input.hpp"
#include "raster/cutline.hpp"

namespace rasterproc {

/// Whether the job asks for its inputs to be brought to one grid.
bool chooses_grid(const Job& job);

/// The grid that the request gives for those inputs, which are still on their own grids.
Grid job_grid(const GridRequest& request, const std::vector<OpenedInput>& inputs,
              const Opener& opener);

/// The cells of the grid's lattice that cover a box in `crs`, or in the grid's own if that is
/// empty. Messages call the raster `name`.
Rect cells_in_box(BoundingBox box, const std::string& crs, const Grid& grid,
                  const std::string& name);

/// Throws a usage error unless the window has cells, and lies within the raster.
void check_window(const Rect& window, Size raster);

struct Selection {
  Rect window;
  std::shared_ptr<const Cutline> cutline{};
};

/// What the job's window, box and cutline leave of the raster. Throws if that is nothing, or is
/// beyond the engine's limits.
Selection select_cells(const Job& job, const Grid& grid);

}  // namespace rasterproc
