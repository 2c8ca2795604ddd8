#include "job/opened_job.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "io/gdal/globe.hpp"
#include "io/read/head_start.hpp"
#include "io/read/regrid.hpp"
#include "io/vector/polygons.hpp"
#include "job/input_warnings.hpp"
#include "job/selection.hpp"
#include "job/validation.hpp"
#include "options/job_file.hpp"
#include "options/table.hpp"
#include "options/table_files.hpp"
#include "os/system.hpp"
#include "raster/edges.hpp"

namespace rasterproc {
namespace {

/// The request, with the bands that follow each input's own where an image holds several, or
/// where a file is only copied.
Job with_channels(Job job) {
  const bool only_copies =
      std::ranges::all_of(job.chains, [](const Chain& chain) { return chain.steps.empty(); });
  if (only_copies && job.inputs.size() == 1 && job.inputs[0].band == 1 &&
      !job.inputs[0].band_is_chosen)
    job.inputs[0].band = Input::all_bands;
  for (const Chain& chain : job.chains) {
    if (chain.steps.empty()) continue;
    const Step& first = chain.steps[0];
    const std::size_t given = job.inputs.size();
    if (given != first.kernel.info().inputs.size() || given == input_planes(first)) continue;
    if (job.inputs[0].band == Input::all_bands)
      fail(ErrorKind::usage, "`--channels` chooses the bands itself; leave out `--band all`");
    std::vector<Input> inputs;
    auto input = job.inputs.begin();
    for (const auto& argument :
         file_of(first.kernel)->plain->all(Signature::Argument::Kind::input)) {
      for (std::size_t i = 0; i < planes_in(argument, *first.channels); ++i) {
        inputs.emplace_back(*input).band += static_cast<int>(i);
        if (i > 0) inputs.back().known_as.clear();
      }
      ++input;
    }
    job.inputs = std::move(inputs);
  }
  return job;
}

/// The columns in which the grid goes round the globe, if the job can see across that seam. Else 0.
std::int64_t period_of(const Inputs& inputs, JobContext& context) {
  const std::int64_t period = columns_round_the_globe(inputs.grid());
  for (const OpenedInput& input : inputs.rasters) {
    if (period == 0 || !input.held || input.held->width == inputs.grid().size.width) continue;
    if (input.held->x == 0 || input.held->right() == inputs.grid().size.width)
      context.warn(
          "{} lacks the cells across the globe's seam, which is an edge to this job; give it whole "
          "rows",
          input.name);
    return 0;
  }
  return period;
}

Graph graph_of(const OpenedJob& opened, const Opening& opening, JobContext& context) {
  Graph::Site site{opened.ground.surroundings(opening.overview.has_value()),
                   [&] { return period_of(opened.inputs, context); }};
  site.surroundings.files = opened.table_files;
  site.crs_metres = opened.ground.crs_metres();
  if (!opened.job.check) site.fold_within = opened.inputs.grid().size;
  return {opened.wiring, opened.inputs.layers(), site};
}

/// The output's type, if the user has asked for more digits than single precision has.
std::optional<PixelType> wide_type_of(const ResolvedOutput& output, const Output& request,
                                      const Graph::Value& value) {
  const std::optional<PixelType> type = output.settings.type;
  const bool is_asked_for = request.type || type != value.type;
  return type && is_asked_for && !fits_float(*type) ? type : std::nullopt;
}

/// Begins to decode the first blocks of local files.
void start_decoding(const Resources& resources, const Rect& cells,
                    std::vector<OpenedInput>& inputs) {
  constexpr std::uint64_t most_bytes = 32 * mib;
  // The driver has a thread to itself. The blocks are in no bill, and may not all be wanted.
  const int threads = std::min(resources.threads.value_or(4), os::available_processors()) - 1;
  if (threads == 0 || resources.host_memory_bytes) return;
  for (OpenedInput& input : inputs) {
    if (input.is_path && input.source == input.origin && !input.parts_under &&
        input.source->most_readers() > 1 && input.source->remote_version().empty() &&
        !input.is_read_ahead())
      input.source = with_head_start(input.source, cells, most_bytes / inputs.size(), threads);
  }
}

}  // namespace

OpenedJob::OpenedJob(const Job& request, JobContext& context, const Opening& opening)
    : job(validated(with_channels(request))),
      wiring(wire(job)),
      inputs(job, wiring, context, opening),
      table_files(std::make_shared<TableFiles>(read_table_files(job))),
      ground(job, wiring, inputs),
      graph(graph_of(*this, opening, context)),
      window(select()),
      outputs(resolve_outputs()),
      phases(graph, inputs.grid(), window,
             opening.purpose == Opening::Purpose::measure ? window : whole(inputs.grid().size),
             job.resources) {
  validate(*this);
  warn_about_inputs(*this, context);
  prepare_inputs(opening.purpose);
}

Rect OpenedJob::select() {
  const Selection chosen = select_cells(job, inputs.grid());
  cutline = chosen.cutline;
  return chosen.window;
}

std::vector<ResolvedOutput> OpenedJob::resolve_outputs() {
  std::vector<ResolvedOutput> resolved;
  for (const Chain& chain : job.chains) {
    const std::vector<std::size_t>& values = graph.outputs[resolved.size()].values;
    ResolvedOutput& output = resolved.emplace_back(resolve_output(chain.output, window.size()));
    refuse_work_in_place(output, inputs);
    adopt_target(output, window.size(), values.size());
    if (const auto type = wide_type_of(output, chain.output, graph.values[values[0]]))
      graph.wide_output = type;
  }
  return resolved;
}

void OpenedJob::prepare_inputs(Opening::Purpose purpose) {
  using enum Opening::Purpose;
  if (is_per_file() && graph.halo != Halo{}) inputs.cache.keep_all_blocks();
  if (purpose == outline) return;
  for (OpenedInput& input : inputs.rasters) {
    input.stamp_files(cells_read(window));
    if (purpose == windows) keep_blocks(input, inputs.cache);
  }
  if (purpose == first_run && !job.resume && !cutline && !inputs.entries[0].is_layer)
    start_decoding(job.resources, cells_read(window), inputs.rasters);
}

Delivery OpenedJob::delivery() const {
  return {.window = window,
          .outputs = outputs,
          .resources = job.resources,
          .resumes = job.resume,
          .keeps_unfinished = job.resume || job.keeps_unfinished,
          .measurements = job.measurements};
}

bool OpenedJob::uses_only_files() const {
  return std::ranges::all_of(inputs.rasters, &OpenedInput::is_path) &&
         std::ranges::all_of(outputs, &ResolvedOutput::is_path);
}

bool OpenedJob::can_add_masks() const {
  const auto is_read_once = [](const OpenedInput& input) {
    return Location(input.name).is_stream();
  };
  const auto takes_cells = [](const ResolvedOutput& output) {
    return output.is_path() && !is_job_file(output.settings);
  };
  return !job.is_part && std::ranges::none_of(inputs.rasters, is_read_once) &&
         std::ranges::all_of(outputs, takes_cells);
}

bool OpenedJob::is_on_true_ground() const {
  return std::ranges::any_of(graph.kernels, &BoundKernel::is_on_true_ground);
}

bool OpenedJob::has_relative_paths() const {
  const auto is_relative = [](const Location& path) { return !path.empty() && path.is_relative(); };
  const auto reads_one = [&](const OpenedInput& input) {
    const std::string& name = input.set ? input.set->members()[0].path : input.name;
    return input.is_path && std::ranges::any_of(files_in_name(name, {}), is_relative);
  };
  const auto writes_one = [&](const ResolvedOutput& output) {
    return output.is_path() && (is_relative(output.name) || is_relative(output.settings.preview));
  };
  return std::ranges::any_of(inputs.rasters, reads_one) || std::ranges::any_of(outputs, writes_one);
}

bool OpenedJob::uses_ground() const {
  return std::ranges::any_of(graph.kernels, &BoundKernel::uses_ground);
}

bool OpenedJob::is_per_file() const {
  const auto has_mark = [](const ResolvedOutput& output) {
    return output.is_path() && output.name.find(name_mark) != std::string::npos;
  };
  const bool is_of_a_set = inputs.rasters[0].set || inputs.entries[0].is_layer;
  return is_of_a_set && std::ranges::any_of(outputs, has_mark);
}

Rect OpenedJob::cells_read(const Rect& part) const {
  const Size raster = inputs.grid().size;
  return graph.operation() == nullptr ? cells_to_read(part, graph.reach, raster, graph.period)
                                      : whole(raster);
}

void OpenedJob::check_inputs_unchanged(const Rect& part) const {
  for (const OpenedInput& input : inputs.rasters) {
    input.check_files_unchanged(cells_read(part));
    if (input.origin) input.origin->check_remote_unchanged();
  }
}

bool OpenedJob::reads(const Location& file) const {
  for (const BoundKernel& kernel : graph.kernels) {
    for (const SourceText::File& source : kernel.file->source.files()) {
      if (source.is_on_disk && is_same_file(source.name, file)) return true;
    }
  }
  for (const auto& [name, contents] : *table_files) {
    if (is_same_file(name, file)) return true;
  }
  if (option_files.contains(file)) return true;
  const auto lists_it = [&](const Input& input) {
    return input.name().starts_with('@') && is_same_file(input.name().substr(1), file);
  };
  const auto is_made_of_it = [&](const OpenedInput& input) {
    return input.files.contains(file) || (input.origin && input.origin->depends_on(file));
  };
  return std::ranges::any_of(job.inputs, lists_it) ||
         std::ranges::any_of(inputs.rasters, is_made_of_it);
}

}  // namespace rasterproc
