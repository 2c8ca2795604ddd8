#include "rasterproc/engine.hpp"

#include <algorithm>
#include <future>
#include <mutex>

#include "core/stopwatch.hpp"
#include "io/file_sink.hpp"
#include "job/blueprint.hpp"

namespace rasterproc {
namespace {

/// Tells the caller each warning once, and keeps it for the report.
class Warnings {
 public:
  explicit Warnings(const Callbacks& callbacks) : callbacks_(callbacks) {}

  [[nodiscard]] Warn collector() {
    return [this](const std::string& warning) {
      const std::scoped_lock lock(mutex_);
      if (std::ranges::count(all_, warning) > 0) return;
      all_.push_back(warning);
      if (callbacks_.on_warning) callbacks_.on_warning(warning);
    };
  }

  [[nodiscard]] const std::vector<std::string>& all() const { return all_; }

 private:
  const Callbacks& callbacks_;
  std::mutex mutex_;
  std::vector<std::string> all_;
};

Outcome execute(const Task& task, const Blueprint& blueprint, Device& device, FileSink& sink,
                const Callbacks& callbacks) {
  const auto check_stop = [&] {
    if (callbacks.should_stop && callbacks.should_stop()) {
      fail(ErrorKind::cancelled, "stopped; {} was not written", task.job.output.path);
    }
  };
  BlockSet finished(BlockGrid(task.window, blueprint.output.block));
  const auto report_progress = [&] {
    if (callbacks.on_progress) callbacks.on_progress({finished.cells(), task.window.area()});
  };

  DeviceUsage usage;
  SweepTotals totals;
  report_progress();
  run_sweep({.sources = task.inputs.feeds(task.call.edge),
             .ground = &task.ground,
             .sink = &sink,
             .tiles = blueprint.tiles(),
             .halo = blueprint.work.halo(),
             .threads = blueprint.budget.layout.threads,
             .check_stop = check_stop,
             .after_write = report_progress},
            *device.allocate(blueprint.schedule, blueprint.work, blueprint.budget, usage), finished,
            totals);
  const Stopwatch committing;
  sink.commit(check_stop);

  using Activity = Timeline::Activity;
  return {.tiles_computed = totals.tiles,
          .blocks_decoded = totals.blocks_decoded,
          .peak_device_bytes = usage.peak_bytes,
          .seconds = {.read = totals.read_seconds,
                      .upload = usage.timeline.seconds(Activity::upload),
                      .kernel = usage.timeline.seconds(Activity::kernel),
                      .download = usage.timeline.seconds(Activity::download),
                      .write = totals.write_seconds + committing.seconds(),
                      .overlap = usage.timeline.overlap_seconds()}};
}

}  // namespace

class Engine::State {
 public:
  explicit State(const std::string& wanted)
      : device_(std::async(std::launch::async,
                           [wanted] { return std::make_unique<Device>(wanted); })) {}

  /// Waits for it to start.
  [[nodiscard]] Device& device() const { return *device_.get(); }

 private:
  std::shared_future<std::unique_ptr<Device>> device_;
};

Engine::Engine(const std::string& device) : state_(std::make_unique<State>(device)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Report Engine::plan(const Job& job, const Callbacks& callbacks) {
  Warnings warnings(callbacks);
  const Task task(job, warnings.collector());
  const Plan plan = make_blueprint(task, state_->device(), warnings.collector()).plan();
  return {plan, std::nullopt, warnings.all()};
}

Report Engine::run(const Job& job, const Callbacks& callbacks) {
  const Stopwatch running;
  Warnings warnings(callbacks);
  const Task task(job, warnings.collector());
  Device& device = state_->device();
  const Blueprint blueprint = make_blueprint(task, device, warnings.collector());
  const auto sink = FileSink::create(
      job.output, blueprint.format, blueprint.output, [&] { return task.inputs.files(); },
      warnings.collector());
  if (callbacks.on_plan) callbacks.on_plan(blueprint.plan());

  Outcome outcome = execute(task, blueprint, device, *sink, callbacks);
  outcome.seconds.total = running.seconds();
  return {blueprint.plan(), outcome, warnings.all()};
}

std::string_view version() { return RASTERPROC_VERSION; }

}  // namespace rasterproc
