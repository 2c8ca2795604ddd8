#include "plan/node_builder.hpp"

#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/units.hpp"

namespace rasterproc {
namespace {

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

/// Whether it would change a surface that has been conditioned only by undoing its real sinks.
bool only_conditions(const BoundKernel& kernel) {
  return kernel.is_operation() && kernel.file->info.name.ends_with("_depressions") &&
         kernel.arguments.empty() && kernel.outputs == Indices{0};
}

bool needs_earlier_phase(const BoundKernel& kernel) {
  return kernel.is_operation() || !kernel.measures.empty() || !kernel.levels.empty();
}

std::int64_t reach_of_step(const Graph& graph, const BoundKernel& kernel) {
  std::int64_t of_uses = 0;
  for (const BoundKernel::Use& use : kernel.uses)
    of_uses += reach_of_step(graph, graph.kernels[use.kernel]);
  return std::max(kernel.halo.x, kernel.halo.y) + of_uses;
}

}  // namespace

Operands values_at(const Graph& graph, const Indices& indices) {
  Operands values;
  for (const std::size_t index : indices) values.push_back(&graph.values[index]);
  return values;
}

bool holds_for_any_used(const Graph& graph, const BoundKernel& kernel,
                        bool (*test)(const BoundKernel&)) {
  return test(kernel) || std::ranges::any_of(kernel.uses, [&](const BoundKernel::Use& use) {
           return holds_for_any_used(graph, graph.kernels[use.kernel], test);
         });
}

void NodeBuilder::note_counts(const BoundKernel& kernel, const Indices& taken) {
  const Graph::Value& value = graph_.values[taken[0]];
  if (kernel.is_operation() || !value.is_stored || !value.type || fits_float(*value.type)) return;
  graph_.takes_counts = true;
  graph_.rounds_counts =
      site_.surroundings.raster.area() > (1 << std::numeric_limits<float>::digits);
}

void NodeBuilder::set_height_unit(std::size_t index, const Operands& inputs) {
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

void NodeBuilder::add_uses(const BoundKernel& kernel, std::vector<Indices>& operands) {
  for (const BoundKernel::Use& use : kernel.uses) {
    std::vector<Indices> theirs;
    for (const std::size_t operand : use.inputs) theirs.push_back(operands[operand]);
    const bool is_needless =
        only_conditions(graph_.kernels[use.kernel]) && graph_.values[theirs[0][0]].is_conditioned();
    for (const std::size_t value : is_needless ? theirs[0] : add_node(use.kernel, theirs))
      operands.push_back({value});
  }
}

Indices NodeBuilder::add_node(std::size_t index, std::vector<Indices> operands) {
  BoundKernel& kernel = graph_.kernels[index];
  add_uses(kernel, operands);
  Graph::Node node{index, {}, {}};
  for (const Indices& layers : operands) {
    if (!kernel.file->is_built_in()) note_counts(kernel, layers);
    if (const std::size_t input = node.inputs.size(); kernel.layers_of(input) > 0)
      take_stack(kernel, input, values_at(graph_, node.stacks[input] = layers));
    node.inputs.push_back(layers.back());
  }
  if (kernel.file->uses.ground) set_height_unit(index, values_at(graph_, node.inputs));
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
  const MeasuredExpression measured = measure_of(kernel, values_at(graph_, node.inputs));
  if (measured.needs_double) graph_.wide_output = PixelType::float64;
  for (const std::size_t chosen : kernel.outputs) {
    Graph::Value value = value_from(chosen, kernel, values_at(graph_, node.inputs), measured);
    node.outputs.push_back(graph_.values.size());
    if (value.is_stored) value.needed_inputs = {graph_.values.size()};
    graph_.values.push_back(std::move(value));
  }
  return graph_.nodes.emplace_back(std::move(node)).outputs;
}

std::size_t NodeBuilder::add_stored(std::size_t value) {
  Graph::Value copy = graph_.values[value];
  copy.needed_inputs = {graph_.values.size()};
  copy.is_stored = true;
  copy.hides_voids = false;
  copy.derivation = {Graph::Derivation::Kind::copy, {value}};
  graph_.values.push_back(std::move(copy));
  return graph_.values.size() - 1;
}

Indices NodeBuilder::add_repeats(std::size_t index, std::vector<Indices> operands,
                                 const Repeat& repeat) {
  Indices results = add_node(index, operands);
  if (repeat.steps == 1) return results;
  const auto add_step = [&] {
    for (std::size_t i = 0; i < repeat.fed_back; ++i) operands[i] = {results[i]};
    return results = add_node(index, operands);
  };
  const bool has_phases = holds_for_any_used(graph_, graph_.kernels[index], needs_earlier_phase);
  const std::int64_t reach =
      std::max<std::int64_t>(reach_of_step(graph_, graph_.kernels[index]), 1);
  if (!has_phases && repeat.steps * reach <= site_.most_unrolled_cells) {
    for (std::int64_t step = 1; step < repeat.steps; ++step) add_step();
    return results;
  }

  // A kernel's statistics are taken for all its nodes at once, and the state's cannot be.
  if (has_phases) index = repeat.bind_again();
  Graph::Loop loop{index, repeat.steps - 1};
  for (std::size_t& value : results) value = loop.state.emplace_back(add_stored(value));
  for (Indices& layers : std::span(operands).subspan(repeat.fed_back)) {
    for (std::size_t& value : layers) {
      if (!graph_.values[value].is_stored) value = loop.constants.emplace_back(add_stored(value));
    }
  }
  // Longer rounds would hardly save time. With a loop for each of many layers they cost too much.
  const std::int64_t longest = has_phases ? 1 : graph_.loops.size() < 16 ? 256 : 16;
  while (std::ssize(loop.after) < std::min(longest, loop.steps)) loop.after.push_back(add_step());
  for (const std::size_t value : results) loop.results.push_back(add_stored(value));
  return graph_.loops.emplace_back(std::move(loop)).results;
}

}  // namespace rasterproc
