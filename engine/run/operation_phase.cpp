#include "run/operation_phase.hpp"

#include <algorithm>

#include "whole/whole_raster.hpp"

namespace rasterproc {

void run_operation(const OpenedJob& opened, const OperationRun& run, const Products& products,
                   Device& device, DeviceUsage& usage, ProgressShare& progress) {
  const auto& [phase, budget, results, folder] = run;
  const Graph::Node& node = opened.graph.nodes[phase.node.value()];
  const BoundKernel& kernel = opened.graph.kernels[node.kernel];
  const bool is_on_ellipsoid =
      kernel.uses_ground && (kernel.ground.is_true || kernel.ground.varies_by_row);
  operations::Request request{
      .grid = opened.inputs.grid(),
      .graticule = is_on_ellipsoid ? graticule_of(opened.inputs.grid()) : std::nullopt,
      .orientation = kernel.ground.orientation,
      .tiling = {phase.region.size(), budget.tile, kernel.period > 0},
      .budget = budget,
      .outputs = std::vector<Store*>(kernel.declared.size()),
      .numbers = kernel.values,
      .folder = folder};
  request.grid.size = phase.region.size();
  for (const std::size_t value : node.operands) request.inputs.push_back(&products.store(value));
  for (const BoundKernel::Table& list : kernel.tables)
    request.lists[list.name] =
        kernel.texts.contains(list.name) ? list.values : std::vector<double>();
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    if (std::ranges::count(results, node.outputs[i]) > 0)
      request.outputs[kernel.outputs[i]] = &products.store(node.outputs[i]);
  }
  operations::WholeRaster raster(std::move(request), device, products.memory, progress);
  operations::find_operation(phase.name).run(raster);
  raster.add_usage_to(usage);
}

}  // namespace rasterproc
