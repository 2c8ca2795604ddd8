#include "plan/graph.hpp"

#include <algorithm>
#include <set>

#include "core/pixel_type.hpp"
#include "plan/graph_builder.hpp"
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

/// What a kernel has computed with an edge at the globe's seam does not go on beyond it.
void set_periods(Graph& graph, std::int64_t globe) {
  std::vector<std::int64_t> periods(graph.values.size(), globe);
  for (const Graph::Node& node : graph.nodes) {
    BoundKernel& kernel = graph.kernels[node.kernel];
    kernel.period = kernel.has_own_edge && kernel.looks_sideways() ? 0 : globe;
    for (const std::size_t value : node.inputs) {
      const auto& copied = graph.values[value].derivation;
      kernel.period = std::min(kernel.period, periods[copied ? copied->of[0] : value]);
    }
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

/// The value itself if it is in a store, and otherwise a copy that is.
std::size_t stored(Graph& graph, std::size_t value, std::int64_t period) {
  if (graph.values[value].is_stored) return value;
  return derived(graph, {Graph::Derivation::Kind::copy, {value}, period});
}

/// The values that one of a kernel's measures is of, in all its nodes.
Indices values_measured(const Graph& graph, std::size_t kernel, std::size_t measure) {
  Indices values;
  const BoundKernel::Measure& own = graph.kernels[kernel].measures[measure];
  for (const Graph::Node& node : graph.nodes) {
    if (node.kernel != kernel) continue;
    const Indices layers = !own.kernel && node.stacks.contains(own.operand)
                               ? node.stacks.at(own.operand)
                               : Indices{node.measured[measure].of};
    for (const std::size_t value : layers) {
      if (std::ranges::count(values, value) == 0) values.push_back(value);
    }
  }
  return values;
}

/// All the statistics of the same values are one derived value, and so take one phase.
void add_statistics(Graph& graph, std::size_t kernel, std::size_t measure) {
  const BoundKernel::Measure& own = graph.kernels[kernel].measures[measure];
  const Indices of = values_measured(graph, kernel, measure);
  if (of.empty()) return;
  const bool is_pooled = own.is_of_all_layers || of.size() == 1;
  const auto has_them = [&](const Graph::Value& value) {
    return value.derivation && !value.derivation->statistics.empty() &&
           value.derivation->of == of && value.derivation->is_pooled == is_pooled;
  };
  auto value =
      static_cast<std::size_t>(std::ranges::find_if(graph.values, has_them) - graph.values.begin());
  if (value == graph.values.size()) {
    value = derived(
        graph, {.kind = Graph::Derivation::Kind::statistics, .of = of, .is_pooled = is_pooled});
    graph.values[value].name =
        measure < 2 * graph.kernels[kernel].measured_intervals.size() ? own.name : "";
  }
  std::vector<Statistic>& statistics = graph.values[value].derivation.value().statistics;
  const auto place =
      static_cast<std::size_t>(std::ranges::find(statistics, own.statistic) - statistics.begin());
  if (place == statistics.size()) statistics.push_back(own.statistic);
  for (Graph::Node& node : graph.nodes) {
    if (node.kernel != kernel) continue;
    Graph::Measured& measured = node.measured[measure];
    measured = {
        measured.of, value,
        is_pooled ? 0 : static_cast<std::size_t>(std::ranges::find(of, measured.of) - of.begin()),
        place};
  }
}

void store_what_is_traced(Graph& graph, Graph::Output& output) {
  if (!output.consumption || output.consumption->stores.empty()) return;
  Graph::Consumption& taken = *output.consumption;
  taken.period = graph.kernels[graph.nodes[graph.node_giving(output.values[0])].kernel].period;
  for (auto& [name, value] : taken.stores) value = stored(graph, value, taken.period);
}

void add_derived_values(Graph& graph) {
  using enum Graph::Derivation::Kind;
  for (std::size_t kernel = 0; kernel < graph.kernels.size(); ++kernel) {
    for (std::size_t i = 0; i < graph.kernels[kernel].measures.size(); ++i)
      add_statistics(graph, kernel, i);
  }
  for (Graph::Node& node : graph.nodes) {
    const BoundKernel& kernel = graph.kernels[node.kernel];
    for (const auto& [input, operand, halos, are_peaks] : kernel.levels) {
      if (halos.empty()) continue;
      node.levels.push_back(
          derived(graph, {levels, {node.inputs[operand]}, kernel.period, halos, are_peaks}));
    }
    if (!kernel.is_operation()) continue;
    for (const std::string& name : kernel.file->header->operands) {
      if (const std::optional<std::size_t> place = kernel.place_of(name))
        node.operands.push_back(stored(graph, node.inputs[*place], kernel.period));
    }
  }
  for (Graph::Output& output : graph.outputs) store_what_is_traced(graph, output);
  for (Graph::Group& group : *graph.groups) {
    for (Graph::Output& output : group.outputs) store_what_is_traced(graph, output);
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
    node.margin = graph.is_one_tile ? Halo{} : margin;
    return node.margin + halo_of(node);
  });
  std::set<std::size_t> needs;
  graph.reach = spread_backwards(graph, [&](const Graph::Node& node, Halo margin) {
    for (const Graph::Measured& measured : node.measured) needs.insert(measured.value);
    needs.insert(node.levels.begin(), node.levels.end());
    Halo reach = halo_of(node);
    for (const std::size_t levels : node.levels)
      reach = larger(reach, graph.halo + reach_of(graph.values[levels].derivation.value()));
    return margin + reach;
  });
  for (const std::size_t value : graph.sources) {
    if (!graph.is_input(value)) needs.insert(value);
  }
  for (const Graph::Output& output : graph.outputs) {
    if (!output.consumption) continue;
    for (const auto& [name, value] : output.consumption->stores) needs.insert(value);
  }
  graph.needs.assign(needs.begin(), needs.end());
}

}  // namespace

