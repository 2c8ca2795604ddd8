#include "plan/graph_builder.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "kernel/arguments.hpp"
#include "kernel/step_planes.hpp"
#include "plan/node_builder.hpp"

namespace rasterproc {
namespace {

/// A value for each layer, and the input that has given it its number of layers.
struct LayerValues {
  Indices values{};
  std::string origin{};
  bool pairs_by_date = false;
  bool is_of_group =
      false;  ///< Whether they are one group's scenes, of which there may be just one.
};

/// The job's values for one group of dates, or for all if it has no groups.
struct Run {
  std::vector<LayerValues> readings;
  std::deque<std::vector<LayerValues>> steps;  ///< For each step, each of its planes.

  [[nodiscard]] std::vector<const LayerValues*> inputs_of(const Wiring::WiredStep& step) const {
    std::vector<const LayerValues*> inputs;
    for (const auto& [is_from_step, index, plane] : step.inputs)
      inputs.push_back(is_from_step ? &steps[index][plane] : &readings[index]);
    return inputs;
  }
};

/// Whether a bound kernel holds something of the layers that it takes.
bool is_of_its_layers(const BoundKernel& kernel) {
  return kernel.file->takes_stack() || !kernel.measures.empty();
}

/// A repeated step computes the kernel's first outputs, which become its inputs, whichever it
/// gives.
Step with_states(Step step) {
  const KernelInfo& kernel = step.kernel.info();
  if (step.repeat.value_or(1) == 1 || kernel.outputs.size() == 1) return step;
  std::vector<std::string> names = names_of(kernel.outputs);
  names.resize(std::min(names.size(), input_planes(step)));
  for (const std::size_t output : output_planes(step)) {
    if (std::ranges::count(names, kernel.outputs[output].name) == 0)
      names.push_back(kernel.outputs[output].name);
  }
  step.outputs = std::move(names);
  return step;
}

/// Of the `planes` that a step has `computed`, those that are `wanted`.
std::vector<LayerValues> chosen_among(const std::vector<LayerValues>& planes, const Step& computed,
                                      const Step& wanted) {
  const std::vector<std::size_t> outputs = output_planes(computed);
  std::map<std::size_t, std::ptrdiff_t> channels_taken;
  std::vector<LayerValues> chosen;
  for (const std::size_t output : output_planes(wanted)) {
    const auto first = std::ranges::find(outputs, output) - outputs.begin();
    chosen.push_back(planes.begin()[first + channels_taken[output]++]);
  }
  return chosen;
}

/// Adds the nodes of each step of a wiring to a graph.
class Builder {
 public:
  Builder(Graph& graph, const std::vector<Graph::Input>& given, const Graph::Site& site)
      : graph_(graph), nodes_(graph, site), runs_(std::max<std::size_t>(site.groups.size(), 1)) {
    for (const Graph::Input& input : given) add_reading(input);
  }

  void add_step(const Wiring::WiredStep& step, Surroundings surroundings) {
    const std::vector<Step> variants = variants_of(knowing_nodata(step));
    surroundings.is_one_of_several = variants.size() > 1;
    surroundings.raster_parameters = step.parameters;
    for (Run& run : runs_) run.steps.emplace_back();
    for (const Step& variant : variants) {
      add_variant(step, variant, surroundings);
      if (graph_.kernels.back().file->ends_chain()) break;
    }
    graph_.kernel_of_step.push_back(graph_.kernels.size() - 1);
    // The last variant stands for the step where that is recorded.
    for (const auto& [name, value] : step.step.parameters) {
      if (value != variants.back().parameters.at(name))
        graph_.kernels.back().arguments[name] = graph_.kernels.back().texts[name] = text_of(value);
    }
  }

  std::vector<Graph::Output> outputs_of(const Wiring& wiring, std::size_t run) {
    std::vector<Graph::Output> outputs;
    for (const std::size_t last : wiring.last_steps)
      outputs.push_back(output_of(wiring, last, runs_[run].steps[last]));
    return outputs;
  }

  [[nodiscard]] const std::map<std::size_t, std::size_t>& twins() const { return nodes_.twins(); }

