#include "device/slot_ring.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "device/launcher.hpp"

namespace rasterproc {
namespace {

cl::CommandQueue new_queue(const Context& context) {
  return {context.handle(), context.device(), CL_QUEUE_PROFILING_ENABLE};
}

/// Uploads, kernels and downloads each have a queue, so one tile's transfers can overlap another's
/// kernel. Events keep the three steps of one tile in order.
class SlotRing final : public Slots {
 public:
  SlotRing(std::shared_ptr<Context> context, const Schedule& schedule, const Workload& work,
           const Budget& budget, DeviceUsage& usage)
      : context_(std::move(context)),
        schedule_(schedule),
        work_(work),
        usage_(usage),
        frame_(frame_for(work.passes, budget.layout.tile)),
        in_place_(maps_planes(context_->limits().info, schedule.storage)),
        kernel_queue_(new_queue(*context_)),
        upload_queue_(in_place_ ? kernel_queue_ : new_queue(*context_)),
        download_queue_(in_place_ ? kernel_queue_ : new_queue(*context_)),
        allocator_(context_->handle(),
                   budget.bill.planes + budget.bill.staging + budget.bill.tables),
        launcher_(*context_, kernel_queue_, schedule, work, frame_, allocator_) {
    const Bill& bill = budget.bill;
    const auto make_planes = in_place_ ? make_mapped_planes : make_staged_planes;
    for (int i = 0; i < budget.layout.slots; ++i) {
      slots_.push_back({make_planes(schedule, frame_.size, allocator_, upload_queue_),
                        {allocator_, schedule.precision, frame_.size.height}});
      if (!schedule.checked.empty())
        slots_.back().reach.emplace(allocator_, schedule.checked.size());
    }
    usage.peak_bytes =
        std::max(usage.peak_bytes, allocator_.drawn_bytes() + bill.rounding + bill.private_memory);
  }
  SlotRing(const SlotRing&) = delete;
  SlotRing& operator=(const SlotRing&) = delete;

  ~SlotRing() override {
    for (cl_command_queue queue : {upload_queue_(), kernel_queue_(), download_queue_()})
      clFinish(queue);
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
    slot.work.sample(view(slot, slot.planes->input(0)));
    context_->calling([&] {
      slot.uploads = slot.planes->upload(upload_queue_, rows_in_use(slot));
      slot.cell_sizes.upload(upload_queue_, slot.uploads);
      if (slot.reach) slot.reach->clear(upload_queue_, slot.uploads);
      upload_queue_.flush();
    });
  }

  void launch(std::size_t index, const std::function<void()>& check_stop) override {
    context_->calling([&] { launcher_.launch(slots_[index], check_stop); });
  }

  void download(std::size_t index) override {
    Slot& slot = slots_[index];
    const Rect area{frame_.origin.x, frame_.origin.y, slot.tile.width, slot.tile.height};
    context_->calling([&] {
      slot.downloads = slot.planes->download(download_queue_, area, {slot.launches.back()});
      if (slot.reach) slot.reach->download(download_queue_, {slot.launches.back()}, slot.downloads);
      download_queue_.flush();
    });
  }

  std::vector<PlaneView> await(std::size_t index) override {
    const Slot& slot = slots_[index];
    context_->calling([&] {
      finish(slot.uploads, Timeline::Activity::upload, "an upload");
      finish(slot.launches, Timeline::Activity::kernel, "the kernel");
      finish(slot.downloads, Timeline::Activity::download, "a download");
    });
    for (std::size_t i = 0; i < schedule_.checked.size(); ++i)
      check_reach(schedule_.checked[i], slot.reach->reach(i));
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

  void finish(const Events& events, Timeline::Activity activity, const char* what) {
    for (const cl::Event& event : events) {
      const auto [start_ns, end_ns] = wait_for(event, what);
      usage_.timeline.add(activity, start_ns, end_ns);
    }
  }

  static void check_reach(const Schedule::Checked& kernel, Halo beyond) {
    if (beyond == Halo{}) return;
    const Halo halo = kernel.halo;
    fail(ErrorKind::kernel,
         "{} reads past its halo of {}, {}: it needs at least {}, {}; raise the header's "
         "'halo', or --halo",
         kernel.name, halo.x, halo.y, std::max(halo.x, beyond.x), std::max(halo.y, beyond.y));
  }

  std::shared_ptr<Context> context_;
  const Schedule& schedule_;
  const Workload& work_;
  DeviceUsage& usage_;
  Frame frame_;
  bool in_place_;
  cl::CommandQueue kernel_queue_;
  cl::CommandQueue upload_queue_;
  cl::CommandQueue download_queue_;
  Allocator allocator_;
  Launcher launcher_;
  std::vector<Slot> slots_;
};

}  // namespace

std::unique_ptr<Slots> make_slot_ring(std::shared_ptr<Context> context, const Schedule& schedule,
                                      const Workload& work, const Budget& budget,
                                      DeviceUsage& usage) {
  return std::make_unique<SlotRing>(std::move(context), schedule, work, budget, usage);
}

}  // namespace rasterproc