Graph::Graph(const Wiring& wiring, const std::vector<Input>& given, const Site& site)
    : crs_metres(site.crs_metres) {
  const auto twins = add_steps(*this, wiring, given, site);
  if (std::ranges::any_of(kernels, &BoundKernel::looks_sideways)) set_periods(*this, site.globe());
  for (const auto& [own, twin] : twins) kernels[own].period = kernels[twin].period;
  add_derived_values(*this);
  for (BoundKernel& kernel : kernels) {
    if (site.fold_within) fold_halo(kernel, *site.fold_within);
    if (!wide_output) wide_output = wide_output_of(kernel);
    if (!wide_type && kernel.file->calculation && kernel.file->calculation->has_wide_bits)
      wide_type = PixelType::int32;
    // A float has a northing only to half a metre.
    if (const auto& calculation = kernel.file->calculation;
        calculation &&
        (calculation->places.contains("map_x") || calculation->places.contains("map_y")))
      wide_type = PixelType::float64;
  }
  compute_margins(*this);
  if (!groups->empty()) needs = with_outputs(all_outputs()).needs;
}

std::vector<Graph::Output> Graph::all_outputs() const {
  std::vector<Output> all = outputs;
  for (const Group& group : *groups)
    all.insert(all.end(), group.outputs.begin(), group.outputs.end());
  return all;
}

Graph Graph::as_one_tile() const {
  Graph whole = *this;
  whole.is_one_tile = true;
  compute_margins(whole);
  return whole;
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

bool Graph::is_wide_source(std::size_t value) const {
  // An input without a type is scaled.
  return is_source(value) &&
         (values[value].type ? !fits_float(*values[value].type) : is_input(value));
}

double Graph::height_metres(std::size_t value) const {
  const double own = height_unit_metres({&values[value]});
  return own > 0 ? own : crs_metres;
}

std::size_t Graph::node_giving(std::size_t value) const {
  const auto node = std::ranges::find_if(
      nodes, [value](const Node& each) { return std::ranges::count(each.outputs, value) > 0; });
  return static_cast<std::size_t>(node - nodes.begin());
}

std::vector<double> Graph::numbers_for(const Node& node, const MeasuredNumbers& known) const {
  std::vector<double> numbers;
  for (const auto& [of, value, band, statistic] : node.measured) {
    if (!known.contains(value)) return {};
    numbers.push_back(
        known.at(value).at(band * values[value].derivation.value().statistics.size() + statistic));
  }
  return numbers;
}

bool Graph::only_copies(const Output& output) const {
  return std::ranges::all_of(output.values, [this](std::size_t value) { return is_source(value); });
}

bool Graph::only_copies() const {
  return std::ranges::all_of(outputs, [this](const Output& output) { return only_copies(output); });
}

const BoundKernel* Graph::operation() const {
  const auto found = std::ranges::find_if(kernels, &BoundKernel::is_operation);
  if (found != kernels.end()) return &*found;
  return loops.empty() ? nullptr : &kernels[loops[0].kernel];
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
