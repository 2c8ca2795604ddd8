#include "run/planned_outputs.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "core/urls.hpp"
#include "io/publish/atomic_output.hpp"
#include "os/folders.hpp"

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

/// The share of the blocks that a consumer has no use for, from a sample of them.
double unneeded_share(const Consumer& consumer, const BlockGrid& blocks) {
  constexpr std::int64_t samples = 499;  // a prime, so that they seldom line up in columns
  int unneeded = 0;
  for (std::int64_t i = 0; i < std::min(samples, blocks.count()); ++i)
    unneeded +=
        consumer.may_need(blocks[blocks.count() > samples ? i * blocks.count() / samples : i]) ? 0
                                                                                               : 1;
  return unneeded / static_cast<double>(std::min(samples, blocks.count()));
}

std::vector<FileLoad> output_loads(const OpenedJob& opened,
                                   const std::vector<OutputLayout>& layouts) {
  std::vector<FileLoad> loads;
  for (const OutputLayout& layout : layouts) {
    const Consumer* consumer = opened.consumers[loads.size()].get();
    FileLoad& load = loads.emplace_back(output_load(layout));
    if (opened.outputs[loads.size() - 1].is_web_tiles) {
      // A tile's ancestors are not aligned with the window, so some wait along each panel's side.
      const auto canvas_bytes = static_cast<std::uint64_t>(4 * layout.raster.block.area());
      const std::int64_t rows = load.blocks(opened.window).down().count();
      load.codec_bytes = 10 * canvas_bytes + mib;
      load.table_bytes = 8 * mib + canvas_bytes * static_cast<std::uint64_t>(
                                                      opened.window.width > 1 << 14 ? rows : 8);
    }
    if (!layout.consumed) continue;
    const std::uint64_t own = consumer != nullptr
                                  ? consumer->index_bytes()
                                  : load.table_bytes + 2 * load.block_bytes + load.codec_bytes;
    load = consumer_load(*layout.consumed, opened.allowance_bytes() + own);
    if (consumer != nullptr)
      load.unneeded_share = unneeded_share(*consumer, load.blocks(opened.window));
  }
  return loads;
}

/// Refuses files that cannot fit. A compressed one may be of almost any size, and is let through.
std::vector<OutputLayout> fitting_on_disk(std::vector<OutputLayout> layouts,
                                          const Delivery& delivery, const Location& temp_dir) {
  std::map<std::uintmax_t, Bytes> needed_by_disk;  // its capacity tells one disk from another
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    const ResolvedOutput& output = delivery.outputs[i];
    const TiffSettings& tiff = layouts[i].format.tiff;
    if (!delivery.is_written || !output.is_path() || output.is_table || tiff.is_compressed ||
        tiff.omits_missing)
      continue;
    const Location unfinished = partial_folder(output.name, temp_dir);
    std::error_code unknown;
    const std::filesystem::space_info disk =
        std::filesystem::space(unfinished.parent_path(), unknown);
    if (unknown || disk.capacity == 0) continue;
    Bytes room(disk.available);
    for (const Location& file : os::entries_below(unfinished)) {
      if (std::filesystem::is_regular_file(file, unknown))
        room += Bytes(std::filesystem::file_size(file, unknown));
    }
    const Bytes needed = needed_by_disk[disk.capacity] += Bytes(layouts[i].bytes());
    if (needed <= room) continue;
    fail(ErrorKind::output,
         "cannot write {}: the job needs {} on its disk, and {} is free; write a compressed "
         "GeoTIFF, as with `--compress`, or a part with `--window`",
         output.name, format_bytes(needed.count()), format_bytes(room.count()));
  }
  return layouts;
}

}  // namespace

PlannedOutputs::PlannedOutputs(const Sweeper& sweeper, const Delivery& wanted, JobContext& context)
    : opened(sweeper.opened()),
      products(sweeper.products()),
      delivery(wanted),
      layouts(fitting_on_disk(lay_out(opened, delivery, sweeper.precision()), delivery,
                              opened.job.temp_dir)),
      of_group(delivery.group ? std::optional(opened.graph.with_outputs(
                                    opened.graph.outputs_of(delivery.group)))
                              : std::nullopt),
      unclassified(of_group ? *of_group : opened.graph, delivery.window.size(),
                   layouts[0].consumed.value_or(layouts[0].raster).block),
      request{unclassified.graph(), delivery.window, delivery.resources, opened.cutline.get(),
              delivery.own_file},
      plan(sweeper.plan(request, unclassified.after(output_loads(opened, layouts)), context)) {}

Plan PlannedOutputs::summary() const {
  Plan summary = plan.summary();
  for (const OutputLayout& layout : layouts) {
    const ResolvedOutput& output = delivery.outputs[summary.outputs.size()];
    summary.outputs.push_back({without_secrets(output.name), output.is_table ? 0 : layout.bytes(),
                               layout.format.tiff.is_compressed || layout.format.copy_options});
  }
  summary.layers = opened.inputs.layer_names();
  for (std::vector<std::string>& names : summary.layers)
    std::ranges::transform(names, names.begin(), without_secrets);
  return summary;
}

Plan plan_whole_job(const PhaseRunner& runner, JobContext& context) {
  const Sweeper& sweeper = runner.sweeper();
  return runner.with_phases(
      PlannedOutputs(sweeper, sweeper.opened().delivery(), context).summary());
}

}  // namespace rasterproc
