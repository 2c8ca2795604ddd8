#include "device/device.hpp"

#include "core/fail.hpp"
#include "core/system.hpp"
#include "device/context.hpp"
#include "device/selection.hpp"
#include "device/slot_ring.hpp"

namespace rasterproc {
namespace {

KernelLimits limits_of(const cl::Kernel& kernel, const Context& context) {
  const cl::Device& device = context.device();
  const auto count = [](std::size_t value) { return static_cast<std::int64_t>(value); };
  KernelLimits limits;
  limits.largest_work_group = count(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device));
  limits.preferred_multiple = std::max<std::int64_t>(
      1, count(kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device)));
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
  if (required[2] > 1) {
    fail(ErrorKind::kernel, "its reqd_work_group_size is {} deep; a raster has two dimensions",
         required[2]);
  }
  if (required[0] > 0) limits.required_work_group = {count(required[0]), count(required[1])};
  limits.private_bytes.reset();
  if (context.quirks().reports_private_memory) {
    limits.private_bytes = kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device);
  }
  return limits;
}

}  // namespace

Device::Device(std::string_view wanted) {
  const std::vector<FoundDevice> found = find_devices();
  std::vector<DeviceInfo> devices;
  devices.reserve(found.size());
  for (const FoundDevice& device : found) devices.push_back(device.limits.info);
  const DeviceInfo& chosen = select_device(devices, wanted);
  context_ = calling_opencl(chosen.name, [&] {
    return std::make_unique<Context>(found[static_cast<std::size_t>(chosen.index)],
                                     os::cache_folder());
  });
}

Device::~Device() = default;

const DeviceLimits& Device::limits() const { return context_->limits(); }

KernelLimits Device::inspect(const Program& program) {
  return calling_opencl(limits().info.name, [&] {
    const cl::Kernel kernel = context_->kernel_for(program);
    if (const auto found = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
        found != program.arguments.size()) {
      fail(ErrorKind::kernel,
           "the compiler finds {} arguments in '{}', and rasterproc {}; write the list without #if",
           found, program.entry, program.arguments.size());
    }
    return limits_of(kernel, *context_);
  });
}

std::unique_ptr<Slots> Device::allocate(const Schedule& schedule, const Workload& work,
                                        const Budget& budget, DeviceUsage& usage) {
  return calling_opencl(limits().info.name,
                        [&] { return make_slot_ring(*context_, schedule, work, budget, usage); });
}

}  // namespace rasterproc
