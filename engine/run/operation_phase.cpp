#include "run/operation_phase.hpp"

#include <algorithm>

#include "whole/whole_raster.hpp"

namespace rasterproc {

void run_operation(const OpenedJob& opened, const Phase& phase, const Products& products,
                   const std::vector<std::size_t>& results, const Location& folder,
                   ProgressShare& progress) {
  const Graph::Node& node = opened.graph.nodes[phase.node.value()];
  const BoundKernel& kernel = opened.graph.kernels[node.kernel];
  const bool is_on_ellipsoid =
      kernel.uses_ground && (kernel.ground.is_true || kernel.ground.varies_by_row);
  operations::Request request{
      .grid = opened.inputs.grid(),
      .graticule = is_on_ellipsoid ? graticule_of(opened.inputs.grid()) : std::nullopt,
      .orientation = kernel.ground.orientation,
      .tiling = {phase.region.size(), phase.budget.tile, kernel.period > 0},
      .threads = phase.budget.threads,
      .outputs = std::vector<Store*>(kernel.declared.size()),
      .numbers = kernel.values,
      .folder = folder,
      .border_allowance = phase.budget.border_allowance};
  request.grid.size = phase.region.size();
  for (const std::size_t value : node.operands) request.inputs.push_back(&products.store(value));
  for (const BoundKernel::Table& list : kernel.tables)
    request.lists[list.name] =
        kernel.texts.contains(list.name) ? list.values : std::vector<double>();
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    if (std::ranges::count(results, node.outputs[i]) > 0)
      request.outputs[kernel.outputs[i]] = &products.store(node.outputs[i]);
  }
  operations::WholeRaster raster(std::move(request), progress);
  operations::find_operation(phase.name).run(raster);
}

}  // namespace rasterproc
