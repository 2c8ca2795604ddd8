#include "run/inputs.hpp"

#include <algorithm>

#include "io/gdal/crs.hpp"

namespace rasterproc {
namespace {

void check_same_grid(const Input& first, const Grid& a, const Input& other, const Grid& b) {
  std::optional<std::string> how = difference(a, b);
  if (!how && !a.crs.wkt.empty() && !b.crs.wkt.empty() && !is_same_crs(a.crs, b.crs)) {
    how = "their CRSs are " + contrast(a.crs, b.crs);
  }
  if (how) {
    fail(ErrorKind::input,
         "{} and {} are not on the same grid: {}; align them first, as with gdalwarp", first.name(),
         other.name(), *how);
  }
}

}  // namespace

Inputs::Inputs(const std::vector<Input>& inputs, JobContext& context) : planes(inputs.size()) {
  for (const Input& input : inputs) {
    const auto is_same = [&](const Input& other) { return is_same_raster(other, input); };
    if (&*std::ranges::find_if(inputs, is_same) != &input) continue;

    std::vector<BandRequest> requests;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!is_same(inputs[i])) continue;
      planes[i] = {rasters.size(), requests.size()};
      requests.push_back({inputs[i].band, inputs[i].nodata});
    }
    const Raster& raster =
        rasters.emplace_back(open_input(input, requests, context)).source->raster();
    check_same_grid(inputs.front(), grid(), input, raster.grid);
    if (input.band != Input::all_bands) continue;
    while (planes.size() < raster.bands.size()) planes.push_back({0, planes.size()});
  }
  for (const auto& [raster, band] : planes)
    bands.push_back(rasters[raster].source->raster().bands[band]);
}

}  // namespace rasterproc
