#include "run/input_warnings.hpp"

#include <algorithm>
#include <cmath>

#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "raster/likely_nodata.hpp"

namespace rasterproc {
namespace {

const Input& input_of(const OpenedJob& task, std::size_t input) {
  return task.job.inputs[std::min(input, task.job.inputs.size() - 1)];
}

std::string path_of(const OpenedJob& task, std::size_t input) {
  return input_of(task, input).name();
}

/// How many times its ground distances a Web Mercator grid's are, in its middle.
std::optional<double> mercator_stretch(const Grid& grid) {
  const std::string wkt = lower_case(grid.crs.wkt);
  const bool is_web = wkt.find("pseudo mercator") != std::string::npos ||
                      wkt.find("pseudo-mercator") != std::string::npos ||
                      wkt.find("auxiliary_sphere") != std::string::npos;
  if (!is_web || !grid.transform) return std::nullopt;
  constexpr double earth_radius_metres = 6'378'137;
  const GeoTransform& t = *grid.transform;
  const double north = t[3] + (static_cast<double>(grid.size.width) * t[4] +
                               static_cast<double>(grid.size.height) * t[5]) /
                                  2;
  return std::cosh(north / earth_radius_metres);
}

bool looks_like_degrees(const Grid& grid) {
  const Crs& crs = grid.crs;
  const bool is_placeholder =
      crs.wkt.starts_with("ENGCRS") && (crs.name == "unnamed" || lower_case(crs.name) == "unknown");
  if (!grid.axis_units.empty() || (!crs.wkt.empty() && !is_placeholder) || !fits_the_globe(grid))
    return false;
  const GeoTransform& t = *grid.transform;
  const double far_y = t[3] + static_cast<double>(grid.size.height) * t[5];
  if (t[0] == 0 && (t[3] == 0 || far_y == 0)) return false;  // it has a cell size, and no place
  constexpr double coarsest_degrees = 2.5;
  return std::abs(t[1]) <= coarsest_degrees;
}

/// What places the cells of a grid that has no geotransform, if anything does.
std::optional<std::string_view> other_georeference(const Grid& grid) {
  if (grid.transform) return std::nullopt;
  if (!grid.control_points.empty()) return "control points";
  if (!grid.rpc.empty()) return "RPCs";
  if (grid.has_geolocation) return "arrays of coordinates";
  return std::nullopt;
}

/// Whether a step measures the ground with heights that an earlier step may have converted.
bool measures_with_unitless(const OpenedJob& task) {
  for (const Product& product : task.products) {
    for (const Node& stage : product.runs.front()) {
      const std::size_t heights = stage.inputs[0];
      if (heights >= task.inputs.count() && task.signals[heights].unit.empty() &&
          mentions(stage.call.file->live, "cell_size"))
        return true;
    }
  }
  return false;
}

}  // namespace

void warn_about_ground(const OpenedJob& task, const Warn& warn) {
  const std::string& unit = task.inputs.band(0).unit;
  const std::string path = path_of(task, 0);
  if (!metres_per_unit(unit) && !trimmed(unit).empty()) {
    warn(
        fmt::format("{}: the unit '{}' is not metres or feet, so heights are taken to be in the "
                    "unit of the CRS, or in metres if that is geographic",
                    path, unit));
  }
  if (task.ground.unit_metres() != Ground(task.inputs.grid(), std::nullopt).unit_metres() &&
      measures_with_unitless(task)) {
    warn(
        fmt::format("{}: heights are taken to be in '{}' all along the chain; leave out any step "
                    "that converts them",
                    path, unit));
  }
  if (task.ground.passes_a_pole()) {
    warn(
        fmt::format("{}: the CRS is geographic, but rows lie beyond 90 degrees of latitude; if the "
                    "CRS is wrong, so are the cell sizes",
                    path));
  }
  if (looks_like_degrees(task.inputs.grid())) {
    warn(
        fmt::format("{} has no CRS, and its coordinates may be degrees, which would be taken for "
                    "lengths; if so, give it one, "
                    "as with gdal_translate -a_srs EPSG:4326",
                    path));
  }
  if (const auto other = other_georeference(task.inputs.grid())) {
    warn(
        fmt::format("{} has only {}, so its cells count as 1 x 1; for true distances, "
                    "warp it first with gdalwarp",
                    path, *other));
  }
  if (const auto stretch = mercator_stretch(task.inputs.grid())) {
    warn(fmt::format(
        "{}: distances on Web Mercator are not those on the ground, but here {:.2f} times as long; "
        "reproject it first, as with gdalwarp -t_srs EPSG:4326",
        path, *stretch));
  }
}

void warn_about_palettes(const OpenedJob& task, const Warn& warn) {
  for (const Product& product : task.products) {
    for (const std::vector<Node>& run : product.runs) {
      for (const Node& stage : run) {
        // One that takes the commonest class, say, knows what it is doing.
        const bool keeps_classes = stage.call.resamples_by_nearest &&
                                   !mentions(stage.call.file->source.tokens(), "cell_size");
        for (const std::size_t signal : stage.inputs) {
          if (keeps_classes || signal >= task.inputs.count() ||
              task.inputs.band(signal).colours.empty())
            continue;
          warn(
              fmt::format("{} has a palette, whose indices are taken as numbers; for its colours, "
                          "expand it first, as with gdal_translate -expand rgb",
                          path_of(task, signal)));
        }
      }
    }
  }
}

void warn_about_given_nodata(const OpenedJob& task, const Warn& warn) {
  for (std::size_t input = 0; input < task.inputs.count(); ++input) {
    const std::optional<NoData>& given = input_of(task, input).nodata;
    const PixelType type = task.inputs.band(input).type;
    if (!given || holds(type, *given)) continue;
    std::visit(
        [&](auto value) {
          // NaN is the way to say that no value is missing.
          if (std::isnan(static_cast<double>(value))) return;
          warn(fmt::format("{}: --src-nodata {} marks no cell, since {} cannot hold it",
                           path_of(task, input), value, to_string(type)));
        },
        *given);
  }
}

void UndeclaredNodataScan::look_at(std::size_t input, const PlaneView& cells) {
  if (has_warned_) return;
  const std::optional<double> value = find_likely_nodata(cells, task_.inputs.band(input));
  if (!value || has_warned_.exchange(true)) return;
  // With the digits that single it out in the band's own type.
  const bool is_float = task_.inputs.band(input).type == PixelType::float32;
  const std::string text =
      is_float ? fmt::format("{}", static_cast<float>(*value)) : fmt::format("{}", *value);
  warn_(
      fmt::format("{0} holds the value {1}, which looks like nodata but is not declared so; if it "
                  "is, give --src-nodata {1}",
                  path_of(task_, input), text));
}

}  // namespace rasterproc
