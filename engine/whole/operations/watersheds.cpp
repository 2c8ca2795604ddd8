//! rasterproc 1
//! about  The land that drains to each gauge, as cells, or as polygons if the output is a vector format.
//! input  dem "Elevation"
//! output watersheds uint32 nodata 0 "The number of the first gauge downstream, from 1 in the file's order"
//! any_grid
//! param  points features "The gauges: points, a table with columns x and y or lon and lat, or X,Y"
//! param  snap distance = 10 in [0, 1000] "How far a point may move to reach its stream"
//! param  conditioning {breach, fill, none} = breach "How water gets out of hollows; none is for a surface that has no false ones"
//! use    surface = breach_depressions(dem) if conditioning == conditioning_breach
//! use    surface = fill_depressions(dem) if conditioning == conditioning_fill
//! use    surface = dem if conditioning == conditioning_none
//! use    directions = flow_direction(surface)
//! use    upstream = flow_accumulation(directions)
//! whole_raster of directions, upstream
//! may_end_with features of watersheds, directions, upstream
//! resample nearest

// consumers/drainage/watershed_outlines.cpp makes the polygons.

#include "whole/drainage.hpp"
#include "whole/outlets.hpp"

namespace rasterproc::operations {
namespace {

/// By row and then column, the place in the file of the first gauge that has its outlet there.
using Gauges = std::map<std::pair<std::int64_t, std::int64_t>, std::size_t>;

Gauges place_gauges(WholeRaster& raster) {
  const Sites& points = *raster.sites.at("points");
  Gauges gauges;
  std::size_t number = 0;
  for (const auto& [cell, moved] : outlets_of(points, *raster.inputs[1], raster.tiling.wraps(),
                                              raster.numbers, raster.metric, raster.context)) {
    const std::size_t first = gauges.try_emplace({cell.y, cell.x}, number).first->second;
    if (first != number && gauges.size() == number)
      raster.context.warn(
          "{} has the same outlet as {}, and so no cells of its own; give a smaller 'snap', or "
          "move one",
          points.name_of(points.spots()[number]), points.name_of(points.spots()[first]));
    ++number;
  }
  return gauges;
}

void for_each_gauge(const Gauges& gauges, const Rect& cells, const auto& take) {
  for (std::int64_t y = cells.y; y < cells.bottom(); ++y) {
    const auto end = gauges.lower_bound({y, cells.right()});
    for (auto gauge = gauges.lower_bound({y, cells.x}); gauge != end; ++gauge)
      take(Point{gauge->first.second, y}, gauge->second);
  }
}

void label_watersheds(WholeRaster& raster) {
  const Gauges gauges = place_gauges(raster);
  Drainage drainage(raster, [&](const TypedPlane& codes, std::uint8_t end) {
    for_each_gauge(gauges, codes.cells,
                   [&](Point cell, std::size_t) { *codes.at<std::uint8_t>(cell.x, cell.y) = end; });
  });
  const auto numbers = [&](DeviceTile& tile, const DeviceArray&) {
    std::vector<std::pair<int, double>> values;
    for_each_gauge(gauges, tile.cells, [&](Point cell, std::size_t number) {
      values.emplace_back(tile.cell_of(cell), number + 1);
    });
    DeviceArray plane = tile.plane(tile.types.count, 0);
    tile.set(plane, values);
    return plane;
  };
  drainage.carry_upstream(numbers, raster.outputs[0]);
}

}  // namespace

extern const Operation watersheds{.run = label_watersheds,
                                  .sweeps = 3,
                                  .planes = {.counts = 2, .other_bytes = 9},
                                  .border_bytes = 17,
                                  .features = Wanted::one_point};

}  // namespace rasterproc::operations
