#include "run/execution.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <thread>

#include "core/parse.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/write/file_sink.hpp"
#include "pipeline/pipeline.hpp"
#include "run/fingerprint.hpp"
#include "run/input_warnings.hpp"
#include "run/job_sweep.hpp"
#include "run/seam_check.hpp"

namespace rasterproc {
namespace {

/// What DevicePlan::shrink is given after each failure in a row. The last is the smallest plan.
constexpr std::array shares_to_try{0.5, 0.5, 0.5, 0.25, 0.25, 0.25, 0.0};
constexpr int most_failures = 32;
/// A job that fails sooner keeps nothing: it is quickly done again, and the disk may be full.
constexpr double seconds_worth_keeping = 10;

class Execution {
 public:
  Execution(const OpenedJob& opened, PlannedJob& planned, Device& device, RunContext& context)
      : opened_(opened), plan_(planned.plan), device_(device), context_(context) {
    for (const OutputLayout& layout : planned.layouts) {
      Destination& sink = *sinks_.emplace_back(open_destination(sinks_.size(), layout));
      outputs_.push_back({&sink, &finished_.emplace_back(sink.restored().moved_to(opened.window))});
    }
    if (const auto saving = saving_of_levels(planned))
      level_cells_ = opened.levels->lay_out(opened, opened.window, plan_.summary().precision, saving);
  }

