#include "plan/graph.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/units.hpp"
#include "plan/values.hpp"

namespace rasterproc {
namespace {

using Indices = std::vector<std::size_t>;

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
        if (bands.size() > 1) graph.values.back().date = band.date;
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
    const std::size_t kernel = graph_.kernel_of_step.emplace_back(
        bind_all(knowing_nodata(step.step, inputs), surroundings, graph_.kernels));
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

  /// For each kernel that has no nodes of its own, the kernel whose nodes serve it.
  [[nodiscard]] const std::map<std::size_t, std::size_t>& twins() const { return twins_; }

 private:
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
    if (file.calculation &&
        translate_calc(file.info.about, is_nodata).source != file.calculation->source)
      step.kernel = kernel_of(parse_expression(file.info.about, is_nodata));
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
  void take_stack(BoundKernel& kernel, std::size_t input, const Operands& layers) {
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

  /// Adds nodes for the kernels that one uses, and for itself. Returns its outputs.
  Indices add_node(std::size_t index, std::vector<Indices> operands) {
    BoundKernel& kernel = graph_.kernels[index];
    for (const BoundKernel::Use& use : kernel.uses) {
      std::vector<Indices> theirs;
      for (const std::size_t operand : use.inputs) theirs.push_back(operands[operand]);
      for (const std::size_t value : add_node(use.kernel, std::move(theirs)))
        operands.push_back({value});
    }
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

/// Adds a derived value, unless the graph has it.
std::size_t derived(Graph& graph, const Graph::Derivation& how) {
  for (std::size_t value = graph.values.size(); graph.values[--value].derivation;) {
    if (graph.values[value].derivation == how) return value;
  }
  const Graph::Value& first = graph.values[how.of[0]];
  graph.values.push_back({.name = first.name,
                          .measure = first.measure,
                          .needed_inputs = {},
                          .type = first.type,
                          .derivation = how});
  return graph.values.size() - 1;
}

/// The values that a kernel takes for one input, in all its nodes.
Indices values_taken(const Graph& graph, std::size_t kernel, std::size_t input) {
  Indices values;
  for (const Graph::Node& node : graph.nodes) {
    if (node.kernel != kernel) continue;
    const Indices layers =
        node.stacks.contains(input) ? node.stacks.at(input) : Indices{node.inputs[input]};
    values.insert(values.end(), layers.begin(), layers.end());
  }
  return values;
}

void add_derived_values(Graph& graph) {
  using enum Graph::Derivation::Kind;
  for (Graph::Node& node : graph.nodes) {
    const BoundKernel& kernel = graph.kernels[node.kernel];
    for (const std::string& interval : kernel.measured_intervals) {
      const std::size_t input = kernel.file->header->measured_on.at(interval);
      node.ranges.push_back(derived(graph, {range, values_taken(graph, node.kernel, input)}));
      graph.values[node.ranges.back()].name = interval;
    }
    for (const auto& [input, operand, halos, are_peaks] : kernel.levels) {
      if (halos.empty()) continue;
      node.levels.push_back(
          derived(graph, {levels, {node.inputs[operand]}, kernel.period, halos, are_peaks}));
    }
    if (!kernel.is_operation()) continue;
    // An operation that uses kernels takes their outputs in place of its own inputs.
    const std::size_t first = kernel.uses.empty() ? 0 : kernel.file->info.inputs.size();
    for (const std::size_t value : std::span(node.inputs).subspan(first)) {
      node.operands.push_back(
          graph.values[value].is_stored ? value : derived(graph, {copy, {value}, kernel.period}));
    }
  }
}

/// How far from a cell the cells lie that are in the levels round it.
Halo reach_of(const Graph::Derivation& levels) {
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
  std::set<std::size_t> needs;
  graph.reach = spread_backwards(graph, [&](const Graph::Node& node, Halo margin) {
    needs.insert(node.ranges.begin(), node.ranges.end());
    needs.insert(node.levels.begin(), node.levels.end());
    Halo reach = halo_of(node);
    for (const std::size_t levels : node.levels)
      reach = larger(reach, graph.halo + reach_of(graph.values[levels].derivation.value()));
    return margin + reach;
  });
  for (const std::size_t value : graph.sources) {
    if (!graph.is_input(value)) needs.insert(value);
  }
  graph.needs.assign(needs.begin(), needs.end());
}

}  // namespace

Graph::Graph(const Wiring& wiring, const std::vector<Input>& given, const Site& site)
    : crs_metres(site.crs_metres) {
  Builder builder(*this, given);
  for (const Wiring::WiredStep& step : wiring.steps) builder.add_step(step, site.surroundings);
  for (const std::size_t last : wiring.last_steps)
    outputs.push_back(builder.output_of(wiring, last));
  if (std::ranges::any_of(kernels, &BoundKernel::looks_sideways)) set_periods(*this, site.globe());
  for (const auto& [own, twin] : builder.twins()) kernels[own].period = kernels[twin].period;
  add_derived_values(*this);
  for (BoundKernel& kernel : kernels) {
    if (site.fold_within) fold_halo(kernel, *site.fold_within);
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

bool Graph::is_picture(const Output& output) const {
  return std::ranges::equal(output.values, picture_channels, {},
                            [this](std::size_t value) { return values[value].colour_meaning; });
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
