#include "job/opened_job.hpp"

#include <algorithm>

#include "consumers/kernels/aggregate.hpp"
#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "io/gdal/globe.hpp"
#include "io/read/head_start.hpp"
#include "io/read/regrid.hpp"
#include "io/vector/features.hpp"
#include "io/write/table_output.hpp"
#include "job/input_warnings.hpp"
#include "job/resources.hpp"
#include "job/selection.hpp"
#include "job/validation.hpp"
#include "job/web_grid.hpp"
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

/// The request, in which a last step that can give either gives features if its output takes those.
Job with_features(Job job) {
  for (Chain& chain : job.chains) {
    if (chain.steps.empty()) continue;
    Kernel& last = chain.steps.back().kernel;
    if (last.info().may_give_features && takes_rows(chain.output))
      last = kernel_of(giving_features(last.info().name));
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

bool has_only_small_tiles(const Resources& resources) {
  return resources.device_memory_bytes.value_or(gib) < 32 * mib ||
         resources.host_memory_bytes.value_or(gib) < 128 * mib ||
         resources.tile.value_or(Size{512, 512}).area() < Size{512, 512}.area();
}

Graph graph_of(const OpenedJob& opened, const Opening& opening, JobContext& context) {
  Graph::Site site{opened.ground.surroundings(opening.overview.has_value()),
                   [&] { return period_of(opened.inputs, context); }};
  site.surroundings.files = opened.table_files;
  site.crs_metres = opened.ground.crs_metres();
  site.groups = opened.inputs.groups;
  site.joins_groups = !has_mark(opened.job, date_mark);
  if (has_only_small_tiles(opened.job.resources)) site.most_unrolled_cells = 8;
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
    : job(validated(with_features(with_channels(request)))),
      wiring(wire(job,
                  [this](const std::string& name) { return names_features(name, job.features); })),
      inputs(job, wiring, context, opening),
      table_files(std::make_shared<TableFiles>(read_table_files(job))),
      ground(job, wiring, inputs),
      graph(graph_of(*this, opening, context)),
      selected(select(context)),
      window(opening.part.value_or(selected)),
      outputs(resolve_outputs()),
      phases(graph, inputs.grid(), window, opening.part.value_or(whole(inputs.grid().size)),
             job.resources),
      sites(graph, job, inputs.grid(), context),
      consumers(open_consumers(opening.purpose == Opening::Purpose::outline, context)),
      measurements(
          job.measurements, graph, phases,
          consumers.size() == 1 && !job.group && consumers[0] && consumers[0]->works_in_parts()
              ? consumers[0].get()
              : nullptr) {
  validate(*this, opening.purpose);
  warn_about_inputs(*this, context);
  prepare_inputs(opening.purpose);
}

Size OpenedJob::square_of(std::size_t output) const {
  const BoundKernel* ending = graph.ending_of(graph.outputs[output]);
  return ending != nullptr && !ending->file->info.gives_rows() ? square_to_aggregate(*ending)
                                                               : Size{1, 1};
}

// A coarser cell is always made of its whole square.
Rect OpenedJob::select(JobContext& context) {
  const Selection chosen = select_cells(job, inputs.grid(), context);
  cutline = chosen.cutline;
  shown = intersection(chosen.window, inputs.web_cells.value_or(chosen.window));
  if (const std::optional<std::int64_t> side = web_tile_side(job)) {
    if (shown.empty())
      fail(ErrorKind::usage, "the chosen part holds no cell of {}", job.inputs[0].name());
    const Rect tiles = widened_to_squares(shown, {*side, *side});
    check_tile_count(static_cast<double>(tiles.area()) / static_cast<double>(*side * *side));
    return tiles;
  }
  const auto widened = [&](std::size_t output) {
    return intersection(widened_to_squares(shown, square_of(output)), whole(inputs.grid().size));
  };
  for (std::size_t output = 1; output < graph.outputs.size(); ++output) {
    if (widened(output) == widened(0)) continue;
    fail(ErrorKind::usage,
         "the chosen part of the raster cuts through the squares of aggregate, which the other "
         "outputs do not share; run a job for each");
  }
  return widened(0);
}

std::uint64_t OpenedJob::allowance_bytes() const {
  const auto endings = static_cast<std::uint64_t>(std::ranges::count_if(
      graph.outputs, [](const Graph::Output& output) { return output.consumption.has_value(); }));
  const std::uint64_t share = host_ceiling_of(job) / 3;
  return (job.resources.host_memory_bytes ? share : std::min(share, 512 * mib)) /
         std::max<std::uint64_t>(endings, 1);
}

std::vector<std::unique_ptr<const Consumer>> OpenedJob::open_consumers(bool is_outline,
                                                                       JobContext& context) const {
  std::vector<std::unique_ptr<const Consumer>> all(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].is_table) continue;
    const bool is_true = graph.ending_of(graph.outputs[i])->is_on_true_ground();
    all[i] = open_consumer({graph,
                            graph.outputs[i],
                            inputs.grid(),
                            selected,
                            cutline.get(),
                            {inputs.grid(), is_true ? &ground.places : nullptr},
                            job.features,
                            temporary_folder_of(job),
                            allowance_bytes(),
                            is_outline},
                           context);
  }
  return all;
}

std::vector<ResolvedOutput> OpenedJob::resolve_outputs() {
  std::vector<ResolvedOutput> resolved;
  for (const Chain& chain : job.chains) {
    if (!chain.steps.empty() && chain.steps.back().kernel.info().gives_rows()) {
      resolved.push_back(resolve_table_output(chain.output));
      continue;
    }
    const std::vector<std::size_t>& values = graph.outputs[resolved.size()].values;
    const Size square = square_of(resolved.size());
    const Size size{divide_up(window.width, square.width), divide_up(window.height, square.height)};
    ResolvedOutput& output = resolved.emplace_back(resolve_output(chain.output, size));
    output.is_web_tiles = inputs.web_cells.has_value();
    refuse_work_in_place(output, inputs);
    adopt_target(output, size, values.size());
    if (const auto type = wide_type_of(output, chain.output, graph.values[values[0]]))
      graph.wide_output = type;
  }
  return resolved;
}

void OpenedJob::prepare_inputs(Opening::Purpose purpose) {
  using enum Opening::Purpose;
  if (file_mark() == name_mark && graph.halo != Halo{}) inputs.cache.keep_all_blocks();
  if (purpose == outline) return;
  for (OpenedInput& input : inputs.rasters) {
    input.stamp_files(cells_read(window));
    if (purpose == windows) keep_blocks(input, inputs.cache);
  }
  const auto may_skip_cells = [this](const auto& consumer) {
    return consumer && consumer->setup.taken().stores.empty() &&
           !consumer->may_need(intersection(window, {window.x, window.y, 1024, 512}));
  };
  if (purpose == first_run && !job.resume && !cutline && !job.group &&
      !inputs.entries[0].is_layer && std::ranges::none_of(phases.earlier(), &Phase::is_on_demand) &&
      std::ranges::none_of(consumers, may_skip_cells))
    start_decoding(job.resources, cells_read(window), inputs.rasters);
}

Delivery OpenedJob::delivery() const {
  return {.window = window,
          .outputs = outputs,
          .resources = job.resources,
          .resumes = job.resume,
          .keeps_unfinished = job.resume || job.keeps_unfinished,
          .measurements = job.measurements,
          .later_groups = job.group && !is_per_file() ? std::ssize(inputs.groups) - 1 : 0};
}

bool OpenedJob::uses_only_files() const {
  const auto is_named = [](const ResolvedOutput& output) {
    return std::holds_alternative<std::string>(output.settings.to);
  };
  return std::ranges::all_of(inputs.rasters, &OpenedInput::is_path) && job.features.empty() &&
         std::ranges::all_of(outputs, is_named);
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

std::string_view OpenedJob::file_mark() const {
  if (has_mark(job, date_mark)) return date_mark;
  const bool is_of_a_set = inputs.rasters[0].set || inputs.entries[0].is_layer;
  return is_of_a_set && has_mark(job, name_mark) ? name_mark : "";
}

Rect OpenedJob::cells_read(const Rect& part) const {
  const Size raster = inputs.grid().size;
  return graph.operation() == nullptr ? cells_to_read(part, graph.reach, raster, graph.period)
                                      : whole(raster);
}

void OpenedJob::check_inputs_unchanged(const Rect& part, std::optional<std::size_t> group) const {
  std::set<std::size_t> read;
  for (const Inputs::Entry& entry : inputs.entries) {
    if (!entry.serves(group) || !read.insert(entry.raster).second) continue;
    const OpenedInput& input = inputs.rasters[entry.raster];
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
  if (option_files.contains(file) || sites.reads(file)) return true;
  for (const auto& consumer : consumers) {
    const Features* features = consumer ? consumer->features() : nullptr;
    if (features != nullptr && DatasetFiles(features->files(), true).contains(file)) return true;
  }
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
