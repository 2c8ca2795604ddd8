#pragma once

#include <set>

#include "plan/values.hpp"

namespace rasterproc {

using Indices = std::vector<std::size_t>;

Operands values_at(const Graph& graph, const Indices& indices);

/// Whether a kernel, or one that it uses, is such that `test` holds.
bool holds_for_any_used(const Graph& graph, const BoundKernel& kernel,
                        bool (*test)(const BoundKernel&));

/// Adds the runs of bound kernels to a graph. Those that compute the same share a node.
class NodeBuilder {
 public:
  /// How a step is run again on its own results.
  struct Repeat {
    std::int64_t steps = 1;
    std::size_t fed_back = 0;  ///< How many of its first outputs become its first inputs.
    std::function<std::size_t()> bind_again{};
  };

  NodeBuilder(Graph& graph, const Graph::Site& site) : graph_(graph), site_(site) {}

  /// Adds nodes for a kernel and those that it uses. An operand has a value for each layer of a
  /// stack, and otherwise one. Returns the outputs.
  Indices add_node(std::size_t index, std::vector<Indices> operands);
  Indices add_repeats(std::size_t index, std::vector<Indices> operands, const Repeat& repeat);
  /// Adds nodes for the kernels that one uses, and their outputs to its operands.
  void add_uses(const BoundKernel& kernel, std::vector<Indices>& operands);

  /// Notes an operation's counts or labels, which ask for double precision as they would from a
  /// file. Those that a built-in recipe makes for its own use are exempt.
  void note_counts(const BoundKernel& kernel, const Indices& taken);

  /// See add_steps().
  [[nodiscard]] const std::map<std::size_t, std::size_t>& twins() const { return twins_; }

 private:
  /// Has a kernel measure the ground in the unit of the heights that it takes.
  void set_height_unit(std::size_t index, const Operands& inputs);
  /// Adds a value that is a source to the sweeps after the one that stores it.
  std::size_t add_stored(std::size_t value);

  Graph& graph_;
  const Graph::Site& site_;
  std::set<std::size_t> measuring_;  ///< The kernels that have been given their heights' unit.
  std::multimap<std::vector<Indices>, std::size_t> nodes_by_operands_;
  std::map<std::size_t, std::size_t> twins_;
};

}  // namespace rasterproc
