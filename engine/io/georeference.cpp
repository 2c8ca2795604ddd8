#include "io/georeference.hpp"

#include <ogr_spatialref.h>

#include <algorithm>
#include <numbers>

#include "core/text.hpp"

namespace rasterproc {
namespace {

/// The CF conventions ask for no CRS where the axes' units say that they are longitude and
/// latitude.
bool has_axes_in_degrees(GDALDatasetH dataset) {
  const std::vector<std::string> items = to_strings(GDALGetMetadata(dataset, nullptr));
  const auto has_axis = [&](std::string_view direction) {
    return std::ranges::any_of(items, [&](const std::string& item) {
      const std::string words = replaced(replaced(lower_case(item), "degrees", "degree"), "_", "");
      return words.find(fmt::format("#units=degree{}", direction)) != std::string::npos;
    });
  };
  return has_axis("n") && has_axis("e");
}

std::optional<GeoTransform> read_transform(GDALDatasetH dataset) {
  GeoTransform t{};
  if (GDALGetGeoTransform(dataset, t.data()) != CE_None) return std::nullopt;
  // Some drivers report success, and this, when they have none.
  if (t == GeoTransform{0, 1, 0, 0, 0, 1}) return std::nullopt;
  if (!gives_area(t)) {
    CPLError(CE_Warning, CPLE_AppDefined,
             "the geotransform gives cells no area, so it is ignored and cells count as 1 x 1");
    return std::nullopt;
  }
  return t;
}

}  // namespace

Grid read_grid(GDALDatasetH dataset) {
  Grid grid{{GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)}};
  grid.transform = read_transform(dataset);
  if (!grid.transform) {
    const GDAL_GCP* points = GDALGetGCPs(dataset);
    for (int i = 0; i < GDALGetGCPCount(dataset); ++i) {
      const GDAL_GCP& point = points[i];
      grid.control_points.push_back({point.pszId != nullptr ? point.pszId : "", point.dfGCPPixel,
                                     point.dfGCPLine, point.dfGCPX, point.dfGCPY, point.dfGCPZ});
    }
  }
  grid.crs = read_crs(OGRSpatialReference::FromHandle(
      grid.control_points.empty() ? GDALGetSpatialRef(dataset) : GDALGetGCPSpatialRef(dataset)));
  grid.rpc = to_strings(GDALGetMetadata(dataset, "RPC"));
  const bool is_in_degrees = grid.crs.wkt.empty() && has_axes_in_degrees(dataset);
  // GDAL finds no geotransform for axes whose steps are uneven.
  grid.has_geolocation =
      CSLCount(GDALGetMetadata(dataset, "GEOLOCATION")) > 0 || (is_in_degrees && !grid.transform);
  if (is_in_degrees && !grid.has_geolocation && fits_the_globe(grid)) {
    grid.crs.ellipsoid = {SRS_WGS84_SEMIMAJOR, 1 / SRS_WGS84_INVFLATTENING};
    grid.crs.unit = std::numbers::pi / 180;
  }
  const char* meaning = GDALGetMetadataItem(dataset, GDALMD_AREA_OR_POINT, nullptr);
  grid.cells_are_points = meaning != nullptr && lower_case(meaning) == "point";
  return grid;
}

void write_grid(GDALDatasetH dataset, const Grid& grid) {
  if (grid.cells_are_points) {
    GDALSetMetadataItem(dataset, GDALMD_AREA_OR_POINT, GDALMD_AOP_POINT, nullptr);
  }
  if (!grid.rpc.empty()) GDALSetMetadata(dataset, option_list(grid.rpc, "RPC").List(), "RPC");
  if (std::optional<GeoTransform> transform = grid.transform) {
    GDALSetGeoTransform(dataset, transform->data());
  }

  OGRSpatialReference system = to_gdal(grid.crs);
  OGRSpatialReferenceH crs = system.IsEmpty() ? nullptr : OGRSpatialReference::ToHandle(&system);
  if (grid.control_points.empty()) {
    if (crs != nullptr) GDALSetSpatialRef(dataset, crs);
    return;
  }
  std::vector<ControlPoint> owned = grid.control_points;  // GDAL's struct has no const
  std::string no_info;
  std::vector<GDAL_GCP> points;
  points.reserve(owned.size());
  for (ControlPoint& p : owned) {
    points.push_back({p.id.data(), no_info.data(), p.column, p.row, p.x, p.y, p.z});
  }
  GDALSetGCPs2(dataset, static_cast<int>(points.size()), points.data(), crs);
}

}  // namespace rasterproc
