#include "plan/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

Table table_for(const BoundKernel::Table& table, Precision precision) {
  const std::size_t number_bytes =
      table.type.starts_with("real") ? size_of(precision) : sizeof(std::int32_t);
  Table result{
      static_cast<std::size_t>(table.entries) * number_bytes * (table.type.ends_with('2') ? 2 : 1),
      table.per_row};
  with_type(precision, [&]<typename Real>(Real) {
    for (const double value : table.values) {
      if (std::abs(value) > std::numeric_limits<Real>::max()) {
        fail(ErrorKind::usage, "{}: {} is too large for single precision", table.name, value);
      }
    }
    const std::vector<Real> values(table.values.begin(), table.values.end());
    const std::span bytes = std::as_bytes(std::span(values));
    result.contents.assign(bytes.begin(), bytes.end());
  });
  return result;
}

/// Passes are first laid out on planes that are each written once. A value's plane has its index.
class Scheduler {
 public:
  Scheduler(const Graph& graph, const Target& target, bool is_checked)
      : graph_(graph),
        target_(target),
        is_checked_(is_checked),
        next_plane_(graph.values.size()),
        host_edges_(graph.inputs) {}

  ScheduledGraph run(Size raster) {
    for (const Graph::Node& node : graph_.nodes) add_node(node);
    std::vector<std::size_t> outputs;
    for (const Graph::Output& output : graph_.outputs) {
      for (const std::size_t value : output.values) {
        outputs.push_back(value);
        result_.needed_inputs.push_back(graph_.values[value].needed_inputs);
      }
    }
    for (const auto& edge : host_edges_) result_.edges.push_back(edge.value_or(Edge::nodata));
    schedule_.inputs = graph_.inputs;
    schedule_.outputs = outputs.size();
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

  Generated& generated_for(const BoundKernel& kernel) {
    const auto [found, is_new] = generated_.try_emplace(&kernel);
    if (!is_new) return found->second;
    Target target = target_;
    if (is_checked_) {
      target.reach_record = schedule_.checked.size();
      schedule_.checked.push_back({kernel.file->title(), kernel.halo,
                                   kernel.file->header.has_value(), !kernel.passes.empty()});
    }
    found->second.programs = generate(kernel, target);
    for (const BoundKernel::Table& table : kernel.tables) {
      found->second.tables.push_back(schedule_.tables.size());
      schedule_.tables.push_back(table_for(table, target.precision));
    }
    return found->second;
  }

  void add_node(const Graph::Node& node) {
    const BoundKernel& kernel = graph_.kernels[node.kernel];
    const Halo margin = node.margin;
    Generated& generated = generated_for(kernel);
    std::vector<std::size_t> reads;
    for (const std::size_t value : node.inputs) reads.push_back(with_edge(value, kernel, margin));
    std::size_t ready = reads.size();
    // A program takes the layers of all its passes. Until one is written, an input stands in.
    for (const BoundKernel::Pass& pass : kernel.passes)
      reads.insert(reads.end(), static_cast<std::size_t>(pass.layers), reads[0]);

    auto program = generated.programs.passes.begin();
    const auto add = [&](const std::vector<std::size_t>& writes, Halo own_margin) {
      schedule_.passes.push_back({*program++, reads, writes, kernel.halo - own_margin,
                                  margin + own_margin, generated.tables,
                                  std::exchange(generated.programs.setup, std::nullopt)});
      result_.kernels.push_back(&kernel);
    };
    for (const BoundKernel::Pass& pass : kernel.passes) {
      if (pass.layers == 0) continue;
      std::vector<std::size_t> layers;
      while (std::ssize(layers) < pass.layers) layers.push_back(next_plane_++);
      add(layers, pass.margin);
      for (const std::size_t layer : layers) reads[ready++] = layer;
    }
    std::vector<std::size_t> writes = node.outputs;
    while (writes.size() < planes_written(kernel)) writes.push_back(next_plane_++);
    add(writes, {});
  }

  /// Returns a plane that holds the value, and outside the raster what the kernel expects there.
  /// For an input, the host applies the rule of the first step that looks outside.
  std::size_t with_edge(std::size_t value, const BoundKernel& kernel, Halo margin) {
    if (value < host_edges_.size()) {
      if (kernel.halo == Halo{}) return value;
      if (!host_edges_[value]) host_edges_[value] = kernel.edge;
      if (host_edges_[value] == kernel.edge) return value;
    }
    schedule_.passes.push_back(
        {edge_program(kernel.edge, target_), {value}, {next_plane_}, {}, margin + kernel.halo});
    result_.kernels.push_back(nullptr);
    return next_plane_++;
  }

  /// Numbers the planes as a Schedule does. One that no later pass reads is used again.
  void share_planes(const std::vector<std::size_t>& outputs) {
    std::map<std::size_t, std::size_t> last_use;
    for (std::size_t pass = 0; pass < schedule_.passes.size(); ++pass) {
      for (const std::size_t plane : schedule_.passes[pass].writes) last_use[plane] = pass;
      for (const std::size_t plane : schedule_.passes[pass].reads) last_use[plane] = pass;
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
    for (std::size_t i = 0; i < schedule_.inputs; ++i) numbers[i] = i;
    for (std::size_t i = 0; i < outputs.size(); ++i)
      numbers[outputs[i]] = schedule_.inputs + schedule_.intermediates + i;
    for (Pass& pass : schedule_.passes) {
      for (std::size_t& plane : pass.reads) plane = numbers.at(plane);
      for (std::size_t& plane : pass.writes) plane = numbers.at(plane);
    }
  }

  const Graph& graph_;
  const Target& target_;
  bool is_checked_;
  std::size_t next_plane_;
  std::vector<std::optional<Edge>> host_edges_;
  std::map<const BoundKernel*, Generated> generated_;
  ScheduledGraph result_;
  Schedule& schedule_ = result_.schedule;
};

}  // namespace

ScheduledGraph schedule_graph(const Graph& graph, const Target& target, Size raster,
                              bool is_checked) {
  return Scheduler(graph, target, is_checked).run(raster);
}

}  // namespace rasterproc
