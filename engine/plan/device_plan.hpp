#pragma once

#include "budget/planner.hpp"
#include "core/tile_grid.hpp"
#include "device/device.hpp"
#include "plan/scheduler.hpp"

namespace rasterproc {

/// Where and under which limits a graph is to be computed.
struct PlanRequest {
  Target target;
  Size raster;
  Rect window;
  Resources resources;
  bool is_checked = false;
  std::vector<FileLoad> sources{};
  std::vector<FileLoad> sinks{};
};

/// All that is decided about a graph on one device, before anything is allocated or written. It
/// schedules the graph, compiles the passes, and has the budgeter size the tiles.
class DevicePlan {
 public:
  /// The graph must outlive the plan.
  DevicePlan(const Graph& graph, PlanRequest request, Device& device, JobContext& context);

  /// Plans again, for the least device memory that will do plus a `share` of what this plan takes
  /// beyond that. Changes nothing that would change a result.
  void shrink(double share);

  /// Puts measured numbers into the tables.
  void pass_numbers(const MeasuredNumbers& numbers);

  [[nodiscard]] bool exceeds_host_ceiling() const { return exceeds_host_ceiling_; }
  /// Warns if most of what is read is halo.
  void warn_of_waste(JobContext& context) const;

  /// The plan as the user sees it, as the device does, and as the pipeline does.
  [[nodiscard]] const Plan& summary() const { return summary_; }
  [[nodiscard]] SlotPlan slot_plan() const;
  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const ScheduledGraph& scheduled() const { return scheduled_; }
  [[nodiscard]] TileGrid tiles() const {
    return {request_.window, layout_.tile, layout_.panel_columns};
  }
  [[nodiscard]] const FileLoad& load_of_sink(std::size_t sink) const {
    return request_.sinks.at(sink);
  }
  [[nodiscard]] int queued_blocks() const { return layout_.queued_blocks(); }
  [[nodiscard]] int tiles_ahead() const { return rasterproc::tiles_ahead(workload(), layout_); }

  /// How many threads the job may use. A sweep uses fewer if memory is short.
  [[nodiscard]] int most_threads() const { return limits_.threads; }

 private:
  [[nodiscard]] Workload workload() const;
  [[nodiscard]] std::optional<Budget> budget_within(const Limits& limits,
                                                    const Workload& work) const;
  [[nodiscard]] std::uint64_t least_device_bytes(const Workload& work) const;
  void replan_within(std::uint64_t device_bytes, const Workload& work);
  void exceed_host_ceiling(const Workload& work, JobContext& context);
  void adopt(const Budget& budget, const Workload& work);

  const Graph& graph_;
  Target target_;  ///< The request's, before it is changed for a graph that only copies.
  PlanRequest request_;
  MeasuredNumbers numbers_;
  ScheduledGraph scheduled_;
  std::vector<PassShape> shapes_;
  Limits limits_;
  Layout layout_;
  Plan summary_;
  bool exceeds_host_ceiling_ = false;
};

}  // namespace rasterproc
