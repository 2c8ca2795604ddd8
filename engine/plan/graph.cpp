#include "plan/graph.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "core/fail.hpp"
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

void set_classes(Graph::Value& value, const KernelOutput& output, const Flow& flow,
                 const BoundKernel& kernel, const std::vector<const Graph::Value*>& inputs) {
  // An output that is of an input's kind, and is never averaged, holds that input's classes.
  const auto passed = kernel.resamples_by_nearest ? output.unit_of : flow.passed_input;
  if (passed && output.classes.empty()) value.legend = inputs[*passed]->legend;
  const bool has_colours = !kernel.file->header || kernel.file->header->classes_of.empty();
  for (const auto& [number, colour, label] : output.classes) {
    const auto index = static_cast<std::size_t>(number);
    if (has_colours) value.legend.colours[number] = colour;
    if (label.empty()) continue;
    value.legend.names.resize(std::max(value.legend.names.size(), index + 1));
    value.legend.names[index] = label;
  }
  value.is_classes = kernel.resamples_by_nearest || flow.makes_classes || !value.legend.empty() ||
                     (passed && inputs[*passed]->is_classes);
  value.is_truth = flow.is_truth_if &&
                   std::ranges::all_of(*flow.is_truth_if,
                                       [&](std::size_t input) { return inputs[input]->is_truth; });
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

/// Floats that have no nodata value get the usual one, and integers a mask.
void make_like(const Graph::Value& input, Graph::Value& value) {
  value.type = input.type;
  if (input.nodata || (input.type && !is_floating(*input.type))) value.nodata = input.nodata;
  value.has_mask = !value.nodata;
  value.legend = input.legend;
  value.is_classes = value.is_classes || input.is_classes;
}

Graph::Value value_from(std::size_t chosen, const BoundKernel& kernel, const Indices& indices,
                        const std::vector<Graph::Value>& values) {
  const KernelFile& file = *kernel.file;
  const KernelOutput& output = kernel.declared[chosen];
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
  const Flow flow =
      file.calculation && !file.info.is_picture ? file.calculation->flows[chosen] : Flow{};
  set_classes(value, output, flow, kernel, inputs);
  set_stored_type(value, output, file, *inputs[0]);
  if (output.is_like_input) make_like(*inputs[output.unit_of.value()], value);
  value.is_stored = kernel.is_operation();
  if (value.is_stored) value.needed_inputs = {values.size()};
  value.compares_as_float32 = flow.passed_input ? inputs[*flow.passed_input]->compares_as_float32
                                                : value.type == PixelType::float32;
  if (file.info.is_picture) {
    value.colour_meaning = picture_channels.at(chosen);
    value.nodata.reset();
    value.has_mask = true;
  }
  return value;
}

/// The type of a plain kernel's buffer, or of a table's classes, if single precision would round
/// it.
std::optional<PixelType> wide_output_of(const BoundKernel& kernel) {
  if (!kernel.file->plain) {
    const auto is_wide = [&](const auto& classes) {
      return kernel.declared[classes.first].type == PixelType::int32;
    };
    return std::ranges::any_of(kernel.file->header->classes_of, is_wide)
               ? std::optional(PixelType::int32)
               : std::nullopt;
  }
  for (const auto& output : kernel.file->plain->all(Signature::Argument::Kind::output)) {
    if (!fits_float(output.type)) return output.type;
  }
  return std::nullopt;
}

/// A value for each layer, and the input that has given it its number of layers.
struct LayerValues {
  Indices values{};
  std::string origin{};
};

/// Adds the nodes of each step of a wiring to a graph.
class Builder {
 public:
  Builder(Graph& graph, const std::vector<Graph::Input>& given) : graph_(graph) {
    for (const auto& [name, bands] : given) {
      LayerValues& layers = readings_.emplace_back(LayerValues{{}, name});
      for (const Band& band : bands) {
        layers.values.push_back(graph.inputs);
        graph.values.push_back(value_of(band, graph.inputs++));
        if (bands.size() > 1) graph.values.back().layer = band.description;
        if (!graph.wide_type && !fits_float(band.type)) graph.wide_type = band.type;
      }
    }
  }

  void add_step(const Wiring::WiredStep& step, Surroundings surroundings) {
    std::vector<const LayerValues*> inputs;
    for (const auto& [is_from_step, index, plane] : step.inputs) {
      inputs.push_back(is_from_step ? &steps_[index][plane] : &readings_[index]);
      surroundings.layers.push_back(inputs.back()->values.size());
    }
    const std::size_t kernel =
        graph_.kernel_of_step.emplace_back(bind_all(step.step, surroundings, graph_.kernels));
    is_large_ = surroundings.raster.area() > (1 << std::numeric_limits<float>::digits);
    for (const LayerValues* input : inputs) note_counts(graph_.kernels[kernel], input->values);
    const LayerValues runs = layers_to_run_on(graph_.kernels[kernel], inputs);
    std::vector planes(graph_.kernels[kernel].outputs.size(), LayerValues{{}, runs.origin});
    for (std::size_t layer = 0; layer < runs.values.size(); ++layer) {
      std::vector<Indices> taken;
      for (const LayerValues* input : inputs) {
        const Indices& all = input->values;
        const bool is_whole = all.size() == 1 || graph_.kernels[kernel].layers_of(taken.size()) > 0;
        taken.push_back(is_whole ? all : Indices{all[layer]});
      }
      auto plane = planes.begin();
      for (const std::size_t value : add_node(kernel, std::move(taken))) {
        if (runs.values.size() > 1)
          graph_.values[value].layer = graph_.values[runs.values[layer]].layer;
        (plane++)->values.push_back(value);
      }
    }
    steps_.push_back(std::move(planes));
  }

  [[nodiscard]] Graph::Output output_of(const Wiring& wiring, std::size_t last) const {
    Graph::Output output{.layers = steps_[last][0].values.size()};
    for (std::size_t layer = 0; layer < output.layers; ++layer) {
      for (std::size_t plane = 0; plane < wiring.steps[last].result_planes; ++plane)
        output.values.push_back(steps_[last][plane].values[layer]);
    }
    std::set<std::size_t> steps{last};
    for (std::size_t step = last + 1; step-- > 0;) {
      for (const Wiring::Wire& wire : wiring.steps[step].inputs) {
        if (wire.is_from_step && steps.contains(step)) steps.insert(wire.index);
      }
    }
    output.steps.assign(steps.begin(), steps.end());
    // The kernels that a step uses lie just before its own.
    for (const std::size_t step : steps) {
      std::size_t kernel = step == 0 ? 0 : graph_.kernel_of_step[step - 1] + 1;
      while (kernel <= graph_.kernel_of_step[step]) output.kernels.push_back(kernel++);
    }
    return output;
  }

 private:
  /// The input for each of whose layers a kernel runs. Its inputs with several must agree.
  static LayerValues layers_to_run_on(const BoundKernel& kernel,
                                      const std::vector<const LayerValues*>& inputs) {
    const LayerValues* deep = nullptr;
    LayerValues runs{{0}};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const LayerValues& input = *inputs[i];
      if (input.values.size() == 1) continue;
      if (deep != nullptr && deep->values.size() != input.values.size()) {
        fail(ErrorKind::input,
             "{} has {} layers and {} has {}, so they cannot be paired; give each as many files or "
             "bands as the other, or just one",
             deep->origin, deep->values.size(), input.origin, input.values.size());
      }
      deep = &input;
      if (runs.values.size() == 1 && kernel.layers_of(i) == 0) runs = input;
    }
    return runs;
  }

  /// A kernel takes counts and labels as it would from a file. Only a built-in recipe knows better.
  void note_counts(const BoundKernel& kernel, const Indices& taken) {
    const Graph::Value& value = graph_.values[taken[0]];
    if (kernel.is_operation() || !value.is_stored || !value.type || fits_float(*value.type)) return;
    graph_.takes_counts = true;
    graph_.rounds_counts = is_large_;
  }

  /// Adds nodes for the kernels that one uses, and for itself. Returns its outputs.
  Indices add_node(std::size_t index, std::vector<Indices> operands) {
    const BoundKernel& kernel = graph_.kernels[index];
    for (const BoundKernel::Use& use : kernel.uses) {
      std::vector<Indices> theirs;
      for (const std::size_t operand : use.inputs) theirs.push_back(operands[operand]);
      for (const std::size_t value : add_node(use.kernel, std::move(theirs)))
        operands.push_back({value});
    }
    Graph::Node node{index, {}, {}};
    for (const Indices& layers : operands) {
      if (!kernel.file->is_built_in()) note_counts(kernel, layers);
      if (kernel.layers_of(node.inputs.size()) > 0) node.stacks[node.inputs.size()] = layers;
      node.inputs.push_back(layers.back());
    }
    for (const std::size_t chosen : kernel.outputs) {
      node.outputs.push_back(graph_.values.size());
      graph_.values.push_back(value_from(chosen, kernel, node.inputs, graph_.values));
    }
    return graph_.nodes.emplace_back(std::move(node)).outputs;
  }

  Graph& graph_;
  bool is_large_ = false;  ///< Whether a float cannot count the raster's cells.
  std::vector<LayerValues> readings_;
  std::deque<std::vector<LayerValues>> steps_;  ///< For each step, each of its planes.
};

