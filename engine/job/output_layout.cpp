#include "job/output_layout.hpp"

#include <fmt/ranges.h>

#include <bit>

#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "io/tiles/tile_painter.hpp"
#include "io/write/file_sink.hpp"
#include "job/provenance.hpp"
#include "options/job_file.hpp"
#include "plan/output_bands.hpp"
#include "plan/target.hpp"
#include "raster/overviews.hpp"

namespace rasterproc {
namespace {

/// Gives each band of an output what the same band of its input means.
void keep_meanings(const Raster& input, Raster& output) {
  if (output.bands.size() != input.bands.size()) return;
  output.metadata.insert(input.metadata.begin(), input.metadata.end());
  for (std::size_t band = 0; band < input.bands.size(); ++band) {
    output.bands[band].colour_meaning = input.bands[band].colour_meaning;
    output.bands[band].metadata = input.bands[band].metadata;
  }
}

/// What is computed from a netCDF variable is no longer that variable.
void rename_variable(const std::string& name, std::vector<Band>& bands) {
  const bool is_name = !name.empty() && std::ranges::all_of(name, is_name_character);
  for (Band& band : bands) {
    if (!band.metadata.contains("NETCDF_VARNAME")) continue;
    band.metadata["NETCDF_VARNAME"] = is_name ? name : "result";
    band.metadata["long_name"] = name;
    band.metadata.erase("standard_name");
  }
}

/// Has GDAL make one netCDF variable of dated bands, with a time axis, and not a variable of each.
void add_time_axis(Raster& raster) {
  if (raster.bands.size() < 2 || raster.metadata.contains("NETCDF_DIM_EXTRA")) return;
  std::vector<double> days;
  for (const Band& band : raster.bands) {
    const std::optional<double> day = band.date ? band.date->days_since_1970() : std::nullopt;
    if (!day || (!days.empty() && *day <= days.back())) return;
    days.push_back(*day);
  }
  raster.metadata.insert({{"NETCDF_DIM_EXTRA", "{time}"},
                          {"NETCDF_DIM_time_DEF", fmt::format("{{{},6}}", days.size())},
                          {"NETCDF_DIM_time_VALUES", fmt::format("{{{}}}", fmt::join(days, ","))},
                          {"time#units", "days since 1970-01-01"},
                          {"time#calendar", "proleptic_gregorian"},
                          {"time#standard_name", "time"}});
  for (std::size_t i = 0; i < days.size(); ++i)
    raster.bands[i].metadata.insert(
        {{"NETCDF_DIM_time", fmt::format("{}", days[i])}, {"NETCDF_VARNAME", "result"}});
}

/// A file that release 0.1.0 has begun keeps the tiles and the codec that were the defaults then.
OutputFormat format_for(const ResolvedOutput& output, const Raster& raster, bool resumes) {
  const bool is_of_0_1_0 =
      resumes && fingerprint_of_unfinished(output.name, {})["release"] == "0.1.0";
  const Size tile =
      fitting_tiff_tile(raster.grid.size, raster.bands.size() * size_of(raster.bands[0].type));
  return choose_format(output.settings, raster.grid.size, raster.bands,
                       is_of_0_1_0 ? usual_tiff_tile : tile, is_of_0_1_0);
}

/// The input whose bands an output has one for one, if there is such an input.
const OpenedInput* input_alike(const OpenedJob& opened, const Graph::Output& result) {
  const Inputs& inputs = opened.inputs;
  // Of a time axis, nothing holds for the groups.
  if (opened.job.group && (result.joins_groups || inputs.bands[0].date_is_of_axis)) return nullptr;
  if (opened.graph.kernels[result.kernels.back()].channels > 1) return inputs.rasters.data();
  for (const Inputs::Entry& entry : inputs.entries) {
    const OpenedInput& input = inputs.rasters[entry.raster];
    const bool is_of_a_stack = opened.wiring.readings[entry.reading].is_stack && result.layers == 1;
    if (entry.input.band == Input::all_bands && input.raster.bands.size() == result.layers &&
        !is_of_a_stack)
      return &input;
  }
  return nullptr;
}

/// A copy of scaled integers stores the same integers, with their scale and offset.
void keep_packing(const Graph& graph, const Graph::Output& result, const Output& output,
                  std::vector<Band>& bands) {
  const std::optional<Graph::Packing>& first = graph.values[result.values[0]].packing;
  const auto is_alike = [&](std::size_t value) {
    const std::optional<Graph::Packing>& own = graph.values[value].packing;
    return own && own->type == first->type && own->nodata == first->nodata;
  };
  if (!first || output.type || output.nodata || !std::ranges::all_of(result.values, is_alike))
    return;
  auto value = result.values.begin();
  for (Band& band : bands) {
    const Graph::Packing& packing = graph.values[*value++].packing.value();
    band.type = packing.type;
    band.scale = packing.scale;
    band.offset = packing.offset;
    band.has_mask = output.mask || !packing.nodata;
    band.nodata = band.has_mask ? std::nullopt : std::optional<NoData>(*packing.nodata);
  }
}

/// A copy of cells that nothing marks as missing gets a marker only once one turns out to be. Where
/// a mask would need a file of its own, a spare nodata value is tried first.
void avoid_mask(const OpenedJob& opened, const Graph::Output& result, const ResolvedOutput& target,
                std::vector<Band>& bands) {
  const auto has_mask = [&](std::size_t value) { return opened.graph.values[value].has_mask; };
  const bool needs_marker = !opened.can_add_masks() || opened.cutline || target.has_missing_cells ||
                            std::ranges::any_of(result.values, has_mask);
  if (needs_marker && holds_a_mask(target.settings)) return;
  for (Band& band : bands) {
    band.has_mask = false;
    if (needs_marker) band.nodata = spare_value(band.type);
  }
}

/// Every number of the type may be a value, since a tile has alpha for what is missing.
OutputLayout layout_of_tiles(const OpenedJob& opened, const Delivery& delivery,
                             std::size_t output) {
  const Graph::Output& result = opened.graph.outputs_of(delivery.group)[output];
  Output settings = delivery.outputs[output].settings;
  settings.mask = !settings.nodata && !opened.graph.is_picture(result);
  if (settings.encoding) settings.type = PixelType::float32;
  const std::int64_t side = tile_format_of(settings).value().side;
  OutputLayout layout{
      {.grid = cropped(opened.inputs.grid(), delivery.window),
       .bands = output_bands(opened.graph, result, settings, true, Precision::float32),
       .block = {side, side},
       .metadata = provenance(opened, output)}};
  if (result.joins_groups && result.layers > 1)
    fail(ErrorKind::usage, "{} would hold a map for each group; put {} in its path",
         settings.name(), date_mark);
  TilePainter::check(layout.raster, settings);
  layout.format.tiff.is_compressed = true;
  layout.format.tiff.overviews =
      1 +
      static_cast<int>(std::bit_width(static_cast<std::uint64_t>(delivery.window.width / side)));
  return layout;
}

OutputLayout layout_of(const OpenedJob& opened, const Delivery& delivery, std::size_t output,
                       Precision precision) {
  const ResolvedOutput& target = delivery.outputs[output];
  if (target.is_web_tiles) return layout_of_tiles(opened, delivery, output);
  Graph::Output result = opened.graph.outputs_of(delivery.group)[output];
  std::optional<Raster> consumed;
  if (result.consumption) {
    const auto is_wide_source = std::bind_front(&Graph::is_wide_source, &opened.graph);
    bool is_wide = std::ranges::any_of(result.values, is_wide_source);
    for (const Graph::Group& group : *opened.graph.groups)
      is_wide = is_wide || std::ranges::any_of(group.outputs[output].values, is_wide_source);
    consumed = raster_to_reduce(delivery.window.size(), result.values.size(),
                                is_wide ? Precision::float64 : precision);
    if (target.is_table) return {*consumed, {}, consumed};
    result.values = result.consumption->results;
  }
  const Size square = opened.square_of(output);
  Grid grid = cropped(opened.inputs.grid(), delivery.window);
  if (consumed) grid = coarsened(grid, square);
  grid.size = {divide_up(grid.size.width, square.width),
               divide_up(grid.size.height, square.height)};
  // The digits that one output asks for do not widen the type of another.
  if (!opened.graph.wide_type && !opened.graph.takes_counts && !opened.job.resources.precision)
    precision = Precision::float32;
  Raster raster{
      grid, output_bands(opened.graph, result, target.settings, target.declares_nodata, precision),
      intersection({0, 0, 512, 512}, whole(grid.size)).size()};
  if (!target.is_path() || is_job_file(target.settings)) return {raster, {}, consumed};
  keep_packing(opened.graph, result, target.settings, raster.bands);
  if (raster.bands[0].has_mask && !target.settings.mask)
    avoid_mask(opened, result, target, raster.bands);
  const OutputFormat format = format_for(target, raster, delivery.resumes);
  raster.block = format.tiff.block;
  raster.metadata = provenance(opened, output);
  raster.metadata.insert(target.metadata.begin(), target.metadata.end());
  if (const OpenedInput* input = input_alike(opened, result)) keep_meanings(input->raster, raster);
  if (format.driver == "netCDF") add_time_axis(raster);
  if (result.kernels.size() > 1 || !opened.graph.kernels[result.kernels[0]].file->is_copy)
    rename_variable(opened.graph.values[result.values[0]].name, raster.bands);
  // Many drivers drop a band's unit when they copy it, but keep its metadata.
  for (Band& band : raster.bands) {
    if (format.copy_options && !band.unit.empty()) band.metadata["units"] = band.unit;
  }
  return {raster, format, consumed};
}

}  // namespace

std::uint64_t OutputLayout::bytes() const {
  Bytes total;
  for (int level = 0; level <= format.tiff.overviews; ++level) {
    total += Bytes(raster.bands.size() * size_of(raster.bands[0].type)) *
             overview_size(raster.grid.size, level).area();
  }
  return total.count();
}

std::vector<OutputLayout> lay_out(const OpenedJob& opened, const Delivery& delivery,
                                  std::optional<Precision> precision) {
  if (!precision) precision = preferred_precision(opened.graph, opened.job.resources);
  std::vector<OutputLayout> layouts;
  while (layouts.size() < delivery.outputs.size())
    layouts.push_back(layout_of(opened, delivery, layouts.size(), *precision));
  return layouts;
}

}  // namespace rasterproc
