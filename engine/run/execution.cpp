#include "run/execution.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <thread>

#include "core/stopwatch.hpp"
#include "core/system.hpp"
#include "core/text.hpp"
#include "io/write/file_sink.hpp"
#include "io/write/output.hpp"
#include "run/input_warnings.hpp"
#include "run/provenance.hpp"

namespace rasterproc {
namespace {

/// After each failure in a row, for plan_smaller. The last try is the smallest plan that there is.
constexpr std::array shares_to_try{0.5, 0.5, 0.5, 0.25, 0.25, 0.25, 0.0};
constexpr int most_failures = 32;
/// Less is quicker to do again than to tidy away, above all from a disk that is full.
constexpr double seconds_worth_keeping = 10;

class Execution {
 public:
  Execution(const OpenedJob& task, DevicePlan& blueprint, Device& device,
            const Callbacks& callbacks)
      : task_(task), blueprint_(blueprint), device_(device), callbacks_(callbacks) {
    for (std::size_t product = 0; product < task.products.size(); ++product) {
      Destination& sink = *sinks_.emplace_back(open_destination(product));
      deliveries_.push_back(
          {&sink, &finished_.emplace_back(sink.restored().moved_to(task.window))});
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
      const Job& job = task_.job;
      const bool may_keep = (job.resume || job.keeps_unfinished) && is_between_files(job);
      if (!has_resumed && !(may_keep && is_worth_keeping && finished_cells() > 0)) throw;
      for (const auto& sink : sinks_) sink->keep();
      fail(error.kind(),
           "{}\n{}% is done and kept: to go on from there, run the same command with --resume",
           error.what(), 100 * finished_cells() / total_cells());
    }
  }

 private:
  std::unique_ptr<Destination> open_destination(std::size_t product) {
    const Output& output = task_.products[product].output;
    const auto& [format, raster] = blueprint_.files[product];
    if (!is_file(output)) return borrow(output, raster, task_.caller_mutex, callbacks_.on_warning);
    return std::make_unique<FileSink>(
        output, format, raster,
        SinkContext{task_.files_read(), fingerprint_of(task_, blueprint_, product),
                    task_.job.resume, callbacks_.on_warning, [this] { check_stop(); }});
  }

  Outcome compute_and_publish() {
    if (callbacks_.on_plan) callbacks_.on_plan(blueprint_.plan());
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
    if (replans_ > 0) warn_of_waste(blueprint_.plan(), task_, callbacks_.on_warning);
    const Stopwatch committing;
    finish_files();
    check_stop();
    for (const auto& sink : sinks_) sink->publish();
    totals_.write_seconds += committing.seconds();
    return outcome();
  }
  /// All that can be refused is, before any output is published.
  void finish_files() {
    std::set<std::filesystem::path> all;
    for (const auto& sink : sinks_) {
      for (const std::filesystem::path& file : sink->finish(blueprint_.limits.threads)) {
        if (all.insert(std::filesystem::weakly_canonical(file)).second) continue;
        fail(ErrorKind::usage,
             "two outputs need a file {}; give them names that differ before the extension",
             file.string());
      }
    }
  }

  [[nodiscard]] std::int64_t total_cells() const {
    return task_.window.area() * std::ssize(finished_);
  }

  [[nodiscard]] std::int64_t finished_cells() const {
    std::int64_t cells = 0;
    for (const BlockSet& blocks : finished_) cells += blocks.cells();
    return cells;
  }

  void check_stop() const {
    task_.check_working_folder();
    if (!callbacks_.should_stop || !callbacks_.should_stop()) return;
    if (!std::ranges::all_of(task_.job.chains, is_file, &Chain::output))
      fail(ErrorKind::cancelled, "stopped; what is not a file may be written in part");
    std::vector<std::string> paths;
    for (const Chain& chain : task_.job.chains) paths.push_back(chain.output.name());
    fail(ErrorKind::cancelled, "stopped; {} {} not written", join(paths),
         paths.size() == 1 ? "was" : "were");
  }

  void report_progress() const {
    if (callbacks_.on_progress) callbacks_.on_progress({finished_cells(), total_cells()});
  }

  /// A CPU device works on threads of its own, which count against a limit that the user has set.
  [[nodiscard]] bool shares_threads_with_device() const {
    return blueprint_.limits.device.info.type == DeviceType::cpu &&
           blueprint_.limits.threads < os::available_processors();
  }

  void sweep() {
    check_stop();
    auto slots = device_.allocate(blueprint_.scheduled.schedule, blueprint_.work, blueprint_.budget,
                                  device_ceiling_bytes(blueprint_.limits), usage_);
    run_sweep({.sources = task_.inputs.feeds(blueprint_.scheduled.edges),
               .ground = &task_.ground,
               .outputs = deliveries_,
               .tiles = blueprint_.tiles(),
               .halo = blueprint_.work.halo(),
               .threads = blueprint_.budget.layout.threads,
               .queued_blocks = blueprint_.budget.layout.queued_blocks(),
               .waits_for_device = shares_threads_with_device(),
               .needed_planes = blueprint_.scheduled.needed_inputs,
               .after_read = [this](std::size_t input,
                                    const PlaneView& cells) { suspicion_.look_at(input, cells); },
               .check_stop = [this] { check_stop(); },
               .after_write = [this] { report_progress(); }},
              *slots, totals_);
    device_.recycle(std::move(slots));
  }

  void recover(const Error& error) {
    if (failures_in_a_row_ > std::ssize(shares_to_try) || ++replans_ > most_failures) {
      const Bill& bill = blueprint_.budget.bill;
      fail(ErrorKind::exhausted,
           "{}. It went on failing with a plan of {}, of which {} is the kernel's private memory; "
           "free some of the device's memory{}, or choose another --device",
           error.what(), format_bytes(bill.device_total), format_bytes(bill.private_memory),
           task_.job.resources.tile ? ", leave out --tile" : "");
    }
    // OpenCL does not promise that a context survives this. If one retry fails, it may not have.
    if (failures_in_a_row_ > 1) device_.restart();
    const auto failures = static_cast<std::size_t>(failures_in_a_row_);
    plan_smaller(task_, blueprint_, shares_to_try.at(failures - 1));
    // What another program has taken, it may soon give back.
    std::this_thread::sleep_for(std::chrono::milliseconds(30) * (failures - 1));
    if (replans_ == 1) {
      callbacks_.on_warning(fmt::format("{}; trying again with less memory", error.what()));
    }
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

  const OpenedJob& task_;
  DevicePlan& blueprint_;
  Device& device_;

  const Callbacks& callbacks_;
  std::vector<std::unique_ptr<Destination>> sinks_;
  std::deque<BlockSet> finished_;
  std::vector<SweepOutput> deliveries_;
  UndeclaredNodataScan suspicion_{task_, callbacks_.on_warning};
  DeviceUsage usage_;
  SweepTotals totals_;
  int replans_ = 0;
  int failures_in_a_row_ = 0;
};

}  // namespace

Outcome execute(const OpenedJob& task, DevicePlan& blueprint, Device& device,
                const Callbacks& callbacks) {
  return Execution(task, blueprint, device, callbacks).run();
}

}  // namespace rasterproc
