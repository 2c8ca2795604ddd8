#include "run/sweep_record.hpp"

#include <algorithm>

namespace rasterproc {

Outcome SweepRecord::outcome() const {
  using Activity = Timeline::Activity;
  CellCounts cells;
  for (const CellCounts& each : totals.cells) cells += each;
  return {.tiles_computed = totals.tiles,
          .tiles_skipped = totals.tiles_skipped,
          .blocks_decoded = totals.blocks_decoded,
          .replans = replans,
          .launches = usage.timeline.launches(),
          .peak_device_bytes = usage.peak_bytes,
          .seconds = {.read = totals.read_seconds,
                      .upload = usage.timeline.seconds(Activity::upload),
                      .kernel = usage.timeline.seconds(Activity::kernel),
                      .download = usage.timeline.seconds(Activity::download),
                      .write = totals.write_seconds,
                      .overlap = usage.timeline.overlap_seconds(),
                      .longest_launch = usage.timeline.longest_launch_seconds()},
          .valid_cells = cells.valid};
}

void operator+=(Outcome& total, const Outcome& more) {
  total.tiles_computed += more.tiles_computed;
  total.tiles_skipped += more.tiles_skipped;
  total.blocks_decoded += more.blocks_decoded;
  total.replans += more.replans;
  total.launches += more.launches;
  total.valid_cells += more.valid_cells;
  for (const BandStatistics& band : more.statistics)
    total.statistics.insert(
        std::ranges::upper_bound(total.statistics, band.output, {}, &BandStatistics::output), band);
  total.peak_device_bytes = std::max(total.peak_device_bytes, more.peak_device_bytes);
  for (double Seconds::*stage : {&Seconds::read, &Seconds::upload, &Seconds::kernel,
                                 &Seconds::download, &Seconds::write, &Seconds::overlap})
    total.seconds.*stage += more.seconds.*stage;
  total.seconds.longest_launch =
      std::max(total.seconds.longest_launch, more.seconds.longest_launch);
}

}  // namespace rasterproc
