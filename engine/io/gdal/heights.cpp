#include "io/gdal/heights.hpp"

#include <ogr_srs_api.h>

#include <cmath>

#include "core/text.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {
namespace {

/// GDAL's C API does not tell the unit of an ellipsoidal height.
double metres_on_third_axis(const Crs& crs) {
  const std::size_t unit = crs.wkt.find("LENGTHUNIT[", crs.wkt.find("ORDER[3]"));
  return unit == std::string::npos ? 1 : CPLAtof(&crs.wkt.at(crs.wkt.find("\",", unit) + 2));
}

std::string vertical_datum_of(const SpatialReference& system, const Crs& crs) {
  if (OSRIsVertical(system.get()) == 0) {
    const SpatialReference flat = to_gdal(crs);
    OSRDemoteTo2D(flat.get(), nullptr);
    return "the ellipsoid of " + name_in_node(flat, "DATUM");
  }
  std::string name = name_in_node(system, "VERT_DATUM");
  if (!name.empty() && lower_case(name) != "unknown") return name;
  // A nameless datum may still be defined, by the file of a geoid.
  const std::size_t file = crs.wkt.rfind("PARAMETERFILE[\"Geoid");
  return file == std::string::npos ? "" : crs.wkt.substr(file, crs.wkt.find(']', file) - file);
}

}  // namespace

std::optional<HeightSystem> height_system_of(const Crs& crs) {
  if (crs.wkt.empty()) return std::nullopt;
  const GdalMessages ignored;
  const SpatialReference system = to_gdal(crs);
  if (OSRGetAxesCount(system.get()) != 3 || OSRIsGeocentric(system.get()) != 0) return std::nullopt;
  OGRAxisOrientation orientation = OAO_Up;
  OSRGetAxis(system.get(), nullptr, 2, &orientation);
  char* unit = nullptr;
  const double metres = OSRIsVertical(system.get()) != 0
                            ? OSRGetTargetLinearUnits(system.get(), "VERT_CS", &unit)
                            : metres_on_third_axis(crs);
  HeightSystem heights{"", unit != nullptr ? unit : "", metres > 0 ? metres : 1,
                       orientation == OAO_Down};
  heights.datum = vertical_datum_of(system, crs);
  for (const char* known : {"metre", "foot", "US survey foot"}) {
    const double exact = metres_per_unit(known).value();
    if (std::abs(heights.unit_metres / exact - 1) > 1e-9) continue;
    heights.unit = known;
    heights.unit_metres = exact;
  }
  return heights;
}

DatumShift::DatumShift(const Crs& from, const Crs& to, std::string name)
    : from_(from), to_(to), name_(std::move(name)) {
  const GdalMessages ignored;
  OGRCoordinateTransformationOptionsH options = OCTNewCoordinateTransformationOptions();
  OCTCoordinateTransformationOptionsSetBallparkAllowed(options, FALSE);
  backward_.reset(
      OCTNewCoordinateTransformationEx(to_gdal(to).get(), to_gdal(from).get(), options));
  OCTDestroyCoordinateTransformationOptions(options);
  if (!backward_) refuse("");
}

std::vector<double> DatumShift::zero_levels(std::span<const Position> places) const {
  std::vector<double> x;
  std::vector<double> y;
  for (const Position& place : places) {
    x.push_back(place[0]);
    y.push_back(place[1]);
  }
  std::vector<double> z(places.size());
  std::vector<int> is_known(places.size());
  const GdalMessages ignored;
  OCTTransformEx(backward_.get(), static_cast<int>(places.size()), x.data(), y.data(), z.data(),
                 is_known.data());
  for (std::size_t i = 0; i < z.size(); ++i) {
    if (is_known[i] == 0 || !std::isfinite(z[i])) z[i] = NAN;
  }
  return z;
}

void DatumShift::refuse(Position place) const {
  refuse(fmt::format(" at ({}, {})", place[0], place[1]));
}

void DatumShift::refuse(std::string_view where) const {
  fail(ErrorKind::input,
       "the heights of {} cannot be converted between {}: PROJ has no grid for that{}; install it, "
       "as with projsync, or keep the heights as they are with a `--dst-crs` that has no vertical "
       "part",
       name_, contrast(from_, to_), where);
}

}  // namespace rasterproc
