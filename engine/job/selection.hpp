// Which of its grid's cells a job writes.
#pragma once

#include <memory>

#include "raster/cutline.hpp"
#include "raster/grid.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// Throws if a side of the raster is beyond the engine's limit.
void check_size(Size size, const std::string& subject);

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
