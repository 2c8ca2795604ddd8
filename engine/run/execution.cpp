#include "run/execution.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "core/location.hpp"
#include "core/parse.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/write/file_sink.hpp"
#include "job/input_warnings.hpp"
#include "pipeline/pipeline.hpp"
#include "resume/fingerprint.hpp"
#include "run/job_sweep.hpp"
#include "run/seam_check.hpp"
#include "run/temporary_folder.hpp"

namespace rasterproc {
namespace {

class Execution {
 public:
  Execution(const OpenedJob& opened, PlannedJob& planned, Device& device, RunContext& context)
      : opened_(opened), plan_(planned.plan), device_(device), context_(context) {
    for (const OutputLayout& layout : planned.layouts) {
      Destination& sink = *sinks_.emplace_back(open_destination(sinks_.size(), layout));
      outputs_.push_back({&sink, &finished_.emplace_back(sink.restored().moved_to(opened.window))});
    }
    if (const auto saving = saving_of_levels(planned))
      level_cells_ =
          opened.levels->lay_out(opened, opened.window, plan_.summary().precision, saving);
  }

  Outcome run() {
    const Stopwatch working;
    has_resumed_ = finished_cells() > 0;
    try {
      return compute_and_publish();
    } catch (const Error& error) {
      const Job& job = opened_.job;
      const bool may_keep = (job.resume || job.keeps_unfinished) && opened_.is_between_paths();
      if (!has_resumed_ &&
          !(may_keep && is_worth_keeping(error, working.seconds()) && finished_cells() > 0))
        throw;
      if (dynamic_cast<const InputChanged*>(&error) != nullptr) throw;
      for (const auto& sink : sinks_) sink->keep();
      opened_.levels->keep();
      fail(error.kind(),
           "{}\n{}% is done and kept: to go on from there, run the same job with `--resume`",
           error.what(), 100 * finished_cells() / total_cells());
    }
  }

 private:
  std::unique_ptr<Destination> open_destination(std::size_t index, const OutputLayout& layout) {
    const ResolvedOutput& output = opened_.outputs[index];
    if (!output.is_path()) return output.borrow(layout.raster, context_);
    FileOrigin origin{[this](const Location& file) { return opened_.reads(file); },
                      [this, index, &layout](std::string_view release) {
                        return journal_fingerprint(opened_, index, layout, plan_.summary(),
                                                   release);
                      },
                      opened_.job.resume, opened_.job.temp_dir, opened_.is_for_one_file};
    return std::make_unique<FileSink>(output.settings, layout.format, layout.raster,
                                      std::move(origin), context_);
  }

  /// Levels lie in the first output's unfinished folder, unless the job has a temporary one.
  [[nodiscard]] std::optional<LevelStore::Saving> saving_of_levels(
      const PlannedJob& planned) const {
    const Job& job = opened_.job;
    if (opened_.graph.levels.empty() || !opened_.is_between_paths()) return std::nullopt;
    const Location folder =
        std::filesystem::absolute(unfinished_folder(opened_.outputs[0].name, job.temp_dir));
    std::string all =
        fmt::format("{} {} {}", folder, plan_.summary().device.name, plan_.summary().device.driver);
    for (std::size_t i = 0; i < sinks_.size(); ++i)
      all += job_identity(opened_, i, planned.layouts[i]);
    return {{job.temp_dir.empty() ? folder : Location(job.temp_dir), hash_of(all), job.resume}};
  }

  Outcome compute_and_publish() {
    context_.report(plan_.summary());
    report_progress();
    const auto report = [this] { report_progress(); };
    const auto is_finished = [](const BlockSet& blocks) { return blocks.full(); };
    if (!std::ranges::all_of(finished_, is_finished))
      opened_.levels->make(opened_, opened_.window, plan_.target(), device_, context_, report);
    sweep_planned(outputs_, opened_, plan_, device_, context_, {&nodata_scan_, report, &record_});
    level_cells_ =
        std::min(level_cells_, opened_.levels->saved_cells());  // finished outputs have needed none
    report_progress();
    opened_.check_inputs_unchanged();
    if (record_.replans > 0) plan_.warn_of_waste(context_);
    warn_about_cells();
    const Stopwatch committing;
    finish_files();
    context_.check_stop();
    for (const auto& sink : sinks_) sink->publish();
    record_.totals.write_seconds += committing.seconds();
    return outcome();
  }