/// What a kernel has computed with an edge at the globe's seam does not go on beyond it.
void set_periods(Graph& graph, std::int64_t globe) {
  std::vector<std::int64_t> periods(graph.values.size(), globe);
  for (const Graph::Node& node : graph.nodes) {
    BoundKernel& kernel = graph.kernels[node.kernel];
    kernel.period = kernel.has_own_edge && kernel.looks_sideways() ? 0 : globe;
    for (const std::size_t value : node.inputs)
      kernel.period = std::min(kernel.period, periods[value]);
    for (const std::size_t value : node.outputs) periods[value] = kernel.period;
    if (kernel.halo.x > 0) graph.period = std::max(graph.period, kernel.period);
  }
}

/// How far from a cell the cells lie that are in the levels round it.
Halo reach_of(const Graph::Levels& levels) {
  constexpr std::int64_t rounding_cells = 5;  // see Pyramid
  Halo reach;
  std::int64_t side = 1;
  for (const Halo halo : levels.halos) {
    side *= 2;
    reach = larger(reach, {halo.x * side, halo.y * side});
  }
  return reach + Halo{rounding_cells * side, rounding_cells * side};
}

/// Goes backwards from the outputs: a value is needed as far out as any of its readers reaches.
/// `own_reach(node, margin)` says how far that is. Returns the most for any value, and notes the
/// sources.
Halo spread_backwards(Graph& graph, const auto& own_reach) {
  std::vector<std::optional<Halo>> needed(graph.values.size());
  for (const Graph::Output& output : graph.outputs) {
    for (const std::size_t value : output.values) needed[value] = Halo{};
  }
  Halo most;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    std::optional<Halo> margin;
    for (const std::size_t value : node->outputs) {
      if (needed[value]) margin = larger(margin.value_or(Halo{}), *needed[value]);
    }
    if (!margin || graph.kernels[node->kernel].is_operation()) continue;
    const Halo reach = own_reach(*node, *margin);
    const auto need = [&](std::size_t value) {
      needed[value] = larger(needed[value].value_or(Halo{}), reach);
    };
    std::ranges::for_each(node->inputs, need);
    for (const auto& [input, layers] : node->stacks) std::ranges::for_each(layers, need);
    most = larger(most, reach);
  }
  graph.sources.clear();
  for (std::size_t value = 0; value < needed.size(); ++value) {
    if (needed[value] && graph.is_source(value)) graph.sources.push_back(value);
  }
  return most;
}

