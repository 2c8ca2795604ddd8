#include "device/queue.hpp"

#include <chrono>
#include <cstring>
#include <stdexcept>

#include "core/rect.hpp"
#include "device/driver/context.hpp"
#include "kernel/source/embedded.hpp"

namespace rasterproc {
namespace {

/// Is held from a launch to its end, on a driver that lets no two launches overlap.
std::mutex& lone_launch = *new std::mutex;

std::size_t bytes_of(const DeviceArray& array, std::int64_t count) {
  return static_cast<std::size_t>(count) * size_of(array.type);
}

}  // namespace

struct DeviceArray::Memory {
  cl::Buffer buffer;
  std::size_t bytes = 0;
};

struct Queue::State {
  using Activity = Timeline::Activity;

  struct Kernel {  // NOLINT(bugprone-exception-escape): as cl::Kernel's own assignment
    cl::Kernel handle;
    std::int64_t group = 1;
  };

  State(std::shared_ptr<Context> of_device, const Budget& allowed)
      : context(std::move(of_device)),
        is_serial(context->limits().info.type == DeviceType::cpu &&
                  !context->quirks().may_cut_loops && !context->quirks().is_simulator),
        program{"", is_serial ? "-DSERIAL" : "", "", {}},
        budget(allowed) {
    if (context->limits().info.has_double) program.options += " -DHAS_DOUBLE";
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // The C functions do not throw, and on a dead device there is nothing more to be done.
  ~State() {
    if (staged != nullptr) clEnqueueUnmapMemObject(queue(), staging(), staged, 0, nullptr, nullptr);
    if (queue() != nullptr) clFinish(queue());
  }

  [[nodiscard]] bool maps() const { return context->limits().info.shares_host_memory; }

  std::shared_ptr<DeviceArray::Memory> take(std::size_t bytes) {
    for (const auto& each : arrays) {
      if (each.use_count() == 1 && each->bytes == bytes) return each;
    }
    if ((array_bytes += bytes) > budget.array_bytes)
      throw std::logic_error("an allocation is missing from the bill");
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (maps() ? CL_MEM_ALLOC_HOST_PTR : 0);
    return arrays.emplace_back(new DeviceArray::Memory{{context->handle(), flags, bytes}, bytes});
  }

  /// Pinned memory, which a driver copies ten times as fast as any other.
  void* staging_for(std::size_t bytes) {
    if (bytes > budget.staging_bytes) throw std::logic_error("a transfer is missing from the bill");
    if (staged == nullptr) {
      staging = {context->handle(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                 budget.staging_bytes};
      staged = queue.enqueueMapBuffer(staging, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                      budget.staging_bytes);
    }
    return staged;
  }

  void use_mapped(const DeviceArray& array, cl_map_flags flags, std::int64_t first,
                  std::int64_t count, const std::function<void(void*)>& use) {
    const cl::Buffer& buffer = array.memory->buffer;
    const auto unmap = [&](void* memory) {
      clEnqueueUnmapMemObject(queue(), buffer(), memory, 0, nullptr, nullptr);
    };
    const std::unique_ptr<void, decltype(unmap)> mapped(
        queue.enqueueMapBuffer(buffer, CL_FALSE, flags, bytes_of(array, first),
                               bytes_of(array, count)),
        unmap);
    wait();
    use(mapped.get());
  }

  Kernel& kernel(const std::string& name) {
    if (!kernels.contains(name)) {
      constexpr std::size_t usual_group = 256;
      program.entry = name;
      const cl::Kernel made = context->kernel_for(program);
      const auto most = made.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(context->device());
      kernels[name] = {made, std::min(static_cast<std::int64_t>(std::min(most, usual_group)),
                                      context->limits().largest_group_sides.width)};
    }
    return kernels[name];
  }

  /// Call it before a command is enqueued.
  void note(Activity activity) {
    if (under_way.empty()) first_enqueued = std::chrono::steady_clock::now();
    under_way.push_back(activity);
  }

  // Events would time each command, but cost about a fifth of drainage's time on a GPU. So the
  // commands since the last wait share its time by the host's clock.
  void wait() {
    queue.finish();
    const std::chrono::nanoseconds all = std::chrono::steady_clock::now() - first_enqueued;
    for (const Activity activity : under_way)
      timeline.add_apart(activity, static_cast<std::uint64_t>(all.count()) / under_way.size());
    under_way.clear();
  }

  std::shared_ptr<Context> context;
  ErrorTranslator translating_errors = context->error_translator();
  bool is_serial;
  std::string source;
  Program program;
  Budget budget;
  cl::CommandQueue queue;
  std::map<std::string, Kernel> kernels;
  std::vector<std::shared_ptr<DeviceArray::Memory>> arrays;
  cl::Buffer staging;
  void* staged = nullptr;
  std::vector<Activity> under_way;
  std::chrono::steady_clock::time_point first_enqueued;
  Timeline timeline;
  std::uint64_t array_bytes = 0;
};

Queue::Queue(Device& device, const Budget& budget)
    : state_(std::make_unique<State>(device.context(), budget)) {
  state_->translating_errors([this] {
    const Context& context = *state_->context;
    state_->queue = cl::CommandQueue(context.handle(), context.device());
  });
  fill(answer_ = array(PixelType::int32, 1, sizeof(cl_int)), 0);
}

Queue::~Queue() = default;

void Queue::use_program(const std::string& source) {
  if (state_->source == source) return;
  state_->source = source;
  state_->program.source = engine_source("queue") + source;
  state_->kernels.clear();
}

PixelType Queue::widest_real() const {
  return state_->context->limits().info.has_double ? PixelType::float64 : PixelType::float32;
}

DeviceArray Queue::array(PixelType type, std::int64_t count, std::size_t bytes) {
  DeviceArray result{nullptr, type, count, bytes};
  state_->translating_errors([&] { result.memory = state_->take(bytes); });
  return result;
}

void Queue::fill(const DeviceArray& array, double value) {
  state_->translating_errors([&] {
    with_type(array.type, [&]<typename T>(T) {
      state_->queue.enqueueFillBuffer(array.memory->buffer, static_cast<T>(value), 0,
                                      bytes_of(array, array.count));
    });
  });
}

void Queue::write(const DeviceArray& array, std::int64_t first, std::int64_t count,
                  const std::function<void(void*)>& use) {
  State& state = *state_;
  state.translating_errors([&] {
    if (state.maps())
      return state.use_mapped(array, CL_MAP_WRITE_INVALIDATE_REGION, first, count, use);
    void* memory = state.staging_for(bytes_of(array, count));
    use(memory);
    state.note(Timeline::Activity::upload);
    state.queue.enqueueWriteBuffer(array.memory->buffer, CL_FALSE, bytes_of(array, first),
                                   bytes_of(array, count), memory);
    state.wait();
  });
}

void Queue::read(const DeviceArray& array, std::int64_t first, std::int64_t count,
                 const std::function<void(void*)>& use) {
  State& state = *state_;
  state.translating_errors([&] {
    if (state.maps()) return state.use_mapped(array, CL_MAP_READ, first, count, use);
    void* memory = state.staging_for(bytes_of(array, count));
    if (state.under_way.empty()) state.note(Timeline::Activity::download);
    state.queue.enqueueReadBuffer(array.memory->buffer, CL_FALSE, bytes_of(array, first),
                                  bytes_of(array, count), memory);
    state.wait();
    use(memory);
  });
}

// A blocking copy from other memory than the staging would keep all other threads from the driver.
void Queue::transfer(const DeviceArray& array, void* values, bool is_upload) {
  const auto most =
      state_->maps()
          ? array.count
          : static_cast<std::int64_t>(state_->budget.staging_bytes / size_of(array.type));
  for (std::int64_t first = 0; first < array.count; first += most) {
    const std::int64_t count = std::min(most, array.count - first);
    std::byte* const own = static_cast<std::byte*>(values) + bytes_of(array, first);
    const auto copy = [&](void* memory) {
      std::memcpy(is_upload ? memory : own, is_upload ? own : memory, bytes_of(array, count));
    };
    is_upload ? write(array, first, count, copy) : read(array, first, count, copy);
  }
}

void Queue::enqueue(const std::string& kernel, std::int64_t items,
                    std::initializer_list<Argument> arguments) {
  if (items == 0) return;
  State& state = *state_;
  state.translating_errors([&] {
    auto& [handle, group] = state.kernel(kernel);
    for (cl_uint position = 0; const auto& [array, bytes, size] : arguments) {
      array != nullptr ? handle.setArg(position, array->memory->buffer)
                       : handle.setArg(position, size, bytes);
      ++position;
    }
    const auto range = [&](std::int64_t count) {
      return cl::NDRange(state.is_serial ? 1 : static_cast<std::size_t>(count));
    };
    std::unique_lock lock(lone_launch, std::defer_lock);
    if (!state.is_serial && state.context->quirks().serialises_launches) lock.lock();
    state.note(Timeline::Activity::kernel);
    state.queue.enqueueNDRangeKernel(handle, cl::NullRange, range(round_up(items, group)),
                                     range(group));
    if (lock) state.wait();
  });
}

std::int64_t Queue::groups(const std::string& kernel, std::int64_t count) {
  state_->translating_errors([&] { count *= state_->kernel(kernel).group; });
  return count;
}

void Queue::finish(DeviceUsage& usage) {
  state_->translating_errors([this] { state_->wait(); });
  usage.timeline += std::exchange(state_->timeline, {});
  usage.peak_bytes +=
      state_->array_bytes + (state_->staged != nullptr ? state_->budget.staging_bytes : 0);
}

std::string engine_source(std::string_view name) {
  return std::string(std::ranges::find(engine_sources(), name, &EmbeddedFile::name)->text);
}

}  // namespace rasterproc
