#include "plan/device_plan.hpp"

#include "core/fail.hpp"
#include "core/system.hpp"
#include "plan/compile.hpp"

namespace rasterproc {
namespace {

Limits limits_for(const Device& device, const Resources& resources) {
  const int processors = os::available_processors();
  return {device.limits(), resources.device_memory_bytes, resources.host_memory_bytes,
          os::available_memory_bytes(),
          std::min(resources.threads.value_or(processors), processors)};
}

}  // namespace

DevicePlan::DevicePlan(const Graph& graph, PlanRequest request, Device& device, JobContext& context)
    : graph_(graph),
      request_(std::move(request)),
      scheduled_(schedule_graph(graph, request_.target, request_.raster, request_.is_checked)),
      shapes_(compile_passes(scheduled_, request_.target, device, context)),
      limits_(limits_for(device, request_.resources)) {
  const Workload work = workload();
  adopt(plan_budget(limits_, work, request_.resources.tile), work);
  warn_of_waste(context);
}

Workload DevicePlan::workload() const {
  const Schedule& schedule = scheduled_.schedule;
  Workload work{.raster = request_.raster,
                .window = request_.window,
                .sources = request_.sources,
                .sinks = request_.sinks,
                .input_planes = static_cast<std::int64_t>(schedule.inputs),
                .intermediate_planes = static_cast<std::int64_t>(schedule.intermediates),
                .output_planes = static_cast<std::int64_t>(schedule.outputs),
                .storage = schedule.storage,
                .precision = schedule.precision,
                .passes = shapes_,
                .tables = {},
                .checked_kernels = std::ssize(schedule.checked),
                .reach_parameter = graph_.reach_parameter()};
  for (const Table& table : schedule.tables) work.tables.push_back({table.bytes, table.per_row});
  return work;
}

void DevicePlan::adopt(const Budget& budget, const Workload& work) {
  layout_ = budget.layout;
  const Size tile = layout_.tile;
  if (graph_.plain_kernel() != nullptr) {  // only its program depends on the frame
    request_.target.frame = frame_for(shapes_, tile).size;
    scheduled_ = schedule_graph(graph_, request_.target, request_.raster, request_.is_checked);
  }
  summary_ = {.device = limits_.device.info,
              .storage = work.storage,
              .precision = work.precision,
              .raster = work.raster,
              .window = work.window,
              .tile = tile,
              .halo = graph_.halo,
              .tiles = tiles().count(),
              .panels = tiles().panels(),
              .slots = layout_.slots,
              .threads = layout_.threads,
              .halo_share = 1 - static_cast<double>(tile.area()) /
                                    static_cast<double>(grown(whole(tile), graph_.halo).area()),
              .occupancy = work.occupancy(),
              .limited_by = budget.limited_by,
              .bill = budget.bill,
              .device_ceiling_bytes = device_ceiling_bytes(limits_),
              .host_ceiling_bytes = host_ceiling_bytes(limits_)};
}

SlotPlan DevicePlan::slot_plan() const {
  return {scheduled_.schedule,
          shapes_,
          summary_.tile,
          summary_.slots,
          maps_planes(summary_.device, summary_.storage),
          summary_.bill,
          summary_.device_ceiling_bytes};
}

void DevicePlan::shrink(double share) {
  const Workload work = workload();
  Limits limits = limits_;
  const auto plan_within = [&](std::uint64_t ceiling) -> std::optional<Budget> {
    limits.device_memory_bytes = ceiling;
    try {
      return plan_budget(limits, work, request_.resources.tile);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::budget) throw;
      return std::nullopt;
    }
  };
  // The smallest plan is found by bisection. A wide halo, or private memory, can make it most of
  // the current one.
  const std::uint64_t current = summary_.bill.device_total;
  std::uint64_t least = current;
  for (std::uint64_t refused = 0; least - refused > 1 + (current - least) / 1024;) {
    const std::uint64_t middle = refused + (least - refused) / 2;
    const std::optional<Budget> budget = plan_within(middle);
    (budget ? least : refused) = budget ? budget->bill.device_total : middle;
  }
  const auto spare = static_cast<std::uint64_t>(share * static_cast<double>(current - least));
  if (const std::optional<Budget> budget = plan_within(least + spare)) {
    limits_ = limits;
    adopt(*budget, work);
  }
}

void DevicePlan::warn_of_waste(JobContext& context) const {
  if (summary_.halo_share <= 0.5 || summary_.tiles == 1) return;
  std::string_view other_remedy =
      request_.resources.tile ? "leave out `--tile`, or to " : "allow more memory, or to ";
  if (summary_.limited_by == "speed") other_remedy = "";
  context.warn(
      "{:.0f}% of the cells that are read for each {} x {} tile are halo; it would be faster to "
      "{}lower {}",
      100 * summary_.halo_share, summary_.tile.width, summary_.tile.height, other_remedy,
      graph_.reach_parameter());
}

}  // namespace rasterproc
