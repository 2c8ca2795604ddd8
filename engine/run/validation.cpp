#include "run/validation.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "raster/views.hpp"

namespace rasterproc {
namespace {

/// Every step must find enough inputs, and every input a step.
void check_input_counts(const Job& job) {
  std::size_t used = 0;
  const Step* widest_step = nullptr;
  const auto refuse = [](const Step& step, std::size_t given) {
    const KernelInfo& kernel = step.kernel.info();
    fail(ErrorKind::usage,
         "{} takes {} ({}), not {}; give a raster for each, or one raster and `--band` with a band "
         "for each",
         file_of(step.kernel)->title(), counted(input_planes(step), "input"),
         join(names_of(kernel.inputs)), given);
  };
  if (job.inputs.empty()) fail(ErrorKind::usage, "the job has no input");
  for (const Chain& chain : job.chains) {
    if (chain.steps.empty())
      fail(ErrorKind::usage, "there is no step to compute {}", chain.output.name());
    std::size_t passed_on = 0;
    for (const Step& step : chain.steps) {
      const std::size_t wanted = input_planes(step);
      if (wanted > passed_on + job.inputs.size()) refuse(step, passed_on + job.inputs.size());
      if (wanted > passed_on + used) {
        used = wanted - passed_on;
        widest_step = &step;
      }
      passed_on = output_planes(step);
    }
  }
  if (widest_step == nullptr) fail(ErrorKind::usage, "the job has nothing to compute");
  if (used < job.inputs.size())
    refuse(*widest_step, input_planes(*widest_step) + job.inputs.size() - used);
  if (job.inputs.size() > 1 && std::ranges::count(job.inputs, Input::all_bands, &Input::band) > 0) {
    fail(ErrorKind::usage, "`--band all` is for a job with one input, and this has {}",
         job.inputs.size());
  }
}

/// There is one cell size for a job, in the unit of its first band.
void check_units_agree(const Inputs& inputs) {
  for (std::size_t i = 1; i < inputs.bands.size(); ++i) {
    const auto metres = [&](std::size_t band) {
      return Ground(inputs.grid(), metres_per_height_unit(inputs.bands[band].unit)).unit_metres();
    };
    if (metres(i) == metres(0)) continue;
    fail(ErrorKind::usage,
         "the bands of {} have heights in different units, '{}' and '{}'; run them one by one",
         inputs.rasters[0].name, inputs.bands[0].unit, inputs.bands[i].unit);
  }
}

[[noreturn]] void refuse_twice(const std::string& name) {
  fail(ErrorKind::usage, "{} is given for two outputs", name);
}

/// Adds a path to those `taken`, unless it is one of them, lies in one or holds one.
void add_distinct_path(const std::string& path, std::set<std::filesystem::path>& taken) {
  if (path.empty()) return;
  std::error_code unknown;
  const std::filesystem::path whole =
      weakly_canonical(std::filesystem::absolute(path, unknown), unknown);
  if (whole.empty() || unknown) return;
  for (const std::filesystem::path& other : taken) {
    if (other == whole) refuse_twice(path);
    const auto [own, others] = std::ranges::mismatch(whole, other);
    if (own != whole.end() && others != other.end()) continue;
    fail(ErrorKind::usage, "of the outputs {} and {}, one lies within the other", other.string(),
         whole.string());
  }
  taken.insert(whole);
}

bool overlaps_any(const View& view, const auto& others) {
  return std::ranges::any_of(others, [&](const auto& other) { return overlap(view, other); });
}

void check_outputs_are_distinct(const std::vector<ResolvedOutput>& outputs) {
  std::set<std::filesystem::path> paths;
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
  check_input_counts(job);
  const Resources& resources = job.resources;
  if (resources.tile && whole(*resources.tile).empty())
    fail(ErrorKind::usage, "`--tile` must be at least 1x1");
  if (resources.threads.value_or(1) < 1) fail(ErrorKind::usage, "`--threads` must be at least 1");
  return job;
}

Rect window_of(const Job& job, Size raster) {
  // A kernel's positions are ints, and progress and the file's tables take memory for each block.
  constexpr std::int64_t longest_side = 1'000'000'000;
  constexpr std::int64_t most_cells = 100'000'000'000'000;
  if (std::max(raster.width, raster.height) > longest_side) {
    fail(ErrorKind::input, "{} is {} x {} cells, and the limit is 10^9 on a side",
         job.inputs[0].name(), raster.width, raster.height);
  }
  const Rect window = job.window.value_or(whole(raster));
  if (window.empty() || window.x < 0 || window.y < 0 || window.width > raster.width - window.x ||
      window.height > raster.height - window.y) {
    fail(ErrorKind::usage, "`--window {},{},{},{}` is not a part of the raster, which is {} x {}",
         window.x, window.y, window.width, window.height, raster.width, raster.height);
  }
  if (window.area() > most_cells) {
    fail(ErrorKind::usage,
         "the output would be {} x {} cells, and the limit is 10^14; give `--window`", window.width,
         window.height);
  }
  return window;
}

void validate(const OpenedJob& opened) {
  check_outputs_are_distinct(opened.outputs);
  for (const OpenedInput& input : opened.inputs.rasters) {
    check_holds(input, opened.cells_read());
    for (const ResolvedOutput& output : opened.outputs) {
      if (output.is_path() || !writes_over(output, input)) continue;
      fail(ErrorKind::usage,
           "{} is also an input, or lies among its cells; a job cannot work in place", output.name);
    }
  }
  // Nothing tells whether what is borrowed has changed since, or still holds what was written.
  if (opened.job.resume && !opened.is_between_paths())
    fail(ErrorKind::usage,
         "`--resume` is for a job whose inputs and outputs are all given by path");
  if (opened.uses_ground() && opened.is_per_band()) check_units_agree(opened.inputs);
}

}  // namespace rasterproc
