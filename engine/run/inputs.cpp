#include "run/inputs.hpp"

#include <algorithm>
#include <numeric>

#include "core/pixel_type.hpp"
#include "io/gdal/crs.hpp"
#include "io/read/input.hpp"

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

Inputs::Inputs(const std::vector<Input>& inputs, std::mutex& caller_mutex, const Warn& warn)
    : bands_(inputs.size()) {
  for (const Input& input : inputs) {
    const auto is_same = [&](const Input& other) { return is_same_raster(other, input); };
    if (&*std::ranges::find_if(inputs, is_same) != &input) continue;

    std::vector<BandRequest> bands;
    planes_.emplace_back();
    for (std::size_t plane = 0; plane < inputs.size(); ++plane) {
      if (!is_same(inputs[plane])) continue;
      bands.push_back({inputs[plane].band, inputs[plane].nodata});
      planes_.back().push_back(plane);
    }
    sources_.push_back(source_for(input, bands, caller_mutex, warn));
    const Raster& raster = sources_.back()->raster();
    check_same_grid(inputs.front(), grid(), input, raster.grid);
    if (input.band == Input::all_bands) {
      bands_.resize(raster.bands.size());
      planes_.back().resize(raster.bands.size());
      std::iota(planes_.back().begin(), planes_.back().end(), 0);
    }
    for (std::size_t i = 0; i < raster.bands.size(); ++i)
      bands_[planes_.back()[i]] = raster.bands[i];
  }
}

std::optional<PixelType> Inputs::wide_type() const {
  for (const Band& band : bands_) {
    if (!fits_float(band.type)) return band.type;
  }
  return std::nullopt;
}

std::vector<SweepInput> Inputs::feeds(const std::vector<Edge>& edges) const {
  std::vector<SweepInput> all;
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    all.push_back({sources_[source].get(), {}});
    for (std::size_t band = 0; band < planes_[source].size(); ++band) {
      all.back().feeds.push_back({band, planes_[source][band], edges[planes_[source][band]]});
    }
  }
  return all;
}

}  // namespace rasterproc
