#include "drivers/one_delivery.hpp"

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "core/urls.hpp"
#include "job/validation.hpp"
#include "options/job_file.hpp"
#include "run/writing.hpp"

namespace rasterproc {
namespace {

std::string stop_message(const std::vector<ResolvedOutput>& outputs) {
  if (!std::ranges::all_of(outputs, &ResolvedOutput::is_path))
    return "stopped; what is not a file may be written in part";
  return fmt::format("stopped; {} {} not written", join(names_of(outputs)),
                     outputs.size() == 1 ? "was" : "were");
}

Report run_with(PhaseRunner& runner, const OpenedJob& opened, Delivery& delivery, WorkFolder& work,
                RunContext& context) {
  ProgressShare earlier(context, opened.phases.earlier_cells());
  ProgressShare last(context, delivery.cells() + delivery.cells_of_later_groups());
  Plan plan;
  Outcome outcome = with_masks_where_needed(opened, delivery, work, [&] {
    PlannedOutputs planned(runner.sweeper(), delivery, context);
    plan = runner.with_phases(planned.summary());
    runner.begin(context);
    const auto measure = [&] {
      context.report(plan);
      runner.measure(earlier);
      return runner.numbers();
    };
    Writing writing(planned, work, measure, context);
    context.report(plan);
    const std::int64_t restored = writing.finished_cells();
    if (restored > 0) last.reach(restored);
    // A table is never restored, although it may need no sweep.
    if (restored < delivery.cells() ||
        std::ranges::any_of(delivery.outputs, &ResolvedOutput::is_table))
      runner.run(earlier);
    earlier.finish();

    Outcome own = writing.run(runner.sweeper(), last);
    plan = runner.with_phases(planned.summary());  // it has shrunk if the device ran out of memory
    return own;
  });
  outcome += runner.outcome();
  return {plan, outcome, context.warnings()};
}

}  // namespace

Report run_one_delivery(const OpenedJob& opened, const DeviceChoice& devices, RunContext& context) {
  Delivery delivery = opened.delivery();
  delivery.is_written = true;
  context.stop_message = stop_message(delivery.outputs);
  WorkFolder work(opened, delivery);
  Report report;
  try {
    devices.with_fallback(opened, context, [&](Device& device) {
      PhaseRunner runner(opened, device, context, &work);
      runner.saving_on_failure(context,
                               [&] { report = run_with(runner, opened, delivery, work, context); });
    });
  } catch (const Error& error) {
    const Progress progress = context.progress();
    if (!work.keep_after(error, progress.done_cells)) throw;
    fail(error.kind(),
         "{}\n{}% is done and kept: to go on from there, run the same job with `--resume`",
         error.what(), 100 * progress.done_cells / progress.total_cells);
  }
  work.finish();
  return report;
}

// The job is planned first, so that a file holds only one that can run.
Report write_job_file(const OpenedJob& opened, const DeviceChoice& devices, RunContext& context) {
  const Job& job = opened.job;
  const Output& output = std::ranges::find_if(job.chains, [](const Chain& chain) {
                           return is_job_file(chain.output);
                         })->output;
  if (opened.is_per_file())
    fail(ErrorKind::usage, "a job file holds the whole job, so its name cannot have {} in it",
         opened.file_mark());
  refuse_operations(opened.graph, "a job file");
  const std::string text = job_file_text(job, output.name());
  const bool is_secret = without_secrets(text) != text;
  if (is_secret && Location(output.name()).is_in_object_storage())
    fail(ErrorKind::usage,
         "{} would hold the query or password of a URL, so it must be private; write it to a disk",
         output.name());
  Plan plan;
  devices.with_fallback(opened, context, [&](Device& device) {
    plan = plan_whole_job(PhaseRunner(opened, device, context), context);
  });
  AtomicOutput file(
      output.name(), output.overwrite, [&](const Location& path) { return opened.reads(path); },
      job.temp_dir);
  if (is_secret) file.make_private();
  file.write_text(text);
  file.prepare(output.sync);
  file.publish(context);
  return {plan, Outcome{}, context.warnings()};
}

}  // namespace rasterproc
