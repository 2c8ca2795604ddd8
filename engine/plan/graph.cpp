#include "plan/graph.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

using Indices = std::vector<std::size_t>;

Graph::Value value_of(const Band& band, std::size_t input) {
  Graph::Value value{band.description, band.unit, {input}, band.legend, !band.legend.empty()};
  if (band.scale == 1 && band.offset == 0) value.type = band.type;
  if (band.nodata && holds(band.type, *band.nodata)) value.nodata = as_double(*band.nodata);
  value.has_mask = band.has_mask && !value.nodata;
  value.compares_as_float32 = value.type ? value.type == PixelType::float32 : fits_float(band.type);
  return value;
}

void set_classes(Graph::Value& value, const KernelOutput& output, const BoundKernel& kernel,
                 const std::vector<const Graph::Value*>& inputs) {
  const ClassFlow& flow = kernel.file->class_flow;
  // An output that is of an input's kind, and is never averaged, holds that input's classes.
  const auto passed = kernel.resamples_by_nearest ? output.unit_of : flow.passed_input;
  if (passed && output.classes.empty()) value.legend = inputs[*passed]->legend;
  for (const auto& [number, colour, label] : output.classes) {
    const auto index = static_cast<std::size_t>(number);
    value.legend.colours[number] = colour;
    if (label.empty()) continue;
    value.legend.names.resize(std::max(value.legend.names.size(), index + 1));
    value.legend.names[index] = label;
  }
  value.is_classes = kernel.resamples_by_nearest || flow.makes_classes || !value.legend.empty() ||
                     (passed && inputs[*passed]->is_classes);
}

/// Integers that no header describes have the nodata value of the kernel's first input, if that is
/// a buffer of the same type. Otherwise every integer is a value.
void set_stored_type(Graph::Value& value, const KernelOutput& output, const KernelFile& file,
                     const Graph::Value& first_input) {
  value.type = output.type;
  value.nodata = output.nodata;
  if (file.declares_outputs || !output.type || is_floating(*output.type)) return;
  const bool is_alike = file.plain->all(Signature::Argument::Kind::input)[0].type == output.type;
  value.nodata = is_alike ? first_input.nodata : std::nullopt;
  value.has_mask = !value.nodata;
}

Graph::Value value_from(const KernelOutput& output, const BoundKernel& kernel,
                        const Indices& indices, const std::vector<Graph::Value>& values) {
  std::vector<const Graph::Value*> inputs;
  std::set<std::size_t> needed;
  for (const std::size_t index : indices) {
    const Indices& theirs = values[index].needed_inputs;
    if (kernel.needs(inputs.size())) needed.insert(theirs.begin(), theirs.end());
    inputs.push_back(&values[index]);
  }
  Graph::Value value{output.name, output.unit, {needed.begin(), needed.end()}};
  if (output.unit_of) value.unit = inputs[*output.unit_of]->unit;
  if (!output.unit_parameter.empty()) value.unit = kernel.texts.at(output.unit_parameter);
  set_classes(value, output, kernel, inputs);
  set_stored_type(value, output, *kernel.file, *inputs[0]);
  const std::optional<std::size_t> passed = kernel.file->class_flow.passed_input;
  value.compares_as_float32 =
      passed ? inputs[*passed]->compares_as_float32 : value.type == PixelType::float32;
  return value;
}

/// The type of a buffer that a plain kernel writes, if single precision would round it.
std::optional<PixelType> wide_buffer_of(const BoundKernel& kernel) {
  if (!kernel.file->plain) return std::nullopt;
  for (const auto& output : kernel.file->plain->all(Signature::Argument::Kind::output)) {
    if (!fits_float(output.type)) return output.type;
  }
  return std::nullopt;
}

/// Adds a node for each of the output's kernels, and the last one's values to the output.
void add_run(const Indices& inputs, Graph::Output& output, Graph& graph) {
  Indices passed_on;
  for (const std::size_t index : output.kernels) {
    const BoundKernel& kernel = graph.kernels[index];
    Graph::Node node{index, passed_on, {}};
    node.inputs.insert(node.inputs.end(), inputs.begin(), inputs.end());
    node.inputs.resize(kernel.input_planes());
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
    const BoundKernel& kernel = graph.kernels[node->kernel];
    const Halo reach = node->margin + kernel.held(kernel.halo);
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
    values.push_back(value_of(band, inputs++));
    if (!wide_type && !fits_float(band.type)) wide_type = band.type;
  }
  for (std::vector<BoundKernel>& chain : chains) {
    Output& output = outputs.emplace_back(Output{Indices(chain.size())});
    std::iota(output.kernels.begin(), output.kernels.end(), kernels.size());
    std::ranges::move(chain, std::back_inserter(kernels));
    for (const Indices& run : runs) add_run(run, output, *this);
  }
  for (const BoundKernel& kernel : kernels) {
    if (kernel.halo.x > 0) period = std::max(period, kernel.period);
    if (!wide_output) wide_output = wide_buffer_of(kernel);
  }
  compute_margins(*this);
}

const BoundKernel* Graph::plain_kernel() const {
  const auto found = std::ranges::find_if(
      kernels, [](const BoundKernel& kernel) { return kernel.file->plain.has_value(); });
  return found != kernels.end() ? &*found : nullptr;
}

const BoundKernel* Graph::image_kernel() const {
  const auto found = std::ranges::find_if(kernels, [](const BoundKernel& kernel) {
    return kernel.file->plain && kernel.file->plain->has_images();
  });
  return found != kernels.end() ? &*found : nullptr;
}

std::vector<std::string> Graph::users_kernels() const {
  std::vector<std::string> names;
  for (const BoundKernel& kernel : kernels) {
    if (kernel.file->is_users()) names.push_back(kernel.file->title());
  }
  return names;
}

std::string Graph::reach_parameter() const {
  const auto reach = [](const BoundKernel& kernel) { return kernel.halo.x + kernel.halo.y; };
  return std::ranges::max_element(kernels, {}, reach)->reach_parameter();
}

}  // namespace rasterproc
