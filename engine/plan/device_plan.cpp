#include "plan/device_plan.hpp"

#include "core/fail.hpp"
#include "kernel/codegen/plain_program.hpp"
#include "kernel/loops.hpp"
#include "plan/compile.hpp"
#include "plan/limits.hpp"

namespace rasterproc {
namespace {

void warn_of_cut_loops(const Graph& graph, const DeviceLimits& device, JobContext& context) {
  const auto may_loop_long = [](const BoundKernel& kernel) {
    // At this reach the costliest built-in, a mode, has 49 x 49 rounds.
    constexpr std::int64_t safe_reach = 3;
    return kernel.file->is_users() ||
           (!kernel.file->is_expression() && std::max(kernel.halo.x, kernel.halo.y) > safe_reach);
  };
  if (!device.most_loop_rounds || std::ranges::none_of(graph.kernels, may_loop_long)) return;
  context.warn(
      "the driver of {} silently ends a cell's loops after {} rounds in all, so results over wide "
      "windows may be wrong; choose another `--device`",
      device.info.name, *device.most_loop_rounds);
}

/// Sources that are only copied stay in the host's memory, and keep all their digits.
PlanRequest with_host_target(PlanRequest request, const Graph& graph) {
  if (!graph.only_copies()) return request;
  request.target.storage = request.target.input_storage = Storage::buffer;
  for (const std::size_t value : graph.sources) {
    if (graph.is_wide_source(value)) request.target.precision = Precision::float64;
  }
  return request;
}

/// Says why a CPU computes a user's kernel one cell at a time, if it does.
std::optional<std::string> advice_on(const BoundKernel& kernel, const Target& target) {
  const KernelFile& file = *kernel.file;
  if (!target.is_cpu || !file.is_users()) return std::nullopt;
  if (target.storage == Storage::image)
    return fmt::format(
        "{} reads images, which a CPU does many times as slowly as buffers; the pixel form runs on "
        "either",
        file.title());
  const std::string obstacle = plan_unrolling(kernel).obstacle;
  if (obstacle.empty()) return std::nullopt;
  return fmt::format(
      "{} computes one cell at a time, since {}; as 'reals pixel(PIXELS)' it would compute {}, up "
      "to ten times as fast",
      file.title(), obstacle, most_lanes);
}

}  // namespace

DevicePlan::DevicePlan(const Graph& graph, PlanRequest request, Device& device, JobContext& context)
    : graph_(graph),
      target_(request.target),
      request_(with_host_target(std::move(request), graph)),
      scheduled_(schedule_graph(graph, request_.target, request_.raster, request_.is_checked)),
      shapes_(compile_passes(scheduled_, request_.target, device, context)),
      limits_(limits_for(device.limits(), request_.resources)) {
  if (graph.only_copies()) {
    shapes_.emplace_back();
    limits_.host_covers_device = true;
  }
  const Workload work = workload();
  if (const std::optional<Budget> budget = budget_within(limits_, work)) {
    adopt(*budget, work);
  } else {
    exceed_host_ceiling(work, context);
  }
  warn_of_waste(context);
  warn_of_cut_loops(graph_, limits_.device, context);
}

// Throws the budget's error if the job does not fit even when the device's memory is not counted.
void DevicePlan::exceed_host_ceiling(const Workload& work, JobContext& context) {
  limits_.host_covers_device = false;
  exceeds_host_ceiling_ = true;
  adopt(plan_budget(limits_, work, request_.resources.tile), work);
  // The very smallest plan would compute a tile of a few cells for each halo that it reads.
  const std::uint64_t least = least_device_bytes(work);
  replan_within(least + least / 4, work);
  context.warn(
      "the job takes {} of the host's memory, which is over the ceiling of {} (`--host-memory`, or "
      "what is available), since the planes of {} are in it too",
      format_bytes(summary_.bill.device_total + summary_.bill.host_total - summary_.bill.staging),
      format_bytes(summary_.host_ceiling_bytes), summary_.device.name);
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
                .storage = schedule.input_storage,
                .precision = schedule.precision,
                .passes = shapes_,
                .tables = {},
                .checked_kernels = std::ssize(schedule.checked),
                .wraps = graph_.period > 0,
                .reach_parameter = graph_.reach_parameter()};
  for (const Table& table : schedule.tables)
    work.tables.push_back({table.bytes, table.shape, {}, table.of_tile});
  return work;
}

void DevicePlan::adopt(const Budget& budget, const Workload& work) {
  layout_ = budget.layout;
  const Size tile = layout_.tile;
  const auto is_plain = [](const BoundKernel& kernel) { return kernel.file->plain.has_value(); };
  if (std::ranges::any_of(graph_.kernels, is_plain)) {  // only their programs depend on the frame
    request_.target.frame = frame_for(shapes_, tile).size;
    scheduled_ =
        schedule_graph(graph_, request_.target, request_.raster, request_.is_checked, numbers_);
  }
  summary_ = {.device = limits_.device.info,
              .storage = work.storage,
              .precision = target_.precision,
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
              .host_ceiling_bytes = host_ceiling_bytes(limits_),
              .host_ceiling_covers_device = limits_.host_covers_device};
  for (const BoundKernel& kernel : graph_.kernels) {
    if (kernel.file->plain)
      std::ranges::copy(bindings_of(kernel), std::back_inserter(summary_.bindings));
    if (const auto advice = advice_on(kernel, request_.target)) summary_.advice.push_back(*advice);
  }
}

void DevicePlan::pass_numbers(const MeasuredNumbers& numbers) {
  if (numbers.empty()) return;
  numbers_ = numbers;
  scheduled_ =
      schedule_graph(graph_, request_.target, request_.raster, request_.is_checked, numbers_);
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

std::optional<Budget> DevicePlan::budget_within(const Limits& limits, const Workload& work) const {
  try {
    return plan_budget(limits, work, request_.resources.tile);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::budget) throw;
    return std::nullopt;
  }
}

// Found by bisection. A wide halo, or private memory, can make it most of what this plan takes.
std::uint64_t DevicePlan::least_device_bytes(const Workload& work) const {
  Limits limits = limits_;
  const std::uint64_t current = summary_.bill.device_total;
  std::uint64_t least = current;
  for (std::uint64_t refused = 0; least - refused > 1 + (current - least) / 1024;) {
    const std::uint64_t middle = refused + (least - refused) / 2;
    limits.device_memory_bytes = middle;
    const std::optional<Budget> budget = budget_within(limits, work);
    (budget ? least : refused) = budget ? budget->bill.device_total : middle;
  }
  return least;
}

void DevicePlan::replan_within(std::uint64_t device_bytes, const Workload& work) {
  Limits limits = limits_;
  limits.device_memory_bytes = device_bytes;
  if (const std::optional<Budget> budget = budget_within(limits, work)) {
    limits_ = limits;
    adopt(*budget, work);
  }
}

void DevicePlan::shrink(double share) {
  const Workload work = workload();
  const std::uint64_t least = least_device_bytes(work);
  const auto spare = static_cast<double>(summary_.bill.device_total - least);
  replan_within(least + static_cast<std::uint64_t>(share * spare), work);
}

void DevicePlan::warn_of_waste(JobContext& context) const {
  if (summary_.halo_share <= 0.5 || summary_.tiles == 1 || workload().unneeded_share() > 0.5)
    return;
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
