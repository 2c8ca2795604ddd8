// A job as one list of phases: what each needs and gives, where, and at what cost.
#pragma once

#include "budget/operation_budget.hpp"
#include "io/scratch/pyramid.hpp"
#include "io/scratch/store.hpp"
#include "plan/graph.hpp"
#include "whole/operation.hpp"

namespace rasterproc {

/// A sweep of some of the graph's values, one run of an operation on the whole raster, or a loop.
struct Phase {
  std::string name;                  ///< What it does, for the plan.
  std::vector<std::size_t> needs;    ///< Values that earlier phases give.
  std::vector<std::size_t> gives{};  ///< None for the last phase, which writes the job's outputs.
  Rect region{};

  /// For a sweep that gives values, the cells that go into each.
  std::vector<Graph::Output> swept{};
  Halo halo{};  ///< For a sweep.

  /// Whether it is a copy of which only those blocks are made that an operation asks for.
  bool is_on_demand = false;

  std::optional<std::size_t> node{};  ///< An operation's node in the graph.
  operations::Operation operation{};
  OperationLoad load{};               ///< For an operation.
  std::optional<std::size_t> loop{};  ///< Its place in Graph::loops, if it is the rounds of one.
  /// For a loop, what earlier phases give of its state, and so must give again for each round.
  std::vector<std::size_t> inner{};

  int sweeps = 1;  ///< How often it goes over `region`.

  std::uint64_t temporary_bytes = 0;  ///< The most that the job has on the disk meanwhile.

  /// Its share of the job's progress.
  [[nodiscard]] std::int64_t cells() const { return sweeps * region.area(); }
};

/// The phases of a job, each after those that it needs. They are the same on any device.
class Phases {
 public:
  /// The outputs cover `window`, and statistics are measured on `measured`. Throws if an operation
  /// does not suit the grid or the budget.
  Phases(const Graph& graph, const Grid& grid, const Rect& window, const Rect& measured,
         const Resources& resources);

  /// All but the last.
  [[nodiscard]] std::span<const Phase> earlier() const { return {all_.data(), all_.size() - 1}; }
  [[nodiscard]] const Phase& last() const { return all_.back(); }
  [[nodiscard]] const Phase& giving(std::size_t value) const { return all_[givers_.at(value)]; }

  /// The statistics, in the order in which they are measured.
  [[nodiscard]] const std::vector<std::size_t>& statistics() const { return statistics_; }
  [[nodiscard]] const Store::Shape& store_of(std::size_t value) const { return stores_.at(value); }
  [[nodiscard]] const Pyramid::Request& levels_of(std::size_t value) const {
    return levels_.at(value);
  }

  [[nodiscard]] std::int64_t earlier_cells() const;
  [[nodiscard]] std::uint64_t temporary_bytes() const;

 private:
  void add_phases_for(const std::vector<std::size_t>& values, const Graph& graph);
  void add_sweep(std::string name, const std::vector<std::size_t>& gives, const Graph& graph);
  void add_operation(std::size_t node, const Graph& graph);
  void add_loop(std::size_t index, const Graph& graph);
  void add(Phase phase);
  void defer_copies(const Graph& graph);
  /// The most that any phase reads from stores for a cell.
  [[nodiscard]] std::uint64_t most_stored_bytes(const Graph& graph,
                                                const Resources& resources) const;
  void size_stores(const Graph& graph, const Grid& grid, const Resources& resources);
  void place_sweeps(const Graph& graph, Size raster, const Rect& measured, Precision precision);
  void bill_disk(const Limits& limits);

  std::vector<Phase> all_;
  std::map<std::size_t, std::size_t> givers_;  ///< By value, the phase's place in `all_`.
  std::vector<std::size_t> statistics_;
  std::map<std::size_t, Store::Shape> stores_;
  std::map<std::size_t, Pyramid::Request> levels_;
};

}  // namespace rasterproc
