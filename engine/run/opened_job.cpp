#include "run/opened_job.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "run/input_warnings.hpp"
#include "run/validation.hpp"

namespace rasterproc {
namespace {

std::vector<std::vector<BoundKernel>> bind_chains(const Job& job, const Ground& ground) {
  const GroundInfo info{ground.orientation(), ground.unit_metres(), ground.varies_by_row()};
  const auto cells = [&](double metres) { return ground.cells_from_metres(metres); };
  std::vector<std::vector<BoundKernel>> chains;
  for (const Chain& chain : job.chains) {
    chains.emplace_back();
    for (const Step& step : chain.steps)
      chains.back().push_back(rasterproc::bind(step, info, cells));
  }
  return chains;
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
    : job(validated(request)),
      inputs(job.inputs, context),
      window(window_of(job, inputs.grid().size)),
      ground(inputs.grid(), metres_per_height_unit(inputs.bands[0].unit)),
      graph(bind_chains(job, ground), inputs.bands, is_per_band()) {
  for (const Chain& chain : job.chains)
    outputs.push_back(resolve_output(chain.output, window.size()));
  validate(*this);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    adopt_target(outputs[i], window.size(), graph.outputs[i].values.size());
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
  return intersection(grown(window, graph.halo), whole(inputs.grid().size));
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
