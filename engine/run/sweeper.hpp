#pragma once

#include "job/input_warnings.hpp"
#include "pipeline/pipeline.hpp"
#include "plan/device_plan.hpp"
#include "run/products.hpp"
#include "run/sweep_record.hpp"

namespace rasterproc {

/// What a sweep is told to compute.
struct SweepRequest {
  const Graph& graph;  ///< The job's own, or that with other outputs.
  Rect window;
  Resources resources;  ///< They may fix the tile.
  const Cutline* cutline = nullptr;
  std::optional<std::size_t> own_file{};  ///< See Delivery::own_file.
};

/// Sweeps a job's values on one device: the pipeline's sweep, with the job's sources, and with
/// recovery. Several threads may use it at once.
class Sweeper {
 public:
  /// Chooses the storage and precision of all the job's sweeps. `context` takes the warnings about
  /// the job as a whole. The arguments must outlive the sweeper.
  Sweeper(const OpenedJob& opened, const Products& products, Device& device, JobContext& context);

  [[nodiscard]] const OpenedJob& opened() const { return opened_; }
  [[nodiscard]] const Products& products() const { return products_; }
  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Precision precision() const { return target_.precision; }

  /// Compiles the kernels and sizes the tiles. Needs none of the products.
  [[nodiscard]] DevicePlan plan(const SweepRequest& request, std::vector<FileLoad> sinks,
                                JobContext& context) const;

  /// Computes what the outputs, one for each of the graph's, still lack. If the device runs out of
  /// memory, the plan is shrunk and the work goes on to the same bits. `on_progress` may read the
  /// sets of finished blocks.
  void run(const SweepRequest& request, DevicePlan& plan, const std::vector<SweepOutput>& outputs,
           JobContext& context, SweepRecord& record,
           const std::function<void()>& on_progress) const;
  /// The same with a plan of its own, for sinks that are not a job's files.
  void run(const SweepRequest& request, const std::vector<SweepOutput>& outputs,
           JobContext& context, SweepRecord& record,
           const std::function<void()>& on_progress) const;
  /// Gives a destination of one of the graph's outputs the passes that it asks for after its first.
  void run_later_passes(const SweepRequest& request, std::size_t output, Destination& destination,
                        FileLoad load, JobContext& context, SweepRecord& record) const;

  /// Has the job's stores leave enough of the host's memory for that many such sweeps at once.
  void make_room_for(const Plan& plan, int sweeps) const;

  /// Computes the window into one sink that takes the planes of all the outputs.
  void run(const SweepRequest& request, BlockSink& sink, JobContext& context) const;

 private:
  [[nodiscard]] std::vector<SweepInput> sources_of(const DevicePlan& plan) const;
  [[nodiscard]] Sweep sweep_for(const DevicePlan& plan) const;
  void run_with_recovery(const SweepRequest& request, DevicePlan& plan,
                         const std::vector<SweepOutput>& outputs, JobContext& context,
                         SweepRecord& record, const std::function<void()>& on_progress) const;

  const OpenedJob& opened_;
  const Products& products_;
  Device& device_;
  Target target_;
  mutable CellWatch watch_;
};

/// What the budgeter must know of a source or a sink of the engine's own. If it `is_coded`, any
/// thread may decode or encode it.
FileLoad load_of(const Raster& raster, bool is_coded);

/// The same for one that reduces or traces its cells, and holds that much meanwhile.
FileLoad consumer_load(const Raster& raster, std::uint64_t held_bytes);

}  // namespace rasterproc
