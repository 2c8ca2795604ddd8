#include "run/opened_job.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/read/input.hpp"
#include "io/write/output.hpp"
#include "run/input_warnings.hpp"

namespace rasterproc {
namespace {

/// Every step must find enough inputs, and every input a step.
void check_input_counts(const Job& job) {
  std::size_t used = 0;
  const KernelInfo* hungriest = nullptr;
  const auto refuse = [](const KernelInfo& kernel, std::size_t given) {
    fail(ErrorKind::usage,
         "{} takes {} ({}), not {}; give a file for each, or one file and a --band for each",
         kernel.name, counted(kernel.inputs.size(), "input"), join(names_of(kernel.inputs)), given);
  };
  if (job.inputs.empty()) fail(ErrorKind::usage, "the job has no input");
  for (const Chain& chain : job.chains) {
    if (chain.steps.empty())
      fail(ErrorKind::usage, "there is no step to compute {}", chain.output.name());
    std::size_t passed_on = 0;
    for (const Step& step : chain.steps) {
      const KernelInfo& kernel = step.kernel.info();
      if (kernel.inputs.size() > passed_on + job.inputs.size())
        refuse(kernel, passed_on + job.inputs.size());
      if (kernel.inputs.size() > passed_on + used) {
        used = kernel.inputs.size() - passed_on;
        hungriest = &kernel;
      }
      passed_on = std::max<std::size_t>(step.outputs.size(), 1);
    }
  }
  if (hungriest == nullptr) fail(ErrorKind::usage, "the job has nothing to compute");
  if (used < job.inputs.size())
    refuse(*hungriest, hungriest->inputs.size() + job.inputs.size() - used);
  if (job.inputs.size() > 1 && std::ranges::count(job.inputs, Input::all_bands, &Input::band) > 0) {
    fail(ErrorKind::usage, "--band all is for a job with one input, and this has {}",
         job.inputs.size());
  }
}

const Job& checked(const Job& job) {
  check_input_counts(job);
  check_outputs_are_apart(job);
  // Nothing tells whether what is borrowed has changed since, or still holds what was written.
  if (job.resume && !is_between_files(job))
    fail(ErrorKind::usage, "--resume is for a job whose inputs and outputs are all given by path");
  const Resources& resources = job.resources;
  if (resources.tile && (resources.tile->width < 1 || resources.tile->height < 1)) {
    fail(ErrorKind::usage, "--tile must be at least 1x1");
  }
  if (resources.threads && *resources.threads < 1) {
    fail(ErrorKind::usage, "--threads must be at least 1");
  }
  return job;
}

std::filesystem::path present_folder() {
  std::error_code removed;
  return std::filesystem::current_path(removed);
}

bool has_relative_paths(const Job& job) {
  const auto is_relative = [](const std::filesystem::path& path) {
    return !path.empty() && path.is_relative();
  };
  const auto reads_one = [&](const Input& input) {
    const auto* name = std::get_if<std::string>(&input.from);
    return name != nullptr && std::ranges::any_of(files_in_name(*name, {}), is_relative);
  };
  const auto writes_one = [&](const Chain& chain) {
    return is_file(chain.output) &&
           (is_relative(chain.output.name()) || is_relative(chain.output.preview));
  };
  return std::ranges::any_of(job.inputs, reads_one) || std::ranges::any_of(job.chains, writes_one);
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
    fail(ErrorKind::usage, "--window {},{},{},{} is not a part of the raster, which is {} x {}",
         window.x, window.y, window.width, window.height, raster.width, raster.height);
  }
  if (window.area() > most_cells) {
    fail(ErrorKind::usage,
         "the output would be {} x {} cells, and the limit is 10^14; give a --window", window.width,
         window.height);
  }
  return window;
}

/// An output that is of an input's kind, and is never averaged, holds that input's classes.
std::map<int, Colour> colours_of(const KernelOutput& output, const BoundKernel& call,
                                 const std::vector<std::size_t>& inputs,
                                 const std::vector<Signal>& signals) {
  if (output.classes.empty() && output.unit_of && call.resamples_by_nearest)
    return signals[inputs[*output.unit_of]].colours;
  std::map<int, Colour> colours;
  for (const OutputClass& each : output.classes) colours[each.value] = each.colour;
  return colours;
}

bool asks_about_the_ground(const KernelFile& file) {
  return std::ranges::any_of(
      std::array{"cell_size", "grid_right", "grid_down", "metres_per_unit"},
      [&](const char* name) { return mentions(file.source.tokens(), name); });
}

/// There is one cell size for a job, in the unit of its first band.
void check_units_agree(const Inputs& inputs, const std::string& name) {
  for (std::size_t i = 1; i < inputs.count(); ++i) {
    const auto metres = [&](std::size_t band) {
      return Ground(inputs.grid(), metres_per_unit(inputs.band(band).unit)).unit_metres();
    };
    if (metres(i) == metres(0)) continue;
    fail(ErrorKind::usage,
         "the bands of {} have heights in different units, '{}' and '{}'; run them one by one",
         name, inputs.band(0).unit, inputs.band(i).unit);
  }
}

/// Adds the signals that the steps give.
std::vector<Node> connect(std::vector<BoundKernel> calls, const std::vector<std::size_t>& inputs,
                          std::vector<Signal>& signals) {
  std::vector<Node> stages;
  for (BoundKernel& call : calls) {
    const KernelInfo& kernel = call.file->info;
    std::vector<std::size_t> taken =
        stages.empty() ? std::vector<std::size_t>() : stages.back().outputs;
    taken.insert(taken.end(), inputs.begin(), inputs.end());
    taken.resize(kernel.inputs.size());

    std::set<std::size_t> needed;
    for (std::size_t i = 0; i < taken.size(); ++i) {
      if (call.needs(i))
        needed.insert(signals[taken[i]].needed_inputs.begin(),
                      signals[taken[i]].needed_inputs.end());
    }
    std::vector<std::size_t> given;
    for (const std::size_t index : call.outputs) {
      const KernelOutput& output = kernel.outputs[index];
      given.push_back(signals.size());
      std::string unit = output.unit_of ? signals[taken[*output.unit_of]].unit : output.unit;
      if (!output.unit_parameter.empty()) unit = call.texts.at(output.unit_parameter);
      signals.push_back({output.name,
                         unit,
                         {needed.begin(), needed.end()},
                         colours_of(output, call, taken, signals)});
    }
    stages.push_back({std::move(call), taken, given});
  }
  return stages;
}

}  // namespace

