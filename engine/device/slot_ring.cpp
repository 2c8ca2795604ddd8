#include "device/slot_ring.hpp"

#include <algorithm>

#include "core/pixel_type.hpp"
#include "core/rect.hpp"
#include "device/planes.hpp"

namespace rasterproc {
namespace {

cl::NDRange range(std::int64_t x, std::int64_t y) {
  return {static_cast<std::size_t>(x), static_cast<std::size_t>(y)};
}

void set_number(cl::Kernel& kernel, cl_uint position, PixelType type, double value) {
  with_type(type, [&]<typename T>(T) { kernel.setArg(position, static_cast<T>(value)); });
}

/// The ground size of each row of a slot's frame.
class CellSizeTable {
 public:
  CellSizeTable(Allocator& allocator, Precision precision, std::int64_t rows)
      : precision_(precision),
        wanted_(static_cast<std::size_t>(rows)),
        packed_(wanted_.size() * 2 * size_of(precision)),
        buffer_(allocator.buffer(CL_MEM_READ_ONLY, packed_.size())) {}

  [[nodiscard]] std::span<CellSize> rows() { return wanted_; }
  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }

  /// Only if it has changed, which on a projected grid is once.
  void upload(const cl::CommandQueue& queue, Events& done) {
    if (wanted_ == sent_) return;
    sent_ = wanted_;
    with_type(precision_, [this]<typename Real>(Real) {
      for (std::size_t row = 0; row < sent_.size(); ++row) {
        const std::array pair{static_cast<Real>(sent_[row].x), static_cast<Real>(sent_[row].y)};
        std::memcpy(&packed_[row * sizeof pair], pair.data(), sizeof pair);
      }
    });
    queue.enqueueWriteBuffer(buffer_, CL_FALSE, 0, packed_.size(), packed_.data(), nullptr,
                             &done.emplace_back());
  }

 private:
  Precision precision_;
  std::vector<CellSize> wanted_;
  std::vector<CellSize> sent_;
  std::vector<std::byte> packed_;
  cl::Buffer buffer_;
};

struct Slot {
  std::unique_ptr<Planes> planes;
  CellSizeTable cell_sizes;
  Rect tile{};
  Events uploads{};
  Events launches{};
  Events downloads{};
};

/// Uploads, kernels and downloads each have a queue, so one tile's transfers can overlap another's
/// kernel. Events keep the three steps of one tile in order.
class SlotRing final : public Slots {
 public:
  SlotRing(Context& context, const Schedule& schedule, const Workload& work, const Budget& budget,
           DeviceUsage& usage)
      : device_name_(context.limits().info.name),
        schedule_(schedule),
        work_(work),
        usage_(usage),
        frame_(frame_for(work.passes, budget.layout.tile)) {
    const bool in_place = maps_planes(context.limits().info, schedule.storage);
    const auto new_queue = [&] {
      return cl::CommandQueue(context.handle(), context.device(), CL_QUEUE_PROFILING_ENABLE);
    };
    kernel_queue_ = new_queue();
    upload_queue_ = in_place ? kernel_queue_ : new_queue();
    download_queue_ = in_place ? kernel_queue_ : new_queue();
    for (const Pass& pass : schedule.passes) kernels_.push_back(context.kernel_for(pass.program));

    const Bill& bill = budget.bill;
    Allocator allocator(context.handle(), bill.device_total - bill.private_memory);
    const auto make_planes = in_place ? make_mapped_planes : make_staged_planes;
    for (int i = 0; i < budget.layout.slots; ++i) {
      slots_.push_back({make_planes(schedule, frame_.size, allocator, upload_queue_),
                        {allocator, schedule.precision, frame_.size.height}});
    }
    usage.peak_bytes = std::max(usage.peak_bytes, allocator.drawn_bytes() + bill.private_memory);
  }
  SlotRing(const SlotRing&) = delete;
  SlotRing& operator=(const SlotRing&) = delete;

  ~SlotRing() override {
    for (const cl::CommandQueue& queue : {upload_queue_, kernel_queue_, download_queue_}) {
      clFinish(queue());
    }
  }

  [[nodiscard]] std::size_t count() const override { return slots_.size(); }

  Staging stage(std::size_t index, const Rect& tile) override {
    Slot& slot = slots_[index];
    slot.tile = tile;
    Staging staging;
    for (std::size_t i = 0; i < schedule_.inputs; ++i) {
      staging.inputs.push_back(view(slot, slot.planes->input(i)));
    }
    staging.cell_sizes = slot.cell_sizes.rows().first(static_cast<std::size_t>(rows_in_use(slot)));
    return staging;
  }

  void upload(std::size_t index) override {
    Slot& slot = slots_[index];
    calling_opencl(device_name_, [&] {
      slot.uploads = slot.planes->upload(upload_queue_, rows_in_use(slot));
      slot.cell_sizes.upload(upload_queue_, slot.uploads);
      upload_queue_.flush();
    });
  }

  void launch(std::size_t index) override {
    Slot& slot = slots_[index];
    calling_opencl(device_name_, [&] {
      slot.launches.clear();
      for (std::size_t pass = 0; pass < kernels_.size(); ++pass) launch_pass(slot, pass);
      kernel_queue_.flush();
    });
  }

