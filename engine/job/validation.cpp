#include "job/validation.hpp"

#include <algorithm>
#include <set>

#include "core/location.hpp"
#include "core/text.hpp"
#include "io/gdal/lookups.hpp"
#include "io/write/table_output.hpp"
#include "job/provenance.hpp"
#include "job/selection.hpp"
#include "job/set_checks.hpp"
#include "job/web_grid.hpp"
#include "options/job_file.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

constexpr int most_repeats = 1'000'000;

/// An operation that gives lengths can follow the true ground only where rows are parallels.
void check_operations_can_measure(const OpenedJob& opened) {
  for (const BoundKernel& kernel : opened.graph.kernels) {
    if (!kernel.is_operation() || !kernel.is_on_true_ground() || graticule_of(opened.inputs.grid()))
      continue;
    fail(ErrorKind::usage,
         "{} can take the true ground only on a cylindrical projection, and '{}' is none; choose a "
         "grid that is true to scale there with `--dst-crs`, or take the map's distances with "
         "`--true-ground=false`",
         kernel.file->title(), opened.inputs.grid().crs.name);
  }
}

/// An output may lie among a set's files only if the same steps have written it.
void check_own_outputs(const OpenedJob& opened) {
  for (const auto& [path, set, chain] : opened.inputs.own_outputs) {
    if (metadata_item(path, steps_key) == provenance(opened, chain).at(steps_key)) continue;
    fail(ErrorKind::usage,
         "{} is an input, as one of {}, and cannot be written over; choose another name for the "
         "output, or remove that file",
         path, set);
  }
}

[[noreturn]] void refuse_twice(const std::string& name) {
  fail(ErrorKind::usage, "{} is given for two outputs", name);
}

/// Adds a path to those `taken`, unless it is one of them, lies in one or holds one.
void add_distinct_path(const Location& path, std::set<Location>& taken) {
  const Location whole = path.empty() ? path : path.key();
  if (whole.empty()) return;
  for (const Location& other : taken) {
    if (other == whole) refuse_twice(path.text());
    if (whole.text().starts_with((other / "").text()) ||
        other.text().starts_with((whole / "").text()))
      fail(ErrorKind::usage, "of the outputs {} and {}, one lies within the other", other, whole);
  }
  taken.insert(whole);
}

bool overlaps_any(const View& view, const auto& others) {
  return std::ranges::any_of(others, [&](const auto& other) { return overlap(view, other); });
}

void check_outputs_are_distinct(const std::vector<ResolvedOutput>& outputs) {
  std::set<Location> paths;
  std::set<const void*> handles;
  std::vector<View> views;
  for (const ResolvedOutput& output : outputs) {
    if (output.is_on_disk) add_distinct_path(output.name, paths);
    add_distinct_path(output.settings.preview, paths);
    if (output.handle != nullptr && !handles.insert(output.handle).second)
      refuse_twice(output.name);
    for (const View& view : output.memory) {
      if (overlaps_any(view, views)) refuse_twice(output.name);
      views.push_back(view);
    }
  }
}

/// Whether a borrowed output overlaps the input. AtomicOutput checks an output that is a path.
bool writes_over(const ResolvedOutput& output, const OpenedInput& input) {
  return (output.handle != nullptr && output.handle == input.dataset) ||
         (output.is_on_disk && (output.name == input.name || input.files.contains(output.name))) ||
         std::ranges::any_of(output.memory,
                             [&](const View& view) { return overlaps_any(view, input.memory); });
}

