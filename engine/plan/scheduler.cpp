#include "plan/scheduler.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "plan/staging.hpp"

namespace rasterproc {
namespace {

/// The type of the numbers in a table: the pointer's for a plain kernel, or else int or real.
PixelType number_type(const BoundKernel& kernel, const BoundKernel::Table& table,
                      Precision precision) {
  if (const auto& plain = kernel.file->plain)
    return std::ranges::find(plain->arguments, table.name, &Signature::Argument::name)->type;
  if (!table.type.starts_with("real")) return PixelType::int32;
  return real_type(precision);
}

Table table_for(const BoundKernel::Table& table, PixelType type) {
  Table result{
      static_cast<std::size_t>(table.entries) * size_of(type) * (table.type.ends_with('2') ? 2 : 1),
      table.per_row ? Table::Shape::per_row : Table::Shape::fixed};
  for (const double value : table.values) {
    if (holds(type, value)) continue;
    fail(ErrorKind::usage, "{}: {} {}", table.name, value,
         is_floating(type) ? "is too large for single precision"
                           : fmt::format("does not fit the kernel's {}", opencl_name(type)));
  }
  with_type(type, [&]<typename Number>(Number) {
    const std::vector<Number> values(table.values.begin(), table.values.end());
    const std::span bytes = std::as_bytes(std::span(values));
    result.contents.assign(bytes.begin(), bytes.end());
  });
  return result;
}

std::set<std::pair<Edge, std::int64_t>> edge_rules_of(const Graph& graph) {
  std::set<std::pair<Edge, std::int64_t>> rules;
  for (const BoundKernel& kernel : graph.kernels) {
    if (kernel.halo != Halo{}) rules.emplace(kernel.edge, kernel.period);
  }
  return rules;
}

/// Passes are first laid out on planes that are each written once. A value's plane has its index.
class Scheduler {
 public:
  Scheduler(const Graph& graph, const Target& target, bool is_checked,
            const MeasuredNumbers& numbers)
      : graph_(graph),
        numbers_(numbers),
        target_(target),
        is_checked_(is_checked),
        next_plane_(graph.values.size()),
        producers_(graph.values.size()) {
    for (const Graph::Node& node : graph.nodes) {
      for (const std::size_t value : node.outputs)
        producers_[value] = graph.is_source(value) ? nullptr : &node;
    }
  }

  ScheduledGraph run(Size raster) {
    std::vector<std::size_t> outputs;
    for (const Graph::Output& output : graph_.outputs) {
      for (const std::size_t value : output.values) {
        compute(value);
        const bool has_no_plane_of_its_own =
            graph_.is_source(value) || std::ranges::count(outputs, value) > 0;
        if (graph_.only_copies()) {
          schedule_.copied.push_back(input_plane_of(value));
        } else {
          outputs.push_back(has_no_plane_of_its_own ? add_copy(value, Edge::nodata, false, {})
                                                    : value);
        }
        std::vector<std::size_t>& needed = result_.needed_inputs.emplace_back();
        for (const std::size_t source : graph_.values[value].needed_inputs)
          needed.push_back(input_plane_of(source));
      }
    }
    for (const std::size_t value : graph_.sources)
      result_.edges.push_back(host_edges_.try_emplace(value, Edge::nodata).first->second);
    schedule_.inputs = graph_.sources.size();
    schedule_.outputs = outputs.size();
    schedule_.input_storage = target_.input_storage;
    schedule_.storage = target_.storage;
    schedule_.precision = target_.precision;
    schedule_.raster = raster;
    share_planes(outputs);
    return std::move(result_);
  }

 private:
  /// The programs and tables of a kernel, which all its nodes share.
  struct Generated {
    Programs programs;
    std::vector<std::size_t> tables;
  };

  /// The passes that will copy a plain kernel's staged outputs to their planes.
  using Drains = std::vector<std::pair<Staged, Pass>>;

  [[nodiscard]] std::size_t input_plane_of(std::size_t source) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(graph_.sources, source) -
                                    graph_.sources.begin());
  }

  [[nodiscard]] std::vector<InputType> input_types(const Graph::Node& node) const {
    std::vector<InputType> types;
    if (!graph_.kernels[node.kernel].file->uses.input_types) return types;
    for (const std::size_t input : node.inputs) {
      const Graph::Value& value = graph_.values[input];
      types.push_back(
          {target_.precision == Precision::float64 && value.compares_as_float32, value.is_truth});
    }
    return types;
  }

  static std::vector<std::size_t> measures_of(const Graph::Node& node) {
    std::vector<std::size_t> bands;
    for (const Graph::Measured& measured : node.measured) bands.push_back(measured.band);
    return bands;
  }

