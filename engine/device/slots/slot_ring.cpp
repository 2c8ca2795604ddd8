#include "device/slots/slot_ring.hpp"

#include <algorithm>
#include <tuple>

#include "core/fail.hpp"

namespace rasterproc {
namespace {

cl::CommandQueue new_queue(const Context& context) {
  return {context.handle(), context.device(), CL_QUEUE_PROFILING_ENABLE};
}

void check_reach(const Schedule::Checked& kernel, Halo beyond) {
  if (beyond == Halo{}) return;
  const Halo halo = kernel.halo;
  fail(ErrorKind::kernel, "{} reads past its halo of {}, {}: it needs at least {}, {}; raise {}{}",
       kernel.name, halo.x, halo.y, std::max(halo.x, beyond.x), std::max(halo.y, beyond.y),
       kernel.has_header ? "the header's 'halo'" : "`--halo`",
       kernel.has_passes ? ", and if it is a pass that reads so far, that pass's by as much" : "");
}

constexpr std::uint64_t most_cached_bytes = 64 * mib;
constexpr std::size_t most_cached_rings = 16;

/// The memory that an idle ring holds. Private memory is the driver's, and does not count.
std::uint64_t held_bytes(const SlotRing& ring) {
  return ring.bill().device_total - ring.bill().private_memory;
}

}  // namespace

SlotRing::SlotRing(std::shared_ptr<Context> context, SlotPlan plan)
    : context_(std::move(context)),
      translating_errors_(context_->error_translator()),
      plan_(std::move(plan)),
      frame_(frame_for(plan_.shapes, plan_.tile)),
      kernel_queue_(new_queue(*context_)),
      upload_queue_(plan_.maps_planes ? kernel_queue_ : new_queue(*context_)),
      download_queue_(plan_.maps_planes ? kernel_queue_ : new_queue(*context_)),
      allocator_(context_->handle(), bill().planes + bill().staging + bill().tables),
      launcher_(*context_, kernel_queue_, plan_, frame_, allocator_) {
  for (int i = 0; i < plan_.slots; ++i) {
    slots_.push_back(
        {make_planes(plan_.maps_planes, schedule_, frame_.size, allocator_, upload_queue_),
         {allocator_, schedule_.precision, frame_.size.height}});
    if (!schedule_.checked.empty())
      slots_.back().reach.emplace(allocator_, CL_MEM_READ_WRITE, 2 * schedule_.checked.size());
    for (std::size_t number = 0; number < schedule_.tables.size(); ++number) {
      const Table& table = schedule_.tables[number];
      if (!table.of_tile) continue;
      const std::size_t bytes = table.bytes * static_cast<std::size_t>(table.repeats(frame_.size));
      slots_.back().tables.try_emplace(number, allocator_, CL_MEM_READ_ONLY, bytes);
    }
  }
}

SlotRing::~SlotRing() {
  for (cl_command_queue queue : {upload_queue_(), kernel_queue_(), download_queue_()})
    clFinish(queue);
}

bool SlotRing::suits(const SlotPlan& plan) const {
  const auto compared = [](const Schedule& s) {
    return std::tie(s.inputs, s.intermediates, s.outputs, s.input_storage, s.storage, s.precision,
                    s.checked, s.tables, s.passes);
  };
  return plan.tile == plan_.tile && plan.slots == plan_.slots &&
         compared(plan.schedule) == compared(schedule_);
}

void SlotRing::begin(Size raster, DeviceUsage& usage) {
  plan_.schedule.raster = raster;
  usage_ = &usage;
  usage.peak_bytes = std::max(
      usage.peak_bytes, allocator_.allocated_bytes() + bill().rounding + bill().private_memory);
  launcher_.forget_tables();
  translating_errors_.take_message();
}

TileInputs SlotRing::begin_tile(std::size_t index, const Rect& tile) {
  Slot& slot = slots_[index];
  slot.tile = tile;
  TileInputs inputs;
  for (std::size_t i = 0; i < schedule_.inputs; ++i) {
    inputs.planes.push_back(view(slot, slot.planes->input(i)));
  }
  inputs.cell_sizes = slot.cell_sizes.rows().first(static_cast<std::size_t>(rows_in_use(slot)));
  for (auto& [number, table] : slot.tables) inputs.tables.emplace_back(table.host);
  return inputs;
}

void SlotRing::upload(std::size_t index) {
  Slot& slot = slots_[index];
  slot.work.sample(view(slot, slot.planes->input(0)));
  translating_errors_([&] {
    slot.uploads = slot.planes->upload(upload_queue_, rows_in_use(slot));
    slot.cell_sizes.upload(upload_queue_, slot.uploads);
    for (const auto& [number, table] : slot.tables) table.upload(upload_queue_, slot.uploads);
    if (slot.reach) {
      std::ranges::fill(slot.reach->host, 0);
      slot.reach->upload(upload_queue_, slot.uploads);
    }
    upload_queue_.flush();
  });
}

void SlotRing::launch(std::size_t index, JobContext& job) {
  translating_errors_([&] { launcher_.launch(slots_[index], job); });
}

void SlotRing::download(std::size_t index) {
  Slot& slot = slots_[index];
  const Rect area{frame_.origin.x, frame_.origin.y, slot.tile.width, slot.tile.height};
  translating_errors_([&] {
    slot.downloads = slot.planes->download(download_queue_, area, {slot.launches.back()});
    if (slot.reach) slot.reach->download(download_queue_, {slot.launches.back()}, slot.downloads);
    download_queue_.flush();
  });
}

std::vector<PlaneView> SlotRing::await(std::size_t index) {
  const Slot& slot = slots_[index];
  translating_errors_([&] {
    finish(slot.uploads, Timeline::Activity::upload, "an upload");
    finish(slot.launches, Timeline::Activity::kernel, "the kernel");
    finish(slot.downloads, Timeline::Activity::download, "a download");
  });
  for (std::size_t i = 0; i < schedule_.checked.size(); ++i)
    check_reach(schedule_.checked[i], {slot.reach->host[2 * i], slot.reach->host[2 * i + 1]});
  std::vector<PlaneView> results;
  for (std::size_t i = 0; i < schedule_.outputs; ++i) {
    results.push_back(view(slot, slot.planes->output(i)).only(slot.tile));
  }
  return results;
}

std::int64_t SlotRing::rows_in_use(const Slot& slot) const {
  return frame_for(plan_.shapes, slot.tile.size()).size.height;
}

PlaneView SlotRing::view(const Slot& slot, void* data) const {
  const Rect cells{slot.tile.x - frame_.origin.x, slot.tile.y - frame_.origin.y, frame_.size.width,
                   rows_in_use(slot)};
  return {data, schedule_.precision, cells, frame_.size.width};
}

void SlotRing::finish(const Events& events, Timeline::Activity activity, const char* what) {
  for (const cl::Event& event : events) {
    const auto [start_ns, end_ns] = wait_for(event, what);
    usage_->timeline.add(activity, start_ns, end_ns);
  }
}

std::unique_ptr<SlotRing> RingCache::take(const Context& context, const SlotPlan& plan) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      rings_, [&](const auto& ring) { return &ring->context() == &context && ring->suits(plan); });
  std::unique_ptr<SlotRing> ring;
  if (found != rings_.end()) {
    ring = std::move(*found);
    rings_.erase(found);
  }
  shrink_to(plan.ceiling_bytes - std::min(plan.ceiling_bytes, plan.bill.device_total));
  return ring;
}

void RingCache::offer(std::unique_ptr<SlotRing> ring) {
  if (held_bytes(*ring) > most_cached_bytes / 2) return;
  const std::scoped_lock lock(mutex_);
  rings_.push_front(std::move(ring));
  if (rings_.size() > most_cached_rings) rings_.pop_back();
  shrink_to(most_cached_bytes);
}

void RingCache::clear() {
  const std::scoped_lock lock(mutex_);
  rings_.clear();
}

void RingCache::shrink_to(std::uint64_t bytes) {
  std::uint64_t total = 0;
  rings_.remove_if([&](const auto& ring) { return (total += held_bytes(*ring)) > bytes; });
}

}  // namespace rasterproc
