#include "plan/graph_builder.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <set>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/units.hpp"
#include "kernel/arguments.hpp"
#include "plan/values.hpp"

namespace rasterproc {
namespace {

using Indices = std::vector<std::size_t>;

/// A value for each layer, and the input that has given it its number of layers.
struct LayerValues {
  Indices values{};
  std::string origin{};
  bool pairs_by_date = false;
};

/// Adds the nodes of each step of a wiring to a graph.
class Builder {
 public:
  Builder(Graph& graph, const std::vector<Graph::Input>& given) : graph_(graph) {
    for (const auto& [name, bands, pairs_by_date] : given) {
      LayerValues& layers = readings_.emplace_back(LayerValues{{}, name, pairs_by_date});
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
    std::vector<LayerValues>& planes = steps_.emplace_back();
    const std::vector<Step> variants = variants_of(knowing_nodata(step.step, inputs));
    surroundings.is_one_of_several = variants.size() > 1;
    surroundings.raster_parameters = step.parameters;
    for (const Step& variant : variants) {
      const std::size_t kernel = bind_all(variant, surroundings, graph_.kernels);
      if (graph_.kernels[kernel].file->ends_chain()) {
        for (const LayerValues* input : inputs) planes.push_back(*input);
        break;
      }
      for (LayerValues& plane : add_nodes(kernel, inputs, surroundings)) {
        if (variants.size() > 1) name_after_choice(plane, variant, step.step);
        planes.push_back(std::move(plane));
      }
    }
    graph_.kernel_of_step.push_back(graph_.kernels.size() - 1);
    // The last variant stands for the step where that is recorded.
    for (const auto& [name, value] : step.step.parameters) {
      if (value != variants.back().parameters.at(name))
        graph_.kernels.back().arguments[name] = graph_.kernels.back().texts[name] = text_of(value);
    }
  }

  Graph::Output output_of(const Wiring& wiring, std::size_t last) {
    Graph::Output output{.layers = steps_[last][0].values.size()};
    if (const BoundKernel& kernel = graph_.kernels[graph_.kernel_of_step[last]];
        kernel.file->traces_stores()) {
      output = traced(graph_.kernel_of_step[last], steps_[last]);
    } else if (kernel.file->ends_chain()) {
      consume(wiring.steps[last], steps_[last], kernel, output);
    }
    for (std::size_t layer = 0; layer < output.layers && !output.consumption; ++layer) {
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

  [[nodiscard]] const std::map<std::size_t, std::size_t>& twins() const { return twins_; }

 private:
  /// Returns the values of each of the kernel's outputs.
  std::vector<LayerValues> add_nodes(std::size_t kernel,
                                     const std::vector<const LayerValues*>& inputs,
                                     const Surroundings& surroundings) {
    counts_exceed_float_ = surroundings.raster.area() > (1 << std::numeric_limits<float>::digits);
    for (const LayerValues* input : inputs) note_counts(graph_.kernels[kernel], input->values);
    const LayerValues runs = layers_to_run_on(graph_.kernels[kernel], inputs);
    std::vector planes(graph_.kernels[kernel].outputs.size(),
                       LayerValues{{}, runs.origin, runs.pairs_by_date});
    for (std::size_t layer = 0; layer < runs.values.size(); ++layer) {
      std::vector<Indices> taken;
      for (const LayerValues* input : inputs) {
        const Indices& all = input->values;
        const bool is_whole = all.size() == 1 || graph_.kernels[kernel].layers_of(taken.size()) > 0;
        taken.push_back(is_whole ? all : Indices{all[layer]});
      }
      auto plane = planes.begin();
      for (const std::size_t value : add_node(kernel, std::move(taken))) {
        if (runs.values.size() > 1) {
          graph_.values[value].layer = graph_.values[runs.values[layer]].layer;
          graph_.values[value].date = graph_.values[runs.values[layer]].date;
        }
        (plane++)->values.push_back(value);
      }
    }
    return planes;
  }

  void name_after_choice(const LayerValues& plane, const Step& variant, const Step& step) {
    for (const auto& [name, value] : variant.parameters) {
      if (value == step.parameters.at(name)) continue;
      for (const std::size_t layer : plane.values) graph_.values[layer].name = text_of(value);
    }
  }

  /// Lists what a step that ends its chain takes. A value of one layer goes with every layer.
  void consume(const Wiring::WiredStep& step, const std::vector<LayerValues>& planes,
               const BoundKernel& kernel, Graph::Output& output) {
    Graph::Consumption& taken = output.consumption.emplace(Graph::Consumption{});
    std::vector<const LayerValues*> values;
    for (std::size_t plane = 0; plane < step.result_planes; ++plane) {
      values.push_back(&planes[plane]);
      const std::string& name = step.names[plane];
      taken.names.push_back(name.empty() ? graph_.values[planes[plane].values[0]].name : name);
    }
    output.layers = layers_to_run_on(kernel, values).values.size();
    for (std::size_t layer = 0; layer < output.layers; ++layer) {
      for (const LayerValues* value : values)
        output.values.push_back(value->values[layer % value->values.size()]);
    }
    for (std::size_t i = 0; !kernel.file->info.gives_rows() && i < output.values.size(); ++i) {
      taken.results.push_back(graph_.values.size());
      graph_.values.push_back(aggregate_of(graph_.values[output.values[i]], kernel));
    }
    for (std::size_t plane = step.result_planes; plane < planes.size(); ++plane) {
      const std::string& parameter = step.parameters[plane - step.result_planes];
      if (planes[plane].values.size() > 1)
        fail(ErrorKind::usage, "`--{}` must be one layer, and is {}; give it as a file of its own",
             parameter, planes[plane].values.size());
      (parameter == "zones" ? taken.zones : taken.weights) = output.values.size();
      output.values.push_back(planes[plane].values[0]);
    }
  }

  /// Adds the nodes of a kernel that traces features in stores, and lists those.
  Graph::Output traced(std::size_t index, const std::vector<LayerValues>& inputs) {
    const BoundKernel& kernel = graph_.kernels[index];
    std::vector<Indices> operands;
    for (const LayerValues& input : inputs) {
      if (input.values.size() > 1)
        fail(ErrorKind::usage, "{} takes one band, and is given {}; choose one with `--band`",
             kernel.file->title(), input.values.size());
      operands.push_back(input.values);
    }
    const Indices own = kernel.is_operation() ? add_node(index, operands) : Indices();
    add_uses(kernel, operands);
    Graph::Consumption taken{{kernel.file->info.name}};
    for (const std::string& name : kernel.file->header->traced) {
      if (const std::optional<std::size_t> place = kernel.place_of(name))
        taken.stores[name] = operands[*place][0];
    }
    if (!own.empty()) taken.stores[kernel.file->info.name] = own[0];
    return {.values = {taken.stores.at(kernel.file->header->traced[0])}, .consumption = taken};
  }

  [[nodiscard]] Operands values_at(const Indices& indices) const {
    Operands values;
    for (const std::size_t index : indices) values.push_back(&graph_.values[index]);
    return values;
  }

  /// An expression that compares an input with its nodata value is translated again.
  [[nodiscard]] Step knowing_nodata(Step step,
                                    const std::vector<const LayerValues*>& inputs) const {
    const KernelFile& file = *file_of(step.kernel);
    const IsNodata is_nodata = [&](std::size_t input, double number) {
      return std::ranges::any_of(inputs[input]->values, [&](std::size_t value) {
        return graph_.is_input(value) && stands_for_missing(number, graph_.values[value]);
      });
    };
    if (!file.calculation) return step;
    const CalcOptions options{is_nodata, file.calculation->own_names};
    if (translate_calc(file.info.about, options).source != file.calculation->source)
      step.kernel = kernel_of(parse_expression(file.info.about, options));
    return step;
  }

  void check_dates_pair(const LayerValues& a, const LayerValues& b) const {
    if (!a.pairs_by_date || !b.pairs_by_date) return;
    const auto days_of = [this](const LayerValues& stack) {
      std::set<Date> days;
      for (const Graph::Value* layer : values_at(stack.values))
        days.insert(layer->date.value().without_time());
      return days;
    };
    std::vector<Date> lone;
    std::ranges::set_symmetric_difference(days_of(a), days_of(b), std::back_inserter(lone));
    if (lone.empty()) return;
    const bool is_of_a = days_of(a).contains(lone[0]);
    fail(ErrorKind::input,
         "{} has a layer of {} and {} has none, so they cannot be paired by date; add it or leave "
         "it out, or to pair by position give each as a @list",
         (is_of_a ? a : b).origin, lone[0].text(), (is_of_a ? b : a).origin);
  }

  /// The input for each of whose layers a kernel runs. Its inputs with several must agree.
  [[nodiscard]] LayerValues layers_to_run_on(const BoundKernel& kernel,
                                             const std::vector<const LayerValues*>& inputs) const {
    const LayerValues* deep = nullptr;
    LayerValues runs{{0}};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const LayerValues& input = *inputs[i];
      if (input.values.size() == 1) continue;
      if (deep != nullptr) check_dates_pair(*deep, input);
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

  /// Notes an operation's counts or labels, which ask for double precision as they would from a
  /// file. Those that a built-in recipe makes for its own use are exempt.
  void note_counts(const BoundKernel& kernel, const Indices& taken) {
    const Graph::Value& value = graph_.values[taken[0]];
    if (kernel.is_operation() || !value.is_stored || !value.type || fits_float(*value.type)) return;
    graph_.takes_counts = true;
    graph_.rounds_counts = counts_exceed_float_;
  }

  /// Checks a stack's units, and gives the kernel its times if every layer has a date.
  static void take_stack(BoundKernel& kernel, std::size_t input, const Operands& layers) {
    const Graph::Value* model = layers[0];
    for (const Graph::Value* layer : layers) {
      refuse_mixed_lengths(model->measure.unit, layer->measure.unit,
                           "the stack of " + kernel.file->title() + " has");
      if (model->measure.unit.empty()) model = layer;
    }
    const auto times = kernel.file->header->times_of.find(input);
    const auto has_date = [](const Graph::Value* layer) { return layer->date.has_value(); };
    if (times == kernel.file->header->times_of.end() || !std::ranges::all_of(layers, has_date) ||
        std::ranges::count(layers, layers[0]->date, &Graph::Value::date) == std::ssize(layers))
      return;
    kernel.has_dates = true;
    std::ranges::transform(
        layers,
        std::ranges::find(kernel.tables, times->second, &BoundKernel::Table::name)->values.begin(),
        [&](const Graph::Value* layer) {
          return layer->date->in_years() - layers[0]->date->in_years();
        });
  }

  /// Has a kernel measure the ground in the unit of the heights that it takes.
  void set_height_unit(std::size_t index, const Operands& inputs) {
    GroundInfo& ground = graph_.kernels[index].ground;
    const double own = height_unit_metres(inputs);
    const double metres = own > 0 ? own : graph_.crs_metres;
    if (!measuring_.insert(index).second && metres != ground.unit_metres)
      fail(ErrorKind::usage,
           "the bands that {} takes have heights in different units, '{}' and '{}'; run them one "
           "by one",
           graph_.kernels[index].file->title(), length_unit_named(ground.unit_metres).value_or("?"),
           length_unit_named(metres).value_or("?"));
    ground.size_factor *= ground.unit_metres / metres;
    ground.unit_metres = metres;
  }

  /// Adds nodes for the kernels that one uses, and their outputs to its operands.
  void add_uses(const BoundKernel& kernel, std::vector<Indices>& operands) {
    for (const BoundKernel::Use& use : kernel.uses) {
      std::vector<Indices> theirs;
      for (const std::size_t operand : use.inputs) theirs.push_back(operands[operand]);
      for (const std::size_t value : add_node(use.kernel, std::move(theirs)))
        operands.push_back({value});
    }
  }

  /// Adds nodes for a kernel and those that it uses. Returns its outputs.
  Indices add_node(std::size_t index, std::vector<Indices> operands) {
    BoundKernel& kernel = graph_.kernels[index];
    add_uses(kernel, operands);
    Graph::Node node{index, {}, {}};
    for (const Indices& layers : operands) {
      if (!kernel.file->is_built_in()) note_counts(kernel, layers);
      if (const std::size_t input = node.inputs.size(); kernel.layers_of(input) > 0)
        take_stack(kernel, input, values_at(node.stacks[input] = layers));
      node.inputs.push_back(layers.back());
    }
    if (kernel.file->uses.ground) set_height_unit(index, values_at(node.inputs));
    const auto [alike, end] = nodes_by_operands_.equal_range(operands);
    for (auto earlier = alike; earlier != end; ++earlier) {
      const Graph::Node& twin = graph_.nodes[earlier->second];
      if (!kernel.computes_as(graph_.kernels[twin.kernel])) continue;
      twins_[index] = twin.kernel;
      return twin.outputs;
    }
    for (const BoundKernel::Measure& measure : kernel.measures)
      node.measured.push_back(
          {measure.kernel ? add_node(*measure.kernel, operands)[0] : node.inputs[measure.operand]});
    nodes_by_operands_.emplace(std::move(operands), graph_.nodes.size());
    const MeasuredExpression measured = measure_of(kernel, values_at(node.inputs));
    if (measured.needs_double) graph_.wide_output = PixelType::float64;
    for (const std::size_t chosen : kernel.outputs) {
      Graph::Value value = value_from(chosen, kernel, values_at(node.inputs), measured);
      node.outputs.push_back(graph_.values.size());
      if (value.is_stored) value.needed_inputs = {graph_.values.size()};
      graph_.values.push_back(std::move(value));
    }
    return graph_.nodes.emplace_back(std::move(node)).outputs;
  }

  Graph& graph_;
  std::set<std::size_t> measuring_;   ///< The kernels that have been given their heights' unit.
  bool counts_exceed_float_ = false;  ///< Whether a float cannot count the raster's cells.
  std::vector<LayerValues> readings_;
  std::deque<std::vector<LayerValues>> steps_;  ///< For each step, each of its planes.
  std::multimap<std::vector<Indices>, std::size_t> nodes_by_operands_;
  std::map<std::size_t, std::size_t> twins_;
};

}  // namespace

std::map<std::size_t, std::size_t> add_steps(Graph& graph, const Wiring& wiring,
                                             const std::vector<Graph::Input>& given,
                                             const Surroundings& surroundings) {
  Builder builder(graph, given);
  for (const Wiring::WiredStep& step : wiring.steps) builder.add_step(step, surroundings);
  for (const std::size_t last : wiring.last_steps)
    graph.outputs.push_back(builder.output_of(wiring, last));
  return builder.twins();
}

}  // namespace rasterproc