  void download(std::size_t index) override {
    Slot& slot = slots_[index];
    const Rect area{frame_.origin.x, frame_.origin.y, slot.tile.width, slot.tile.height};
    calling_opencl(device_name_, [&] {
      slot.downloads = slot.planes->download(download_queue_, area, {slot.launches.back()});
      download_queue_.flush();
    });
  }

  std::vector<PlaneView> await(std::size_t index) override {
    const Slot& slot = slots_[index];
    calling_opencl(device_name_, [&] {
      finish(slot.uploads, Timeline::Activity::upload, "an upload");
      finish(slot.launches, Timeline::Activity::kernel, "the kernel");
      finish(slot.downloads, Timeline::Activity::download, "a download");
    });
    std::vector<PlaneView> results;
    for (std::size_t i = 0; i < schedule_.outputs; ++i) {
      results.push_back(view(slot, slot.planes->output(i)).only(slot.tile));
    }
    return results;
  }

 private:
  /// Fewer than the frame's for a tile at the raster's bottom.
  [[nodiscard]] std::int64_t rows_in_use(const Slot& slot) const {
    return frame_for(work_.passes, slot.tile.size()).size.height;
  }

  [[nodiscard]] PlaneView view(const Slot& slot, void* data) const {
    const Rect cells{slot.tile.x - frame_.origin.x, slot.tile.y - frame_.origin.y,
                     frame_.size.width, rows_in_use(slot)};
    return {data, schedule_.precision, cells, frame_.size.width};
  }

  void launch_pass(Slot& slot, std::size_t index) {
    const Pass& pass = schedule_.passes[index];
    const PassLoad& load = work_.passes[index];
    const Rect area = launch_area(load, frame_.origin, slot.tile.size());
    set_arguments(kernels_[index], pass, slot, area);
    kernel_queue_.enqueueNDRangeKernel(
        kernels_[index], pass.program.uses_global_id ? range(area.x, area.y) : cl::NullRange,
        range(pass.program.item_per_row ? 1 : area.width, area.height),
        range(load.work_group.width, load.work_group.height), &slot.uploads,
        &slot.launches.emplace_back());
  }

  void set_arguments(cl::Kernel& kernel, const Pass& pass, const Slot& slot,
                     const Rect& area) const {
    cl_uint position = 0;
    for (const Argument& argument : pass.program.arguments) {
      switch (argument.kind) {
        case Argument::Kind::read_plane:
          kernel.setArg(position, slot.planes->on_device(pass.reads[argument.index]));
          break;
        case Argument::Kind::write_plane:
          kernel.setArg(position, slot.planes->on_device(pass.writes[argument.index]));
          break;
        case Argument::Kind::cell_sizes:
          kernel.setArg(position, slot.cell_sizes.buffer());
          break;
        case Argument::Kind::placement:
          kernel.setArg(position, placement(grown(slot.tile, pass.margin), slot, area));
          break;
        case Argument::Kind::frame_width:
          set_number(kernel, position, argument.type, static_cast<double>(frame_.size.width));
          break;
        case Argument::Kind::frame_height:
          set_number(kernel, position, argument.type, static_cast<double>(frame_.size.height));
          break;
        case Argument::Kind::number:
          set_number(kernel, position, argument.type, argument.value);
          break;
      }
      ++position;
    }
  }

  /// `wanted` is in the raster and `area` in the frame.
  [[nodiscard]] cl_int8 placement(const Rect& wanted, const Slot& slot, const Rect& area) const {
    const Rect launched = moved(area, slot.tile.x - frame_.origin.x, slot.tile.y - frame_.origin.y);
    const std::array numbers{area.x,
                             area.y,
                             launched.x,
                             launched.y,
                             wanted.right() - launched.x,
                             wanted.bottom() - launched.y,
                             schedule_.raster.width,
                             schedule_.raster.height};
    cl_int8 packed{};
    std::ranges::transform(numbers, std::begin(packed.s),
                           [](std::int64_t number) { return static_cast<cl_int>(number); });
    return packed;
  }

  void finish(const Events& events, Timeline::Activity activity, std::string_view what) {
    for (const cl::Event& event : events) {
      // If a command fails, waiting says only that one did. Its status says why.
      if (const cl_int waited = clWaitForEvents(1, &event()); waited != CL_SUCCESS) {
        const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
        fail_in_opencl(device_name_, what, status < 0 ? status : waited);
      }
      usage_.timeline.add(activity, event.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                          event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
    }
  }

  std::string device_name_;
  const Schedule& schedule_;
  const Workload& work_;
  DeviceUsage& usage_;
  Frame frame_;
  cl::CommandQueue upload_queue_;
  cl::CommandQueue kernel_queue_;
  cl::CommandQueue download_queue_;
  std::vector<cl::Kernel> kernels_;
  std::vector<Slot> slots_;
};

}  // namespace

std::unique_ptr<Slots> make_slot_ring(Context& context, const Schedule& schedule,
                                      const Workload& work, const Budget& budget,
                                      DeviceUsage& usage) {
  return std::make_unique<SlotRing>(context, schedule, work, budget, usage);
}

}  // namespace rasterproc
