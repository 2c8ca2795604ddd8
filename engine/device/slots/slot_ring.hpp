#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "device/driver/context.hpp"
#include "device/slots/launcher.hpp"
#include "device/slots/timeline.hpp"

namespace rasterproc {

/// The Slots of an OpenCL device. Uploads, kernels and downloads each have a queue, so one tile's
/// transfers can overlap another's kernel. Events keep the three steps of one tile in order.
class SlotRing final : public Slots {
 public:
  SlotRing(std::shared_ptr<Context> context, SlotPlan plan);
  SlotRing(const SlotRing&) = delete;
  SlotRing& operator=(const SlotRing&) = delete;
  ~SlotRing() override;

  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] const Bill& bill() const { return plan_.bill; }
  /// Whether a ring made for `plan` would differ from this one only in what begin() sets.
  [[nodiscard]] bool suits(const SlotPlan& plan) const;
  /// Readies the ring for a sweep. Every tile of the previous sweep must have been awaited.
  void begin(Size raster, DeviceUsage& usage);

  [[nodiscard]] std::size_t count() const override { return slots_.size(); }
  TileInputs begin_tile(std::size_t index, const Rect& tile) override;
  void upload(std::size_t index) override;
  void launch(std::size_t index, JobContext& job) override;
  void download(std::size_t index) override;
  std::vector<PlaneView> await(std::size_t index) override;

 private:
  /// The rows of the frame that the slot's tile uses: fewer than all at the raster's bottom.
  [[nodiscard]] std::int64_t rows_in_use(const Slot& slot) const;
  [[nodiscard]] PlaneView view(const Slot& slot, void* data) const;
  void finish(const Events& events, Timeline::Activity activity, const char* what);

  std::shared_ptr<Context> context_;
  ErrorTranslator translating_errors_;
  SlotPlan plan_;
  const Schedule& schedule_ = plan_.schedule;
  DeviceUsage* usage_ = nullptr;
  Frame frame_;
  cl::CommandQueue kernel_queue_;
  cl::CommandQueue upload_queue_;
  cl::CommandQueue download_queue_;
  Allocator allocator_;
  Launcher launcher_;
  std::vector<Slot> slots_;
};

/// Keeps the rings of small jobs for reuse. Making a ring's queues and pinned memory, and learning
/// how long its launches take, costs many times the work of such a job.
class RingCache {
 public:
  /// Returns a ring that suits the plan, or null. Frees others to keep within the plan's ceiling.
  std::unique_ptr<SlotRing> take(const Context& context, const SlotPlan& plan);
  void offer(std::unique_ptr<SlotRing> ring);
  void clear();

 private:
  void shrink_to(std::uint64_t bytes);

  std::mutex mutex_;
  std::list<std::unique_ptr<SlotRing>> rings_;  ///< The most recently used comes first.
};

}  // namespace rasterproc
