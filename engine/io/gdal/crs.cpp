#include "io/gdal/crs.hpp"

#include <ogr_spatialref.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/text.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {
namespace {

/// The CRS as a PROJ string, without its datum shift.
std::string projection_of(const OGRSpatialReference& system) {
  char* text = nullptr;
  system.exportToProj4(&text);
  std::vector<std::string> words =
      to_strings(CPLStringList(CSLTokenizeString(text != nullptr ? text : "")).List());
  CPLFree(text);
  std::erase_if(words, [](const std::string& word) { return word.starts_with("+towgs84"); });
  return join(words, " ");
}

std::string datum_of(const OGRSpatialReference& system) {
  const char* name = system.GetAttrValue("DATUM");
  return name != nullptr ? name : "";
}

/// Whether only the datum's ellipsoid is known. Each format has its own words for that.
bool has_nameless_datum(const OGRSpatialReference& system) {
  const std::string name = replaced(lower_case(datum_of(system)), "_", " ");
  return std::ranges::any_of(
      std::array{"unknown", "unnamed", "not specified"},
      [&](const char* words) { return name.find(words) != std::string::npos; });
}

/// Notes axes that point west or south, as South Africa's and Krovak's do.
void read_axes(const OGRSpatialReference& system, Crs& crs) {
  const auto direction = [&](int axis) -> std::array<double, 2> {
    OGRAxisOrientation orientation = OAO_Other;
    system.GetAxis("PROJCS", axis, &orientation);
    if (orientation == OAO_East || orientation == OAO_West)
      return {orientation == OAO_East ? 1.0 : -1.0, 0};
    if (orientation == OAO_North || orientation == OAO_South)
      return {0, orientation == OAO_North ? 1.0 : -1.0};
    return {};
  };
  const auto first = direction(0);
  const auto second = direction(1);
  // Both axes of a polar CRS point south, or both north. GDAL swaps a northing and an easting.
  const bool are_perpendicular = first[0] * second[1] != first[1] * second[0];
  if (!are_perpendicular || (first == crs.y_axis && second == crs.x_axis)) return;
  crs.x_axis = first;
  crs.y_axis = second;
}

}  // namespace

Crs read_crs(const OGRSpatialReference* system) {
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
    if (system->IsProjected() != 0) read_axes(*system, crs);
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

Crs parse_crs(const std::string& text) {
  if (text.empty()) return {};
  // Results are cached, because parsing takes longer than all the rest of a small job.
  static std::mutex mutex;
  static std::map<std::string, Crs> known;
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(text); found != known.end()) return found->second;

  start_gdal();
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
  return known[text] = read_crs(&system);
}

bool is_same_crs(const Crs& a, const Crs& b) {
  if (a.wkt == b.wkt) return true;
  const GdalMessages ignored;
  OGRSpatialReference first = to_gdal(a);
  OGRSpatialReference second = to_gdal(b);
  for (OGRSpatialReference* system : {&first, &second}) {
    system->StripVertical();
    if (system->GetAxesCount() == 3) system->DemoteTo2D(nullptr);
  }
  constexpr std::array<const char*, 2> options{"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", nullptr};
  if (first.IsSame(&second, options.data()) != 0) return true;
  // Axis order is irrelevant to a raster, and some formats, such as .prj files, do not record it.
  const std::string projection = projection_of(first);
  return !projection.empty() && projection == projection_of(second) &&
         (first.IsSameGeogCS(&second) != 0 || has_nameless_datum(first) ||
          has_nameless_datum(second));
}

std::string contrast(const Crs& a, const Crs& b) {
  if (a.name != b.name) return fmt::format("'{}' and '{}'", a.name, b.name);
  const GdalMessages ignored;
  const auto definition = [](const Crs& crs) {
    const OGRSpatialReference system = to_gdal(crs);
    const std::string projection = projection_of(system);
    return projection.empty() ? crs.wkt : fmt::format("{} on {}", projection, datum_of(system));
  };
  return fmt::format("'{}' and '{}'", definition(a), definition(b));
}

}  // namespace rasterproc
