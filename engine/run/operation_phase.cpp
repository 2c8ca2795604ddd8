#include "run/operation_phase.hpp"

#include <algorithm>

#include "core/pixel_type.hpp"
#include "whole/whole_raster.hpp"

namespace rasterproc {
namespace {

/// Clamping to an output's type would merge labels.
void check_counts_fit(const OpenedJob& opened, std::size_t value, const Store& counts,
                      JobContext& context) {
  const std::optional<PixelType> own = opened.graph.values[value].type;
  if (!own || is_floating(*own) || fits_float(*own)) return;
  for (std::size_t i = 0; i < opened.outputs.size(); ++i) {
    const std::optional<PixelType> type = opened.outputs[i].settings.type;
    if (!type || is_floating(*type) ||
        std::ranges::count(opened.graph.outputs[i].values, value) == 0)
      continue;
    if (const double largest = counts.largest(); !holds(*type, largest))
      context.warn(
          "{}: the counts or labels go up to {:.0f}, and {} clamps them; choose a wider `--ot`",
          opened.outputs[i].name, largest, to_string(*type));
  }
}

}  // namespace

void run_operation(const OpenedJob& opened, const Phase& phase, const Products& products,
                   const std::vector<std::size_t>& results, const Location& folder,
                   ProgressShare& progress) {
  const Graph::Node& node = opened.graph.nodes[phase.node.value()];
  const BoundKernel& kernel = opened.graph.kernels[node.kernel];
  operations::Request request{.grid = opened.inputs.grid(),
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
  for (const std::size_t value : results)
    check_counts_fit(opened, value, products.store(value), progress.context);
}

}  // namespace rasterproc