  Generated& generated_for(const Graph::Node& node) {
    const BoundKernel& kernel = graph_.kernels[node.kernel];
    Target target = target_;
    target.input_types = input_types(node);
    const auto [found, is_new] =
        generated_.try_emplace({node.kernel, target.input_types, measures_of(node)});
    if (!is_new) return found->second;
    if (is_checked_) {
      target.reach_record = schedule_.checked.size();
      schedule_.checked.push_back({kernel.file->title(), kernel.halo,
                                   kernel.file->header.has_value(), !kernel.passes.empty()});
    }
    found->second.programs = generate(kernel, target);
    for (const BoundKernel::Table& table : kernel.tables_with(graph_.numbers_for(node, numbers_)))
      found->second.tables.push_back(
          add_table(table_for(table, number_type(kernel, table, target.precision))));
    for (const auto& [input, layers] : node.stacks)
      found->second.tables.push_back(
          add_table({layers.size() * size_of(target.precision), Table::Shape::per_cell}));
    return found->second;
  }

  std::size_t add_table(Table table) {
    schedule_.tables.push_back(std::move(table));
    return schedule_.tables.size() - 1;
  }

  /// The tables of a node's programs. Nodes that take the same TileTable share it.
  std::vector<std::size_t> tables_of(const Graph::Node& node) {
    std::vector<std::size_t> tables = generated_for(node).tables;
    const auto add = [&](std::optional<std::size_t> levels, TileTable table) {
      auto& known = result_.tile_tables;
      const auto place = static_cast<std::size_t>(std::ranges::find(known, levels) - known.begin());
      if (place == known.size()) {
        known.push_back(levels);
        tile_table_numbers_.push_back(
            add_table({.bytes = size_of(target_.precision), .of_tile = std::move(table)}));
      }
      tables.push_back(tile_table_numbers_[place]);
    };
    for (const std::size_t levels : node.levels)
      add(levels, {graph_.values[levels].derivation->halos});
    if (const BoundKernel& kernel = graph_.kernels[node.kernel]; kernel.takes_places())
      add(std::nullopt, {.place_step = kernel.ground.place_step});
    return tables;
  }

  /// `kernel` is null for a pass that only copies cells.
  void add_pass(Pass pass, const BoundKernel* kernel = nullptr) {
    schedule_.passes.push_back(std::move(pass));
    result_.kernels.push_back(kernel);
  }

  /// Adds the passes that a value needs, unless they are there. Going by demand keeps few planes in
  /// use: each layer of a stack is gathered soon after it is computed.
  void compute(std::size_t value) {
    const Graph::Node* node = producers_[value];
    if (node != nullptr && added_.insert(node).second) add_node(*node);
  }

  void gather(const Graph::Node& node, std::span<const std::size_t> layers, std::size_t table) {
    const BoundKernel& kernel = graph_.kernels[node.kernel];
    for (std::size_t first = 0; first < layers.size(); first += planes_per_gather) {
      const std::size_t count = std::min(planes_per_gather, layers.size() - first);
      std::vector<std::size_t> reads;
      for (const std::size_t value : layers.subspan(first, count))
        reads.push_back(with_edge(value, kernel, node.margin));
      reads.resize(planes_per_gather, reads[0]);
      add_pass({gather_program(first, count, layers.size(), target_),
                reads,
                {},
                {},
                node.margin + kernel.held(kernel.halo),
                {table}});
    }
  }

  void add_node(const Graph::Node& node) {
    const BoundKernel& kernel = graph_.kernels[node.kernel];
    std::size_t table = kernel.tables.size();
    for (const auto& [input, layers] : node.stacks)
      gather(node, layers, generated_for(node).tables[table++]);
    std::vector<std::size_t> reads;
    for (const std::size_t value : node.inputs)
      reads.push_back(with_edge(value, kernel, node.margin));
    if (kernel.file->plain) {
      add_plain_passes(node, reads);
    } else {
      add_pixel_passes(node, reads);
    }
  }

