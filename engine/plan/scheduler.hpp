#pragma once

#include "kernel/codegen/generate.hpp"
#include "plan/graph.hpp"

namespace rasterproc {

/// A graph as passes over planes, and what the host must know to feed those.
struct ScheduledGraph {
  Schedule schedule;
  /// For each pass, the graph's kernel that it belongs to. Null if it only copies cells.
  std::vector<const BoundKernel*> kernels;
  /// For each input plane, the rule by which the host fills it outside the raster.
  std::vector<Edge> edges;
  /// For each output plane, its Graph::Value::needed_inputs.
  std::vector<std::vector<std::size_t>> needed_inputs;
  /// For each TileTable of the schedule, the value that is its levels. Nothing for the table of
  /// places.
  std::vector<std::optional<std::size_t>> tile_tables{};
};

/// Generates the programs, with bounds checks if `is_checked`, and assigns the planes. Measured
/// numbers go only into tables, so a schedule that still lacks them has the same programs and the
/// same bill.
ScheduledGraph schedule_graph(const Graph& graph, const Target& target, Size raster,
                              bool is_checked, const MeasuredNumbers& numbers = {});

}  // namespace rasterproc
