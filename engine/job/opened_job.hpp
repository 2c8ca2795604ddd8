#pragma once

#include <memory>
#include "core/location.hpp"
#include "io/write/output.hpp"
#include "job/inputs.hpp"
#include "plan/graph.hpp"
#include "plan/stages.hpp"
#include "raster/cutline.hpp"
#include "raster/ground.hpp"
#include "raster/places.hpp"
#include "run/levels.hpp"
#include "run/run_context.hpp"
#include "run/stored_values.hpp"

namespace rasterproc {

/// A job with its inputs open, its arguments bound and its outputs resolved: as far as it can be
/// taken without a device. Nothing has been computed or written.
struct OpenedJob {
  /// Throws if the request is wrong. The arguments must outlive the result.
  OpenedJob(const Job& request, RunContext& context, const Opening& opening = {});

  /// Whether the outputs' paths stand for one for each file of the first input.
  [[nodiscard]] bool is_per_file() const;
  /// Whether it borrows nothing from the caller, so that a later job can take it up.
  [[nodiscard]] bool is_between_paths() const;
  /// Whether the values depend on the georeferencing, as a slope's do and a mean's do not.
  [[nodiscard]] bool uses_ground() const;
  /// The cells that the window depends on: see cells_to_read.
  [[nodiscard]] Rect cells_read() const { return cells_read(window); }
  [[nodiscard]] Rect cells_read(const Rect& part) const;
  /// The inputs' rasters that a sweep of the graph reads.
  [[nodiscard]] std::set<std::size_t> rasters_read() const;
  /// Throws InputChanged if what the job has read is no longer as it was.
  void check_inputs_unchanged() const;
  /// Notes how the inputs' files are now, for that and for a journal.
  void stamp_inputs() const;
  /// Begins to decode the first blocks of local files, for a job that must wait for its device.
  void start_decoding() const;

  /// Whether the job reads that file, for an input, a kernel, a table or its grid.
  [[nodiscard]] bool reads(const Location& file) const;

  Job job;  ///< The request, with an Input for each band that `channels` implies.
  Wiring wiring;
  /// A copy of the job shares its inputs, and may compute another window for other outputs.
  std::shared_ptr<Inputs> shared_inputs;
  Inputs& inputs = *shared_inputs;
  Rect window{};
  std::shared_ptr<const Cutline> cutline{};
  bool is_for_one_file = false;  ///< Whether it is such a copy of a job that is_per_file().
  Ground ground;
  Places places;
  Graph graph;
  Stages stages;
  std::shared_ptr<StoredValues> stored = std::make_shared<StoredValues>();
  std::shared_ptr<LevelStore> levels = std::make_shared<LevelStore>();
  std::vector<ResolvedOutput> outputs;  ///< One for each output of the graph.
};

}  // namespace rasterproc
