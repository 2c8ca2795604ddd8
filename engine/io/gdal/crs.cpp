#include "io/gdal/crs.hpp"

#include <ogr_srs_api.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/text.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {
namespace {

/// The CRS as a PROJ string, without its datum shift.
std::string projection_of(const SpatialReference& system) {
  char* text = nullptr;
  OSRExportToProj4(system.get(), &text);
  std::vector words = StringList(CSLTokenizeString(text != nullptr ? text : "")).strings();
  CPLFree(text);
  std::erase_if(words, [](const std::string& word) { return word.starts_with("+towgs84"); });
  return join(words, " ");
}

/// Whether only the datum's ellipsoid is known. Each format has its own words for that.
bool has_nameless_datum(const SpatialReference& system) {
  const std::string name = replaced(lower_case(name_in_node(system, "DATUM")), "_", " ");
  return std::ranges::any_of(
      std::array{"unknown", "unnamed", "not specified"},
      [&](const char* words) { return name.find(words) != std::string::npos; });
}

/// Notes axes that point west or south, as South Africa's and Krovak's do.
void read_axes(OGRSpatialReferenceH system, Crs& crs) {
  const auto direction = [&](int axis) -> std::array<double, 2> {
    OGRAxisOrientation orientation = OAO_Other;
    OSRGetAxis(system, "PROJCS", axis, &orientation);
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

/// Whether GDAL would take the text for the name of a file or a URL, and read a CRS from there.
bool names_a_place(const Location& text) {
  std::error_code absent;
  return text.is_virtual_file() || (text.is_local() && std::filesystem::exists(text, absent)) ||
         (text.is_bare_url() && text.text().find("opengis.net/def/crs") == std::string::npos);
}

}  // namespace

void ReleaseSpatialReference::operator()(void* system) const { OSRRelease(system); }

Crs read_crs(OGRSpatialReferenceH system) {
  const char* name = system != nullptr ? OSRGetName(system) : nullptr;
  if (name == nullptr) return {};
  Crs crs;
  crs.name = name;
  char* wkt = nullptr;
  constexpr std::array<const char*, 2> options{"FORMAT=WKT2_2019", nullptr};
  if (OSRExportToWktEx(system, &wkt, options.data()) == OGRERR_NONE) crs.wkt = wkt;
  CPLFree(wkt);
  crs.epoch = OSRGetCoordinateEpoch(system);
  if (OSRIsGeographic(system) != 0) {
    const double semi_major = OSRGetSemiMajor(system, nullptr);
    crs.ellipsoid = {semi_major, 1 - OSRGetSemiMinor(system, nullptr) / semi_major};
    crs.unit = OSRGetAngularUnits(system, nullptr);
  } else {
    crs.unit = OSRGetLinearUnits(system, nullptr);
    if (OSRIsProjected(system) != 0) read_axes(system, crs);
  }
  if (OSRIsVertical(system) != 0)
    crs.vertical_unit_metres = OSRGetTargetLinearUnits(system, "VERT_CS", nullptr);
  return crs;
}

SpatialReference to_gdal(const Crs& crs) {
  SpatialReference system(OSRNewSpatialReference(nullptr));
  std::string wkt = crs.wkt;
  if (char* rest = wkt.data(); !wkt.empty()) OSRImportFromWkt(system.get(), &rest);
  OSRSetAxisMappingStrategy(system.get(), OAMS_TRADITIONAL_GIS_ORDER);
  OSRSetCoordinateEpoch(system.get(), crs.epoch);
  return system;
}

SpatialReference geographic_base_of(const SpatialReference& system) {
  SpatialReference base = to_gdal({});
  if (OSRCopyGeogCSFrom(base.get(), system.get()) != OGRERR_NONE) return nullptr;
  OSRSetAxisMappingStrategy(base.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return base;
}

std::string name_in_node(const SpatialReference& system, const char* node) {
  const char* name = OSRGetAttrValue(system.get(), node, 0);
  return name != nullptr ? name : "";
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
  const SpatialReference system(OSRNewSpatialReference(nullptr));
  if (names_a_place(trimmed(text)) ||
      OSRSetFromUserInput(system.get(), text.c_str()) != OGRERR_NONE) {
    fail(ErrorKind::usage, "'{}' is not a CRS: give WKT, a PROJ string or a code such as EPSG:4326",
         text);
  }
  constexpr std::size_t most_known = 32;
  if (known.size() == most_known) known.clear();
  return known[text] = read_crs(system.get());
}

bool is_same_crs(const Crs& a, const Crs& b) {
  if (a.wkt == b.wkt) return true;
  const GdalMessages ignored;
  const SpatialReference first = to_gdal(a);
  const SpatialReference second = to_gdal(b);
  for (OGRSpatialReferenceH system : {first.get(), second.get()}) {
    OSRStripVertical(system);
    if (OSRGetAxesCount(system) == 3) OSRDemoteTo2D(system, nullptr);
  }
  constexpr std::array<const char*, 2> options{"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", nullptr};
  if (OSRIsSameEx(first.get(), second.get(), options.data()) != 0) return true;
  // Axis order is irrelevant to a raster, and some formats, such as .prj files, do not record it.
  const std::string projection = projection_of(first);
  return !projection.empty() && projection == projection_of(second) &&
         (OSRIsSameGeogCS(first.get(), second.get()) != 0 || has_nameless_datum(first) ||
          has_nameless_datum(second));
}

std::string contrast(const Crs& a, const Crs& b) {
  if (a.name != b.name) return fmt::format("'{}' and '{}'", a.name, b.name);
  const GdalMessages ignored;
  const auto definition = [](const Crs& crs) {
    const SpatialReference system = to_gdal(crs);
    const std::string projection = projection_of(system);
    return projection.empty() ? crs.wkt
                              : fmt::format("{} on {}", projection, name_in_node(system, "DATUM"));
  };
  return fmt::format("'{}' and '{}'", definition(a), definition(b));
}

}  // namespace rasterproc