  /// Finishes every file first, so that whatever can fail does so before any is published.
  void finish_files() {
    std::set<Location> all;
    for (const auto& sink : sinks_) {
      for (const Location& file : sink->finish(plan_.most_threads())) {
        if (all.insert(std::filesystem::weakly_canonical(file)).second) continue;
        fail(ErrorKind::usage,
             "two outputs need a file {}; give them names that differ before the extension", file);
      }
    }
  }

  [[nodiscard]] std::int64_t total_cells() const {
    return level_cells_ + opened_.window.area() * std::ssize(finished_);
  }

  [[nodiscard]] std::int64_t finished_cells() const {
    std::int64_t cells = level_cells_ > 0 ? opened_.levels->saved_cells() : 0;
    for (const BlockSet& blocks : finished_) cells += blocks.cells();
    return cells;
  }

  void report_progress() { context_.report(Progress{finished_cells(), total_cells()}); }

  void warn_about_cells() {
    const bool is_whole = !has_resumed_ && !opened_.job.is_part;
    for (std::size_t i = 0; i < record_.totals.cells.size(); ++i) {
      const auto [valid, moved] = record_.totals.cells[i];
      const std::string& name = opened_.outputs[i].name;
      if (valid == 0 && is_whole) context_.warn("{} has no valid cell", name);
      if (moved == 0) continue;
      context_.warn(
          "{}: {} would have had the nodata value {}, and got the nearest other value instead; to "
          "avoid that, choose another `--nodata` or `--ot`",
          name, counted(static_cast<std::size_t>(moved), "valid cell"),
          nodata_text(sinks_[i]->raster().bands[0].nodata));
    }
  }

  [[nodiscard]] Outcome outcome() const {
    using Activity = Timeline::Activity;
    CellCounts cells;
    for (const CellCounts& each : record_.totals.cells) cells += each;
    return {.tiles_computed = record_.totals.tiles,
            .tiles_skipped = record_.totals.tiles_skipped,
            .blocks_decoded = record_.totals.blocks_decoded,
            .replans = record_.replans,
            .launches = record_.usage.timeline.launches(),
            .peak_device_bytes = record_.usage.peak_bytes,
            .seconds = {.read = record_.totals.read_seconds,
                        .upload = record_.usage.timeline.seconds(Activity::upload),
                        .kernel = record_.usage.timeline.seconds(Activity::kernel),
                        .download = record_.usage.timeline.seconds(Activity::download),
                        .write = record_.totals.write_seconds,
                        .overlap = record_.usage.timeline.overlap_seconds(),
                        .longest_launch = record_.usage.timeline.longest_launch_seconds()},
            .valid_cells = cells.valid};
  }

  const OpenedJob& opened_;
  DevicePlan& plan_;
  Device& device_;
  RunContext& context_;
  std::vector<std::unique_ptr<Destination>> sinks_;
  std::deque<BlockSet> finished_;
  std::vector<SweepOutput> outputs_;
  UndeclaredNodataScan nodata_scan_{opened_.inputs, context_};
  SweepRecord record_{opened_.stored->usage};
  std::int64_t level_cells_ = 0;  ///< Those that are swept for coarser levels, before the outputs'.
  bool has_resumed_ = false;
};

}  // namespace

// A job that fails sooner keeps nothing: it is quickly done again, and the disk may be full.
bool is_worth_keeping(const Error& error, double seconds_worked) {
  constexpr double least_seconds = 10;
  return dynamic_cast<const InputChanged*>(&error) == nullptr &&
         (error.kind() == ErrorKind::cancelled || seconds_worked >= least_seconds);
}

Plan try_out(const OpenedJob& opened, Device& device, JobContext& context) {
  for (const ResolvedOutput& output : opened.outputs) {
    if (!output.is_path()) continue;
    std::error_code absent;
    const bool was_begun = exists(unfinished_folder(output.name, opened.job.temp_dir), absent);
    const auto is_input = [&](const Location& file) { return opened.reads(file); };
    AtomicOutput(output.name, output.settings.overwrite, is_input, opened.job.temp_dir)
        .keep(was_begun);
  }
  check_temporary_space(opened, context);
  return plan_job(opened, device, context, true).plan.summary();
}

Outcome execute(const OpenedJob& opened, PlannedJob& planned, Device& device, RunContext& context) {
  if (opened.job.check) check_for_seams(opened, planned.plan, device, context);
  return Execution(opened, planned, device, context).run();
}

}  // namespace rasterproc