 private:
  void add_reading(const Graph::Input& input) {
    const auto& [name, bands, pairs_by_date, groups] = input;
    for (Run& run : runs_) run.readings.push_back({{}, name, pairs_by_date});
    for (std::size_t layer = 0; layer < bands.size(); ++layer) {
      for (Run& run : groups.empty() ? std::span(runs_) : std::span(&runs_[groups[layer]], 1))
        run.readings.back().values.push_back(graph_.inputs);
      graph_.values.push_back(value_of(bands[layer], graph_.inputs++));
      if (bands.size() > 1) graph_.values.back().layer = bands[layer].description;
      if (!graph_.wide_type && !fits_float(bands[layer].type)) graph_.wide_type = bands[layer].type;
    }
    for (Run& run : runs_) run.readings.back().is_of_group = !groups.empty();
  }

  /// The groups share one bound kernel where they can.
  void add_variant(const Wiring::WiredStep& step, const Step& variant, Surroundings surroundings) {
    const Step computed = with_states(variant);
    const auto bind = [&] { return bind_all(computed, surroundings, graph_.kernels); };
    std::optional<std::size_t> kernel;
    for (Run& run : runs_) {
      const std::vector<const LayerValues*> inputs = run.inputs_of(step);
      surroundings.layers.clear();
      for (const LayerValues* input : inputs) surroundings.layers.push_back(input->values.size());
      if (!kernel || holds_for_any_used(graph_, graph_.kernels[*kernel], is_of_its_layers))
        kernel = bind();
      if (graph_.kernels[*kernel].file->ends_chain()) {
        for (const LayerValues* input : inputs) run.steps.back().push_back(*input);
        continue;
      }
      const std::size_t fed_back =
          std::min(graph_.kernels[*kernel].outputs.size(), inputs.size() - step.parameters.size());
      std::vector<LayerValues> planes =
          add_nodes(*kernel, inputs, {variant.repeat.value_or(1), fed_back, bind});
      if (computed.outputs != variant.outputs) planes = chosen_among(planes, computed, variant);
      for (LayerValues& plane : planes) {
        if (surroundings.is_one_of_several) name_after_choice(plane, variant, step.step);
        run.steps.back().push_back(std::move(plane));
      }
    }
  }

