#include "run/planned_job.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "core/fail.hpp"
#include "core/location.hpp"
#include "core/pixel_type.hpp"
#include "io/write/file_sink.hpp"
#include "job/provenance.hpp"
#include "options/job_file.hpp"
#include "plan/output_bands.hpp"
#include "plan/target.hpp"
#include "raster/overviews.hpp"

namespace rasterproc {
namespace {

FileLoad output_load(const OutputLayout& layout) {
  const Raster& raster = layout.raster;
  const TiffSettings& tiff = layout.format.tiff;
  FileLoad load{
      .block = raster.block, .block_bytes = raster.block_bytes(), .overviews = tiff.overviews};
  // Each piece of each block has an offset and a size, of which there are three copies at the end.
  load.table_bytes = (Bytes(64) * load.blocks(whole(raster.grid.size)).count()).count();
  if (tiff.is_compressed || tiff.overviews > 0 || raster.bands.size() > 1) {
    load.most_threads = std::numeric_limits<int>::max();
    // An encoder holds a block predicted and encoded, and tables that the highest levels enlarge.
    load.codec_bytes = (tiff.level > 9 ? 20 : 4) * load.block_bytes;
    if (std::ranges::count(tiff.codec_options, "COMPRESS=lzma") > 0) load.codec_bytes += 64 * mib;
  }
  return load;
}

/// Gives each band of an output what the same band of its input means.
void keep_meanings(const Raster& input, Raster& output) {
  if (output.bands.size() != input.bands.size()) return;
  output.metadata.insert(input.metadata.begin(), input.metadata.end());
  for (std::size_t band = 0; band < input.bands.size(); ++band) {
    output.bands[band].colour_meaning = input.bands[band].colour_meaning;
    output.bands[band].metadata = input.bands[band].metadata;
  }
}

/// A file that release 0.1.0 has begun keeps the tiles and the codec that were the defaults then.
OutputFormat format_for(const OpenedJob& opened, const ResolvedOutput& output,
                        const Raster& raster) {
  const bool is_of_0_1_0 = opened.job.resume && release_of_unfinished(output.name) == "0.1.0";
  const Size tile =
      fitting_tiff_tile(raster.grid.size, raster.bands.size() * size_of(raster.bands[0].type));
  return choose_format(output.settings, raster.grid.size, raster.bands,
                       is_of_0_1_0 ? usual_tiff_tile : tile, is_of_0_1_0);
}

/// The input whose bands an output has one for one, if there is such an input.
const OpenedInput* input_alike(const OpenedJob& opened, const Graph::Output& result) {
  const Inputs& inputs = opened.inputs;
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

/// Refuses files that cannot fit. A compressed one may be of almost any size, and is let through.
void check_disk_space(const OpenedJob& opened, const std::vector<OutputLayout>& layouts) {
  std::map<std::uintmax_t, Bytes> needed_by_disk;  // its capacity tells one disk from another
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    const ResolvedOutput& output = opened.outputs[i];
    const TiffSettings& tiff = layouts[i].format.tiff;
    if (!output.is_path() || tiff.is_compressed || tiff.omits_missing) continue;
    const Location unfinished = unfinished_folder(output.name, opened.job.temp_dir);
    std::error_code unknown;
    const std::filesystem::space_info disk =
        std::filesystem::space(unfinished.parent_path(), unknown);
    if (unknown || disk.capacity == 0) continue;
    Bytes room(disk.available);
    for (const auto& file : std::filesystem::recursive_directory_iterator(unfinished, unknown))
      room += Bytes(file.is_regular_file(unknown) ? file.file_size(unknown) : 0);
    const Bytes needed = needed_by_disk[disk.capacity] += Bytes(layouts[i].bytes());
    if (needed <= room) continue;
    fail(ErrorKind::output,
         "cannot write {}: the job needs {} on its disk, and {} is free; write a compressed "
         "GeoTIFF, as with `--compress`, or a part with `--window`",
         output.name, format_bytes(needed.count()), format_bytes(room.count()));
  }
}

PlannedJob plan_for(const OpenedJob& opened, const Target& target, Device& device,
                    JobContext& context, bool is_to_run) {
  const Job& job = opened.job;
  PlanRequest request{target,    opened.inputs.grid().size, opened.window, job.resources,
                      job.check, input_loads(opened)};
  std::vector<OutputLayout> layouts;
  for (const ResolvedOutput& output : opened.outputs) {
    const OutputLayout& layout =
        layouts.emplace_back(lay_out(opened, layouts.size(), target.precision));
    request.sinks.push_back(output_load(layout));
    request.outputs.push_back({output.name, layout.bytes(),
                               layout.format.tiff.is_compressed || layout.format.copy_options});
  }
  request.layers = opened.inputs.layer_names();
  request.operations = opened.stages.summaries;
  request.temporary_bytes =
      opened.stages.most_disk_bytes + most_level_bytes(opened, target.precision);
  if (is_to_run) check_disk_space(opened, layouts);
  return {std::move(layouts), DevicePlan(opened.graph, std::move(request), device, context)};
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

std::vector<FileLoad> input_loads(const OpenedJob& opened) {
  std::vector<FileLoad> loads;
  for (const std::size_t index : opened.rasters_read()) {
    const OpenedInput& input = opened.inputs.rasters[index];
    const BlockSource& source = *input.source;
    const Raster& raster = source.raster();
    loads.push_back({raster.block, raster.block_bytes(), source.codec_bytes(),
                     source.most_readers(), raster.part});
    loads.back().is_read_ahead = input.is_read_ahead();
  }
  for (const std::size_t value : opened.graph.sources) {
    if (!opened.graph.is_input(value))
      loads.push_back(load_of(opened.stages.shape_of(value).raster()));
  }
  // All the mosaics and stacks share one cache.
  const PartCache& cache = opened.inputs.cache;
  FileLoad& widest = *std::ranges::max_element(loads, {}, &FileLoad::most_threads);
  widest.codec_bytes += cache.bytes_per_thread();
  widest.table_bytes += cache.held_bytes();
  return loads;
}

FileLoad load_of(const Raster& scratch) {
  return {scratch.block, scratch.block_bytes(), 3 * scratch.block_bytes(),
          std::numeric_limits<int>::max()};
}

OutputLayout lay_out(const OpenedJob& opened, std::size_t output, Precision precision) {
  const ResolvedOutput& target = opened.outputs[output];
  const Graph::Output& result = opened.graph.outputs[output];
  // The digits that one output asks for do not widen the type of another.
  if (!opened.graph.wide_type && !opened.graph.takes_counts && !opened.job.resources.precision)
    precision = Precision::float32;
  Raster raster{
      cropped(opened.inputs.grid(), opened.window),
      output_bands(opened.graph, result, target.settings, target.declares_nodata, precision),
      intersection({0, 0, 512, 512}, whole(opened.window.size())).size()};
  if (!target.is_path() || is_job_file(target.settings)) return {raster};
  const OutputFormat format = format_for(opened, target, raster);
  raster.block = format.tiff.block;
  raster.metadata = provenance(opened, output);
  raster.metadata.insert(target.metadata.begin(), target.metadata.end());
  if (const OpenedInput* input = input_alike(opened, result)) keep_meanings(input->raster, raster);
  return {raster, format};
}

PlannedJob plan_job(const OpenedJob& opened, Device& device, JobContext& context, bool is_to_run) {
  const Graph& graph = opened.graph;
  Target target = choose_target(graph, opened.job.resources, device.limits().info, context);
  try {
    return plan_for(opened, target, device, context, is_to_run);
  } catch (const Error& error) {
    // A kernel that mixes float with real may build only in single precision.
    const bool is_double_for_an_output = target.precision == Precision::float64 &&
                                         !graph.wide_type && graph.wide_output &&
                                         !opened.job.resources.precision;
    if (error.kind() != ErrorKind::kernel || !is_double_for_an_output) throw;
  }
  target.precision = Precision::float32;
  PlannedJob planned = plan_for(opened, target, device, context, is_to_run);
  context.warn(
      "the {} output has only about 7 digits, because a kernel cannot be built in double precision",
      to_string(graph.wide_output.value()));
  return planned;
}

}  // namespace rasterproc
