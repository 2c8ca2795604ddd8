#include "plan/device_plan.hpp"

#include <algorithm>
#include <limits>

#include "budget/work_group.hpp"
#include "core/system.hpp"
#include "io/write/output.hpp"
#include "kernel/private_arrays.hpp"
#include "plan/target.hpp"
#include "run/output_bands.hpp"
#include "run/provenance.hpp"
#include "schedule/frame.hpp"

namespace rasterproc {
namespace {

KernelLimits compile(Device& device, const Program& program, const BoundKernel& call,
                     const Target& target, bool is_checked) {
  const KernelFile& file = *call.file;
  try {
    return device.inspect(program);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kernel) throw;
    if (is_checked) {
      // If the mistake is the kernel's own, this reports it.
      compile(device, generate(call, target).passes.back(), call, target, false);
      fail(ErrorKind::usage,
           "--check cannot follow the reads of {} through its macros; leave it out",
           file.info.name);
    }
    const std::string log = file.source.translate_log(error.what(), program.source);
    fail(ErrorKind::kernel, "{} cannot be built for {}:\n{}", file.info.name,
         device.limits().info.name, in_users_terms(log, target.precision));
  }
}

Occupancy occupancy_of(KernelLimits kernel, const BoundKernel& call, const Device& device,
                       Precision precision, const Warn& warn) {
  kernel.array_bytes = private_array_bytes(call, precision);
  kernel.declared_private_bytes = call.declared_private_bytes;
  const KernelFile& file = *call.file;
  if (file.plain) kernel.hinted_work_group = file.plain->work_group_hint;
  // Such a kernel was written for a host program that knew its size, most often this one.
  const bool is_guess =
      file.uses_local_memory() && !kernel.required_work_group && !kernel.hinted_work_group;
  if (is_guess) kernel.hinted_work_group = {16, 16};
  Occupancy occupancy = plan_occupancy(device.limits(), kernel);
  const Size group = occupancy.work_group;
  if (file.uses_local_memory() && !kernel.required_work_group &&
      (is_guess || group != kernel.hinted_work_group)) {
    warn(fmt::format(
        "{} uses local memory, and runs in work-groups of {} x {}; if it needs another size, "
        "declare that with reqd_work_group_size",
        file.info.name, group.width, group.height));
  }
  return occupancy;
}

/// `call` is null for a pass of the engine's own.
PassLoad load_of(const Pass& pass, const BoundKernel* call, Device& device, const Target& target,
                 bool is_checked, const Warn& warn) {
  Occupancy occupancy;
  if (call != nullptr) {
    occupancy = occupancy_of(compile(device, pass.program, *call, target, is_checked), *call,
                             device, target.precision, warn);
  } else {
    KernelLimits kernel = device.inspect(pass.program);
    kernel.array_bytes = 0;
    occupancy = plan_occupancy(device.limits(), kernel);
  }
  if (pass.program.row_step > 0) occupancy.work_group_limited_by = "rows";
  return {pass.halo, pass.margin, occupancy, pass.program.uses_global_id, pass.program.row_step};
}

std::string reach_parameter(const OpenedJob& task) {
  const auto reach = [](const BoundKernel* call) { return call->halo.x + call->halo.y; };
  return std::ranges::max(task.calls(), {}, reach)->reach_parameter();
}

FileLoad load_of(const BlockSource& source) {
  const Raster& raster = source.raster();
  return {raster.block, raster.block_bytes(), source.codec_bytes(), source.most_readers(),
          raster.part};
}

FileLoad load_of(const Raster& output, const TiffSettings& settings) {
  FileLoad load{
      .block = output.block, .block_bytes = output.block_bytes(), .overviews = settings.overviews};
  // Each piece of each block has an offset and a size, of which there are three copies at the end.
  load.table_bytes = (Bytes(64) * load.blocks(whole(output.grid.size)).count()).count();
  if (settings.is_compressed || settings.overviews > 0 || output.bands.size() > 1) {
    load.most_threads = std::numeric_limits<int>::max();
    // A block predicted and encoded, and the compressor's tables, which the highest levels enlarge.
    load.codec_bytes = (settings.level > 9 ? 20 : 4) * load.block_bytes;
    if (std::ranges::count(settings.codec_options, "COMPRESS=lzma") > 0)
      load.codec_bytes += 64 * mib;
  }
  return load;
}

/// Whether images can hold a tile besides the halo, or must anyway. If not, buffers are used.
bool leaves_room_in(Size image, const OpenedJob& task) {
  constexpr std::int64_t least_tile = 64;
  bool fits = true;
  for (const Product& product : task.products) {
    Rect frame{0, 0, least_tile, least_tile};
    for (const Node& stage : product.runs.front()) {
      if (stage.call.file->plain) return true;
      frame = grown(frame, stage.call.halo);
    }
    fits = fits && frame.width <= image.width && frame.height <= image.height;
  }
  return fits;
}

Workload workload_for(const OpenedJob& task, const Schedule& schedule,
                      const std::vector<DevicePlan::File>& files) {
  Workload work;
  work.raster = schedule.raster;
  work.window = task.window;
  for (const auto& source : task.inputs.sources()) {
    work.sources.push_back(load_of(*source));
  }
  for (const auto& [format, raster] : files) work.sinks.push_back(load_of(raster, format.tiff));
  for (const Table& table : schedule.tables) work.tables.push_back({table.bytes, table.per_row});
  work.input_planes = static_cast<std::int64_t>(schedule.inputs);
  work.intermediate_planes = static_cast<std::int64_t>(schedule.intermediates);
  work.output_planes = static_cast<std::int64_t>(schedule.outputs);
  work.storage = schedule.storage;
  work.precision = schedule.precision;
  work.checked_kernels = std::ssize(schedule.checked);
  work.reach_parameter = reach_parameter(task);
  return work;
}

Target target_for(const OpenedJob& task, const DeviceInfo& device, const Warn& warn) {
  std::vector<const KernelFile*> kernels;
  for (const BoundKernel* call : task.calls()) kernels.push_back(call->file);
  return choose_target(device, kernels, task.job.resources, task.inputs.wide_type(), warn);
}

void adopt(const Budget& budget, const OpenedJob& task, DevicePlan& blueprint) {
  blueprint.budget = budget;
  blueprint.target.frame = frame_for(blueprint.work.passes, budget.layout.tile).size;
  // Only a plain kernel's program depends on the frame.
  if (std::ranges::any_of(task.calls(),
                          [](const BoundKernel* call) { return call->file->plain.has_value(); }))
    blueprint.scheduled = schedule_task(task, blueprint.target);
}

}  // namespace