  Graph::Output output_of(const Wiring& wiring, std::size_t last,
                          const std::vector<LayerValues>& planes) {
    Graph::Output output{.layers = planes[0].values.size()};
    if (const BoundKernel& kernel = graph_.kernels[graph_.kernel_of_step[last]];
        kernel.file->traces_stores()) {
      output = traced(graph_.kernel_of_step[last], planes);
    } else if (kernel.file->ends_chain()) {
      consume(wiring.steps[last], planes, kernel, output);
    }
    for (std::size_t layer = 0; layer < output.layers && !output.consumption; ++layer) {
      for (std::size_t plane = 0; plane < wiring.steps[last].result_planes; ++plane)
        output.values.push_back(planes[plane].values[layer]);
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

  /// Returns the values of each of the kernel's outputs.
  std::vector<LayerValues> add_nodes(std::size_t kernel,
                                     const std::vector<const LayerValues*>& inputs,
                                     const NodeBuilder::Repeat& repeat) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      nodes_.note_counts(graph_.kernels[kernel], inputs[i]->values);
      if (repeat.steps > 1 && i < repeat.fed_back && graph_.kernels[kernel].layers_of(i) > 0)
        fail(ErrorKind::usage, "`--repeat`: {} takes a stack, which its result cannot replace",
             graph_.kernels[kernel].file->title());
    }
    const LayerValues runs = layers_to_run_on(graph_.kernels[kernel], inputs);
    std::vector planes(graph_.kernels[kernel].outputs.size(),
                       LayerValues{{}, runs.origin, runs.pairs_by_date, runs.is_of_group});
    for (std::size_t layer = 0; layer < runs.values.size(); ++layer) {
      std::vector<Indices> taken;
      for (const LayerValues* input : inputs) {
        const Indices& all = input->values;
        const bool is_whole = all.size() == 1 || graph_.kernels[kernel].layers_of(taken.size()) > 0;
        taken.push_back(is_whole ? all : Indices{all[layer]});
      }
      auto plane = planes.begin();
      for (const std::size_t value : nodes_.add_repeats(kernel, std::move(taken), repeat)) {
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
    const Indices own = kernel.is_operation() ? nodes_.add_node(index, operands) : Indices();
    nodes_.add_uses(kernel, operands);
    Graph::Consumption taken{{kernel.file->info.name}};
    for (const std::string& name : kernel.file->header->traced) {
      if (const std::optional<std::size_t> place = kernel.place_of(name))
        taken.stores[name] = operands[*place][0];
    }
    if (!own.empty()) taken.stores[kernel.file->info.name] = own[0];
    return {.values = {taken.stores.at(kernel.file->header->traced[0])}, .consumption = taken};
  }

  /// An expression that compares an input with its nodata value is translated again.
  [[nodiscard]] Step knowing_nodata(const Wiring::WiredStep& wired) const {
    Step step = wired.step;
    const KernelFile& file = *file_of(step.kernel);
    const IsNodata is_nodata = [&](std::size_t input, double number) {
      const auto has_it = [&](std::size_t value) {
        return graph_.is_input(value) && stands_for_missing(number, graph_.values[value]);
      };
      return std::ranges::any_of(runs_, [&](const Run& run) {
        return std::ranges::any_of(run.inputs_of(wired)[input]->values, has_it);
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
      for (const Graph::Value* layer : values_at(graph_, stack.values))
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
      if (input.values.size() == 1 && !(input.is_of_group && input.pairs_by_date)) continue;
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

  Graph& graph_;
  NodeBuilder nodes_;
  std::vector<Run> runs_;
};

/// One output with the bands of each group's in turn.
Graph::Output joined(const std::vector<Graph::Group>& groups, std::size_t chain) {
  Graph::Output all = groups[0].outputs[chain];
  all.joins_groups = true;
  for (const Graph::Group& group : std::span(groups).subspan(1)) {
    const Graph::Output& own = group.outputs[chain];
    all.values.insert(all.values.end(), own.values.begin(), own.values.end());
    all.groups.insert(all.groups.end(), own.groups.begin(), own.groups.end());
    all.layers += own.layers;
    if (all.consumption && own.consumption)
      std::ranges::copy(own.consumption->results, std::back_inserter(all.consumption->results));
  }
  return all;
}

/// One consumer serves all groups, so they must give it the same.
void check_are_alike(const Graph& graph, std::size_t chain) {
  const Graph::Group& first = graph.groups->front();
  for (const Graph::Group& group : *graph.groups) {
    if (group.outputs[chain].layers == first.outputs[chain].layers) continue;
    fail(ErrorKind::usage, "{} would take {} for {} and {} for {}; give it one for each group",
         graph.ending_of(first.outputs[chain])->file->title(),
         counted(first.outputs[chain].layers, "layer"), first.dates.name,
         group.outputs[chain].layers, group.dates.name);
  }
}

}  // namespace

std::map<std::size_t, std::size_t> add_steps(Graph& graph, const Wiring& wiring,
                                             const std::vector<Graph::Input>& given,
                                             const Graph::Site& site) {
  Builder builder(graph, given, site);
  for (const Wiring::WiredStep& step : wiring.steps) builder.add_step(step, site.surroundings);
  graph.outputs = builder.outputs_of(wiring, 0);
  for (const DateGroup& dates : site.groups) {
    graph.groups->push_back({dates, builder.outputs_of(wiring, graph.groups->size())});
    for (Graph::Output& output : graph.groups->back().outputs)
      output.groups.assign(output.values.size(), dates);
  }
  for (std::size_t chain = 0; !site.groups.empty() && chain < graph.outputs.size(); ++chain) {
    const BoundKernel* ending = graph.ending_of(graph.outputs[chain]);
    const bool is_table = ending != nullptr && ending->file->info.gives_rows();
    if (is_table) check_are_alike(graph, chain);
    graph.outputs[chain] = site.joins_groups && !is_table ? joined(*graph.groups, chain)
                                                          : graph.groups->front().outputs[chain];
  }
  return builder.twins();
}

}  // namespace rasterproc
