#include "plan/graph.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

using Indices = std::vector<std::size_t>;

Graph::Value value_from(const KernelOutput& output, const BoundKernel& kernel,
                        const Indices& inputs, const std::vector<Graph::Value>& values) {
  std::set<std::size_t> needed;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Indices& theirs = values[inputs[i]].needed_inputs;
    if (kernel.needs(i)) needed.insert(theirs.begin(), theirs.end());
  }
  Graph::Value value{output.name, output.unit, {needed.begin(), needed.end()}};
  if (output.unit_of) value.unit = values[inputs[*output.unit_of]].unit;
  if (!output.unit_parameter.empty()) value.unit = kernel.texts.at(output.unit_parameter);

  for (const OutputClass& each : output.classes) value.colours[each.value] = each.colour;
  // An output that is of an input's kind, and is never averaged, holds that input's classes.
  if (output.classes.empty() && output.unit_of && kernel.resamples_by_nearest)
    value.colours = values[inputs[*output.unit_of]].colours;
  return value;
}

/// Adds a node for each of the output's kernels, and the last one's values to the output.
void add_run(const Indices& inputs, Graph::Output& output, Graph& graph) {
  Indices passed_on;
  for (const std::size_t index : output.kernels) {
    const BoundKernel& kernel = graph.kernels[index];
    Graph::Node node{index, passed_on, {}};
    node.inputs.insert(node.inputs.end(), inputs.begin(), inputs.end());
    node.inputs.resize(kernel.file->info.inputs.size());
    for (const std::size_t chosen : kernel.outputs) {
      node.outputs.push_back(graph.values.size());
      graph.values.push_back(
          value_from(kernel.file->info.outputs[chosen], kernel, node.inputs, graph.values));
    }
    passed_on = graph.nodes.emplace_back(std::move(node)).outputs;
  }
  output.values.insert(output.values.end(), passed_on.begin(), passed_on.end());
}

/// Goes backwards from the outputs: a value is needed as far out as any of its readers reaches.
void compute_margins(Graph& graph) {
  std::vector<Halo> needed(graph.values.size());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    for (const std::size_t value : node->outputs)
      node->margin = larger(node->margin, needed[value]);
    const Halo reach = node->margin + graph.kernels[node->kernel].halo;
    for (const std::size_t value : node->inputs) needed[value] = larger(needed[value], reach);
    graph.halo = larger(graph.halo, reach);
  }
}

}  // namespace

Graph::Graph(std::vector<std::vector<BoundKernel>> chains, const std::vector<Band>& bands,
             bool per_band) {
  std::vector<Indices> runs;
  for (const Band& band : bands) {
    if (runs.empty() || per_band) runs.emplace_back();
    runs.back().push_back(inputs);
    values.push_back({band.description, band.unit, {inputs++}, band.colours});
    if (!wide_type && !fits_float(band.type)) wide_type = band.type;
  }
  for (std::vector<BoundKernel>& chain : chains) {
    Output& output = outputs.emplace_back(Output{Indices(chain.size())});
    std::iota(output.kernels.begin(), output.kernels.end(), kernels.size());
    std::ranges::move(chain, std::back_inserter(kernels));
    for (const Indices& run : runs) add_run(run, output, *this);
  }
  compute_margins(*this);
}

const BoundKernel* Graph::plain_kernel() const {
  const auto found = std::ranges::find_if(
      kernels, [](const BoundKernel& kernel) { return kernel.file->plain.has_value(); });
  return found != kernels.end() ? &*found : nullptr;
}

std::string Graph::reach_parameter() const {
  const auto reach = [](const BoundKernel& kernel) { return kernel.halo.x + kernel.halo.y; };
  return std::ranges::max_element(kernels, {}, reach)->reach_parameter();
}

}  // namespace rasterproc
