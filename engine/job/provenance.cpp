#include "job/provenance.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "core/location.hpp"
#include "core/text.hpp"
#include "io/vector/feature_name.hpp"
#include "options/table.hpp"
#include "rasterproc/engine.hpp"

namespace rasterproc {
namespace {

/// A parameter's text. A matrix is given by its values if they are few, since its file may be lost.
/// Any other file is given without its folder, which may name a user or a client.
std::string parameter_text(const BoundKernel& bound, const std::string& name,
                           const TableFiles& files) {
  constexpr std::size_t most_values = 1024;
  const auto table = std::ranges::find(bound.tables, name, &BoundKernel::Table::name);
  const ParameterType type =
      std::ranges::find(bound.file->info.parameters, name, &Parameter::name)->type;
  if (type >= ParameterType::features) {
    const std::string& text = bound.texts.at(name);
    const std::string path = FeatureName(text).path;
    return Location(path.substr(0, path.find('?'))).filename() + text.substr(path.size());
  }
  if (type != ParameterType::matrix || table->values.size() > most_values) {
    const std::string& text = bound.texts.at(name);
    return files.contains(text) ? Location(text).filename() : text;
  }
  const auto width = static_cast<std::size_t>(bound.values.at(name + "_width"));
  std::vector<std::string> rows;
  for (std::span rest = table->values; !rest.empty(); rest = rest.subspan(width)) {
    rows.push_back(fmt::format("{}", fmt::join(rest.first(width), " ")));
  }
  return join(rows, "; ");
}

/// Whether a built-in has gained the parameter since 0.2.0. An earlier output is known by its
/// steps, so such a default must not change their text.
bool is_later_parameter(const KernelFile& file, const std::string& name) {
  const bool is_of_shade =
      file.info.name == "color_relief" && (name == "variant" || name == "z_factor");
  const bool is_of_counts = file.info.name == "flow_accumulation" && name == "unit";
  return file.is_built_in() && (name == "codes" || is_of_shade || is_of_counts);
}

/// The step with every default spelt out, but for an edge rule or a choice of outputs that adds
/// nothing.
Step spelt_out(Step step, const BoundKernel& bound, const TableFiles& files) {
  const KernelInfo& kernel = bound.file->info;
  if (bound.channels == 1) step.channels.reset();
  if (bound.edge == kernel.edge) step.edge.reset();
  for (const auto& [name, text] : bound.texts) {
    step.parameters[name] = parameter_text(bound, name, files);
    if (is_later_parameter(*bound.file, name) && !bound.arguments.contains(name))
      step.parameters.erase(name);
  }
  const std::vector<std::string> given = std::exchange(step.outputs, {});
  for (const std::size_t index : bound.outputs) {
    const std::string& name = kernel.outputs[index].name;  // an image's comes for each channel
    if (step.outputs.empty() || step.outputs.back() != name) step.outputs.push_back(name);
  }
  if (kernel.outputs.size() == 1 || (kernel.is_picture && step.outputs == names_of(kernel.outputs)))
    step.outputs.clear();
  if (step.repeat > 1) step.outputs = given;  // it also computes those that it feeds back
  return step;
}

std::string naming(const KernelFile& file) {
  if (file.is_expression()) return "--calc " + quoted_for_a_shell(file.info.about);
  return "--kernel " + quoted_for_a_shell(Location(file.info.name).filename()) +
         (file.plain ? " --entry " + file.plain->entry : "");
}

}  // namespace

std::map<std::string, std::string> provenance(const OpenedJob& opened, std::size_t output) {
  const Graph& graph = opened.graph;
  std::vector<std::string> steps;
  for (const std::size_t index : graph.outputs[output].steps) {
    const BoundKernel& bound = graph.kernels[graph.kernel_of_step[index]];
    const Step step = spelt_out(opened.wiring.steps[index].step, bound, *opened.table_files);
    steps.push_back(naming(*bound.file) + as_arguments(given_options(step, Record::provenance)));
  }
  std::map<std::string, std::string> items{
      {"TIFFTAG_SOFTWARE", fmt::format("rasterproc {}", version())},
      {steps_key, join(steps, " ") + as_arguments(given_options(opened.job, Record::provenance))}};
  std::set<std::string> notes;
  for (const std::size_t index : graph.outputs[output].kernels) {
    const BoundKernel& kernel = graph.kernels[index];
    if (kernel.file->header)
      std::ranges::move(remarks_that_apply(kernel.file->header->notes, kernel),
                        std::inserter(notes, notes.end()));
  }
  if (!notes.empty()) items["RASTERPROC_NOTE"] = fmt::format("{}", fmt::join(notes, " "));
  return items;
}

}  // namespace rasterproc
