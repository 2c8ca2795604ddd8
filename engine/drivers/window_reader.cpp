#include "drivers/window_reader.hpp"

#include <deque>

#include "core/pixel_type.hpp"
#include "io/read/regrid.hpp"
#include "raster/borrowed.hpp"
#include "raster/edges.hpp"
#include "raster/overviews.hpp"
#include "run/earlier_phases.hpp"
#include "run/job_sweep.hpp"
#include "run/planned_job.hpp"
#include "run/temporary_folder.hpp"

namespace rasterproc {

WindowReader::WindowReader(const Job& job, const Opening& opening, DeviceChoice devices,
                           RunContext::Respell respell)
    : devices_(std::move(devices)),
      context_({}, std::move(respell)),
      opened_(job, context_, opening),
      nodata_scan_(opened_.inputs, context_) {
  opened_.stamp_inputs();
  for (OpenedInput& input : opened_.inputs.rasters) keep_blocks(input, opened_.inputs.cache);
}

void WindowReader::get_ready(JobContext& caller) {
  const std::scoped_lock lock(mutex_);
  if (target_) return;
  devices_.with_fallback(opened_, context_, [&](Device& device) {
    check_temporary_space(opened_, context_);
    run_earlier_phases(opened_, device, caller);
    const Target target = plan_job(opened_, device, context_).plan.target();
    opened_.levels->make(opened_, opened_.window, target, device, caller);
    target_ = target;
  });
}

// To look at the files takes as long as to compute a small window, so it is done once a second.
void WindowReader::check_inputs(const Rect& window) {
  context_.check_stop();
  const std::scoped_lock lock(mutex_);
  if (since_checked_.seconds() < 1) return;
  const Rect cells = opened_.cells_read(window);
  for (const OpenedInput& input : opened_.inputs.rasters) input.check_files_unchanged(cells);
  since_checked_ = {};
}

void WindowReader::read(const Rect& window, const std::vector<Raster>& outputs,
                        std::span<const View> views, RunContext& caller) {
  get_ready(caller);
  const Rect cells = moved(window, opened_.window.x, opened_.window.y);
  check_inputs(cells);

  const Size block = intersection({0, 0, 512, 512}, whole(window.size())).size();
  std::deque<BorrowedSink> sinks;
  std::deque<BlockSet> finished;
  std::vector<SweepOutput> ends;
  for (const Raster& output : outputs) {
    const std::span own = views.first(output.bands.size() + (output.bands[0].has_mask ? 1 : 0));
    views = views.subspan(own.size());
    sinks.emplace_back(Raster{{window.size()}, output.bands, block},
                       sink_into({own.begin(), own.end()}), nullptr);
    ends.push_back({&sinks.back(), &finished.emplace_back(BlockGrid(cells, block))});
  }
  sweep_window(ends, opened_, target_.value(), *context_.device, caller,
               {&nodata_scan_, [&] {
                  caller.report(Progress{finished.back().cells(), window.area()});
                }});
  caller.report(Progress{window.area(), window.area()});
}

std::pair<Job, Opening> overview_job(const OpenedJob& full, int overview) {
  const int shrink = 1 << overview;
  const Rect& window = full.window;
  const Size size = overview_size(window.size(), overview);
  // The cells are counted from the window's corner, and go on round it, where kernels see them.
  const Point before{divide_up(window.x, shrink), divide_up(window.y, shrink)};
  const Size rest = overview_size(
      {full.inputs.grid().size.width - window.x, full.inputs.grid().size.height - window.y},
      overview);
  Grid grid = coarsened(
      cropped(full.inputs.grid(), moved(window, -before.x * shrink, -before.y * shrink)), shrink);
  grid.size = {before.x + rest.width, before.y + rest.height};

  Job job = full.job;
  job.window = Rect{before.x, before.y, size.width, size.height};
  job.bbox.reset();
  job.bbox_crs.clear();
  job.is_part = true;
  const auto may_be_classes = [](const Band& band) {
    return !is_floating(band.type) && band.scale == 1 && band.offset == 0;
  };
  const bool picks = !full.uses_ground() && std::ranges::any_of(full.inputs.bands, may_be_classes);
  for (Input& input : job.inputs) {
    if (input.resampling != Resampling::nearest && input.resampling != Resampling::mode)
      input.resampling = picks && !input.resampling ? Resampling::nearest : Resampling::average;
  }
  return {job, {.overview = grid, .shrink = shrink}};
}

}  // namespace rasterproc
