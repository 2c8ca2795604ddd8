#pragma once

#include "io/write/output.hpp"
#include "plan/graph.hpp"
#include "raster/ground.hpp"
#include "run/inputs.hpp"
#include "run/run_context.hpp"

namespace rasterproc {

/// A job with its inputs open, its arguments bound and its outputs resolved: as far as it can be
/// taken without a device. Nothing has been computed or written.
struct OpenedJob {
  /// Throws if the request is wrong. The arguments must outlive the result.
  OpenedJob(const Job& request, RunContext& context);

  /// Whether the job runs its chains on each band of one input.
  [[nodiscard]] bool is_per_band() const { return job.inputs[0].band == Input::all_bands; }
  /// Whether it borrows nothing from the caller, so that a later job can take it up.
  [[nodiscard]] bool is_between_paths() const;
  /// Whether the values depend on the georeferencing, as a slope's do and a mean's do not.
  [[nodiscard]] bool uses_ground() const;
  /// The window and its halo, as far as those lie within the raster. Across the globe's seam, that
  /// is whole rows.
  [[nodiscard]] Rect cells_read() const;
  /// Whether the job reads that file, for an input, a kernel or a matrix.
  [[nodiscard]] bool reads(const std::filesystem::path& file) const;

  const Job job;  ///< The request, with an Input for each band that `channels` implies.
  Inputs inputs;
  Rect window;
  Ground ground;
  Graph graph;
  std::vector<ResolvedOutput> outputs;  ///< One for each output of the graph.
};

}  // namespace rasterproc
