#include "run/job_sweep.hpp"

#include "core/system.hpp"

namespace rasterproc {

Sweep sweep_for(const OpenedJob& opened, const DevicePlan& plan, std::vector<SweepOutput> outputs) {
  std::vector<SweepInput> inputs;
  for (const OpenedInput& raster : opened.inputs.rasters)
    inputs.push_back({raster.source.get(), {}});
  for (std::size_t plane = 0; plane < opened.graph.inputs; ++plane) {
    const auto [raster, band] = opened.inputs.planes[plane];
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
          .waits_for_device = shares_threads,
          .needed_planes = plan.scheduled().needed_inputs};
}

}  // namespace rasterproc
