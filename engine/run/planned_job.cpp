#include "run/planned_job.hpp"

#include <algorithm>
#include <limits>

#include "plan/output_bands.hpp"
#include "plan/target.hpp"
#include "run/provenance.hpp"

namespace rasterproc {
namespace {

FileLoad load_of(const BlockSource& source) {
  const Raster& raster = source.raster();
  return {raster.block, raster.block_bytes(), source.codec_bytes(), source.most_readers(),
          raster.part};
}

FileLoad load_of(const OutputLayout& layout) {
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

}  // namespace

OutputLayout lay_out(const OpenedJob& opened, std::size_t output, Precision precision) {
  const ResolvedOutput& target = opened.outputs[output];
  const Graph::Output& result = opened.graph.outputs[output];
  Raster raster{
      cropped(opened.inputs.grid(), opened.window),
      output_bands(opened.graph, result, target.settings, target.declares_nodata, precision),
      intersection({0, 0, 512, 512}, whole(opened.window.size())).size()};
  if (!target.is_path()) return {raster};
  const OutputFormat format = choose_format(target.settings, raster.grid.size, raster.bands);
  raster.block = format.tiff.block;
  raster.metadata = provenance(opened.graph, result);
  return {raster, format};
}

PlannedJob plan_job(const OpenedJob& opened, Device& device, JobContext& context) {
  const Job& job = opened.job;
  PlanRequest request{choose_target(opened.graph, job.resources, device.limits().info, context),
                      opened.inputs.grid().size, opened.window, job.resources, job.check};
  for (const OpenedInput& input : opened.inputs.rasters)
    request.sources.push_back(load_of(*input.source));
  std::vector<OutputLayout> layouts;
  for (std::size_t output = 0; output < opened.outputs.size(); ++output)
    request.sinks.push_back(
        load_of(layouts.emplace_back(lay_out(opened, output, request.target.precision))));
  return {std::move(layouts), DevicePlan(opened.graph, std::move(request), device, context)};
}

}  // namespace rasterproc
