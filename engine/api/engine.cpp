#include "rasterproc/engine.hpp"

#include <algorithm>
#include <future>

#include "api/engine_state.hpp"
#include "core/location.hpp"
#include "core/stopwatch.hpp"
#include "device/driver/installation.hpp"
#include "drivers/per_file.hpp"
#include "drivers/with_opened.hpp"
#include "io/publish/atomic_output.hpp"
#include "job/validation.hpp"
#include "options/job_file.hpp"
#include "os/files.hpp"
#include "os/system.hpp"
#include "plan/target.hpp"
#include "raster/borrowed.hpp"
#include "run/earlier_phases.hpp"
#include "run/execution.hpp"
#include "run/temporary_folder.hpp"

namespace rasterproc {
namespace {

bool writes_job_file(const Job& job) {
  return std::ranges::any_of(job.chains,
                             [](const Chain& chain) { return is_job_file(chain.output); });
}

Report plan_only(OpenedJob& opened, Device& device, RunContext& context) {
  if (opened.is_per_file()) return run_per_file(opened, device, context, false);
  return {plan_job(opened, device, context).plan.summary(), std::nullopt, context.warnings()};
}

Report compute(OpenedJob& opened, Device& device, RunContext& context) {
  const Stopwatch working;
  try {
    if (opened.is_per_file()) return run_per_file(opened, device, context, true);
    // Operations take long, so whatever would refuse the job gets its turn before them.
    if (!opened.stages.all.empty()) context.report(try_out(opened, device, context));
    run_earlier_phases(opened, device, context);
    PlannedJob planned = plan_job(opened, device, context, true);
    const Outcome outcome = execute(opened, planned, device, context);
    return {planned.plan.summary(), outcome, context.warnings()};
  } catch (const Error& error) {
    if (!is_worth_keeping(error, working.seconds()) || !opened.stored->keep()) throw;
    fail(error.kind(),
         "{}\nThe finished operations are kept in {}, for the same job with `--resume`",
         error.what(), temporary_folder_of(opened));
  }
}

/// The job is planned first, so that a file holds only one that can run.
Report write_job_file(OpenedJob& opened, Device& device, RunContext& context) {
  const Job& job = opened.job;
  const Output& output = std::ranges::find_if(job.chains, [](const Chain& chain) {
                           return is_job_file(chain.output);
                         })->output;
  if (opened.is_per_file())
    fail(ErrorKind::usage, "a job file holds the whole mosaic, so its name cannot have {} in it",
         name_mark);
  refuse_operations(opened.graph, "a job file");
  const std::string text = job_file_text(job, output.name());
  const Plan plan = plan_job(opened, device, context).plan.summary();
  AtomicOutput file(
      output.name(), output.overwrite, [&](const Location& path) { return opened.reads(path); },
      job.temp_dir);
  file.clear();
  with_error_prefix(ErrorKind::output, "cannot write " + output.name(), [&] {
    os::File made(file.file());
    made.write(0, std::as_bytes(std::span(text)));
    made.close();
  });
  file.prepare(output.sync);
  file.publish(context);
  return {plan, Outcome{}, context.warnings()};
}

}  // namespace

Engine::State::State(const std::string& wanted) : devices_(wanted) {
  prepare_for_drivers();  // here, since it may set a variable, and the device starts on a thread
}

Report Engine::State::take_job(const Job& job, const Callbacks& callbacks, bool is_to_run,
                               const Work& work) {
  os::refuse_if_forked();
  // The future's destructor waits, since a process that exits while a driver starts may crash.
  std::future<void> starting;
  if (!is_started_.exchange(true)) {
    const DefaultRounding inherited_by_the_driver;
    starting = std::async(std::launch::async, [this] { devices_.start(); });
  }
  return with_opened(job, callbacks, [&](OpenedJob& opened, RunContext& context) {
    if (is_to_run) opened.stamp_inputs();
    if (is_to_run && starting.valid()) opened.start_decoding();
    Report report;
    devices_.with_fallback(opened, context,
                           [&](Device& device) { report = work(opened, device, context); });
    return report;
  });
}

Engine::Engine(const std::string& device) : state_(std::make_unique<State>(device)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Report Engine::plan(const Job& job, const Callbacks& callbacks) {
  return state_->take_job(job, callbacks, false, plan_only);
}

Report Engine::run(const Job& job, const Callbacks& callbacks) {
  const Stopwatch running;
  const bool computes = !writes_job_file(job);
  Report report = state_->take_job(job, callbacks, computes, computes ? compute : write_job_file);
  report.outcome.value().seconds.total = running.seconds();
  return report;
}

Outline outline(const Job& job) {
  return with_opened(job, {}, [&](const OpenedJob& opened, const RunContext& context) {
    const Size raster = opened.inputs.grid().size;
    Outline result{
        raster,
        opened.window,
        opened.stages.all.empty() ? opened.graph.reach : Halo{raster.width, raster.height},
        {},
        context.warnings(),
        opened.uses_ground(),
        opened.graph.period > 0};
    const Precision precision = preferred_precision(opened.graph, job.resources);
    for (std::size_t output = 0; output < opened.outputs.size(); ++output)
      result.outputs.push_back(info_of(lay_out(opened, output, precision).raster));
    return result;
  });
}

std::string_view version() { return RASTERPROC_VERSION; }

}  // namespace rasterproc
