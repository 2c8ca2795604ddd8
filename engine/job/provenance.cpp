#include "job/provenance.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "core/location.hpp"
#include "core/text.hpp"
#include "rasterproc/engine.hpp"

namespace rasterproc {
namespace {

std::string quoted_for_a_shell(const std::string& text) {
  const auto is_plain = [](char c) {
    return is_name_character(c) || c == '.' || c == '-' || c == '=';
  };
  return std::ranges::all_of(text, is_plain) ? text : "'" + replaced(text, "'", R"('\'')") + "'";
}

/// A parameter's text. A matrix is given by its values if they are few, since its file may be lost.
std::string parameter_text(const BoundKernel& bound, const std::string& name) {
  constexpr std::size_t most_values = 1024;
  const auto table = std::ranges::find(bound.tables, name, &BoundKernel::Table::name);
  const bool is_matrix =
      std::ranges::find(bound.file->info.parameters, name, &Parameter::name)->type ==
      ParameterType::matrix;
  if (!is_matrix || table->values.size() > most_values) return bound.texts.at(name);
  const auto width = static_cast<std::size_t>(bound.values.at(name + "_width"));
  std::vector<std::string> rows;
  for (std::span rest = table->values; !rest.empty(); rest = rest.subspan(width)) {
    rows.push_back(fmt::format("{}", fmt::join(rest.first(width), " ")));
  }
  return join(rows, "; ");
}

/// A step as it would stand on a command line, with every default spelt out.
std::string as_arguments(const BoundKernel& bound) {
  const KernelInfo& kernel = bound.file->info;
  std::string words = bound.file->is_expression()
                          ? "--calc " + quoted_for_a_shell(kernel.about)
                          : "--kernel " + quoted_for_a_shell(Location(kernel.name).filename());
  if (bound.file->plain) words += " --entry " + bound.file->plain->entry;
  if (!bound.file->header) words += fmt::format(" --halo {},{}", bound.halo.x, bound.halo.y);
  if (bound.channels > 1) words += fmt::format(" --channels {}", bound.channels);
  for (const auto& [name, text] : bound.texts)
    words +=
        " --param " + quoted_for_a_shell(fmt::format("{}={}", name, parameter_text(bound, name)));
  if (bound.edge != kernel.edge) words += fmt::format(" --edge {}", to_string(bound.edge));
  std::vector<std::string> outputs;
  for (const std::size_t index : bound.outputs) outputs.push_back(kernel.outputs[index].name);
  outputs.erase(std::unique(outputs.begin(), outputs.end()), outputs.end());  // an image's channels
  const bool is_whole_picture = kernel.is_picture && outputs == names_of(kernel.outputs);
  return kernel.outputs.size() > 1 && !is_whole_picture ? words + " --outputs " + join(outputs, ",")
                                                        : words;
}

}  // namespace

std::map<std::string, std::string> provenance(const OpenedJob& opened, std::size_t output) {
  const Graph& graph = opened.graph;
  std::vector<std::string> steps;
  for (const std::size_t index : graph.outputs[output].steps) {
    const Step& step = opened.wiring.steps[index].step;
    steps.push_back(as_arguments(graph.kernels[graph.kernel_of_step[index]]));
    if (!step.from.empty()) steps.push_back("--from " + join(step.from, ","));
    if (!step.known_as.empty()) steps.push_back("--as " + step.known_as);
  }
  if (opened.job.true_ground) steps.emplace_back("--true-ground");
  return {{"TIFFTAG_SOFTWARE", fmt::format("rasterproc {}", version())},
          {steps_key, join(steps, " ")}};
}

}  // namespace rasterproc
