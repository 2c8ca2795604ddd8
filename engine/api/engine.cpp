#include "rasterproc/engine.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "core/default_rounding.hpp"
#include "core/stopwatch.hpp"
#include "core/system.hpp"
#include "core/text.hpp"
#include "device/driver/fork_check.hpp"
#include "pipeline/parallel.hpp"
#include "raster/borrowed.hpp"
#include "run/execution.hpp"

namespace rasterproc {
namespace {

/// Stands between a job and the caller's callbacks: passes each warning on once and keeps it for
/// the report, and notices when the first block is finished.
class Observer {
 public:
  explicit Observer(const Callbacks& callers) : callbacks(callers) {
    callbacks.on_warning = [this, &callers](const std::string& warning) {
      const std::scoped_lock lock(mutex_);
      if (std::ranges::count(warnings, warning) > 0) return;
      warnings.push_back(warning);
      if (callers.on_warning) isolated([&] { callers.on_warning(warning); });
    };
    callbacks.on_progress = [this, &callers](const Progress& progress) {
      has_begun = progress.done_cells > 0;
      if (callers.on_progress) isolated([&] { callers.on_progress(progress); });
    };
    callbacks.should_stop = [&callers] {
      bool stops = false;
      if (callers.should_stop) isolated([&] { stops = callers.should_stop(); });
      return stops;
    };
  }

  Callbacks callbacks;
  std::vector<std::string> warnings;
  bool has_begun = false;

 private:
  std::mutex mutex_;
};

/// Whether the error is the device's fault, so that another might do better.
bool blames_device(const Error& error, const Job& job) {
  return error.kind() == ErrorKind::device || error.kind() == ErrorKind::exhausted ||
         (error.kind() == ErrorKind::budget && !job.resources.tile);
}

using FutureDevice = std::shared_future<std::unique_ptr<Device>>;

FutureDevice on_demand(const std::string& wanted) {
  return std::async(std::launch::deferred, [wanted] { return std::make_unique<Device>(wanted); });
}

}  // namespace

class Engine::State {
 public:
  explicit State(const std::string& wanted) : chosen_(on_demand(wanted)) {
    if (lower_case(wanted) == "auto") cpu_ = on_demand("cpu");
  }

  /// Starts the device while the caller opens the inputs. The result waits for that when it goes: a
  /// process that exits while a driver is starting may crash.
  [[nodiscard]] std::future<void> start() {
    refuse_if_forked();
    if (is_started_.exchange(true)) return {};
    return std::async(std::launch::async, [this] { chosen_.wait(); });
  }

  /// Calls `work` with the chosen device. If that is a GPU that "auto" chose, and it cannot so much
  /// as begin, calls it again with a CPU. Once a block is written no other device may go on, since
  /// its bits could differ.
  Report on_a_device(const OpenedJob& task, Observer& observer,
                     const std::function<Report(Device&)>& work) const {
    const os::SignalGuard signals;
    const Device* first = nullptr;
    try {
      first = chosen_.get().get();
      return work(*chosen_.get());
    } catch (const Error& error) {
      const bool was_cpu = first != nullptr && first->limits().info.type == DeviceType::cpu;
      if (was_cpu || observer.has_begun || !blames_device(error, task.job)) throw;
      Device* cpu = cpu_that_can(task);
      if (cpu == nullptr) throw;
      observer.callbacks.on_warning(fmt::format("the GPU cannot run this job, so {} does: {}",
                                                cpu->limits().info.name, error.what()));
      return work(*cpu);
    }
  }

 private:
  [[nodiscard]] Device* cpu_that_can(const OpenedJob& task) const {
    if (!cpu_.valid()) return nullptr;
    try {
      plan_on_device(task, *cpu_.get(), [](const std::string&) {});
      return cpu_.get().get();
    } catch (const Error&) {
      return nullptr;
    }
  }

  std::atomic<bool> is_started_ = false;
  FutureDevice chosen_;
  FutureDevice cpu_;
};

Engine::Engine(const std::string& device) : state_(std::make_unique<State>(device)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Report Engine::plan(const Job& job, const Callbacks& callbacks) {
  const DefaultRounding rounding;
  Observer observer(callbacks);
  const Warn& warn = observer.callbacks.on_warning;
  const std::future<void> starting = state_->start();
  const OpenedJob task(job, warn);
  return state_->on_a_device(task, observer, [&](Device& device) {
    const Plan plan = plan_on_device(task, device, warn).plan();
    return Report{plan, std::nullopt, observer.warnings};
  });
}

Report Engine::run(const Job& job, const Callbacks& callbacks) {
  const DefaultRounding rounding;
  const Stopwatch running;
  const std::future<void> starting = state_->start();
  Observer observer(callbacks);
  const Warn& warn = observer.callbacks.on_warning;
  const OpenedJob task(job, warn);

  return state_->on_a_device(task, observer, [&](Device& device) {
    DevicePlan blueprint = plan_on_device(task, device, warn);
    Outcome outcome = execute(task, blueprint, device, observer.callbacks);
    outcome.seconds.total = running.seconds();
    return Report{blueprint.plan(), outcome, observer.warnings};
  });
}

Outline outline(const Job& job) {
  const DefaultRounding rounding;
  const Callbacks none;
  Observer observer(none);
  const OpenedJob task(job, observer.callbacks.on_warning);
  Outline result{.raster = task.inputs.grid().size,
                 .window = task.window,
                 .halo = task.halo,
                 .outputs = {},
                 .warnings = observer.warnings,
                 .uses_ground = task.uses_ground};
  for (const Product& product : task.products)
    result.outputs.push_back(info_of(lay_out(task, product, best_precision(task)).raster));
  return result;
}

std::string_view version() { return RASTERPROC_VERSION; }

}  // namespace rasterproc
