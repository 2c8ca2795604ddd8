#pragma once

#include <vector>

#include "kernel/codegen/generate.hpp"
#include "run/opened_job.hpp"

namespace rasterproc {

/// A task as passes over planes.
struct Scheduled {
  Schedule schedule;
  /// For each pass, the call that it is of. Null for one that only applies an edge rule.
  std::vector<const BoundKernel*> calls;
  /// For each input plane, the rule by which the host fills it.
  std::vector<Edge> edges;
  /// For each output plane: see Signal.
  std::vector<std::vector<std::size_t>> needed_inputs;
};

Scheduled schedule_task(const OpenedJob& task, const Target& target);

}  // namespace rasterproc
