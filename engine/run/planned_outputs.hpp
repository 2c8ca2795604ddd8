#pragma once

#include "job/output_layout.hpp"
#include "run/phase_runner.hpp"
#include "run/unclassified.hpp"

namespace rasterproc {

/// The last phase of a delivery on one device, ready to be swept. It refers to its arguments.
struct PlannedOutputs {
  PlannedOutputs(const Sweeper& sweeper, const Delivery& wanted, JobContext& context);

  [[nodiscard]] Plan summary() const;

  const OpenedJob& opened;
  const Products& products;
  const Delivery& delivery;
  std::vector<OutputLayout> layouts;
  std::optional<Graph> of_group;  ///< The job's graph with the outputs of the delivery's group.
  Unclassified unclassified;
  SweepRequest request;
  DevicePlan plan;
};

/// The plan of all the job's phases, with its outputs in one delivery. Throws if one cannot run.
Plan plan_whole_job(const PhaseRunner& runner, JobContext& context);

}  // namespace rasterproc
