#include "run/job_sweep.hpp"

#include "core/system.hpp"
#include "core/threads.hpp"
#include "run/planned_job.hpp"

namespace rasterproc {

Sweep sweep_for(const OpenedJob& opened, const DevicePlan& plan, std::vector<SweepOutput> outputs) {
  std::vector<SweepInput> inputs;
  for (const OpenedInput& raster : opened.inputs.rasters)
    inputs.push_back({raster.source.get(), {}, raster.is_read_ahead()});
  for (std::size_t plane = 0; plane < opened.graph.inputs; ++plane) {
    const auto [entry, raster, band] = opened.inputs.planes[plane];
    inputs[raster].feeds.push_back({band, plane, plan.scheduled().edges[plane]});
  }
  // A CPU device works on threads of its own, which count against a limit that the user has set.
  const bool shares_threads = plan.summary().device.type == DeviceType::cpu &&
                              plan.most_threads() < os::available_processors();
  return {.sources = std::move(inputs),
          .ground = &opened.ground,
          .outputs = std::move(outputs),
          .tiles = plan.tiles(),
          .halo = plan.summary().halo,
          .period = opened.graph.period,
          .threads = plan.summary().threads,
          .queued_blocks = plan.queued_blocks(),
          .tiles_ahead = plan.tiles_ahead(),
          .fetchers = requests_in_flight,
          .waits_for_device = shares_threads,
          .needed_planes = plan.scheduled().needed_inputs,
          .cutline = opened.cutline.get()};
}

void sweep_into(BlockSink& sink, const OpenedJob& opened, const Target& target, Device& device,
                JobContext& context) {
  const Raster& raster = sink.raster();
  JobContext silent;
  const DevicePlan plan(opened.graph,
                        {target,
                         opened.inputs.grid().size,
                         opened.window,
                         opened.job.resources,
                         opened.job.check,
                         input_loads(opened),
                         {{raster.block, raster.block_bytes()}}},
                        device, silent);
  BlockSet finished({opened.window, raster.block});
  DeviceUsage usage;
  SweepTotals totals;
  auto slots = device.allocate(plan.slot_plan(), usage);
  run_sweep(sweep_for(opened, plan, {{&sink, &finished}}), *slots, context, totals);
  device.recycle(std::move(slots));
}

}  // namespace rasterproc
