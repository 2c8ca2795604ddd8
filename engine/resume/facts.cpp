#include "resume/facts.hpp"

#include <fmt/ranges.h>

#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

/// All the job's, in order, but for those of other groups.
std::set<const OpenedInput*> rasters_of(const Result& result) {
  std::set<const OpenedInput*> rasters;
  for (const Inputs::Entry& entry : result.opened.inputs.entries) {
    if (entry.serves(result.delivery.group))
      rasters.insert(&result.opened.inputs.rasters[entry.raster]);
  }
  return rasters;
}

}  // namespace

std::vector<std::string> input_stamps(const Result& result, DatasetFiles::AuxSummary summary) {
  const Inputs& inputs = result.opened.inputs;
  const Rect cells = result.delivery.is_one_of_many
                         ? result.opened.cells_read(result.delivery.window)
                         : whole(inputs.grid().size);
  const auto stamp_of = [&](const OpenedInput& raster) -> std::string {
    if (!result.opened.uses_only_files()) return "borrowed";
    if (raster.set) return raster.set->stamp_under(cells);
    if (summary == settings_in_aux && !raster.stamp.empty()) return raster.stamp;
    return raster.files.change_stamp(raster.reads_overviews, summary);
  };
  std::map<std::size_t, std::string> of_rasters;
  std::vector<std::string> stamps;
  for (const Inputs::Entry& entry : inputs.entries) {
    if (!entry.serves(result.delivery.group)) continue;
    const auto [stamp, is_new] = of_rasters.try_emplace(entry.raster);
    if (is_new) stamp->second = stamp_of(inputs.rasters[entry.raster]);
    stamps.push_back(stamp->second);
  }
  if (const std::optional<std::size_t> own = result.delivery.own_file)
    stamps[0] += "on top: " + inputs.rasters[0].set->members()[*own].stamp;
  return stamps;
}

std::string remote_versions(const Result& result) {
  std::string text;
  for (const OpenedInput* input : rasters_of(result))
    text += input->origin ? input->origin->remote_version() : "";
  return text;
}

std::string wiring_of(const Result& result) {
  std::string text;
  for (const std::size_t step : result.of_graph().steps) {
    for (const auto& [is_from_step, index, plane] : result.opened.wiring.steps[step].inputs)
      text += fmt::format("{} {} {},", is_from_step, index, plane);
  }
  return text;
}

std::string corner_of(const Result& result) {
  const Grid grid = cropped(result.opened.inputs.grid(), result.delivery.window);
  return fmt::format("{:.12g}", fmt::join(grid.transform.value_or(GeoTransform{}), " "));
}

std::string surroundings_of(const Result& result) {
  const Rect& window = result.delivery.window;
  const Rect read = moved(result.opened.cells_read(window), -window.x, -window.y);
  return fmt::format("{} {} {} {}", read.x, read.y, read.width, read.height);
}

std::string resampling_of(const Result& result) {
  std::string text;
  for (const OpenedInput* input : rasters_of(result))
    text += input->resampled_by ? to_string(*input->resampled_by) : ",";
  return text;
}

void describe_cutline(const Result& result, const std::function<void(std::string_view)>& take) {
  if (result.opened.cutline) result.opened.cutline->describe(result.delivery.window, take);
}

std::string storage_of(const Result& result) {
  const TiffSettings& tiff = result.layout.format.tiff;
  const Band& band = result.layout.raster.bands[0];
  return fmt::format("{} {} {} {} {} {} {} {}{}", to_string(band.type), nodata_text(band.nodata),
                     join(tiff.layout_options), join(tiff.codec_options), tiff.omits_missing,
                     tiff.is_cog, tiff.overviews, tiff.resampling == Resampling::nearest,
                     result.delivery.outputs[result.output].settings.stats ? " statistics" : "");
}

}  // namespace rasterproc