void compute_margins(Graph& graph) {
  const auto halo_of = [&](const Graph::Node& node) {
    return graph.kernels[node.kernel].held(graph.kernels[node.kernel].halo);
  };
  graph.halo = spread_backwards(graph, [&](Graph::Node& node, Halo margin) {
    node.margin = margin;
    return margin + halo_of(node);
  });
  graph.levels.clear();
  graph.reach = spread_backwards(graph, [&](const Graph::Node& node, Halo margin) {
    Halo reach = halo_of(node);
    for (const Graph::Levels& levels : graph.levels_of(node)) {
      reach = larger(reach, graph.halo + reach_of(levels));
      if (std::ranges::count(graph.levels, levels) == 0) graph.levels.push_back(levels);
    }
    return margin + reach;
  });
}

}  // namespace

Graph::Graph(const Wiring& wiring, const std::vector<Input>& given, const Setting& setting) {
  Builder builder(*this, given);
  for (const Wiring::WiredStep& step : wiring.steps) builder.add_step(step, setting.surroundings);
  for (const std::size_t last : wiring.last_steps)
    outputs.push_back(builder.output_of(wiring, last));
  if (std::ranges::any_of(kernels, &BoundKernel::looks_sideways))
    set_periods(*this, setting.globe());
  for (BoundKernel& kernel : kernels) {
    if (setting.fold_within) fold_halo(kernel, *setting.fold_within);
    if (!wide_output) wide_output = wide_output_of(kernel);
    if (!wide_type && kernel.file->calculation && kernel.file->calculation->has_wide_bits)
      wide_type = PixelType::int32;
  }
  compute_margins(*this);
}

Graph Graph::giving(std::vector<std::size_t> wanted) const {
  return with_outputs({{.values = std::move(wanted)}});
}

Graph Graph::with_outputs(std::vector<Output> wanted) const {
  Graph part = *this;
  part.outputs = std::move(wanted);
  compute_margins(part);
  return part;
}

bool Graph::only_copies(const Output& output) const {
  return std::ranges::all_of(output.values, [this](std::size_t value) { return is_source(value); });
}

bool Graph::only_copies() const {
  return std::ranges::all_of(outputs, [this](const Output& output) { return only_copies(output); });
}

const BoundKernel* Graph::operation() const {
  const auto found = std::ranges::find_if(kernels, &BoundKernel::is_operation);
  return found != kernels.end() ? &*found : nullptr;
}

std::vector<Graph::Levels> Graph::levels_of(const Node& node) const {
  std::vector<Levels> all;
  for (const auto& [input, operand, halos] : kernels[node.kernel].levels) {
    if (!halos.empty()) all.push_back({node.inputs[operand], halos, kernels[node.kernel].period});
  }
  return all;
}

bool Graph::is_picture(const Output& output) const {
  return std::ranges::equal(output.values, picture_channels, {},
                            [this](std::size_t value) { return values[value].colour_meaning; });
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
