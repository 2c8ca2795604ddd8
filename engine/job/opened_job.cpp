#include "job/opened_job.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "drivers/job_source.hpp"
#include "io/gdal/globe.hpp"
#include "io/gdal/projection.hpp"
#include "io/read/head_start.hpp"
#include "job/input_warnings.hpp"
#include "job/job_grid.hpp"
#include "job/validation.hpp"
#include "os/system.hpp"
#include "raster/edges.hpp"

namespace rasterproc {
namespace {

/// The request, with the bands that follow each input's own where an image holds several.
Job with_channels(Job job) {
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

/// Has `ground` measure lengths truly, if the job asks for that. Most jobs need no PROJ for this.
Places places_of(const Job& job, const Inputs& inputs, const Wiring& wiring, Ground& ground) {
  const bool may_ask =
      job.true_ground || std::ranges::any_of(wiring.steps, [](const Wiring::WiredStep& wired) {
        return file_of(wired.step.kernel)->may_ask_for_place();
      });
  Places places(inputs.grid(), ground, may_ask ? locator_for(inputs.grid()) : nullptr);
  if (!job.true_ground) return places;
  if (!places.is_on_globe())
    fail(ErrorKind::usage, "{} has no geographic or projected CRS, so `--true-ground` cannot apply",
         inputs.rasters[0].name);
  ground.measure_lengths_by(places.sample_sizes());
  return places;
}

Graph graph_of(const OpenedJob& opened, const Opening& opening, JobContext& context) {
  const Ground& ground = opened.ground;
  // In an overview a length may be less than a cell, which most kernels would refuse.
  const auto cells_from_metres = [&](double metres) {
    const double cells = ground.cells_from_metres(metres);
    return opening.overview && cells > 0 ? std::max(cells, 1.0) : cells;
  };
  const auto uneven = [&](double metres) -> std::optional<UnevenLength> {
    const std::optional<CellSize> cells = ground.uneven_cells(metres);
    if (!cells) return std::nullopt;
    const double stretch =
        opening.overview && metres > 0 ? std::max(1.0, 1 / std::min(cells->x, cells->y)) : 1;
    return UnevenLength{stretch * metres, stretch * cells->x, stretch * cells->y};
  };
  const Crs& crs = opened.inputs.grid().crs;
  const GroundInfo info{ground.orientation(),        ground.unit_metres(),
                        ground.varies_by_row(),      opened.job.true_ground,
                        opened.places.is_on_globe(), opened.places.step(),
                        crs.ellipsoid ? 1 : crs.unit};
  Graph::Setting setting{{info, cells_from_metres, {}, uneven, opened.inputs.grid().size},
                         [&] { return period_of(opened.inputs, context); }};
  if (!opened.job.check) setting.fold_within = opened.inputs.grid().size;
  return {opened.wiring, opened.inputs.layers(), setting};
}

/// The output's type, if the user has asked for more digits than single precision has.
std::optional<PixelType> wide_type_of(const ResolvedOutput& output, const Output& request,
                                      const Graph::Value& value) {
  const std::optional<PixelType> type = output.settings.type;
  const bool is_asked_for = request.type || type != value.type;
  return type && is_asked_for && !fits_float(*type) ? type : std::nullopt;
}

bool has_relative_paths(const OpenedJob& opened) {
  const auto is_relative = [](const Location& path) { return !path.empty() && path.is_relative(); };
  const auto reads_one = [&](const OpenedInput& input) {
    const std::string& name = input.set ? input.set->members()[0].path : input.name;
    return input.is_path && std::ranges::any_of(files_in_name(name, {}), is_relative);
  };
  const auto writes_one = [&](const ResolvedOutput& output) {
    return output.is_path() && (is_relative(output.name) || is_relative(output.settings.preview));
  };
  return std::ranges::any_of(opened.inputs.rasters, reads_one) ||
         std::ranges::any_of(opened.outputs, writes_one);
}

std::string stop_message(const std::vector<ResolvedOutput>& outputs) {
  if (!std::ranges::all_of(outputs, &ResolvedOutput::is_path))
    return "stopped; what is not a file may be written in part";
  return fmt::format("stopped; {} {} not written", join(names_of(outputs)),
                     outputs.size() == 1 ? "was" : "were");
}

}  // namespace

OpenedJob::OpenedJob(const Job& request, RunContext& context, const Opening& opening)
    : job(validated(sharing_with_job_files(with_channels(request)))),
      wiring(wire(job)),
      shared_inputs(std::make_shared<Inputs>(job, wiring, context, opening)),
      ground(inputs.grid(), metres_per_height_unit(inputs.bands[0].unit)),
      places(places_of(job, inputs, wiring, ground)),
      graph(graph_of(*this, opening, context)),
      stages(graph, inputs.grid(), job.resources) {
  const Selection chosen = select_cells(job, inputs.grid());
  window = chosen.window;
  cutline = chosen.cutline;
  for (const Chain& chain : job.chains)
    outputs.push_back(resolve_output(chain.output, window.size()));
  validate(*this);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::vector<std::size_t>& values = graph.outputs[i].values;
    adopt_target(outputs[i], window.size(), values.size());
    if (const auto type = wide_type_of(outputs[i], job.chains[i].output, graph.values[values[0]]))
      graph.wide_output = type;
  }
  warn_about_inputs(*this, context);

