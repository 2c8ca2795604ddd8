#include "job/blueprint.hpp"

#include <algorithm>
#include <limits>

#include "budget/frame.hpp"
#include "budget/work_group.hpp"
#include "core/system.hpp"
#include "io/tiff/writer.hpp"
#include "job/output_bands.hpp"
#include "job/target.hpp"
#include "kernel/private_arrays.hpp"

namespace rasterproc {
namespace {

Schedule schedule_for(const Task& task, const Target& target) {
  Schedule schedule;
  schedule.inputs = task.job.inputs.size();
  schedule.outputs = task.call.outputs.size();
  schedule.intermediates = planes_written(task.call) - schedule.outputs;
  schedule.storage = target.storage;
  schedule.precision = target.precision;
  schedule.raster = task.inputs.grid().size;

  Pass pass{generate(task.call, target), {}, {}, task.call.halo, {}};
  for (std::size_t i = 0; i < schedule.inputs; ++i) pass.reads.push_back(i);
  for (std::size_t i = 0; i < schedule.outputs; ++i) {
    pass.writes.push_back(schedule.inputs + schedule.intermediates + i);
  }
  for (std::size_t i = 0; i < schedule.intermediates; ++i)
    pass.writes.push_back(schedule.inputs + i);
  schedule.passes.push_back(std::move(pass));
  return schedule;
}

KernelLimits compile(Device& device, const Program& program, const Task& task,
                     const Target& target) {
  const KernelFile& file = *task.call.file;
  try {
    return device.inspect(program);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kernel) throw;
    if (target.checks_reach) {
      // If the mistake is the kernel's own, this reports it.
      Target unchecked = target;
      unchecked.checks_reach = false;
      compile(device, generate(task.call, unchecked), task, unchecked);
      fail(ErrorKind::usage,
           "--check cannot follow the reads of {} through its macros; leave it out",
           file.info.name);
    }
    const std::string log = file.source.translate_log(error.what(), program.source);
    fail(ErrorKind::kernel, "{} cannot be built for {}:\n{}", file.info.name,
         device.limits().info.name, in_users_terms(log, target.precision));
  }
}

PassLoad load_of(const Pass& pass, Device& device, const Task& task, const Target& target,
                 const Warn& warn) {
  KernelLimits kernel = compile(device, pass.program, task, target);
  kernel.array_bytes = private_array_bytes(task.call, target.precision);
  kernel.declared_private_bytes = task.call.declared_private_bytes;
  const KernelFile& file = *task.call.file;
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
  if (pass.program.item_per_row) occupancy.work_group_limited_by = "rows";
  return {pass.halo, pass.margin, occupancy, pass.program.uses_global_id,
          pass.program.item_per_row};
}

FileLoad load_of(const Source& source) {
  const Raster& raster = source.raster();
  return {raster.block, raster.block_bytes(), source.codec_bytes(), source.most_readers(),
          raster.part};
}

FileLoad load_of(const Raster& output, const TiffSettings& settings) {
  FileLoad load{
      .block = output.block, .block_bytes = output.block_bytes(), .overviews = settings.overviews};
  // Each piece of each block has an offset and a size, of which there are three copies at the end.
  load.table_bytes = (Bytes(64) * load.blocks(whole(output.grid.size)).count()).count();
  if (takes_encoding(output, settings)) {
    load.most_threads = std::numeric_limits<int>::max();
    // A block predicted and encoded, and the compressor's tables, which the highest levels enlarge.
    load.codec_bytes = (settings.level > 9 ? 20 : 4) * load.block_bytes;
  }
  return load;
}

Workload workload_for(const Task& task, const Schedule& schedule, const FileLoad& sink) {
  Workload work;
  work.raster = schedule.raster;
  work.window = task.window;
  for (const auto& source : task.inputs.sources()) {
    work.sources.push_back(load_of(*source));
  }
  work.sink = sink;
  work.input_planes = static_cast<std::int64_t>(schedule.inputs);
  work.intermediate_planes = static_cast<std::int64_t>(schedule.intermediates);
  work.output_planes = static_cast<std::int64_t>(schedule.outputs);
  work.storage = schedule.storage;
  work.precision = schedule.precision;
  work.checks_reach = task.job.check;
  work.reach_parameter = task.call.reach_parameter();
  return work;
}

void adopt(const Budget& budget, const Task& task, Blueprint& blueprint) {
  blueprint.budget = budget;
  blueprint.target.frame = frame_for(blueprint.work.passes, budget.layout.tile).size;
  blueprint.schedule = schedule_for(task, blueprint.target);
}

void warn_of_waste(const Plan& plan, const Task& task, const Warn& warn) {
  if (plan.halo_share <= 0.5 || plan.tiles == 1) return;
  warn(fmt::format(
      "{:.0f}% of the cells that are read for each {} x {} tile are halo; it would be faster "
      "to {}, or to lower {}",
      100 * plan.halo_share, plan.tile.width, plan.tile.height,
      task.job.resources.tile ? "leave out --tile" : "allow more memory",
      task.call.reach_parameter()));
}

}  // namespace

Blueprint make_blueprint(const Task& task, Device& device, const Warn& warn) {
  const Resources& resources = task.job.resources;
  Blueprint blueprint;
  Target& target = blueprint.target;
  target = choose_target(device.limits().info, *task.call.file, resources, task.inputs.wide_type(),
                         warn);
  target.checks_reach = task.job.check;

  Raster& output = blueprint.output;
  output.grid = cropped(task.inputs.grid(), task.window);
  output.bands = output_bands(task, target.precision);
  blueprint.format = choose_format(task.job.output, output.grid.size, output.bands[0]);
  output.block = blueprint.format.tiff.block;

  blueprint.schedule = schedule_for(task, target);
  blueprint.work = workload_for(task, blueprint.schedule, load_of(output, blueprint.format.tiff));
  for (const Pass& pass : blueprint.schedule.passes) {
    blueprint.work.passes.push_back(load_of(pass, device, task, target, warn));
  }
  blueprint.limits = {
      device.limits(), resources.device_memory_bytes, resources.host_memory_bytes,
      os::available_memory_bytes(),
      std::min(resources.threads.value_or(os::available_processors()), os::available_processors())};
  adopt(plan_budget(blueprint.limits, blueprint.work, resources.tile), task, blueprint);
  warn_of_waste(blueprint.plan(), task, warn);
  return blueprint;
}

void plan_smaller(const Task& task, Blueprint& blueprint, int divisor) {
  const Bill bill = blueprint.budget.bill;
  const std::uint64_t for_tiles = bill.device_total - bill.private_memory;
  Limits limits = blueprint.limits;
  // Near the smallest plan, or with a fixed tile, only a smaller step may be possible.
  for (const std::uint64_t left :
       {for_tiles / static_cast<std::uint64_t>(divisor), for_tiles * 3 / 4}) {
    limits.device_memory_bytes = bill.private_memory + left;
    try {
      adopt(plan_budget(limits, blueprint.work, task.job.resources.tile), task, blueprint);
      blueprint.limits = limits;
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::budget) throw;
    }
  }
}

TileGrid Blueprint::tiles() const {
  return {work.window, budget.layout.tile, budget.layout.panel_columns};
}

Plan Blueprint::plan() const {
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
          .occupancy = work.passes.front().occupancy,
          .limited_by = budget.limited_by,
          .bill = budget.bill,
          .device_ceiling_bytes = device_ceiling_bytes(limits),
          .host_ceiling_bytes = host_ceiling_bytes(limits)};
}

}  // namespace rasterproc
