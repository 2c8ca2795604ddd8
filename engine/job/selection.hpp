// Which of its grid's cells a job writes.
#pragma once

#include <memory>

#include "core/job_context.hpp"
#include "raster/grid.hpp"
#include "rasterproc/job.hpp"
#include "shapes/cutline.hpp"

namespace rasterproc {

/// Throws if a side of the raster is beyond the engine's limit.
void check_size(Size size, const std::string& subject);

/// A box in `crs`, or in the grid's own if that is empty, taken to the grid's CRS. If it crosses
/// the antimeridian, its east side is beyond 180 degrees. Messages call the raster `name`.
BoundingBox box_on(const Grid& grid, BoundingBox box, const std::string& crs,
                   const std::string& name);

/// Whether the box's x are longitudes, and so wrap. Far larger numbers stand for no limit, or are
/// in the wrong CRS.
bool is_in_longitudes(const BoundingBox& box, const Crs& crs);

/// The cells of the grid's lattice that cover a box in the grid's CRS, or a polygon.
Rect cells_of_box(const BoundingBox& box, const Grid& grid);
Rect cells_round(const Polygon& polygon);

/// A box in the grid's CRS, at the turn of longitude that is nearest the grid.
BoundingBox box_near(const Grid& grid, const BoundingBox& box, const std::string& name);

/// The cells of the grid's lattice that cover box_on(), at the turn of longitude that is nearest
/// the grid.
Rect cells_in_box(BoundingBox box, const std::string& crs, const Grid& grid,
                  const std::string& name);

/// The whole squares of that size, counted from 0, that hold the cells.
Rect widened_to_squares(const Rect& cells, Size square);

/// Throws a usage error unless the window has cells, and lies within the raster.
void check_window(const Rect& window, Size raster);

/// Visits the polygons of each feature of the job's cutline. Throws if it has none.
void for_each_cutline_shape(const Job& job, const Grid& grid, JobContext& context,
                            const std::function<void(const Shape&)>& visit);

struct Selection {
  Rect window;
  std::shared_ptr<const Cutline> cutline{};
};

/// What the job's window, box and cutline leave of the raster. Throws if that is nothing, or is
/// beyond the engine's limits.
Selection select_cells(const Job& job, const Grid& grid, JobContext& context);

}  // namespace rasterproc
