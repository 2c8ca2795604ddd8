#include "io/gdal/transformer.hpp"

#include <gdal_alg.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/gdal/georeference.hpp"
#include "io/gdal/projection.hpp"

namespace rasterproc {

std::optional<double> turn_along_x(const Crs& crs) {
  if (crs.ellipsoid) return 2 * std::numbers::pi / crs.unit;
  const GdalMessages ignored;
  const SpatialReference map = to_gdal(crs);
  const SpatialReference globe = OSRIsProjected(map.get()) != 0 ? geographic_base_of(map) : nullptr;
  if (!globe) return std::nullopt;
  const Transformation projection(OCTNewCoordinateTransformation(globe.get(), map.get()));
  // A short step east at two latitudes, between meridians at which no map is cut.
  constexpr double step = 0.5;
  std::array x{10.25, 10.25 + step, 10.25, 10.25 + step};
  std::array y{0.0, 0.0, 50.0, 50.0};
  if (!projection || OCTTransform(projection.get(), 4, x.data(), y.data(), nullptr) == 0)
    return std::nullopt;
  const double length = std::abs(x[1] - x[0]);
  const double bend =
      std::abs(x[2] - x[0]) + std::abs(x[3] - x[1]) + std::abs(y[1] - y[0]) + std::abs(y[3] - y[2]);
  if (!(bend < 1e-9 * length)) return std::nullopt;
  return length / step * 2 * std::numbers::pi / OSRGetAngularUnits(globe.get(), nullptr);
}

bool is_reprojected(const Grid& source, const Grid& target) {
  return !source.transform || !crs_agree(source.crs, target.crs);
}

GridTransformer::GridTransformer(const Grid& source, const Grid& target, const std::string& name)
    : handle_(nullptr, GDALDestroyTransformer) {
  const GdalMessages messages;
  // Given a geographic CRS, GDAL would wrap longitudes even if both grids have the same.
  const bool needs_crs = is_reprojected(source, target);
  const auto dataset = [&](const Grid& grid) {
    return dataset_on(needs_crs ? grid : Grid{grid.size, grid.transform});
  };
  handle_.reset(
      GDALCreateGenImgProjTransformer2(dataset(source).get(), dataset(target).get(), nullptr));
  if (!handle_) messages.check(false, ErrorKind::input, "reproject", name);
}

GridTransformer::GridTransformer(const Grid& source, const Crs& target, const std::string& name)
    : handle_(nullptr, GDALDestroyTransformer) {
  const GdalMessages messages;
  StringList options;
  if (!target.wkt.empty()) options.set("DST_SRS", target.wkt);
  handle_.reset(GDALCreateGenImgProjTransformer2(dataset_on(source).get(), nullptr, options.get()));
  if (!handle_) messages.check(false, ErrorKind::input, "reproject", name);
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes what the handle points to
void GridTransformer::move_target(GeoTransform transform) {
  GDALSetGenImgProjTransformerDstGeoTransform(handle(), transform.data());
}

void GridTransformer::apply(bool is_to_source, std::span<Position> positions) const {
  if (positions.empty()) return;
  const GdalMessages ignored;
  constexpr std::size_t batch = 512;
  std::array<double, batch> x{};
  std::array<double, batch> y{};
  for (std::size_t first = 0; first < positions.size(); first += batch) {
    const std::span<Position> some =
        positions.subspan(first, std::min(batch, positions.size() - first));
    for (std::size_t i = 0; i < some.size(); ++i) {
      x[i] = some[i][0];
      y[i] = some[i][1];
    }
    std::array<double, batch> z{};
    std::array<int, batch> is_placed{};
    GDALGenImgProjTransform(handle(), is_to_source ? TRUE : FALSE, static_cast<int>(some.size()),
                            x.data(), y.data(), z.data(), is_placed.data());
    for (std::size_t i = 0; i < some.size(); ++i) {
      some[i] = is_placed[i] != 0 && std::isfinite(x[i] + y[i]) ? Position{x[i], y[i]}
                                                                : Position{NAN, NAN};
    }
  }
}

}  // namespace rasterproc