DevicePlan::File lay_out(const OpenedJob& task, const Product& product, Precision precision) {
  Raster raster{
      cropped(task.inputs.grid(), task.window), output_bands(task, product, precision), {}};
  if (!is_file(product.output)) {
    raster.block = intersection({0, 0, 512, 512}, whole(raster.grid.size)).size();
    return {{}, raster};
  }
  const OutputFormat format = choose_format(product.output, raster.grid.size, raster.bands);
  raster.block = format.tiff.block;
  raster.metadata = provenance(product);
  return {format, raster};
}

Precision best_precision(const OpenedJob& task) {
  DeviceInfo able;
  able.has_double = true;
  able.largest_image = {1, 1};
  return target_for(task, able, [](const std::string&) {}).precision;
}

DevicePlan plan_on_device(const OpenedJob& task, Device& device, const Warn& warn) {
  const Resources& resources = task.job.resources;
  DevicePlan blueprint;
  DeviceInfo info = device.limits().info;
  if (!resources.storage && !leaves_room_in(info.largest_image, task)) info.largest_image = {};
  const Target& target = blueprint.target = target_for(task, info, warn);
  for (const Product& product : task.products)
    blueprint.files.push_back(lay_out(task, product, target.precision));

  const Scheduled& scheduled = blueprint.scheduled = schedule_task(task, target);
  const Schedule& schedule = scheduled.schedule;
  blueprint.work = workload_for(task, schedule, blueprint.files);
  for (std::size_t i = 0; i < schedule.passes.size(); ++i) {
    blueprint.work.passes.push_back(
        load_of(schedule.passes[i], scheduled.calls[i], device, target, task.job.check, warn));
  }
  blueprint.limits = {
      device.limits(), resources.device_memory_bytes, resources.host_memory_bytes,
      os::available_memory_bytes(),
      std::min(resources.threads.value_or(os::available_processors()), os::available_processors())};
  adopt(plan_budget(blueprint.limits, blueprint.work, resources.tile), task, blueprint);
  warn_of_waste(blueprint.plan(), task, warn);
  return blueprint;
}

void plan_smaller(const OpenedJob& task, DevicePlan& blueprint, double share) {
  Limits limits = blueprint.limits;
  const auto plan_within = [&](std::uint64_t ceiling) -> std::optional<Budget> {
    limits.device_memory_bytes = ceiling;
    try {
      return plan_budget(limits, blueprint.work, task.job.resources.tile);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::budget) throw;
      return std::nullopt;
    }
  };
  // A wide halo, or private memory, can make the smallest plan most of this one.
  const std::uint64_t current = blueprint.budget.bill.device_total;
  std::uint64_t least = current;
  for (std::uint64_t refused = 0; least - refused > 1 + (current - least) / 1024;) {
    const std::uint64_t middle = refused + (least - refused) / 2;
    const std::optional<Budget> budget = plan_within(middle);
    (budget ? least : refused) = budget ? budget->bill.device_total : middle;
  }
  const auto spare = static_cast<std::uint64_t>(share * static_cast<double>(current - least));
  if (const std::optional<Budget> budget = plan_within(least + spare)) {
    adopt(*budget, task, blueprint);
    blueprint.limits = limits;
  }
}

void warn_of_waste(const Plan& plan, const OpenedJob& task, const Warn& warn) {
  if (plan.halo_share <= 0.5 || plan.tiles == 1) return;
  std::string_view other_remedy =
      task.job.resources.tile ? "leave out --tile, or to " : "allow more memory, or to ";
  if (plan.limited_by == "speed") other_remedy = "";
  warn(
      fmt::format("{:.0f}% of the cells that are read for each {} x {} tile are halo; it would be "
                  "faster to {}lower {}",
                  100 * plan.halo_share, plan.tile.width, plan.tile.height, other_remedy,
                  reach_parameter(task)));
}

TileGrid DevicePlan::tiles() const {
  return {work.window, budget.layout.tile, budget.layout.panel_columns};
}

Plan DevicePlan::plan() const {
  const Size tile = budget.layout.tile;
  return {.device = limits.device.info,
          .storage = work.storage,
          .precision = work.precision,
          .raster = work.raster,
          .window = work.window,
          .tile = tile,
          .halo = work.halo(),
          .tiles = tiles().count(),
          .panels = tiles().panels(),
          .slots = budget.layout.slots,
          .threads = budget.layout.threads,
          .halo_share = 1 - static_cast<double>(tile.area()) /
                                static_cast<double>(grown(whole(tile), work.halo()).area()),
          .occupancy = work.occupancy(),
          .limited_by = budget.limited_by,
          .bill = budget.bill,
          .device_ceiling_bytes = device_ceiling_bytes(limits),
          .host_ceiling_bytes = host_ceiling_bytes(limits)};
}

}  // namespace rasterproc
