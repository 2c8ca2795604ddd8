#include "io/georeference.hpp"

#include <ogr_spatialref.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/text.hpp"
#include "io/file_source.hpp"

namespace rasterproc {
namespace {

Crs read_crs(OGRSpatialReferenceH handle) {
  const OGRSpatialReference* system = OGRSpatialReference::FromHandle(handle);
  if (system == nullptr || system->IsEmpty()) return {};
  Crs crs;
  char* wkt = nullptr;
  constexpr std::array<const char*, 2> options{"FORMAT=WKT2_2019", nullptr};
  if (system->exportToWkt(&wkt, options.data()) == OGRERR_NONE) crs.wkt = wkt;
  CPLFree(wkt);
  if (const char* name = system->GetName()) crs.name = name;
  crs.epoch = system->GetCoordinateEpoch();
  if (system->IsGeographic() != 0) {
    crs.ellipsoid = {system->GetSemiMajor(), 1 - system->GetSemiMinor() / system->GetSemiMajor()};
    crs.unit = system->GetAngularUnits();
  } else {
    crs.unit = system->GetLinearUnits();
  }
  if (system->IsVertical() != 0) crs.vertical_unit_metres = system->GetTargetLinearUnits("VERT_CS");
  return crs;
}

OGRSpatialReference to_gdal(const Crs& crs) {
  OGRSpatialReference system;
  if (!crs.wkt.empty()) system.importFromWkt(crs.wkt.c_str());
  system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  system.SetCoordinateEpoch(crs.epoch);
  return system;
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
  grid.crs = read_crs(grid.control_points.empty() ? GDALGetSpatialRef(dataset)
                                                  : GDALGetGCPSpatialRef(dataset));
  grid.rpc = to_strings(GDALGetMetadata(dataset, "RPC"));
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

Crs parse_crs(const std::string& text) {
  if (text.empty()) return {};
  // Parsing takes longer than all the rest of a small job.
  static std::mutex mutex;
  static std::map<std::string, Crs> known;
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(text); found != known.end()) return found->second;

  const GdalMessages messages;
  OGRSpatialReference system;
  if (system.SetFromUserInput(text.c_str(),
                              OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) !=
      OGRERR_NONE) {
    fail(ErrorKind::usage, "'{}' is not a CRS: give WKT, a PROJ string or a code such as EPSG:4326",
         text);
  }
  constexpr std::size_t most_known = 32;
  if (known.size() == most_known) known.clear();
  return known[text] = read_crs(OGRSpatialReference::ToHandle(&system));
}

bool is_same_crs(const Crs& a, const Crs& b) {
  if (a.wkt == b.wkt) return true;
  const GdalMessages ignored;
  OGRSpatialReference first = to_gdal(a);
  OGRSpatialReference second = to_gdal(b);
  first.StripVertical();
  second.StripVertical();
  constexpr std::array<const char*, 2> options{"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", nullptr};
  return first.IsSame(&second, options.data()) != 0;
}

}  // namespace rasterproc
