#include "run/opened_job.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "io/gdal/globe.hpp"
#include "run/input_warnings.hpp"
#include "run/validation.hpp"

namespace rasterproc {
namespace {

using Chains = std::vector<std::vector<BoundKernel>>;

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
      for (std::size_t i = 0; i < planes_in(argument, *first.channels); ++i)
        inputs.emplace_back(*input).band += static_cast<int>(i);
      ++input;
    }
    job.inputs = std::move(inputs);
  }
  return job;
}

/// The columns in which the grid goes round the globe, if a step can see across that seam. Else 0.
std::int64_t period_of(const Inputs& inputs, const Chains& chains, JobContext& context) {
  const auto looks_sideways = [](const std::vector<BoundKernel>& chain) {
    return std::ranges::any_of(chain, [](const BoundKernel& kernel) { return kernel.halo.x > 0; });
  };
  if (std::ranges::none_of(chains, looks_sideways)) return 0;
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

Chains bind_chains(const Job& job, const Inputs& inputs, const Ground& ground,
                   JobContext& context) {
  const GroundInfo info{ground.orientation(), ground.unit_metres(), ground.varies_by_row()};
  const auto cells = [&](double metres) { return ground.cells_from_metres(metres); };
  Chains chains;
  for (const Chain& chain : job.chains) {
    chains.emplace_back();
    for (const Step& step : chain.steps)
      chains.back().push_back(rasterproc::bind(step, info, cells));
  }

  const std::int64_t globe = period_of(inputs, chains, context);
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    std::int64_t period = globe;
    auto step = job.chains[chain].steps.begin();
    for (BoundKernel& kernel : chains[chain]) {
      // What a step has computed with an edge at the seam does not go on beyond it.
      if ((step++)->edge && kernel.halo.x > 0) period = 0;
      kernel.period = period;
      if (!job.check) fold_halo(kernel, inputs.grid().size);
    }
  }
  return chains;
}

/// The output's type, if the user has asked for more digits than single precision has.
std::optional<PixelType> wide_type_of(const ResolvedOutput& output, const Output& request,
                                      const Graph::Value& value) {
  const std::optional<PixelType> type = output.settings.type;
  const bool is_asked_for = request.type || type != value.type;
  return type && is_asked_for && !fits_float(*type) ? type : std::nullopt;
}

bool has_relative_paths(const OpenedJob& opened) {
  const auto is_relative = [](const std::filesystem::path& path) {
    return !path.empty() && path.is_relative();
  };
  const auto reads_one = [&](const OpenedInput& input) {
    return input.is_path && std::ranges::any_of(files_in_name(input.name, {}), is_relative);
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

OpenedJob::OpenedJob(const Job& request, RunContext& context)
    : job(validated(with_channels(request))),
      inputs(job.inputs, context),
      window(window_of(job, inputs.grid().size)),
      ground(inputs.grid(), metres_per_height_unit(inputs.bands[0].unit)),
      graph(bind_chains(job, inputs, ground, context), inputs.bands, is_per_band()) {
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

  for (const OpenedInput& input : inputs.rasters) input.source->narrow_to(cells_read());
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

Rect OpenedJob::cells_read() const {
  const Size raster = inputs.grid().size;
  const Rect wanted = grown(window, graph.halo);
  const bool crosses_seam = graph.period > 0 && (wanted.x < 0 || wanted.right() > raster.width);
  return intersection(crosses_seam ? Rect{0, wanted.y, raster.width, wanted.height} : wanted,
                      whole(raster));
}

bool OpenedJob::reads(const std::filesystem::path& file) const {
  for (const BoundKernel& kernel : graph.kernels) {
    for (const SourceText::File& source : kernel.file->source.files()) {
      if (source.is_on_disk && is_same_file(source.name, file)) return true;
    }
    for (const BoundKernel::Table& table : kernel.tables) {
      if (!table.values.empty() && is_same_file(kernel.texts.at(table.name), file)) return true;
    }
  }
  return std::ranges::any_of(inputs.rasters,
                             [&](const OpenedInput& input) { return input.files.contains(file); });
}

}  // namespace rasterproc
