#include "plan/stages.hpp"

#include <numeric>
#include <set>

#include "core/fail.hpp"
#include "plan/target.hpp"
#include "whole/operation.hpp"

namespace rasterproc {
namespace {

std::vector<std::size_t> stored_sources(const Graph& graph) {
  std::vector<std::size_t> stored = graph.sources;
  std::erase_if(stored, [&](std::size_t value) { return graph.is_input(value); });
  return stored;
}

/// Goes backwards from the outputs, so the first stage that is seen to read a value is its last.
std::vector<Stage> needed_stages(const Graph& graph) {
  const std::vector<std::size_t> for_outputs = stored_sources(graph);
  std::set<std::size_t> needed(for_outputs.begin(), for_outputs.end());
  // They run kernel by kernel, since a later kernel may measure an interval on all their layers.
  std::vector<std::size_t> order(graph.nodes.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t node) { return graph.nodes[node].kernel; });
  std::vector<Stage> stages;
  for (const std::size_t index : order) {
    const Graph::Node& node = graph.nodes[index];
    Stage stage{index, node.inputs};
    std::ranges::copy_if(node.outputs, std::back_inserter(stage.results),
                         [&](std::size_t value) { return needed.contains(value); });
    if (stage.results.empty()) continue;
    const BoundKernel& kernel = graph.kernels[node.kernel];
    if (!kernel.uses.empty())
      stage.operands.erase(stage.operands.begin(),
                           stage.operands.begin() + std::ssize(kernel.file->info.inputs));
    stage.reads = stored_sources(graph.giving(stage.operands));
    for (const std::size_t value : stage.reads) {
      if (needed.insert(value).second) stage.releases.push_back(value);
    }
    stages.insert(stages.begin(), std::move(stage));
  }
  return stages;
}

}  // namespace

Stages::Stages(const Graph& graph, const Grid& grid, const Resources& resources) {
  if (graph.operation() == nullptr) return;
  all = needed_stages(graph);
  const Precision usual = preferred_precision(graph, resources);
  for (const Graph::Value& value : graph.values)
    precisions_.push_back(fits_float(value.type.value_or(PixelType::float32)) ? usual
                                                                              : Precision::float64);

  const auto cell_bytes = [this](const std::vector<std::size_t>& values) {
    std::uint64_t sum = 0;
    for (const std::size_t value : values) sum += size_of(precisions_[value]);
    return sum;
  };
  stored_bytes_ = cell_bytes(stored_sources(graph));
  for (const Stage& stage : all) stored_bytes_ = std::max(stored_bytes_, cell_bytes(stage.reads));

  std::uint64_t held = 0;
  for (Stage& stage : all) {
    plan(stage, graph, grid, resources);
    const auto bytes_of = [&](std::size_t value) { return shape_of(value, stage).most_bytes(); };
    const std::string& name = graph.kernels[graph.nodes[stage.node].kernel].file->info.name;
    std::uint64_t own =
        stage.budget.spilled_bytes +
        static_cast<std::uint64_t>(operations::find_operation(name).scratch_stores) *
            bytes_of(stage.operands[0]);
    for (const std::size_t value : stage.operands)
      own += graph.values[value].is_stored ? 0 : bytes_of(value);
    for (const std::size_t value : stage.results)
      held += (shapes_[value] = shape_of(value, stage)).most_bytes();
    most_disk_bytes = std::max(most_disk_bytes, held + own);
    for (const std::size_t value : stage.releases) held -= shapes_.at(value).most_bytes();
    summaries.push_back(
        {name, stage.budget.tile, stage.budget.threads, stage.sweeps, stage.budget.host_bytes});
  }
}

void Stages::plan(Stage& stage, const Graph& graph, const Grid& grid,
                  const Resources& resources) const {
  const BoundKernel& kernel = graph.kernels[graph.nodes[stage.node].kernel];
  const operations::Operation& operation = operations::find_operation(kernel.file->info.name);
  const Size size{kernel.period > 0 ? kernel.period : grid.size.width, grid.size.height};
  const int processors = os::available_processors();
  Limits limits;
  limits.host_memory_bytes = resources.host_memory_bytes;
  limits.available_host_bytes = os::available_memory_bytes();
  limits.threads = std::min(resources.threads.value_or(processors), processors);
  with_error_prefix(ErrorKind::usage, kernel.file->title(), [&] { operation.check(grid); });
  stage.budget = with_error_prefix(ErrorKind::budget, kernel.file->title(), [&] {
    return plan_operation(limits,
                          {size, operation.border_bytes, operation.column_bytes, stored_bytes_},
                          resources.tile);
  });
  stage.shape = {.size = size, .block = stage.budget.tile, .repeats_column = size != grid.size};
  const auto is_stored = [&](std::size_t value) { return graph.values[value].is_stored; };
  stage.sweeps = operation.sweeps + (std::ranges::all_of(stage.operands, is_stored) ? 0 : 1);
}

Store::Shape Stages::shape_of(std::size_t value, const Stage& stage) const {
  Store::Shape shape = stage.shape;
  shape.precision = precisions_[value];
  return shape;
}

}  // namespace rasterproc
