#include "job/job_grid.hpp"

#include <algorithm>
#include <cmath>

#include "io/gdal/antimeridian.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/heights.hpp"
#include "io/gdal/projection.hpp"
#include "io/gdal/suggested_grid.hpp"
#include "job/longitudes.hpp"
#include "job/selection.hpp"
#include "job/web_grid.hpp"

namespace rasterproc {
namespace {

Position cell_sides(const Grid& grid) {
  const GeoTransform& t = grid.transform.value();
  return {std::hypot(t[1], t[4]), std::hypot(t[2], t[5])};
}

/// The lattice of the first grid that has the cells that are asked for, or else one whose corners
/// are at whole multiples of those.
GeoTransform lattice_for(const std::optional<Resolution>& resolution,
                         const std::vector<Grid>& grids) {
  if (!resolution) return grids[0].transform.value();
  Position sides{resolution->x, resolution->y};
  if (resolution->rule != Resolution::Rule::given) {
    const auto [finest, coarsest] = std::ranges::minmax_element(
        grids, {}, [](const Grid& grid) { return cell_sides(grid)[0] * cell_sides(grid)[1]; });
    sides = cell_sides(resolution->rule == Resolution::Rule::highest ? *finest : *coarsest);
  }
  if (!(sides[0] > 0 && sides[1] > 0 && std::isnormal(sides[0] * sides[1])))
    fail(ErrorKind::usage, "`--resolution` must be above 0");
  for (const Grid& grid : grids) {
    const auto [x, y] = cell_sides(grid);
    if (std::abs(x / sides[0] - 1) < 1e-6 && std::abs(y / sides[1] - 1) < 1e-6)
      return grid.transform.value();
  }
  return {0, sides[0], 0, 0, 0, -sides[1]};
}

/// `grids` has those of each input's lattices.
Rect extent_on(const Grid& lattice, std::optional<Coverage> coverage, std::size_t firsts,
               const std::vector<std::vector<Grid>>& grids,
               const std::vector<const OpenedInput*>& inputs) {
  Rect cells = cells_under_all(lattice.transform.value(), grids[0]);
  for (std::size_t i = 1; i < grids.size() && (coverage || i < firsts); ++i) {
    const Grid own = cropped(lattice, cells_under_all(lattice.transform.value(), grids[i]));
    cells = combined_cells(lattice.transform.value(), cells, own,
                           coverage.value_or(Coverage::union_of_all));
    if (!cells.empty()) continue;
    fail(ErrorKind::input,
         "{} shares no ground with {}{}; check their CRSs, or give `--extent union`",
         inputs[i]->name, inputs[0]->name, i > 1 ? " and the inputs after that" : "");
  }
  return cells;
}

Crs requested_crs(const GridRequest& request, const Crs& otherwise) {
  if (request.crs.empty()) return otherwise;
  return with_error_prefix(ErrorKind::usage, "`--dst-crs`", [&] { return parse_crs(request.crs); });
}

Grid requested_grid(const Job& job, const std::vector<const OpenedInput*>& inputs,
                    std::size_t firsts) {
  const GridRequest& request = job.grid;
  const bool keeps_totals = std::ranges::count(job.inputs, Resampling::sum, &Input::resampling) > 0;
  const Grid& first = inputs[0]->raster.grid;
  const Crs crs = requested_crs(request, first.crs);
  std::vector<std::vector<Grid>> by_input;
  std::vector<Grid> grids;
  for (const OpenedInput* each : inputs) {
    const OpenedInput& input = *each;
    const Grid& own = input.raster.grid;
    if (!request.crs.empty() && own.crs.wkt.empty() && own.rpc.empty())
      fail(ErrorKind::input,
           "{} has no CRS, so it cannot be brought to another; give it one with `--src-crs`",
           input.name);
    by_input.push_back(input.set ? input.set->lattices_in(crs)
                                 : std::vector{grid_in(crs, own, input.name)});
    if (keeps_totals) by_input.back()[0] = widened_to_hold(by_input.back()[0], own, input.name);
    grids.insert(grids.end(), by_input.back().begin(), by_input.back().end());
  }
  const Grid lattice{{}, lattice_for(request.resolution, grids), crs};
  Grid grid = cropped(lattice, extent_on(lattice, request.extent, firsts, by_input, inputs));
  if (difference(grid, first) || !crs_agree(crs, first.crs)) return grid;
  grid = first;
  // The same map may have other heights, or name none so that none are converted.
  if (height_system_of(crs) != height_system_of(first.crs)) grid.crs = crs;
  return grid;
}

}  // namespace

bool chooses_grid(const Job& job) {
  const GridRequest& grid = job.grid;
  return !grid.like.empty() || !grid.crs.empty() || grid.resolution || grid.extent ||
         web_tile_side(job) || std::ranges::any_of(job.inputs, [](const Input& input) {
           return input.resampling.has_value();
         });
}

Grid grid_round_features(const GridRequest& request, const std::vector<OpenedInput>& inputs) {
  if (!request.resolution || request.resolution->rule != Resolution::Rule::given)
    fail(ErrorKind::usage,
         "{} holds features, and has no grid; give a raster's with `--like`, or a cell's size with "
         "`--resolution`",
         inputs[0].name);
  const Grid lattice{
      {}, lattice_for(request.resolution, {}), requested_crs(request, inputs[0].raster.grid.crs)};
  std::optional<Rect> all;
  for (const OpenedInput& input : inputs) {
    const Features::Extent extent = input.features ? input.features->extent() : Features::Extent{};
    if (!extent.box) continue;
    BoundingBox box = box_in(lattice.crs, *extent.box, input.raster.grid.crs);
    // A point on a cell's side lies in the cell on its right or below it.
    box.x_max += extent.is_of_polygons ? 0 : request.resolution->x / 1000;
    box.y_min -= extent.is_of_polygons ? 0 : request.resolution->y / 1000;
    const Rect own = cells_of_box(box, lattice);
    all = !all                                       ? own
          : request.extent == Coverage::intersection ? intersection(*all, own)
                                                     : enclosing(*all, own);
  }
  if (all.value_or(Rect{}).empty())
    fail(ErrorKind::input, "{} has no extent to make a grid of; give a raster's with `--like`",
         inputs[0].name);
  check_size(all->size(), "the job's grid");
  return cropped(lattice, *all);
}

Grid job_grid(const Job& job, const std::vector<const OpenedInput*>& inputs, std::size_t firsts,
              const Opener& opener) {
  const GridRequest& request = job.grid;
  Grid grid;
  if (request.like.empty()) {
    grid = requested_grid(job, inputs, firsts);
  } else if (!request.crs.empty() || request.resolution || request.extent) {
    fail(ErrorKind::usage,
         "`--like` gives the whole grid; leave out `--dst-crs`, `--resolution` and `--extent`");
  } else {
    grid = opener.open_file(request.like, {{{1, std::nullopt}}})->raster().grid;
    if (!grid.transform) fail(ErrorKind::input, "`--like`: {} has no geotransform", request.like);
  }
  check_size(grid.size, "the job's grid");
  return grid;
}

}  // namespace rasterproc
