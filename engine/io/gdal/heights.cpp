#include "io/gdal/heights.hpp"

#include <ogr_spatialref.h>

#include <cmath>

#include "core/text.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {
namespace {

std::string vertical_datum_of(const OGRSpatialReference& system, const Crs& crs) {
  const auto name_of_node = [](const OGRSpatialReference& in, const char* node) {
    const char* name = in.GetAttrValue(node);
    return std::string(name != nullptr ? name : "");
  };
  if (system.IsVertical() == 0) {
    OGRSpatialReference flat = system;
    flat.DemoteTo2D(nullptr);
    return "the ellipsoid of " + name_of_node(flat, "DATUM");
  }
  std::string name = name_of_node(system, "VERT_DATUM");
  if (!name.empty() && lower_case(name) != "unknown") return name;
  // A nameless datum may still be defined, by the file of a geoid.
  const std::size_t file = crs.wkt.rfind("PARAMETERFILE[\"Geoid");
  return file == std::string::npos ? "" : crs.wkt.substr(file, crs.wkt.find(']', file) - file);
}

}  // namespace

std::optional<HeightSystem> height_system_of(const Crs& crs) {
  if (crs.wkt.empty()) return std::nullopt;
  const GdalMessages ignored;
  const OGRSpatialReference system = to_gdal(crs);
  if (system.GetAxesCount() != 3 || system.IsGeocentric() != 0) return std::nullopt;
  OGRAxisOrientation orientation = OAO_Up;
  double metres = 0;
  system.GetAxis(nullptr, 2, &orientation, &metres);
  const char* unit = "";
  if (system.IsVertical() != 0) metres = system.GetTargetLinearUnits("VERT_CS", &unit);
  HeightSystem heights{"", unit, metres > 0 ? metres : 1, orientation == OAO_Down};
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
  const OGRSpatialReference source = to_gdal(from);
  const OGRSpatialReference target = to_gdal(to);
  OGRCoordinateTransformationOptions options;
  options.SetBallparkAllowed(false);
  backward_.reset(OGRCreateCoordinateTransformation(&target, &source, options));
  if (!backward_) refuse("");
}

DatumShift::~DatumShift() = default;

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
  // The count is an int before GDAL 3.9, and a size_t since.
  backward_->Transform(static_cast<std::uint16_t>(places.size()), x.data(), y.data(), z.data(),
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