  Outcome run() {
    const Stopwatch working;
    has_resumed_ = finished_cells() > 0;
    try {
      return compute_and_publish();
    } catch (const Error& error) {
      const bool is_worth_keeping =
          error.kind() == ErrorKind::cancelled || working.seconds() >= seconds_worth_keeping;
      const Job& job = opened_.job;
      const bool may_keep = (job.resume || job.keeps_unfinished) && opened_.is_between_paths();
      if (!has_resumed_ && !(may_keep && is_worth_keeping && finished_cells() > 0)) throw;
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
    FileOrigin origin{[this](const std::filesystem::path& file) { return opened_.reads(file); },
                      [this, index, &layout](std::string_view release) {
                        return journal_fingerprint(opened_, index, layout, plan_.summary(),
                                                   release);
                      },
                      opened_.job.resume, opened_.job.temp_dir, opened_.is_for_one_file};
    return std::make_unique<FileSink>(output.settings, layout.format, layout.raster,
                                      std::move(origin), context_);
  }

  /// Levels lie in the first output's unfinished folder, unless the job has a temporary one.
  [[nodiscard]] std::optional<LevelStore::Saving> saving_of_levels(const PlannedJob& planned) const {
    const Job& job = opened_.job;
    if (opened_.graph.levels.empty() || !opened_.is_between_paths()) return std::nullopt;
    const std::filesystem::path folder = std::filesystem::absolute(unfinished_folder(opened_.outputs[0].name, job.temp_dir));
    std::string all = fmt::format("{} {} {}", folder.string(), plan_.summary().device.name, plan_.summary().device.driver);
    for (std::size_t i = 0; i < sinks_.size(); ++i) all += job_identity(opened_, i, planned.layouts[i]);
    return {{job.temp_dir.empty() ? folder : std::filesystem::path(job.temp_dir), hash_of(all), job.resume}};
  }

  Outcome compute_and_publish() {
    context_.report(plan_.summary());
    report_progress();
    while (finished_cells() < total_cells()) {
      const std::int64_t cells_before = finished_cells();
      try {
        sweep();
      } catch (const Error& error) {
        // A file that is being rewritten often looks damaged.
        for (const OpenedInput& input : opened_.inputs.rasters) {
          if (error.kind() == ErrorKind::input) input.check_files_unchanged(opened_.cells_read());
        }
        if (error.kind() == ErrorKind::device)
          fail(error.kind(), "{}{}", error.what(), advice_to_check());
        if (error.kind() != ErrorKind::exhausted) throw;
        failures_in_a_row_ = finished_cells() > cells_before ? 1 : failures_in_a_row_ + 1;
        report_progress();
        recover(error);
      }
    }
    report_progress();
    opened_.check_inputs_unchanged();
    if (replans_ > 0) plan_.warn_of_waste(context_);
    warn_about_cells();
    const Stopwatch committing;
    finish_files();
    context_.check_stop();
    for (const auto& sink : sinks_) sink->publish();
    totals_.write_seconds += committing.seconds();
    return outcome();
  }

  /// Finishes every file first, so that whatever can fail does so before any is published.
  void finish_files() {
    std::set<std::filesystem::path> all;
    for (const auto& sink : sinks_) {
      for (const std::filesystem::path& file : sink->finish(plan_.most_threads())) {
        if (all.insert(std::filesystem::weakly_canonical(file)).second) continue;
        fail(ErrorKind::usage,
             "two outputs need a file {}; give them names that differ before the extension",
             file.string());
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

  void sweep() {
    context_.check_stop();
    opened_.levels->make(opened_, opened_.window, plan_.target(), device_, context_, [this] { report_progress(); });
    Sweep sweep = sweep_for(opened_, plan_, outputs_);
    sweep.after_read = std::bind_front(&UndeclaredNodataScan::look_at, &nodata_scan_);
    sweep.after_write = [this] { report_progress(); };
    auto slots = device_.allocate(plan_.slot_plan(), usage_);
    run_sweep(sweep, *slots, context_, totals_);
    device_.recycle(std::move(slots));
  }

  void warn_about_cells() {
    const bool is_whole = !has_resumed_ && !opened_.job.is_part;
    for (std::size_t i = 0; i < totals_.cells.size(); ++i) {
      const auto [valid, moved] = totals_.cells[i];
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

  /// A GPU reports a wild read or write as a failure of its own, or as a lack of resources.
  [[nodiscard]] std::string advice_to_check() const {
    const std::vector<std::string> suspects = opened_.graph.users_kernels();
    if (suspects.empty() || opened_.job.check) return {};
    return fmt::format(". It may be that {} reads or writes past its halo: try `--check`",
                       join(suspects, " or "));
  }

  void recover(const Error& error) {
    if (failures_in_a_row_ > std::ssize(shares_to_try) || ++replans_ > most_failures) {
      const Bill& bill = plan_.summary().bill;
      fail(ErrorKind::exhausted,
           "{}. It went on failing with a plan of {}, of which {} is the kernel's private memory; "
           "free some of the device's memory{}, or choose another `--device`{}",
           error.what(), format_bytes(bill.device_total), format_bytes(bill.private_memory),
           opened_.job.resources.tile ? ", leave out `--tile`" : "", advice_to_check());
    }
    // OpenCL does not promise that a context survives this. If one retry fails, it may not have.
    if (failures_in_a_row_ > 1) device_.restart();
    const auto failures = static_cast<std::size_t>(failures_in_a_row_);
    plan_.shrink(shares_to_try.at(failures - 1));
    // What another program has taken, it may soon give back.
    std::this_thread::sleep_for(std::chrono::milliseconds(30) * (failures - 1));
    if (replans_ == 1) context_.warn("{}; trying again with less memory", error.what());
  }

  [[nodiscard]] Outcome outcome() const {
    using Activity = Timeline::Activity;
    CellCounts cells;
    for (const CellCounts& each : totals_.cells) cells += each;
    return {.tiles_computed = totals_.tiles,
            .tiles_skipped = totals_.tiles_skipped,
            .blocks_decoded = totals_.blocks_decoded,
            .replans = replans_,
            .launches = usage_.timeline.launches(),
            .peak_device_bytes = usage_.peak_bytes,
            .seconds = {.read = totals_.read_seconds,
                        .upload = usage_.timeline.seconds(Activity::upload),
                        .kernel = usage_.timeline.seconds(Activity::kernel),
                        .download = usage_.timeline.seconds(Activity::download),
                        .write = totals_.write_seconds,
                        .overlap = usage_.timeline.overlap_seconds(),
                        .longest_launch = usage_.timeline.longest_launch_seconds()},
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
  DeviceUsage usage_;
  SweepTotals totals_;
  std::int64_t level_cells_ = 0;  ///< Those that are swept for coarser levels, before the outputs'.
  bool has_resumed_ = false;
  int replans_ = 0;
  int failures_in_a_row_ = 0;
};

}  // namespace

Outcome execute(const OpenedJob& opened, PlannedJob& planned, Device& device, RunContext& context) {
  if (opened.job.check) check_for_seams(opened, planned.plan, device, context);
  return Execution(opened, planned, device, context).run();
}

}  // namespace rasterproc
