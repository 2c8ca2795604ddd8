#include "job/input_warnings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "io/gdal/globe.hpp"
#include "io/read/set_listing.hpp"
#include "raster/likely_nodata.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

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

void warn_about_heights(const Graph& graph, JobContext& context) {
  for (const Graph::Node& node : graph.nodes) {
    const BoundKernel& kernel = graph.kernels[node.kernel];
    const std::string& unit = graph.values[node.inputs[0]].measure.unit;
    if (!kernel.file->uses.cell_size || !graph.is_input(node.inputs[0]) || metres_per_unit(unit) ||
        trimmed(unit).empty())
      continue;
    context.warn(
        "{}: the unit '{}' is not a length, so heights are taken to be in the unit of the CRS, or "
        "in metres if that is geographic",
        kernel.file->title(), unit);
  }
}

/// Warns of doubtful units and coordinates, for a job that depends on its cells' ground size.
void warn_about_ground(const OpenedJob& opened, JobContext& context) {
  const std::string& path = opened.inputs.rasters[0].name;
  const Grid& grid = opened.inputs.grid();
  warn_about_heights(opened.graph, context);
  if (opened.ground.on_map.passes_a_pole()) {
    context.warn(
        "{}: the CRS is geographic, but rows lie beyond 90 degrees of latitude; if the "
        "CRS is wrong, so are the cell sizes",
        path);
  }
  if (looks_like_degrees(grid)) {
    context.warn(
        "{} has no CRS, and its coordinates may be degrees, which would be taken for "
        "lengths; if so, give it one, {}",
        path,
        opened.inputs.rasters[0].is_path ? "as with `--src-crs EPSG:4326`" : "such as EPSG:4326");
  }
  if (const auto other = other_georeference(grid)) {
    context.warn(
        "{} has only {}, so its cells count as 1 x 1; for true distances, "
        "warp it with `--dst-crs`",
        path, *other);
  }
}

/// Only a user's kernel can be unable to follow the true ground.
void warn_about_projection(const OpenedJob& opened, JobContext& context) {
  const auto [least, most, north] = opened.ground.distortion;
  for (const BoundKernel& kernel : opened.graph.kernels) {
    if (!kernel.uses_ground || kernel.ground.is_true || !kernel.file->is_users()) continue;
    constexpr const char* remedy =
        "write it in the pixel form with 'any_grid', or choose another grid with `--dst-crs`";
    if (opened.ground.is_scale_out()) {
      context.warn(
          "{} takes the distances in the CRS for true, and they are {:.2f} to {:.2f} times those "
          "on the ground; {}",
          kernel.file->title(), least, most, remedy);
    } else if (opened.ground.is_north_out() && kernel.file->uses.north && !kernel.knows_place &&
               !kernel.file->header->keeps_map_north) {
      context.warn(
          "{} measures from the north of the CRS, which is up to {:.0f} degrees from true north; "
          "{}",
          kernel.file->title(), north, remedy);
    }
  }
}

/// A time without a zone is in UTC, and one that falls at night was probably meant as local.
void warn_about_night(const OpenedJob& opened, JobContext& context) {
  constexpr double radians = std::numbers::pi / 180;
  for (const BoundKernel& kernel : opened.graph.kernels) {
    const auto time = kernel.texts.find("time");
    if (time == kernel.texts.end() || !kernel.values.contains("noon_longitude") ||
        !opened.ground.places.is_on_globe())
      continue;
    const bool has_zone =
        time->second.find_first_of("zZ+-", time->second.find(':')) != std::string::npos;
    const Place middle = opened.ground.places.middle_of(opened.window);
    const double declination = kernel.values.at("declination");
    const double hour_angle = middle.longitude - kernel.values.at("noon_longitude") * radians;
    const double sine = std::sin(middle.latitude) * std::sin(declination) +
                        std::cos(middle.latitude) * std::cos(declination) * std::cos(hour_angle);
    if (has_zone || !(sine < 0)) continue;
    context.warn(
        "'{}' is taken for UTC, when it is night there; for a local time add its zone, as in "
        "{}{:+03.0f}:00",
        time->second, time->second, std::remainder(middle.longitude / radians, 360) / 15);
  }
}

/// A kernel that was written for colour images would see only red.
void warn_about_channels(const OpenedJob& opened, JobContext& context) {
  const Input& input = opened.inputs.entries[0].input;
  const int bands = opened.inputs.rasters[0].raster.bands_in_file;
  if (bands == 1 || input.band != 1 || input.band_is_chosen ||
      opened.inputs.planes.size() > opened.inputs.rasters.size())
    return;
  for (const Chain& chain : opened.job.chains) {
    if (chain.steps.empty()) continue;
    const KernelFile& file = *file_of(chain.steps[0].kernel);
    if (file.header || !file.plain->has_images() || chain.steps[0].channels) continue;
    context.warn(
        "{} has {} bands, and {} sees only the first, as .x; for colours give `--channels 3`, or "
        "choose one with `--band`",
        input.name(), bands, file.title());
  }
}

/// Arithmetic on a missing float gives NaN, but on a missing integer it gives what looks like data.
void warn_about_missing_integers(const Graph& graph, JobContext& context) {
  for (const Graph::Node& node : graph.nodes) {
    const BoundKernel& kernel = graph.kernels[node.kernel];
    if (kernel.file->header || kernel.channels > 1) continue;
    auto input = node.inputs.begin();
    for (const auto& argument : kernel.file->plain->all(Signature::Argument::Kind::input)) {
      const std::optional<double> nodata = graph.values[*input++].nodata;
      if (!nodata || is_floating(argument.type)) continue;
      context.warn(
          "in '{}' of {}, a missing cell is {}, which the kernel must test for, and a result of "
          "that value may be missing; with floats, NaN does that by itself",
          argument.name, kernel.file->title(), *nodata);
    }
  }
}

