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
  Sweep sweep{.sources = std::move(inputs),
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
  const Precision precision = plan.summary().precision;
  for (const std::optional<Graph::Levels>& levels : plan.scheduled().tile_tables) {
    if (levels) {
      const Pyramid& pyramid = opened.levels->find(opened.graph, *levels, plan.summary().window, plan.summary().raster, precision);
      sweep.tile_tables.emplace_back(std::bind_front(&Pyramid::fill, &pyramid));
    } else {
      sweep.tile_tables.emplace_back([&opened, precision](const Rect& frame, std::span<std::byte> table) {
        opened.places.fill(frame, precision, opened.job.true_ground, table);
      });
    }
  }
  return sweep;
}

void sweep_window(const std::vector<SweepOutput>& outputs, const OpenedJob& opened,
                  const Target& target, Device& device, JobContext& context,
                  const std::function<void(Sweep&)>& adjust) {
  PlanRequest request{target,
                      opened.inputs.grid().size,
                      outputs[0].finished->grid().region(),
                      opened.job.resources,
                      opened.job.check,
                      input_loads(opened)};
  for (const SweepOutput& output : outputs)
    request.sinks.push_back({output.sink->raster().block, output.sink->raster().block_bytes()});
  opened.levels->make(opened, request.window, target, device, context);
  JobContext silent;
  const DevicePlan plan(opened.graph, std::move(request), device, silent);
  Sweep sweep = sweep_for(opened, plan, outputs);
  if (adjust) adjust(sweep);
  DeviceUsage usage;
  SweepTotals totals;
  auto slots = device.allocate(plan.slot_plan(), usage);
  run_sweep(sweep, *slots, context, totals);
  device.recycle(std::move(slots));
}

void sweep_into(BlockSink& sink, const OpenedJob& opened, const Target& target, Device& device,
                JobContext& context) {
  BlockSet finished({opened.window, sink.raster().block});
  sweep_window({{&sink, &finished}}, opened, target, device, context);
}

}  // namespace rasterproc
