#include "run/execution.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <thread>

#include "core/stopwatch.hpp"
#include "core/system.hpp"
#include "io/write/file_sink.hpp"
#include "pipeline/pipeline.hpp"
#include "run/fingerprint.hpp"
#include "run/input_warnings.hpp"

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
  }

  Outcome run() {
    const Stopwatch working;
    const bool has_resumed = finished_cells() > 0;
    try {
      return compute_and_publish();
    } catch (const Error& error) {
      const bool is_worth_keeping =
          error.kind() == ErrorKind::cancelled || working.seconds() >= seconds_worth_keeping;
      const Job& job = opened_.job;
      const bool may_keep = (job.resume || job.keeps_unfinished) && opened_.is_between_paths();
      if (!has_resumed && !(may_keep && is_worth_keeping && finished_cells() > 0)) throw;
      for (const auto& sink : sinks_) sink->keep();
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
                      opened_.job.resume};
    return std::make_unique<FileSink>(output.settings, layout.format, layout.raster,
                                      std::move(origin), context_);
  }

  Outcome compute_and_publish() {
    context_.report(plan_.summary());
    report_progress();
    while (finished_cells() < total_cells()) {
      const std::int64_t cells_before = finished_cells();
      try {
        sweep();
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::exhausted) throw;
        failures_in_a_row_ = finished_cells() > cells_before ? 1 : failures_in_a_row_ + 1;
        report_progress();
        recover(error);
      }
    }
    report_progress();
    if (replans_ > 0) plan_.warn_of_waste(context_);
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
    return opened_.window.area() * std::ssize(finished_);
  }

  [[nodiscard]] std::int64_t finished_cells() const {
    std::int64_t cells = 0;
    for (const BlockSet& blocks : finished_) cells += blocks.cells();
    return cells;
  }

  void report_progress() { context_.report(Progress{finished_cells(), total_cells()}); }

  [[nodiscard]] std::vector<SweepInput> sweep_inputs() const {
    std::vector<SweepInput> inputs;
    for (const OpenedInput& raster : opened_.inputs.rasters)
      inputs.push_back({raster.source.get(), {}});
    for (std::size_t plane = 0; plane < opened_.graph.inputs; ++plane) {
      const auto [raster, band] = opened_.inputs.planes[plane];
      inputs[raster].feeds.push_back({band, plane, plan_.scheduled().edges[plane]});
    }
    return inputs;
  }

  /// A CPU device works on threads of its own, which count against a limit that the user has set.
  [[nodiscard]] bool shares_threads_with_device() const {
    return plan_.summary().device.type == DeviceType::cpu &&
           plan_.most_threads() < os::available_processors();
  }

  void sweep() {
    context_.check_stop();
    auto slots = device_.allocate(plan_.slot_plan(), usage_);
    run_sweep({.sources = sweep_inputs(),
               .ground = &opened_.ground,
               .outputs = outputs_,
               .tiles = plan_.tiles(),
               .halo = plan_.summary().halo,
               .threads = plan_.summary().threads,
               .queued_blocks = plan_.queued_blocks(),
               .waits_for_device = shares_threads_with_device(),
               .needed_planes = plan_.scheduled().needed_inputs,
               .after_read = std::bind_front(&UndeclaredNodataScan::look_at, &nodata_scan_),
               .after_write = [this] { report_progress(); }},
              *slots, context_, totals_);
    device_.recycle(std::move(slots));
  }

  void recover(const Error& error) {
    if (failures_in_a_row_ > std::ssize(shares_to_try) || ++replans_ > most_failures) {
      const Bill& bill = plan_.summary().bill;
      fail(ErrorKind::exhausted,
           "{}. It went on failing with a plan of {}, of which {} is the kernel's private memory; "
           "free some of the device's memory{}, or choose another `--device`",
           error.what(), format_bytes(bill.device_total), format_bytes(bill.private_memory),
           opened_.job.resources.tile ? ", leave out `--tile`" : "");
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
                        .longest_launch = usage_.timeline.longest_launch_seconds()}};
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
  int replans_ = 0;
  int failures_in_a_row_ = 0;
};

}  // namespace

Outcome execute(const OpenedJob& opened, PlannedJob& planned, Device& device, RunContext& context) {
  return Execution(opened, planned, device, context).run();
}

}  // namespace rasterproc