  void add_pixel_passes(const Graph::Node& node, std::vector<std::size_t> reads) {
    const BoundKernel& kernel = graph_.kernels[node.kernel];
    Generated& generated = generated_for(node);
    std::size_t ready = reads.size();
    // A program takes the layers of all its passes. Until one is written, an input stands in.
    for (const BoundKernel::Pass& pass : kernel.passes)
      reads.insert(reads.end(), static_cast<std::size_t>(pass.layers), reads[0]);

    auto program = generated.programs.passes.begin();
    const auto add = [&](const std::vector<std::size_t>& writes, Halo own_margin) {
      add_pass({*program++, reads, writes, kernel.held(kernel.halo) - own_margin,
                node.margin + own_margin, tables_of(node),
                std::exchange(generated.programs.setup, std::nullopt)},
               &kernel);
    };
    for (const BoundKernel::Pass& pass : kernel.passes) {
      if (pass.layers == 0) continue;
      std::vector<std::size_t> layers;
      while (std::ssize(layers) < pass.layers) layers.push_back(next_plane_++);
      add(layers, kernel.held(pass.margin));
      for (const std::size_t layer : layers) reads[ready++] = layer;
    }
    add(node.outputs, {});
  }

  /// Lays out a plain kernel as kernel/codegen/plain_program.hpp describes.
  void add_plain_passes(const Graph::Node& node, const std::vector<std::size_t>& reads) {
    const BoundKernel& kernel = graph_.kernels[node.kernel];
    Generated& generated = generated_for(node);
    Pass own{generated.programs.passes[0], {}, {}, kernel.halo, node.margin, generated.tables};
    Drains drains;
    Halo border;
    std::size_t input = 0;
    std::size_t output = 0;
    for (const Signature::Argument& argument : kernel.file->plain->arguments) {
      if (!argument.holds_cells()) continue;
      const bool is_input = argument.kind == Signature::Argument::Kind::input;
      const std::size_t first = input;
      if (is_input) input += planes_in(argument, kernel.channels);
      const std::vector<std::size_t> planes =
          is_input ? std::vector(reads.data() + first, reads.data() + input)
                   : planes_of_output(node, output++);

      if (!Staged::is_needed(argument, kernel.channels)) {
        (is_input ? own.reads : own.writes).push_back(planes.empty() ? next_plane_++ : planes[0]);
      } else if (is_input) {
        const Staged staged = staged_input(kernel, argument, graph_.values[node.inputs[first]]);
        own.tables.push_back(add_table(staged.table()));
        add_pass(
            {staged.fill(target_), planes, {}, {}, node.margin + kernel.halo, {own.tables.back()}});
        border = larger(border, blind_border(kernel, staged));
      } else {
        own.tables.push_back(stage_output(node, argument, planes, drains));
      }
    }
    if (border != Halo{} && !own.writes.empty()) {
      fail(ErrorKind::usage,
           "the integers that {} reads have no value for outside the raster; give `--edge`",
           kernel.file->title());
    }
    add_pass(std::move(own), &kernel);
    for (auto& [staged, pass] : drains) {
      pass.program = staged.drain(target_, border);
      add_pass(std::move(pass));
    }
  }

  /// Returns the cleared table that a plain kernel writes an output to.
  std::size_t stage_output(const Graph::Node& node, const Signature::Argument& argument,
                           const std::vector<std::size_t>& planes, Drains& drains) {
    const Staged staged = staged_output(graph_.kernels[node.kernel], argument,
                                        planes.empty() ? nullptr : &graph_.values[planes[0]]);
    const std::size_t table = add_table(staged.table());
    add_pass({staged.clear(target_), {}, {}, {}, node.margin, {table}});
    if (!planes.empty()) drains.push_back({staged, {{}, {}, planes, {}, node.margin, {table}}});
    return table;
  }

