#include "run/device_choice.hpp"

#include "core/text.hpp"
#include "os/system.hpp"
#include "run/phase_runner.hpp"
#include "run/planned_outputs.hpp"

#include <tuple>

namespace rasterproc {
namespace {

/// Whether the error is the device's fault, so that another might do better.
bool blames_device(const Error& error, const Job& job) {
  return error.kind() == ErrorKind::device || error.kind() == ErrorKind::exhausted ||
         (error.kind() == ErrorKind::budget && !job.resources.tile);
}

}  // namespace

DeviceChoice::FutureDevice DeviceChoice::on_demand(const std::string& wanted) {
  return std::async(std::launch::deferred, [wanted] { return std::make_shared<Device>(wanted); });
}

DeviceChoice::DeviceChoice(const std::string& wanted) : chosen_(on_demand(wanted)) {
  if (lower_case(wanted) == "auto") cpu_ = on_demand("cpu");
}

void DeviceChoice::with_fallback(const OpenedJob& opened, RunContext& context,
                                 const std::function<void(Device&)>& work) const {
  const os::SignalGuard signals;
  const Device* first = nullptr;
  try {
    first = context.device = chosen_.get().get();
    work(*context.device);
  } catch (const Error& error) {
    const bool was_cpu = first != nullptr && first->limits().info.type == DeviceType::cpu;
    if (was_cpu || context.has_written || !blames_device(error, opened.job)) throw;
    Device* cpu = cpu_that_can_run(opened);
    if (cpu == nullptr) throw;
    context.warn("the GPU cannot run this job, so {} does: {}", cpu->limits().info.name,
                 error.what());
    context.device = cpu;
    context.restart_progress();
    work(*cpu);
  }
}

Device* DeviceChoice::cpu_that_can_run(const OpenedJob& opened) const {
  if (!cpu_.valid()) return nullptr;
  try {
    JobContext silent;
    const PhaseRunner runner(opened, *cpu_.get(), silent);
    std::ignore = plan_whole_job(runner, silent);
    return cpu_.get().get();
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace rasterproc
