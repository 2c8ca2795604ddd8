#include "job/input_warnings.hpp"

#include <algorithm>
#include <cmath>

#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "io/gdal/globe.hpp"
#include "raster/likely_nodata.hpp"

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

/// Whether a step measures the ground with heights that an earlier step may have converted.
bool measures_with_unitless(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [&](const Graph::Node& node) {
    const std::size_t heights = node.inputs[0];
    return !graph.is_input(heights) && graph.values[heights].unit.empty() &&
           graph.kernels[node.kernel].file->uses.cell_size;
  });
}

/// Warns of doubtful units and coordinates, for a job that depends on its cells' ground size.
void warn_about_ground(const OpenedJob& opened, JobContext& context) {
  const std::string& unit = opened.inputs.bands[0].unit;
  const std::string& path = opened.inputs.rasters[0].name;
  const Grid& grid = opened.inputs.grid();
  if (!metres_per_height_unit(unit) && !trimmed(unit).empty()) {
    context.warn(
        "{}: the unit '{}' is not metres or feet, so heights are taken to be in the "
        "unit of the CRS, or in metres if that is geographic",
        path, unit);
  }
  if (opened.ground.unit_metres() != Ground(grid, std::nullopt).unit_metres() &&
      measures_with_unitless(opened.graph)) {
    context.warn(
        "{}: heights are taken to be in '{}' all along the chain; leave out any step "
        "that converts them",
        path, unit);
  }
  if (opened.ground.passes_a_pole()) {
    context.warn(
        "{}: the CRS is geographic, but rows lie beyond 90 degrees of latitude; if the "
        "CRS is wrong, so are the cell sizes",
        path);
  }
  if (looks_like_degrees(grid)) {
    context.warn(
        "{} has no CRS, and its coordinates may be degrees, which would be taken for "
        "lengths; if so, give it one, {}EPSG:4326",
        path, opened.inputs.rasters[0].is_path ? "as with gdal_translate -a_srs " : "such as ");
  }
  if (const auto other = other_georeference(grid)) {
    context.warn(
        "{} has only {}, so its cells count as 1 x 1; for true distances, "
        "warp it with `--dst-crs`",
        path, *other);
  }
}

void warn_about_projection(const OpenedJob& opened, JobContext& context) {
  constexpr double most_scale_error = 0.02;
  constexpr double most_north_degrees = 10;
  const bool is_own = !opened.inputs.rasters[0].resampled_by;
  const std::string path = is_own ? opened.inputs.rasters[0].name : "the job's grid";
  const char* remedy = opened.graph.operation() == nullptr ? "give `--true-ground`"
                                                           : "choose another grid with `--dst-crs`";
  const auto [least, most, north] = distortion_of(opened.inputs.grid());
  if (least < 1 - most_scale_error || most > 1 + most_scale_error) {
    const std::string low = fmt::format("{:.2f}", least);
    const std::string high = fmt::format("{:.2f}", most);
    context.warn(
        "{}: distances in its CRS are {} times those on the ground, and are taken for true; "
        "for those on the ground, {}",
        path, low == high ? low : low + " to " + high, remedy);
  }
  const auto uses_north = [](const BoundKernel& kernel) {
    return kernel.file->uses.north && !kernel.knows_place;
  };
  if (north > most_north_degrees && std::ranges::any_of(opened.graph.kernels, uses_north)) {
    context.warn(
        "{}: directions are measured from the north of its CRS, which is up to {:.0f} degrees from "
        "true north; to measure from that, {}",
        path, north, remedy);
  }
}

void warn_about_repeats(const Inputs& inputs, JobContext& context) {
  for (const OpenedInput& input : inputs.rasters) {
    if (!input.repeats_cells) continue;
    context.warn(
        "{} is resampled by the nearest cell, which repeats cells, so that the ground has steps; "
        "if it holds heights, give `--resampling bilinear`",
        input.name);
  }
}

void warn_about_idle_functions(const Graph& graph, JobContext& context) {
  for (const BoundKernel& kernel : graph.kernels) {
    if (!kernel.file->calculation || kernel.file->calculation->idle_function.empty()) continue;
    context.warn(
        "{}() with one argument gives just that, since it goes over its arguments at each cell, "
        "and not over the raster or a stack; for a stack there is the kernel 'series'",
        kernel.file->calculation->idle_function);
  }
}

void warn_about_mixed_units(const Graph& graph, JobContext& context) {
  for (const Graph::Node& node : graph.nodes) {
    if (!graph.kernels[node.kernel].file->is_expression()) continue;
    std::optional<std::pair<std::string, double>> first;
    for (const std::size_t value : node.inputs) {
      const std::string& unit = graph.values[value].unit;
      const std::optional<double> metres = metres_per_unit(unit);
      if (metres && !first) first = {unit, *metres};
      if (!metres || std::abs(*metres / first->second - 1) < 1e-3) continue;  // the two feet agree
      context.warn(
          "the inputs of `--calc` are in different units, '{}' and '{}', and are not converted",
          first->first, unit);
    }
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
      if (graph.values[node.outputs[0]].legend.colours == graph.values[value].legend.colours)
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
  struct Found {
    const std::string* output = nullptr;
    bool has_others = false;
  };
  std::map<std::size_t, Found> readings;
  for (const Inputs::Entry& entry : inputs.entries) {
    const auto note = [&found = readings[entry.reading]](const std::string& path, bool is_output) {
      if (is_output) found.output = &path;
      found.has_others = found.has_others || !is_output;
    };
    const OpenedInput& input = inputs.rasters[entry.raster];
    if (entry.is_layer) note(input.name, input.raster.is_output);
    if (!input.set) continue;
    for (const FileSet::Member& member : input.set->members()) note(member.path, member.is_output);
  }
  for (const auto& [reading, found] : readings) {
    if (found.output == nullptr || !found.has_others) continue;
    context.warn(
        "{} is an earlier output, unlike other files of its set; if it does not belong, move it, "
        "or choose the files with a pattern",
        *found.output);
  }
}

}  // namespace

void warn_about_inputs(const OpenedJob& opened, JobContext& context) {
  if (opened.uses_ground()) {
    warn_about_ground(opened, context);
    if (!opened.job.true_ground) warn_about_projection(opened, context);
    warn_about_repeats(opened.inputs, context);
  }
  warn_about_mixed_units(opened.graph, context);
  warn_about_idle_functions(opened.graph, context);
  warn_about_channels(opened, context);
  warn_about_missing_integers(opened.graph, context);
  warn_about_palettes(opened, context);
  warn_about_given_nodata(opened, context);
  warn_about_stray_outputs(opened.inputs, context);
}

void UndeclaredNodataScan::look_at(std::size_t plane, const PlaneView& cells,
                                   bool has_large_cells) {
  if (has_warned_) return;
  const Band& band = inputs_.bands[plane];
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