  /// The planes of one of a node's outputs, which has none unless it was chosen.
  [[nodiscard]] std::vector<std::size_t> planes_of_output(const Graph::Node& node,
                                                          std::size_t output) const {
    std::vector<std::size_t> planes;
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (graph_.kernels[node.kernel].outputs[i] == output) planes.push_back(node.outputs[i]);
    }
    return planes;
  }

  /// Returns a plane that holds the value, and outside the raster what the kernel expects there.
  /// For an input, the host applies the rule of the first step that looks outside.
  std::size_t with_edge(std::size_t value, const BoundKernel& kernel, Halo margin) {
    compute(value);
    if (kernel.halo == Halo{} && !may_be_infinite(value)) return plane_of(value);
    if (graph_.is_source(value)) {
      host_edges_.try_emplace(value, kernel.edge);
      if (host_edges_[value] == kernel.edge && (kernel.period > 0 || graph_.period == 0))
        return plane_of(value);
    }
    const Halo reach = margin + kernel.held(kernel.halo);
    const auto [copy, is_new] =
        copies_.try_emplace({value, kernel.edge, kernel.period, reach.x, reach.y});
    if (!is_new) return copy->second;
    if (has_one_edge_rule_ && !graph_.is_source(value) && !may_be_infinite(value) &&
        target_.storage == Storage::buffer) {
      add_pass({.program = outside_program(kernel.edge, kernel.period > 0, target_),
                .reads = {value},
                .margin = reach,
                .is_only_for_edge = true});
      return copy->second = value;
    }
    copy->second = add_copy(value, kernel.edge, kernel.period > 0, reach);
    schedule_.passes.back().is_only_for_edge = !may_be_infinite(value);
    return copy->second;
  }

  /// Whether a plain kernel has written the value, which may then be infinite.
  [[nodiscard]] bool may_be_infinite(std::size_t value) const {
    return !graph_.is_source(value) && graph_.kernels[producers_[value]->kernel].file->plain;
  }

  /// Returns the plane in which kernels find a value. An input may first need to leave its image.
  std::size_t plane_of(std::size_t value) {
    if (!graph_.is_source(value) || target_.input_storage == target_.storage) return value;
    const auto [copy, is_new] = unpacked_.try_emplace(value, next_plane_);
    if (is_new) add_pass({unpack_program(), {value}, {next_plane_++}, {}, graph_.halo});
    return copy->second;
  }

  std::size_t add_copy(std::size_t value, Edge edge, bool wraps, Halo margin) {
    const std::size_t plane = plane_of(value);
    add_pass({edge_program(edge, wraps, target_), {plane}, {next_plane_}, {}, margin});
    return next_plane_++;
  }

  /// Numbers the planes as a Schedule does. One that no later pass reads is used again.
  void share_planes(const std::vector<std::size_t>& outputs) {
    std::map<std::size_t, std::size_t> last_use;
    for (std::size_t pass = 0; pass < schedule_.passes.size(); ++pass) {
      for (const std::size_t plane : schedule_.passes[pass].writes) last_use[plane] = pass;
      for (const std::size_t plane : schedule_.passes[pass].reads) last_use[plane] = pass;
    }
    for (const Pass& pass : schedule_.passes) {
      if (pass.is_only_for_edge && !pass.writes.empty())
        last_use[pass.reads[0]] = std::max(last_use[pass.reads[0]], last_use[pass.writes[0]]);
    }
    std::map<std::size_t, std::size_t> numbers;
    std::vector<std::size_t> busy_until;
    for (std::size_t pass = 0; pass < schedule_.passes.size(); ++pass) {
      for (const std::size_t plane : schedule_.passes[pass].writes) {
        if (std::ranges::count(outputs, plane) > 0) continue;
        auto free =
            std::ranges::find_if(busy_until, [pass](std::size_t last) { return last < pass; });
        if (free == busy_until.end()) free = busy_until.insert(free, 0);
        *free = last_use[plane];
        numbers[plane] = schedule_.inputs + static_cast<std::size_t>(free - busy_until.begin());
      }
    }
    schedule_.intermediates = busy_until.size();
    for (std::size_t i = 0; i < schedule_.inputs; ++i) numbers[graph_.sources[i]] = i;
    for (std::size_t i = 0; i < outputs.size(); ++i)
      numbers[outputs[i]] = schedule_.inputs + schedule_.intermediates + i;
    for (Pass& pass : schedule_.passes) {
      for (std::size_t& plane : pass.reads) plane = numbers.at(plane);
      for (std::size_t& plane : pass.writes) plane = numbers.at(plane);
    }
  }

  const Graph& graph_;
  const MeasuredNumbers& numbers_;
  const Target& target_;
  bool is_checked_;
  /// Whether the cells outside the raster can be filled in place, since all readers agree on them.
  bool has_one_edge_rule_ = edge_rules_of(graph_).size() == 1;
  std::size_t next_plane_;
  std::map<std::size_t, Edge> host_edges_;
  std::vector<const Graph::Node*> producers_;  ///< For each value. Null for a source.
  std::set<const Graph::Node*> added_;
  /// By kernel, the types of its inputs, and the layers that its measures are of.
  std::map<std::tuple<std::size_t, std::vector<InputType>, std::vector<std::size_t>>, Generated>
      generated_;
  /// The planes that with_edge() has made, by value, rule, period and reach.
  std::map<std::tuple<std::size_t, Edge, std::int64_t, std::int64_t, std::int64_t>, std::size_t>
      copies_;
  std::map<std::size_t, std::size_t> unpacked_;  ///< By input, its copy in a buffer.
  std::vector<std::size_t> tile_table_numbers_;
  ScheduledGraph result_;
  Schedule& schedule_ = result_.schedule;
};

}  // namespace

ScheduledGraph schedule_graph(const Graph& graph, const Target& target, Size raster,
                              bool is_checked, const MeasuredNumbers& numbers) {
  return Scheduler(graph, target, is_checked, numbers).run(raster);
}

}  // namespace rasterproc
