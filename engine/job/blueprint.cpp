#include "job/blueprint.hpp"

#include <numeric>

#include "budget/frame.hpp"
#include "budget/work_group.hpp"
#include "core/system.hpp"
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
                     Precision precision) {
  const KernelFile& file = *task.call.file;
  try {
    return device.inspect(program);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kernel) throw;
    const std::string log = file.source.translate_log(error.what(), program.source);
    const bool mixes_types = precision == Precision::float64 && log.find("ambiguous") != log.npos;
    fail(ErrorKind::kernel, "{} cannot be built for {}:\n{}{}", file.info.name,
         device.limits().info.name, log,
         mixes_types ? "\nHere real is double. Write real for float, or give --precision single."
                     : "");
  }
}

PassLoad load_of(const Pass& pass, Device& device, const Task& task, Precision precision) {
  KernelLimits kernel = compile(device, pass.program, task, precision);
  if (!kernel.private_bytes) kernel.private_bytes = private_array_bytes(task.call, precision);
  // An optional that is empty is less than any other.
  kernel.private_bytes = std::max(kernel.private_bytes, task.call.declared_private_bytes);
  return {pass.halo, pass.margin, pass.program.uses_global_id,
          choose_work_group(device.limits(), kernel), kernel.private_bytes.value_or(0)};
}

FileLoad load_of(const Raster& raster, std::uint64_t codec_bytes, int most_readers) {
  return {raster.block, raster.block_bytes(), codec_bytes, most_readers};
}

Workload workload_for(const Task& task, const Schedule& schedule, const Raster& output) {
  Workload work;
  work.raster = schedule.raster;
  work.window = task.window;
  for (const auto& source : task.inputs.sources()) {
    work.sources.push_back(
        load_of(source->raster(), source->codec_bytes(), source->most_readers()));
  }
  // GDAL's writer keeps a copy of a block, and room for it encoded.
  work.sink = load_of(output, 2 * output.block_bytes(), 1);
  work.input_planes = static_cast<std::int64_t>(schedule.inputs);
  work.intermediate_planes = static_cast<std::int64_t>(schedule.intermediates);
  work.output_planes = static_cast<std::int64_t>(schedule.outputs);
  work.storage = schedule.storage;
  work.precision = schedule.precision;
  return work;
}

}  // namespace

Blueprint make_blueprint(const Task& task, Device& device, const Warn& warn) {
  const Resources& resources = task.job.resources;
  Target target = choose_target(device.limits().info, *task.call.file, resources,
                                task.inputs.wide_type(), warn);

  Blueprint blueprint;
  Raster& output = blueprint.output;
  output.grid = cropped(task.inputs.grid(), task.window);
  output.bands = output_bands(task.call, task.job.output, target.precision);
  blueprint.format = choose_format(task.job.output, output.grid.size, output.bands[0].type);
  output.block = blueprint.format.block;

  blueprint.schedule = schedule_for(task, target);
  blueprint.work = workload_for(task, blueprint.schedule, output);
  for (const Pass& pass : blueprint.schedule.passes) {
    blueprint.work.passes.push_back(load_of(pass, device, task, target.precision));
  }
  blueprint.limits = {
      device.limits(), resources.device_memory_bytes, resources.host_memory_bytes,
      os::available_memory_bytes(),
      std::min(resources.threads.value_or(os::available_processors()), os::available_processors())};
  blueprint.budget = plan_budget(blueprint.limits, blueprint.work, resources.tile);

  target.frame = frame_for(blueprint.work.passes, blueprint.budget.layout.tile).size;
  blueprint.schedule = schedule_for(task, target);
  return blueprint;
}

TileGrid Blueprint::tiles() const {
  return {work.window, budget.layout.tile, budget.layout.panel_columns};
}

Plan Blueprint::plan() const {
  return {.device = limits.device.info,
          .storage = work.storage,
          .precision = work.precision,
          .raster = work.raster,
          .window = work.window,
          .tile = budget.layout.tile,
          .halo = work.halo(),
          .tiles = tiles().count(),
          .panels = tiles().panels(),
          .slots = budget.layout.slots,
          .threads = budget.layout.threads,
          .work_group = work.passes.front().work_group,
          .limited_by = budget.limited_by,
          .bill = budget.bill,
          .device_ceiling_bytes = device_ceiling_bytes(limits),
          .host_ceiling_bytes = host_ceiling_bytes(limits)};
}

}  // namespace rasterproc
