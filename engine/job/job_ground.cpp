#include "job/job_ground.hpp"

#include <algorithm>
#include <numbers>

#include "plan/ground_use.hpp"
#include "raster/ground_metric.hpp"

namespace rasterproc {
namespace {

bool has_map_unit(const Grid& grid) { return !grid.crs.wkt.empty() || !grid.axis_units.empty(); }

/// The unit of the job's cell sizes, which a kernel with other heights converts. Without a CRS, it
/// is also the best guess at that of the geotransform.
std::optional<double> size_unit_metres(const Inputs& inputs) {
  for (const Band& band : inputs.bands) {
    if (const std::optional<double> metres = metres_per_height_unit(band.unit)) return metres;
    if (has_map_unit(inputs.grid()))
      return band.implied_metres > 0 ? std::optional(band.implied_metres) : std::nullopt;
  }
  return std::nullopt;
}

CellsFromMetres cells_on(const Ground& ground, bool is_overview) {
  return [&ground, is_overview](double metres) {
    const double cells = ground.cells_from_metres(metres);
    return is_overview && cells > 0 ? std::max(cells, 1.0) : cells;
  };
}

UnevenFromMetres uneven_on(const Ground& ground, bool is_overview) {
  return [&ground, is_overview](double metres) -> std::optional<UnevenLength> {
    const std::optional<CellSize> cells = ground.uneven_cells(metres);
    if (!cells) return std::nullopt;
    const double stretch =
        is_overview && metres > 0 ? std::max(1.0, 1 / std::min(cells->x, cells->y)) : 1;
    return UnevenLength{stretch * metres, stretch * cells->x, stretch * cells->y};
  };
}

}  // namespace

JobGround::JobGround(const Job& job, const Wiring& wiring, const Inputs& inputs)
    : grid_(inputs.grid()),
      is_asked_for_(job.true_ground == true),
      on_map(grid_, size_unit_metres(inputs)),
      distortion(!job.true_ground && may_use_ground(wiring) ? distortion_of(grid_) : Distortion{}),
      places(grid_, on_map,
             is_asked_for_ || is_scale_out() || is_north_out() || may_ask_for_place(wiring)
                 ? locator_for(grid_)
                 : nullptr),
      on_globe_(on_map) {
  if (is_asked_for_ && !places.is_on_globe())
    fail(ErrorKind::usage, "{} has no geographic or projected CRS, so `--true-ground` cannot apply",
         inputs.rasters[0].name);
  if (is_asked_for_ || is_scale_out()) on_globe_.measure_lengths_by(places.sample_sizes());
}

Surroundings JobGround::surroundings(bool is_overview) const {
  constexpr double degrees = 180 / std::numbers::pi;
  const Place middle = places.is_on_globe() ? places.middle_of(whole(grid_.size)) : Place{NAN, NAN};
  return {.ground = {.orientation = on_map.orientation(),
                     .unit_metres = on_map.unit_metres(),
                     .varies_by_row = on_map.varies_by_row(),
                     .is_on_globe = places.is_on_globe(),
                     .place_step = places.step(),
                     .map_unit_metres = grid_.crs.ellipsoid ? 1 : grid_.crs.unit,
                     .has_transform = grid_.transform.has_value(),
                     .cell_square_metres = GroundMetric(grid_, nullptr).unit_square_metres(),
                     .middle_latitude = middle.latitude * degrees,
                     .middle_longitude = middle.longitude * degrees},
          .cells = cells_on(on_map, is_overview),
          .uneven = uneven_on(on_map, is_overview),
          .raster = grid_.size,
          .true_ground = {is_asked_for_, is_scale_out(), is_north_out(),
                          cells_on(on_globe_, is_overview), uneven_on(on_globe_, is_overview)}};
}

double JobGround::crs_metres() const {
  return has_map_unit(grid_) ? Ground(grid_, std::nullopt).unit_metres() : on_map.unit_metres();
}

bool JobGround::is_scale_out() const {
  return distortion.least_scale < 0.98 || distortion.most_scale > 1.02;
}

bool JobGround::is_north_out() const { return distortion.most_north_degrees > 10; }

}  // namespace rasterproc