void warn_about_palettes(const OpenedJob& opened, JobContext& context) {
  const Graph& graph = opened.graph;
  for (const Graph::Node& node : graph.nodes) {
    // A kernel that takes the commonest class, say, is meant for palette indices.
    const BoundKernel& kernel = graph.kernels[node.kernel];
    if (kernel.is_operation() || (kernel.resamples_by_nearest && !kernel.file->uses.cell_size))
      continue;
    for (const std::size_t value : node.inputs) {
      if (!graph.is_input(value) || graph.values[value].legend.colours.empty()) continue;
      const Graph::Value& result = graph.values[node.outputs[0]];
      if (result.kind == ValueKind::classes ||
          result.legend.colours == graph.values[value].legend.colours)
        continue;
      context.warn(
          "{} has a palette, whose indices are taken as numbers; for its colours, expand it first, "
          "as with gdal_translate -expand rgb",
          opened.inputs.raster_of(value).name);
    }
  }
}

void warn_about_given_nodata(const OpenedJob& opened, JobContext& context) {
  for (std::size_t plane = 0; plane < opened.graph.inputs; ++plane) {
    const std::optional<NoData>& given =
        opened.inputs.entries[opened.inputs.planes[plane].entry].input.nodata;
    const PixelType type = opened.inputs.bands[plane].type;
    // NaN is the way to say that no value is missing.
    if (!given || holds(type, *given) || nodata_text(given).ends_with("nan")) continue;
    context.warn("{}: `--src-nodata {}` marks no cell, since {} cannot hold it",
                 opened.inputs.raster_of(plane).name, nodata_text(given), to_string(type));
  }
}

/// An earlier job's output that was left among the delivered files would pass for one of them.
void warn_about_stray_outputs(const Inputs& inputs, JobContext& context) {
  for (const OpenedInput& input : inputs.rasters) {
    if (!input.set || is_file_list(input.name)) continue;
    const std::vector<FileSet::Member>& members = input.set->members();
    const auto output = std::ranges::find(members, true, &FileSet::Member::is_output);
    if (output == members.end() || std::ranges::all_of(members, &FileSet::Member::is_output))
      continue;
    context.warn(
        "{} is an earlier output, unlike other files of its mosaic; if it does not belong, move "
        "it, "
        "or choose the files with a pattern",
        output->path);
  }
}

/// Whether the job compares, copies or joins cells, so that one that is nearly right will not do.
bool tells_labels_apart(const OpenedJob& opened) {
  const auto is_exact = [](const Graph::Value& value) {
    return value.kind == ValueKind::classes || value.is_stored;
  };
  const auto holds_integers = [](const ResolvedOutput& output) {
    return output.is_table || (output.settings.type && !is_floating(*output.settings.type));
  };
  return std::ranges::any_of(opened.graph.values, is_exact) ||
         std::ranges::any_of(opened.outputs, holds_integers) ||
         std::ranges::any_of(opened.graph.kernels,
                             [](const BoundKernel& kernel) { return kernel.file->is_copy; });
}

}  // namespace

void warn_about_inputs(const OpenedJob& opened, JobContext& context) {
  if (opened.uses_ground()) {
    warn_about_ground(opened, context);
    warn_about_projection(opened, context);
    warn_about_night(opened, context);
  }
  for (const BoundKernel& kernel : opened.graph.kernels) {
    if (!kernel.file->header) continue;
    for (const std::string& message : remarks_that_apply(kernel.file->header->warnings, kernel))
      context.warn("{}: {}", kernel.file->title(), message);
  }
  warn_about_channels(opened, context);
  warn_about_missing_integers(opened.graph, context);
  warn_about_palettes(opened, context);
  warn_about_given_nodata(opened, context);
  warn_about_stray_outputs(opened.inputs, context);
}

CellWatch::CellWatch(const OpenedJob& opened, JobContext& context)
    : inputs_(opened.inputs), context_(context), tells_labels_apart_(tells_labels_apart(opened)) {}

void CellWatch::look_at(std::size_t plane, const PlaneView& cells, bool has_large_cells) {
  const Band& band = inputs_.bands[plane];
  if (tells_labels_apart_ && has_large_cells && size_of(band.type) == 8 &&
      !is_floating(band.type) && exceeds_double(cells)) {
    fail(ErrorKind::input,
         "{} holds integers of 2^53 or more, which would be rounded, so that different labels "
         "could merge; number them afresh",
         inputs_.raster_of(plane).name);
  }
  if (has_warned_ || inputs_.entries[inputs_.planes[plane].entry].input.nodata) return;
  const std::optional<double> value = find_likely_nodata(cells, band, has_large_cells);
  if (!value || has_warned_.exchange(true)) return;
  // The message has the digits that single the value out in the band's own type.
  const std::string text = band.type == PixelType::float32
                               ? fmt::format("{}", static_cast<float>(*value))
                               : fmt::format("{}", *value);
  context_.warn(
      "{0} holds the value {1}, which looks like nodata but is not declared so; if it is, give "
      "`--src-nodata {1}`",
      inputs_.raster_of(plane).name, text);
}

}  // namespace rasterproc
