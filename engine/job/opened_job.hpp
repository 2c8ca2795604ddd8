#pragma once

#include <memory>

#include "io/write/output.hpp"
#include "job/given_measurements.hpp"
#include "job/inputs.hpp"
#include "job/job_ground.hpp"
#include "job/job_sites.hpp"
#include "job/option_files.hpp"
#include "plan/phases.hpp"
#include "shapes/cutline.hpp"

namespace rasterproc {

/// The outputs that are written together: a job's own, or those for one file of its set or one
/// group.
struct Delivery {
  Rect window;
  std::vector<ResolvedOutput> outputs;  ///< One for each output of the graph.
  Resources resources;
  bool is_written = false;  ///< As against only planned.
  bool resumes = false;
  bool keeps_unfinished = false;
  bool is_one_of_many = false;
  std::vector<Measurement> measurements{};  ///< Those that are known, on which the cells depend.
  /// Its file's place in the first input's set, if others overlap that: see FileSet::OwnView.
  std::optional<std::size_t> own_file{};
  std::optional<std::size_t> group{};  ///< The one of Graph::groups that it is for.
  /// The groups whose rows follow the first's in each table. Each takes a sweep of its own.
  std::int64_t later_groups = 0;

  [[nodiscard]] std::int64_t cells_of_later_groups() const {
    return window.area() * later_groups *
           std::ranges::count(outputs, true, &ResolvedOutput::is_table);
  }
  [[nodiscard]] std::int64_t cells() const { return window.area() * std::ssize(outputs); }
};

/// A job with its inputs open, its arguments bound, its outputs resolved and its phases planned: as
/// far as it can be taken without a device. It never changes, so any thread may use it.
struct OpenedJob {
  /// Throws if the request is wrong. The context must outlive the result.
  OpenedJob(const Job& request, JobContext& context, const Opening& opening);

  [[nodiscard]] Delivery delivery() const;

  /// What makes the outputs' paths stand for one for each file of the first input, or for each
  /// group. Empty if nothing does.
  [[nodiscard]] std::string_view file_mark() const;
  [[nodiscard]] bool is_per_file() const { return !file_mark().empty(); }
  /// Whether it borrows nothing from the caller, so that a later job can take it up.
  [[nodiscard]] bool uses_only_files() const;
  /// Whether it can write its outputs again, once a cell has shown that one needs a mask.
  [[nodiscard]] bool can_add_masks() const;
  [[nodiscard]] bool has_relative_paths() const;
  [[nodiscard]] bool is_on_true_ground() const;
  /// Whether the values depend on the georeferencing, as a slope's do and a mean's do not.
  [[nodiscard]] bool uses_ground() const;
  /// The cells that a part of the result depends on: see cells_to_read.
  [[nodiscard]] Rect cells_read(const Rect& part) const;
  /// Throws InputChanged if what the job has read for that part is no longer as it was.
  void check_inputs_unchanged(const Rect& part, std::optional<std::size_t> group = {}) const;

  /// The memory that a kernel which ends a chain may hold while it is swept.
  [[nodiscard]] std::uint64_t allowance_bytes() const;
  /// The cells that make one of an output's, which is one unless it aggregates them.
  [[nodiscard]] Size square_of(std::size_t output) const;
  /// Whether the job reads that file, for an input, a kernel, a table or an option.
  [[nodiscard]] bool reads(const Location& file) const;

  Job job;  ///< The request, with an Input for each band that `channels` implies.
  Wiring wiring;
  Inputs inputs;
  std::shared_ptr<const TableFiles> table_files;
  JobGround ground;
  Graph graph;
  std::shared_ptr<const Cutline> cutline{};
  Rect shown{};   ///< The cells that the user has chosen, of which `selected` may be a widening.
  Rect selected;  ///< The cells that the outputs cover.
  Rect window;    ///< The same, or the part that is to be measured.
  std::vector<ResolvedOutput> outputs;  ///< One for each output of the graph.
  Phases phases;
  JobSites sites;
  /// For each output, what makes its table or features, or null.
  std::vector<std::unique_ptr<const Consumer>> consumers;
  GivenMeasurements measurements;
  DatasetFiles option_files = files_of_options(job);

 private:
  Rect select(JobContext& context);
  [[nodiscard]] std::vector<std::unique_ptr<const Consumer>> open_consumers(
      bool is_outline, JobContext& context) const;
  std::vector<ResolvedOutput> resolve_outputs();
  void prepare_inputs(Opening::Purpose purpose);
};

}  // namespace rasterproc