  if (has_relative_paths(*this)) context.pin_working_folder();
  context.stop_message = stop_message(outputs);
}

bool OpenedJob::is_between_paths() const {
  return std::ranges::all_of(inputs.rasters, &OpenedInput::is_path) &&
         std::ranges::all_of(outputs, &ResolvedOutput::is_path);
}

bool OpenedJob::uses_ground() const {
  return std::ranges::any_of(graph.kernels, &BoundKernel::uses_ground);
}

bool OpenedJob::is_per_file() const {
  const auto has_mark = [](const ResolvedOutput& output) {
    return output.is_path() && output.name.find(name_mark) != std::string::npos;
  };
  const bool is_of_a_set = inputs.rasters[0].set || inputs.entries[0].is_layer;
  return is_of_a_set && !is_for_one_file && std::ranges::any_of(outputs, has_mark);
}

Rect OpenedJob::cells_read(const Rect& part) const {
  const Size raster = inputs.grid().size;
  return stages.all.empty() ? cells_to_read(part, graph.reach, raster, graph.period)
                            : whole(raster);
}

std::set<std::size_t> OpenedJob::rasters_read() const {
  std::set<std::size_t> rasters;
  for (const std::size_t value : graph.sources) {
    if (graph.is_input(value)) rasters.insert(inputs.planes[value].raster);
  }
  return rasters;
}

void OpenedJob::stamp_inputs() const {
  for (OpenedInput& input : inputs.rasters) input.stamp_files(cells_read());
}

void OpenedJob::start_decoding() const {
  constexpr std::uint64_t most_bytes = 32 * mib;
  // The driver has a thread to itself. The blocks are in no bill, and may not all be wanted.
  const int threads = std::min(job.resources.threads.value_or(4), os::available_processors()) - 1;
  if (threads == 0 || job.resources.host_memory_bytes || job.resume || cutline ||
      inputs.entries[0].is_layer)
    return;
  for (OpenedInput& input : inputs.rasters) {
    if (input.is_path && input.source == input.origin && !input.parts_under &&
        input.source->most_readers() > 1 && input.source->remote_version().empty() &&
        !input.is_read_ahead())
      input.source =
          with_head_start(input.source, cells_read(), most_bytes / inputs.rasters.size(), threads);
  }
}

void OpenedJob::check_inputs_unchanged() const {
  for (const OpenedInput& input : inputs.rasters) {
    input.check_files_unchanged(cells_read());
    if (input.origin) input.origin->check_remote_unchanged();
  }
}

bool OpenedJob::reads(const Location& file) const {
  for (const BoundKernel& kernel : graph.kernels) {
    for (const SourceText::File& source : kernel.file->source.files()) {
      if (source.is_on_disk && is_same_file(source.name, file)) return true;
    }
    for (const BoundKernel::Table& table : kernel.tables) {
      if (kernel.texts.contains(table.name) && is_same_file(kernel.texts.at(table.name), file))
        return true;
    }
  }
  const auto lists_it = [&](const Input& input) {
    return input.name().starts_with('@') && is_same_file(input.name().substr(1), file);
  };
  const auto is_made_of_it = [&](const OpenedInput& input) {
    return input.files.contains(file) || (input.origin && input.origin->depends_on(file));
  };
  return is_same_file(vector_file_in(job.cutline), file) || is_same_file(job.grid.like, file) ||
         std::ranges::any_of(job.inputs, lists_it) ||
         std::ranges::any_of(inputs.rasters, is_made_of_it);
}

}  // namespace rasterproc
