#include "rasterproc/engine.hpp"

#include <algorithm>

#include "api/engine_state.hpp"
#include "core/stopwatch.hpp"
#include "device/driver/installation.hpp"
#include "drivers/one_delivery.hpp"
#include "drivers/open_job.hpp"
#include "drivers/per_file.hpp"
#include "options/job_file.hpp"
#include "os/system.hpp"
#include "raster/borrowed.hpp"
#include "run/planned_outputs.hpp"

namespace rasterproc {

Engine::State::State(const std::string& wanted) : devices_(wanted) {
  prepare_for_drivers();  // here, since it may set a variable, and the device starts on a thread
}

std::future<void> Engine::State::start() {
  os::refuse_if_forked();
  if (is_started_.exchange(true)) return {};
  const DefaultRounding inherited_by_the_driver;
  return std::async(std::launch::async, [this] { devices_.start(); });
}

Engine::Engine(const std::string& device) : state_(std::make_unique<State>(device)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Report Engine::plan(const Job& job, const Callbacks& callbacks) {
  const std::future<void> starting = state_->start();
  const auto work = [this](const OpenedJob& opened, RunContext& context) {
    Plan plan;
    state_->devices().with_fallback(opened, context, [&](Device& device) {
      plan = opened.is_per_file() ? plan_per_file(opened, device, context)
                                  : plan_whole_job(PhaseRunner(opened, device, context), context);
    });
    return Report{plan, std::nullopt, context.warnings()};
  };
  return with_opened(job, callbacks, {Opening::Purpose::outline}, work);
}

Report Engine::run(const Job& job, const Callbacks& callbacks) {
  using Purpose = Opening::Purpose;
  const Stopwatch running;
  const std::future<void> starting = state_->start();
  const bool writes_job_file =
      std::ranges::any_of(job.chains, [](const Chain& chain) { return is_job_file(chain.output); });
  const auto work = [&](const OpenedJob& opened, RunContext& context) {
    if (writes_job_file) return write_job_file(opened, state_->devices(), context);
    return opened.is_per_file() ? run_per_file(opened, state_->devices(), context)
                                : run_one_delivery(opened, state_->devices(), context);
  };
  const Purpose to_run = starting.valid() ? Purpose::first_run : Purpose::run;
  Report report = with_opened(job, callbacks, {writes_job_file ? Purpose::outline : to_run}, work);
  report.outcome.value().seconds.total = running.seconds();
  return report;
}

Measurement Engine::measure(Job job, const Rect& cells, const Callbacks& callbacks) {
  const std::future<void> starting = state_->start();
  job.is_part = true;
  const auto work = [this](const OpenedJob& opened, RunContext& context) {
    Measurement next;
    if (opened.measurements.most_lacking == 0) {
      if (std::ssize(opened.job.measurements) < opened.measurements.most_in_all) return next;
      fail(ErrorKind::usage, "the job has nothing more to measure");
    }
    state_->devices().with_fallback(opened, context, [&](Device& device) {
      ProgressShare progress(context, opened.phases.earlier_cells());
      next = PhaseRunner(opened, device, context).measure_part(progress);
      progress.finish();
    });
    return next;
  };
  return with_opened(job, callbacks, {.purpose = Opening::Purpose::measure, .part = cells}, work);
}

bool reads_file(const Job& job, const std::string& path) {
  const auto work = [&](const OpenedJob& opened, const RunContext&) { return opened.reads(path); };
  return with_opened(job, {}, {Opening::Purpose::outline}, work);
}

Outline outline(const Job& job) {
  const auto work = [](const OpenedJob& opened, const RunContext& context) {
    const Size raster = opened.inputs.grid().size;
    Outline result{raster,
                   opened.window,
                   opened.graph.operation() == nullptr ? opened.graph.reach
                                                       : Halo{raster.width, raster.height},
                   {},
                   context.warnings(),
                   opened.uses_ground(),
                   opened.graph.period > 0,
                   opened.measurements.most_lacking};
    for (const OutputLayout& layout : lay_out(opened, opened.delivery()))
      result.outputs.push_back(info_of(layout.raster));
    for (std::size_t i = 0; i < result.outputs.size(); ++i) {
      if (opened.outputs[i].is_table) result.outputs[i].bands.clear();
    }
    return result;
  };
  return with_opened(job, {}, {Opening::Purpose::outline}, work);
}

}  // namespace rasterproc
