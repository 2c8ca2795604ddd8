#include "device/device.hpp"

#include "core/fail.hpp"
#include "device/driver/context.hpp"
#include "device/slots/slot_ring.hpp"
#include "os/system.hpp"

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
  limits.local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device);
  if (context.quirks().reports_private_memory) {
    limits.reported_private_bytes = kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device);
  }
  return limits;
}

}  // namespace

/// Jobs share the context, and each keeps the one that it began with for as long as it needs it.
class Device::Connection {
 public:
  explicit Connection(FoundDevice device) : device_(std::move(device)) {}

  std::shared_ptr<Context> context() {
    const std::scoped_lock lock(mutex_);
    if (!context_) {
      const os::SignalGuard signals;
      try {
        context_ = std::make_shared<Context>(device_, os::cache_folder());
      } catch (const cl::Error& error) {
        fail_in_opencl(device_.limits.info.name, error.what(), error.err());
      }
    }
    return context_;
  }

  void drop() {
    const std::scoped_lock lock(mutex_);
    context_.reset();
    ring_cache.clear();
  }

  RingCache ring_cache;

 private:
  FoundDevice device_;
  std::mutex mutex_;
  std::shared_ptr<Context> context_;
};

Device::Device(std::string_view wanted)
    : connection_(std::make_unique<Connection>(find_device(wanted))),
      limits_(connection_->context()->limits()) {}

Device::~Device() = default;

std::shared_ptr<Context> Device::context() { return connection_->context(); }

void Device::free_recycled() { connection_->ring_cache.clear(); }

void Device::restart() { connection_->drop(); }

KernelLimits Device::inspect(const Program& program) {
  const std::shared_ptr<Context> context = connection_->context();
  KernelLimits limits;
  context->error_translator()([&] {
    const cl::Kernel kernel = context->kernel_for(program);
    if (const auto found = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
        found != program.arguments.size()) {
      fail(ErrorKind::kernel,
           "the compiler finds {} arguments in '{}', and rasterproc {}; write the list without #if",
           found, program.entry, program.arguments.size());
    }
    limits = limits_of(kernel, *context);
    for (const Argument& argument : program.arguments) {
      if (argument.kind == Argument::Kind::local_memory) limits.local_bytes += argument.index;
    }
  });
  return limits;
}

std::unique_ptr<Slots> Device::allocate(const SlotPlan& plan, DeviceUsage& usage) {
  const std::shared_ptr<Context> context = connection_->context();
  std::unique_ptr<SlotRing> ring = connection_->ring_cache.take(*context, plan);
  if (!ring) context->error_translator()([&] { ring = std::make_unique<SlotRing>(context, plan); });
  ring->begin(plan.schedule.raster, usage);
  return ring;
}

void Device::recycle(std::unique_ptr<Slots> slots) {
  connection_->ring_cache.offer(std::unique_ptr<SlotRing>(static_cast<SlotRing*>(slots.release())));
}

}  // namespace rasterproc
