#include "io/gdal/georeference.hpp"

#include <gdal_vrt.h>
#include <ogr_srs_api.h>

#include <numbers>

#include "core/text.hpp"
#include "core/units.hpp"
#include "raster/ground.hpp"

namespace rasterproc {
namespace {

/// The metadata item "VARIABLE#units=UNIT" of a netCDF file, which GDAL copies to other formats.
struct UnitItem {
  explicit UnitItem(std::string text) : item(std::move(text)) {
    const std::size_t mark = item.find("#units=");
    if (mark == std::string::npos) return;
    variable = lower_case(item.substr(0, mark));
    unit = replaced(
        replaced(lower_case(item.substr(item.find('=', mark) + 1)), "degrees", "degree"), "_", "");
  }

  std::string item;
  std::string variable;
  std::string unit;
};

/// Whether the geolocation arrays are just the grid's axes, which a variable may name as its
/// `coordinates`.
bool is_located_by_axes(GDALDatasetH dataset) {
  const GdalMessages ignored;
  const char* name = GDALGetMetadataItem(dataset, "X_DATASET", "GEOLOCATION");
  const Dataset longitudes = name != nullptr ? open_raster(name) : nullptr;
  return longitudes && size_of_dataset(longitudes.get()) == Size{GDALGetRasterXSize(dataset), 1};
}

/// Infers the map unit from the axes' units, which the CF conventions allow in place of a CRS.
void read_axis_units(GDALDatasetH dataset, Grid& grid) {
  // Files that GDAL wrote are skipped, because it labels any axes without a CRS as degrees.
  if (GDALGetMetadataItem(dataset, "NC_GLOBAL#GDAL", nullptr) != nullptr) return;
  const std::vector<std::string> texts = to_strings(GDALGetMetadata(dataset, nullptr));
  const std::vector<UnitItem> items(texts.begin(), texts.end());
  const auto length_axis = [&](const std::string& letter) {
    return std::ranges::find_if(items, [&](const UnitItem& each) {
      return (each.variable == letter || each.variable == letter + "c") &&
             metres_per_unit(each.unit);
    });
  };
  const auto degree_axis = [&](const std::string& direction) {
    return std::ranges::find_if(
        items, [&](const UnitItem& each) { return each.unit.starts_with("degree" + direction); });
  };
  if (const auto x = length_axis("x"), y = length_axis("y");
      x != items.end() && y != items.end() && x->unit == y->unit && grid.transform) {
    grid.axis_units = {x->item, y->item};
    grid.crs.unit = metres_per_unit(x->unit).value_or(1);
    grid.crs.vertical_unit_metres = metres_per_height_unit(x->unit).value_or(1);
  } else if (const auto east = degree_axis("e"), north = degree_axis("n");
             east != items.end() && north != items.end()) {
    // GDAL finds no geotransform for axes whose steps are uneven.
    grid.has_geolocation =
        !grid.transform || (grid.has_geolocation && !is_located_by_axes(dataset));
    if (!grid.has_geolocation && fits_the_globe(grid)) grid.crs = parse_crs("EPSG:4326");
  }
}

std::optional<GeoTransform> read_transform(GDALDatasetH dataset) {
  GeoTransform t{};
  if (GDALGetGeoTransform(dataset, t.data()) != CE_None) return std::nullopt;
  // Some drivers report success and the identity when they have no geotransform.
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
  Grid grid{size_of_dataset(dataset)};
  grid.transform = read_transform(dataset);
  if (!grid.transform) {
    const GDAL_GCP* points = GDALGetGCPs(dataset);
    for (int i = 0; i < GDALGetGCPCount(dataset); ++i) {
      const GDAL_GCP& point = points[i];
      grid.control_points.push_back({point.pszId != nullptr ? point.pszId : "", point.dfGCPPixel,
                                     point.dfGCPLine, point.dfGCPX, point.dfGCPY, point.dfGCPZ});
    }
  }
  grid.crs = read_crs(grid.control_points.empty() ? GDALGetSpatialRef(dataset)
                                                  : GDALGetGCPSpatialRef(dataset));

  grid.has_geolocation = CSLCount(GDALGetMetadata(dataset, "GEOLOCATION")) > 0;
  if (grid.crs.wkt.empty()) read_axis_units(dataset, grid);
  const char* meaning = GDALGetMetadataItem(dataset, GDALMD_AREA_OR_POINT, nullptr);
  grid.cells_are_points = meaning != nullptr && lower_case(meaning) == "point";
  return grid;
}

std::vector<std::string> read_rpc(GDALDatasetH dataset) {
  return to_strings(GDALGetMetadata(dataset, "RPC"));
}

void write_grid(GDALDatasetH dataset, const Grid& grid) {
  if (grid.cells_are_points) {
    GDALSetMetadataItem(dataset, GDALMD_AREA_OR_POINT, GDALMD_AOP_POINT, nullptr);
  }
  for (const std::string& item : grid.axis_units) {
    const std::size_t equals = item.find('=');
    GDALSetMetadataItem(dataset, item.substr(0, equals).c_str(), item.substr(equals + 1).c_str(),
                        nullptr);
  }
  if (!grid.rpc.empty()) GDALSetMetadata(dataset, option_list(grid.rpc, "RPC").get(), "RPC");
  if (std::optional<GeoTransform> transform = grid.transform) {
    GDALSetGeoTransform(dataset, transform->data());
  }

  const SpatialReference system = to_gdal(grid.crs);
  OGRSpatialReferenceH crs = grid.crs.wkt.empty() ? nullptr : system.get();
  if (grid.control_points.empty()) {
    if (crs != nullptr) GDALSetSpatialRef(dataset, crs);
    return;
  }
  std::vector<ControlPoint> owned = grid.control_points;  // GDAL_GCP's strings are not const
  std::string no_info;
  std::vector<GDAL_GCP> points;
  points.reserve(owned.size());
  for (ControlPoint& p : owned) {
    points.push_back({p.id.data(), no_info.data(), p.column, p.row, p.x, p.y, p.z});
  }
  GDALSetGCPs2(dataset, static_cast<int>(points.size()), points.data(), crs);
}

Dataset dataset_on(const Grid& grid) {
  Dataset dataset(VRTCreate(static_cast<int>(grid.size.width), static_cast<int>(grid.size.height)));
  write_grid(dataset.get(), grid);
  return dataset;
}

}  // namespace rasterproc
