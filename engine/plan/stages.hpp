// The order in which a job's operations on the whole raster run, and what each needs.
#pragma once

#include "budget/operation_budget.hpp"
#include "io/scratch/store.hpp"
#include "plan/graph.hpp"

namespace rasterproc {

/// One run of an operation, with the sweeps that store its operands.
struct Stage {
  std::size_t node = 0;
  std::vector<std::size_t> operands{};  ///< The values that it takes.
  std::vector<std::size_t> reads{};     ///< The stored values that those are, or are made from.
  std::vector<std::size_t> results{};   ///< Those of its outputs that something needs.
  std::vector<std::size_t> releases{};  ///< The stored values that nothing needs after it.
  Store::Shape shape{};                 ///< That of its stores, but for their precision.
  OperationBudget budget{};
  int sweeps = 0;
};

class Stages {
 public:
  /// Throws if an operation does not suit the grid or the budget.
  Stages(const Graph& graph, const Grid& grid, const Resources& resources);

  /// For an operand or a result of the stage.
  [[nodiscard]] Store::Shape shape_of(std::size_t value, const Stage& stage) const;
  /// For a stored value.
  [[nodiscard]] const Store::Shape& shape_of(std::size_t value) const { return shapes_.at(value); }

  std::vector<Stage> all;
  std::vector<OperationPlan> summaries;
  std::uint64_t most_disk_bytes = 0;

 private:
  void plan(Stage& stage, const Graph& graph, const Grid& grid, const Resources& resources) const;

  std::vector<Precision> precisions_;  ///< For each value.
  std::uint64_t stored_bytes_ = 0;     ///< See OperationLoad.
  std::map<std::size_t, Store::Shape> shapes_;
};

}  // namespace rasterproc
