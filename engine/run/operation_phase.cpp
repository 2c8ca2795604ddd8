#include "run/operation_phase.hpp"

#include <algorithm>

#include "whole/whole_raster.hpp"

namespace rasterproc {

void run_operation(const OpenedJob& opened, const OperationRun& run, const Products& products,
                   Device& device, DeviceUsage& usage, ProgressShare& progress) {
  const auto& [phase, budget, results, folder, need] = run;
  const Graph::Node& node = opened.graph.nodes[phase.node.value()];
  const BoundKernel& kernel = opened.graph.kernels[node.kernel];
  const Grid& grid = opened.inputs.grid();
  operations::Request request{
      .operation = phase.operation,
      .grid = grid,
      .graticule =
          kernel.uses_ground && kernel.ground.cells_differ() ? graticule_of(grid) : std::nullopt,
      .metric = {grid, kernel.is_on_true_ground() ? &opened.ground.places : nullptr},
      .orientation = kernel.ground.orientation,
      .tiling = {phase.region.size(), budget.tile, kernel.period > 0},
      .budget = budget,
      .outputs = std::vector<Store*>(kernel.declared.size()),
      .numbers = kernel.values,
      .sites = opened.sites.of(node.kernel),
      .is_conditioned = opened.graph.values[node.inputs[0]].is_conditioned(),
      .folder = folder};
  request.grid.size = phase.region.size();
  std::vector<std::size_t> values;
  for (auto operand = node.operands.begin();
       const std::string& name : kernel.file->header->operands) {
    const bool is_given = kernel.place_of(name).has_value();
    values.push_back(is_given ? *operand++ : 0);
    request.inputs.push_back(is_given ? &products.store(values.back()) : nullptr);
    request.height_metres.push_back(opened.graph.height_metres(values.back()));
  }
  request.need = [&](std::size_t input, const std::vector<Rect>& cells) {
    run.need(values[input], cells);
  };
  for (const BoundKernel::Table& list : kernel.tables)
    request.lists[list.name] =
        kernel.texts.contains(list.name) ? list.values : std::vector<double>();
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    if (std::ranges::count(results, node.outputs[i]) > 0)
      request.outputs[kernel.outputs[i]] = &products.store(node.outputs[i]);
  }
  operations::WholeRaster raster(std::move(request), device, products.memory, progress);
  phase.operation.run(raster);
  raster.add_usage_to(usage);
}

}  // namespace rasterproc
