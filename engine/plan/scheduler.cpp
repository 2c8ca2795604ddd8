#include "plan/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

Halo operator+(Halo a, Halo b) { return {a.x + b.x, a.y + b.y}; }
Halo operator-(Halo a, Halo b) { return {a.x - b.x, a.y - b.y}; }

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

/// Passes are first laid out on planes that are each written once. A signal's has its number.
class Scheduler {
 public:
  Scheduler(const OpenedJob& task, const Target& target)
      : task_(task),
        target_(target),
        next_plane_(task.signals.size()),
        host_edges_(task.inputs.count()) {}

  Scheduled run() {
    std::vector<std::size_t> outputs;
    for (const Product& product : task_.products) {
      for (const std::vector<Node>& stages : product.runs) add_chain(stages, product.runs.front());
      for (const std::size_t signal : product.signals()) {
        outputs.push_back(signal);
        result_.needed_inputs.push_back(task_.signals[signal].needed_inputs);
      }
    }
    for (const auto& edge : host_edges_) result_.edges.push_back(edge.value_or(Edge::nodata));
    schedule_.inputs = task_.inputs.count();
    schedule_.outputs = outputs.size();
    schedule_.storage = target_.storage;
    schedule_.precision = target_.precision;
    schedule_.raster = task_.inputs.grid().size;
    share_planes(outputs);
    return std::move(result_);
  }

 private:
  /// What all runs of a step have in common.
  struct Compiled {
    Programs programs;
    std::vector<std::size_t> tables;
  };

  /// Each step computes as much round the tile as the steps after it reach.
  void add_chain(const std::vector<Node>& stages, const std::vector<Node>& first_run) {
    Halo margin;
    for (const Node& stage : stages) margin = margin + stage.call.halo;
    for (std::size_t i = 0; i < stages.size(); ++i) {
      margin = margin - stages[i].call.halo;
      add_stage(stages[i], margin, compiled(first_run[i].call));
    }
  }

  Compiled& compiled(const BoundKernel& call) {
    const auto [found, is_new] = compiled_.try_emplace(&call);
    if (!is_new) return found->second;
    Target target = target_;
    if (task_.job.check) {
      target.reach_record = schedule_.checked.size();
      schedule_.checked.push_back(
          {call.file->info.name, call.halo, call.file->header.has_value(), !call.passes.empty()});
    }
    found->second.programs = generate(call, target);
    for (const BoundKernel::Table& table : call.tables) {
      found->second.tables.push_back(schedule_.tables.size());
      schedule_.tables.push_back(table_for(table, target.precision));
    }
    return found->second;
  }

  void add_stage(const Node& stage, Halo margin, Compiled& compiled) {
    const BoundKernel& call = stage.call;
    std::vector<std::size_t> reads;
    for (const std::size_t signal : stage.inputs) reads.push_back(with_edge(signal, call, margin));
    std::size_t ready = reads.size();
    // A program takes the layers of all its passes. Until one is written, an input stands in.
    for (const BoundKernel::Pass& pass : call.passes)
      reads.insert(reads.end(), static_cast<std::size_t>(pass.layers), reads[0]);

    auto program = compiled.programs.passes.begin();
    const auto add = [&](const std::vector<std::size_t>& writes, Halo own_margin) {
      schedule_.passes.push_back({*program++, reads, writes, call.halo - own_margin,
                                  margin + own_margin, compiled.tables,
                                  std::exchange(compiled.programs.setup, std::nullopt)});
      result_.calls.push_back(&call);
    };
    for (const BoundKernel::Pass& pass : call.passes) {
      if (pass.layers == 0) continue;
      std::vector<std::size_t> layers;
      while (std::ssize(layers) < pass.layers) layers.push_back(next_plane_++);
      add(layers, pass.margin);
      for (const std::size_t layer : layers) reads[ready++] = layer;
    }
    std::vector<std::size_t> writes = stage.outputs;
    while (writes.size() < planes_written(call)) writes.push_back(next_plane_++);
    add(writes, {});
  }

  /// A plane that holds the signal, and outside the raster what the call expects there. For an
  /// input, the host applies the rule of the first step that looks outside.
  std::size_t with_edge(std::size_t signal, const BoundKernel& call, Halo margin) {
    if (signal < host_edges_.size()) {
      if (call.halo == Halo{}) return signal;
      if (!host_edges_[signal]) host_edges_[signal] = call.edge;
      if (host_edges_[signal] == call.edge) return signal;
    }
    schedule_.passes.push_back(
        {edge_program(call.edge, target_), {signal}, {next_plane_}, {}, margin + call.halo});
    result_.calls.push_back(nullptr);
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

  const OpenedJob& task_;
  const Target& target_;
  std::size_t next_plane_;
  std::vector<std::optional<Edge>> host_edges_;
  std::map<const BoundKernel*, Compiled> compiled_;
  Scheduled result_;
  Schedule& schedule_ = result_.schedule;
};

}  // namespace

Scheduled schedule_task(const OpenedJob& task, const Target& target) {
  return Scheduler(task, target).run();
}

}  // namespace rasterproc