void check_endings(const OpenedJob& opened, Opening::Purpose purpose) {
  const bool are_all_tables = std::ranges::all_of(opened.outputs, &ResolvedOutput::is_table);
  for (std::size_t i = 0; i < opened.outputs.size(); ++i) {
    const BoundKernel* ending = opened.graph.ending_of(opened.graph.outputs[i]);
    if (ending == nullptr) continue;
    const std::string& name = ending->file->info.name;
    const Output& output = opened.outputs[i].settings;
    if (opened.file_mark() == name_mark)
      fail(ErrorKind::usage, "{} takes a set as one mosaic, so no output's name can have {} in it",
           name, name_mark);
    if (opened.outputs[i].is_web_tiles)
      fail(ErrorKind::usage,
           "{} cannot end in web tiles; write a raster, and make the tiles of that", name);
    const bool is_in_parts = opened.job.is_part && (opened.job.group || !opened.consumers[i] ||
                                                    !opened.consumers[i]->works_in_parts());
    if (purpose == Opening::Purpose::windows || is_job_file(output) || is_in_parts)
      fail(ErrorKind::usage,
           "{} cannot be computed piece by piece; run it on one machine, from a file or an array",
           name);
    if (are_all_tables && (output.type || output.nodata || output.mask || output.compress ||
                           output.stats || output.clamp || !output.preview.empty()))
      fail(ErrorKind::usage,
           "{} gives no raster, so the options for an output's cells do not apply; leave those out",
           name);
  }
  if (std::ranges::count(opened.outputs, standard_output, &ResolvedOutput::name) > 1)
    refuse_twice("standard output");
}

void check_holds(const OpenedInput& input, const Rect& cells) {
  const Rect held = input.held.value_or(cells);
  if (intersection(held, cells) == cells) return;
  fail(ErrorKind::usage,
       "{} holds the cells {},{},{},{} of its raster, but the window and its halo are {},{},{},{}",
       input.name, held.x, held.y, held.width, held.height, cells.x, cells.y, cells.width,
       cells.height);
}

}  // namespace

Job validated(Job job) {
  const Resources& resources = job.resources;
  if (resources.tile && whole(*resources.tile).empty())
    fail(ErrorKind::usage, "`--tile` must be at least 1x1");
  if (resources.threads.value_or(1) < 1) fail(ErrorKind::usage, "`--threads` must be at least 1");
  for (const Chain& chain : job.chains) {
    for (const Step& step : chain.steps) {
      if (step.repeat.value_or(1) < 1 || step.repeat > most_repeats)
        fail(ErrorKind::usage, "`--repeat` must be from 1 to {}", most_repeats);
    }
  }
  check_marks(job);
  if (!job.chains.empty()) std::ignore = web_tile_side(job);
  return job;
}

void refuse_operations(const Graph& graph, std::string_view whatever) {
  if (graph.operation() == nullptr) return;
  fail(ErrorKind::usage,
       "{} needs the whole raster at once, and {} is computed piece by piece; run it on one "
       "machine, from a file or an array to "
       "a file or an array, and go on from that",
       graph.operation()->file->title() +
           (graph.operation()->is_operation() ? "" : " with so many repeats"),
       whatever);
}

void refuse_work_in_place(const ResolvedOutput& output, const Inputs& inputs) {
  for (const OpenedInput& input : inputs.rasters) {
    if (output.is_path() || !writes_over(output, input)) continue;
    fail(ErrorKind::usage,
         "{} is also an input, or lies among its cells; a job cannot work in place", output.name);
  }
}

void validate(const OpenedJob& opened, Opening::Purpose purpose) {
  check_window(opened.window, opened.inputs.grid().size);
  check_endings(opened, purpose);
  if (opened.job.is_part) refuse_operations(opened.graph, "a lazy array, or a job for a cluster,");
  check_outputs_are_distinct(opened.outputs);
  const bool reads_cells =
      opened.measurements.of_table.empty() || opened.measurements.most_lacking > 0;
  for (const OpenedInput& input : opened.inputs.rasters) {
    if (reads_cells) check_holds(input, opened.cells_read(opened.window));
  }
  // Nothing tells whether what is borrowed has changed since, or still holds what was written.
  if (opened.job.resume && !opened.uses_only_files())
    fail(ErrorKind::usage,
         "`--resume` is for a job whose inputs and outputs are all given by path");
  check_operations_can_measure(opened);
  check_own_outputs(opened);
  check_sets(opened);
}

}  // namespace rasterproc
