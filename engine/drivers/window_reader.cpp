#include "drivers/window_reader.hpp"

#include <deque>
#include <tuple>

#include "core/pixel_type.hpp"
#include "drivers/open_job.hpp"
#include "raster/borrowed.hpp"
#include "raster/overviews.hpp"
#include "run/planned_outputs.hpp"

namespace rasterproc {

WindowReader::WindowReader(const Job& job, const Opening& opening, DeviceChoice devices,
                           RunContext::Respell respell)
    : devices_(std::move(devices)),
      context_({}, std::move(respell)),
      opened_(open_job(job, context_, opening)) {}

void WindowReader::get_ready(JobContext& caller) {
  const std::scoped_lock lock(mutex_);
  if (runner_) return;
  ProgressShare progress(caller, opened_->phases.earlier_cells());
  devices_.with_fallback(*opened_, context_, [&](Device& device) {
    auto runner = std::make_unique<PhaseRunner>(*opened_, device, context_);
    std::ignore = plan_whole_job(*runner, context_);
    runner->begin(context_);
    runner->run(progress);
    runner_ = std::move(runner);
  });
}

// To look at the files takes as long as to compute a small window, so it is done once a second.
void WindowReader::check_inputs(const Rect& window) {
  context_.check_stop();
  const std::scoped_lock lock(mutex_);
  if (since_checked_.seconds() < 1) return;
  const Rect cells = opened_->cells_read(window);
  for (const OpenedInput& input : opened_->inputs.rasters) input.check_files_unchanged(cells);
  since_checked_ = {};
}

void WindowReader::read(const Rect& window, const std::vector<Raster>& outputs,
                        std::span<const View> views, RunContext& caller) {
  ProgressShare progress(caller, window.area());
  get_ready(caller);
  const Rect cells = moved(window, opened_->window.x, opened_->window.y);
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
  SweepRecord record;
  runner_->sweeper().run({opened_->graph, cells, opened_->job.resources, opened_->cutline.get()},
                         ends, caller, record, [&] { progress.reach(finished.back().cells()); });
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
  Grid grid =
      coarsened(cropped(full.inputs.grid(), moved(window, -before.x * shrink, -before.y * shrink)),
                {shrink, shrink});
  grid.size = {before.x + rest.width, before.y + rest.height};

  Job job = full.job;
  job.window = Rect{before.x, before.y, size.width, size.height};
  job.bbox.reset();
  job.bbox_crs.clear();
  job.is_part = true;
  const auto may_be_classes = [](const Band& band) {
    return !is_floating(band.type) && band.scale == 1 && band.offset == 0;
  };
  const auto is_no_quantity = [](const Band& band) { return band.kind != ValueKind::quantity; };
  const bool picks = !full.uses_ground() && std::ranges::any_of(full.inputs.bands, may_be_classes);
  const bool must_pick = std::ranges::any_of(full.inputs.bands, is_no_quantity);
  for (Input& input : job.inputs) {
    if (!input.resampling || !picks_values(*input.resampling))
      input.resampling =
          must_pick || (picks && !input.resampling) ? Resampling::nearest : Resampling::average;
  }
  return {job, {.purpose = Opening::Purpose::windows, .overview = grid, .shrink = shrink}};
}

}  // namespace rasterproc
