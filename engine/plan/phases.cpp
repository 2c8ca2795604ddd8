#include "plan/phases.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "plan/limits.hpp"
#include "plan/target.hpp"
#include "raster/edges.hpp"

namespace rasterproc {
namespace {

using Derived = Graph::Derivation::Kind;

bool is_derived(const Graph& graph, std::size_t value, Derived kind) {
  return graph.values[value].derivation && graph.values[value].derivation->kind == kind;
}

OperationLoad load_of(const operations::Operation& operation, Size raster, PixelType value,
                      std::uint64_t stored_bytes) {
  const auto& [values, counts, other_bytes, widest_bytes] = operation.planes;
  const std::size_t count_bytes = size_of(operation.count_type_for(raster));
  const Bytes each =
      Bytes(size_of(value)) * values + Bytes(count_bytes) * counts + Bytes(1) * other_bytes;
  const std::size_t widest = std::max({widest_bytes, size_of(value), count_bytes});
  return {raster,
          operation.border_bytes,
          operation.column_bytes,
          stored_bytes,
          each.count(),
          widest,
          (Bytes(operation.state_bytes) + Bytes(size_of(value)) * operation.state_values).count(),
          operation.window,
          operation.reads_on_demand};
}

/// Codes and counts are stored as such, and all else as reals.
PixelType stored_type(const KernelOutput& output, Size raster, PixelType real) {
  if (output.type == PixelType::uint8) return PixelType::uint8;
  const bool is_count = output.type == PixelType::uint32 || output.type == PixelType::uint64;
  return is_count ? operations::count_type(raster) : real;
}

PixelType real_type_of(std::size_t value, const Graph& graph, const Resources& resources) {
  const bool fits = fits_float(graph.values[value].type.value_or(PixelType::float32));
  return real_type(fits ? preferred_precision(graph, resources) : Precision::float64);
}

}  // namespace

Phases::Phases(const Graph& graph, const Grid& grid, const Rect& window, const Rect& measured,
               const Resources& resources) {
  add_phases_for(graph.needs, graph);
  all_.push_back({.name = "outputs", .needs = graph.needs, .region = window, .halo = graph.halo});
  if (all_.size() == 1) return;
  // An operation gives only what something takes.
  std::set<std::size_t> needed;
  for (const Phase& phase : all_) needed.insert(phase.needs.begin(), phase.needs.end());
  for (Phase& phase : all_)
    std::erase_if(phase.gives, [&](std::size_t value) { return !needed.contains(value); });
  defer_copies(graph);
  size_stores(graph, grid, resources);
  place_sweeps(graph, grid.size, measured, preferred_precision(graph, resources));
  bill_disk(host_limits(resources));
}

void Phases::add_phases_for(const std::vector<std::size_t>& values, const Graph& graph) {
  for (const std::size_t value : values) {
    if (givers_.contains(value)) continue;
    if (graph.values[value].is_stored && graph.values[value].derivation) {
      const auto loop = std::ranges::find_if(graph.loops, [value](const Graph::Loop& each) {
        return std::ranges::count(each.results, value) > 0;
      });
      add_loop(static_cast<std::size_t>(loop - graph.loops.begin()), graph);
    } else if (graph.values[value].is_stored) {
      add_operation(graph.node_giving(value), graph);
    } else if (is_derived(graph, value, Derived::copy)) {
      add_sweep("input of features", {value}, graph);
    } else if (is_derived(graph, value, Derived::levels)) {
      add_sweep(
          graph.values[value].derivation->are_peaks ? "coarser levels of peaks" : "coarser levels",
          {value}, graph);
    } else {
      add_sweep(graph.values[value].name.empty() ? "statistics" : "range", {value}, graph);
      statistics_.push_back(value);
    }
  }
}

void Phases::add_sweep(std::string name, const std::vector<std::size_t>& gives,
                       const Graph& graph) {
  Phase phase{std::move(name), {}, gives};
  for (const std::size_t value : gives)
    phase.swept.push_back({.values = graph.values[value].derivation->of});
  const Graph part = graph.with_outputs(phase.swept);
  phase.needs = part.needs;
  phase.halo = part.halo;
  add_phases_for(phase.needs, graph);
  add(std::move(phase));
}

// The operands that are not in stores yet are copied there by one sweep.
void Phases::add_operation(std::size_t node, const Graph& graph) {
  const Graph::Node& own = graph.nodes[node];
  const std::string& name = graph.kernels[own.kernel].file->info.name;
  std::vector<std::size_t> cells;
  for (const std::size_t value : own.operands)
    cells.push_back(graph.values[value].is_stored ? value : graph.values[value].derivation->of[0]);
  add_phases_for(graph.giving(cells).needs, graph);
  std::set<std::size_t> copies(own.operands.begin(), own.operands.end());
  std::erase_if(copies, [this](std::size_t value) { return givers_.contains(value); });
  if (!copies.empty()) add_sweep("input of " + name, {copies.begin(), copies.end()}, graph);
  const operations::Operation operation =
      operations::operation_for(name, graph.kernels[own.kernel].values);
  add({.name = name,
       .needs = own.operands,
       .gives = own.outputs,
       .node = node,
       .operation = operation,
       .sweeps = operation.sweeps});
}

void Phases::add_loop(std::size_t index, const Graph& graph) {
  const Graph::Loop& loop = graph.loops[index];
  const std::string name = graph.kernels[loop.kernel].file->title();
  Phase phase{.name = "repeats of " + name,
              .needs = loop.state,
              .gives = loop.results,
              .loop = index,
              .sweeps = static_cast<int>(loop.steps)};
  phase.needs.insert(phase.needs.end(), loop.constants.begin(), loop.constants.end());
  add_sweep("first step of " + name, phase.needs, graph);
  const std::size_t first_inner = all_.size();
  const std::vector<std::size_t> of_round = graph.giving(loop.after[0]).needs;
  add_phases_for(of_round, graph);
  std::vector<std::size_t> changing = loop.state;
  for (const Phase& earlier : std::span(all_).subspan(first_inner)) {
    std::ranges::copy(earlier.gives, std::back_inserter(phase.needs));
    if (std::ranges::find_first_of(earlier.needs, changing) == earlier.needs.end()) continue;
    std::ranges::copy(earlier.gives, std::back_inserter(changing));
    std::ranges::copy(earlier.gives, std::back_inserter(phase.inner));
  }
  phase.needs.insert(phase.needs.end(), of_round.begin(), of_round.end());
  for (const std::size_t value : phase.inner) std::erase(statistics_, value);
  add(std::move(phase));
}

// What such a copy needs must then last until its takers have run.
void Phases::defer_copies(const Graph& graph) {
  for (Phase& copy : all_) {
    if (copy.gives.empty() || !is_derived(graph, copy.gives[0], Derived::copy)) continue;
    std::vector<Phase*> takers;
    for (Phase& phase : all_) {
      if (std::ranges::find_first_of(phase.needs, copy.gives) != phase.needs.end())
        takers.push_back(&phase);
    }
    copy.is_on_demand = std::ranges::all_of(
        takers, [](const Phase* taker) { return taker->operation.reads_on_demand; });
    for (Phase* taker : takers) {
      if (copy.is_on_demand) std::ranges::copy(copy.needs, std::back_inserter(taker->needs));
    }
  }
}

void Phases::add(Phase phase) {
  for (const std::size_t value : phase.gives) givers_[value] = all_.size();
  all_.push_back(std::move(phase));
}

// A store has the blocks of the first operation that writes or reads it.
std::uint64_t Phases::most_stored_bytes(const Graph& graph, const Resources& resources) const {
  std::uint64_t most = 0;
  for (const Phase& phase : all_) {
    std::uint64_t bytes = 0;
    for (const std::size_t value : phase.needs)
      bytes += graph.values[value].is_stored ? size_of(real_type_of(value, graph, resources)) : 0;
    most = std::max(most, bytes);
  }
  return most;
}

void Phases::size_stores(const Graph& graph, const Grid& grid, const Resources& resources) {
  const auto real_of = [&](std::size_t value) { return real_type_of(value, graph, resources); };
  const std::uint64_t most_read_bytes = most_stored_bytes(graph, resources);
  for (const Graph::Loop& loop : graph.loops) {
    const std::int64_t period = graph.kernels[loop.kernel].period;
    const Size size{period > 0 ? period : grid.size.width, grid.size.height};
    const Size block = plan_blocks(
        host_limits(resources), {.raster = size, .stored_bytes = most_read_bytes}, resources.tile);
    for (const auto* values : {&loop.state, &loop.constants, &loop.results}) {
      for (const std::size_t value : *values)
        stores_.insert({value, {size, block, real_of(value), size != grid.size}});
    }
  }
  for (Phase& phase : all_) {
    if (!phase.node) continue;
    const Graph::Node& node = graph.nodes[*phase.node];
    const BoundKernel& kernel = graph.kernels[node.kernel];
    const Size size{kernel.period > 0 ? kernel.period : grid.size.width, grid.size.height};
    with_error_prefix(ErrorKind::usage, phase.name, [&] { phase.operation.check(grid); });
    phase.region = whole(size);
    phase.load = load_of(phase.operation, size, real_of(node.operands.back()), most_read_bytes);
    const Size block = with_error_prefix(ErrorKind::budget, phase.name, [&] {
      return plan_blocks(host_limits(resources), phase.load, resources.tile);
    });
    const auto add_store = [&](std::size_t value, PixelType type) {
      stores_.insert({value, {size, block, type, size != grid.size}});
    };
    for (const std::size_t value : node.operands)
      add_store(value, phase.operation.takes_codes ? PixelType::uint8 : real_of(value));
    for (std::size_t i = 0; i < node.outputs.size(); ++i)
      add_store(node.outputs[i],
                stored_type(kernel.declared[kernel.outputs[i]], size, real_of(node.outputs[i])));
  }
  for (const Graph::Output& output : graph.all_outputs()) {
    if (!output.consumption) continue;
    for (const auto& [name, value] : output.consumption->stores) {
      Store::Shape shape = stores_.at(output.values[0]);
      shape.type = real_of(value);
      stores_.insert({value, shape});
    }
  }
}

// Levels are made only round the cells that later sweeps compute, so this goes backwards.
void Phases::place_sweeps(const Graph& graph, Size raster, const Rect& measured,
                          Precision precision) {
  // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile views of this library
  for (auto phase = all_.rbegin(); phase != all_.rend(); ++phase) {
    for (const std::size_t value : phase->gives) {
      if (stores_.contains(value)) phase->region = whole(stores_[value].size);
      if (levels_.contains(value)) phase->region = Pyramid::region_for(levels_[value]);
      if (is_derived(graph, value, Derived::statistics)) phase->region = measured;
    }
    for (const std::size_t value : phase->needs) {
      if (!is_derived(graph, value, Derived::levels)) continue;
      const Graph::Derivation& how = *graph.values[value].derivation;
      const Rect centre = cells_to_read(phase->region, phase->halo, raster, graph.period);
      Pyramid::Request& levels =
          levels_.insert({value, {raster, centre, how.halos, how.period, precision, how.are_peaks}})
              .first->second;
      levels.centre = enclosing(levels.centre, centre);
    }
  }
}

void Phases::bill_disk(const Limits& limits) {
  const auto bytes_of = [this](std::size_t value) -> std::uint64_t {
    if (stores_.contains(value)) return stores_[value].most_bytes();
    return levels_.contains(value) ? Pyramid::bytes_for(levels_[value]) : 0;
  };
  std::map<std::size_t, const Phase*> last_takers;
  for (const Phase& phase : all_) {
    for (const std::size_t value : phase.needs) last_takers[value] = &phase;
  }
  std::uint64_t held = 0;
  for (Phase& phase : all_) {
    for (const std::size_t value : phase.gives) held += bytes_of(value);
    phase.temporary_bytes = held;
    // A round has the state before it and after it, and an earlier one is kept for a resume.
    for (const std::size_t value : phase.gives)
      phase.temporary_bytes += phase.loop ? 2 * bytes_of(value) : 0;
    if (phase.node) {
      phase.temporary_bytes +=
          spilled_bytes(limits, phase.load, stores_[phase.gives[0]].block) +
          static_cast<std::uint64_t>(phase.operation.scratch_stores) * bytes_of(phase.needs[0]);
    }
    for (const std::size_t value : std::set(phase.needs.begin(), phase.needs.end()))
      held -= last_takers[value] == &phase ? bytes_of(value) : 0;
  }
}

std::int64_t Phases::earlier_cells() const {
  std::int64_t cells = 0;
  for (const Phase& phase : earlier()) cells += phase.cells();
  return cells;
}

std::uint64_t Phases::temporary_bytes() const {
  return std::ranges::max(all_, {}, &Phase::temporary_bytes).temporary_bytes;
}

}  // namespace rasterproc