std::vector<std::size_t> Product::signals() const {
  std::vector<std::size_t> all;
  for (const auto& run : runs)
    all.insert(all.end(), run.back().outputs.begin(), run.back().outputs.end());
  return all;
}

OpenedJob::OpenedJob(const Job& job, const Warn& warn)
    : job(checked(job)),
      working_folder(has_relative_paths(job) ? std::optional(present_folder()) : std::nullopt),
      inputs(job.inputs, caller_mutex, warn),
      window(window_of(job, inputs.grid().size)),
      ground(inputs.grid(), metres_per_unit(inputs.band(0).unit)) {
  const bool is_for_all_bands = job.inputs.front().band == Input::all_bands;
  std::vector<std::vector<std::size_t>> inputs_of_runs;
  for (std::size_t i = 0; i < inputs.count(); ++i) {
    signals.push_back(
        {inputs.band(i).description, inputs.band(i).unit, {i}, inputs.band(i).colours});
    if (i == 0 || is_for_all_bands) inputs_of_runs.emplace_back();
    inputs_of_runs.back().push_back(i);
  }

  const GroundInfo facts{[&](double metres) {
                           uses_ground = true;
                           return ground.cells_from_metres(metres);
                         },
                         ground.orientation(), ground.unit_metres(), ground.varies_by_row()};
  for (const Chain& chain : job.chains) {
    std::vector<BoundKernel> calls;
    for (const Step& step : chain.steps) calls.push_back(bind(step, facts));
    Halo reach;
    for (const BoundKernel& call : calls) {
      uses_ground = uses_ground || asks_about_the_ground(*call.file);
      reach = {reach.x + call.halo.x, reach.y + call.halo.y};
    }
    halo = {std::max(halo.x, reach.x), std::max(halo.y, reach.y)};
    Product& product = products.emplace_back();
    for (const auto& taken : inputs_of_runs) product.runs.push_back(connect(calls, taken, signals));
    product.output = resolve_output(chain.output, window.size(), product.signals().size());
  }
  const Rect needed = intersection(grown(window, halo), whole(inputs.grid().size));
  for (const Input& input : job.inputs) check_holds(input, needed);
  for (const auto& source : inputs.sources()) source->narrow_to(needed);
  if (uses_ground && is_for_all_bands) check_units_agree(inputs, job.inputs[0].name());
  if (uses_ground) warn_about_ground(*this, warn);
  warn_about_palettes(*this, warn);
  warn_about_given_nodata(*this, warn);
}

void OpenedJob::check_working_folder() const {
  if (!working_folder || present_folder() == *working_folder) return;
  fail(ErrorKind::usage,
       "the process has left the folder {} during a job with relative paths; give absolute ones",
       working_folder->string());
}

std::vector<std::string> OpenedJob::files_read() const {
  std::set<std::string> paths;
  for (const Input& input : job.inputs)
    std::ranges::move(files_under(input), std::inserter(paths, paths.end()));
  for (const BoundKernel* call : calls()) {
    for (const SourceText::File& file : call->file->source.files()) {
      if (file.is_on_disk) paths.insert(file.name);
    }
    for (const BoundKernel::Table& table : call->tables) {
      if (!table.values.empty()) paths.insert(call->texts.at(table.name));
    }
  }
  return {paths.begin(), paths.end()};
}

std::vector<const BoundKernel*> OpenedJob::calls() const {
  std::vector<const BoundKernel*> all;
  for (const Product& product : products) {
    for (const Node& stage : product.runs.front()) all.push_back(&stage.call);
  }
  return all;
}

}  // namespace rasterproc
