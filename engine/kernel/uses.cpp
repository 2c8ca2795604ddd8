#include "kernel/uses.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace rasterproc {
namespace {

/// The value for a used kernel's parameter: one of its choices, the text of one of the using
/// kernel's parameters that is more than a number, or a number. It is empty for a parameter that
/// has been left out.
Value assigned_value(const Header::Use::Assignment& assignment, const KernelInfo& used,
                     const BoundKernel& bound) {
  if (const std::optional<std::string> word = assignment.value.word()) {
    const auto own = std::ranges::find(bound.file->info.parameters, *word, &Parameter::name);
    const auto theirs = std::ranges::find(used.parameters, assignment.parameter, &Parameter::name);
    if (theirs != used.parameters.end() && std::ranges::count(theirs->choices, *word) > 0)
      return *word;
    if (own != bound.file->info.parameters.end()) {
      if (!bound.texts.contains(*word) && theirs != used.parameters.end() && theirs->is_optional)
        return "";
      const bool is_area_for_a_number = own->type == ParameterType::area &&
                                        theirs != used.parameters.end() &&
                                        theirs->type != own->type;
      if (own->type == ParameterType::choice ||
          (own->type >= ParameterType::matrix && !is_area_for_a_number) ||
          (own->type == ParameterType::distance && bound.file->header->takes_any_grid))
        return bound.texts.contains(*word) ? bound.texts.at(*word) : "";
    }
    if (!bound.values.contains(*word) && *word != "pi") return *word;  // to be refused as a choice
  }
  return evaluate(assignment.value, bound);
}

bool is_in_force(const std::optional<Formula>& condition, const BoundKernel& bound) {
  return !condition || evaluate(*condition, bound) != 0;
}

/// Lists the planes that a use takes, and tells `theirs` of them.
std::vector<std::size_t> planes_taken(const Header::Use& use, const KernelInfo& used,
                                      const BoundKernel& bound, Surroundings& theirs) {
  std::vector<std::size_t> places;
  theirs.layers.clear();
  theirs.raster_parameters.clear();
  for (const std::string& name : use.inputs) {
    const std::optional<std::size_t> place = bound.place_of(name);
    if (!place)
      fail(ErrorKind::kernel, "{}: with these parameters there is no '{}'", use.place, name);
    const std::int64_t layers = bound.layers_of(*place);
    if (layers > 0 && !used.inputs[places.size()].is_stack)
      fail(ErrorKind::kernel, "{}: '{}' is a stack, and {} takes none there", use.place, name,
           use.kernel);
    theirs.layers.push_back(static_cast<std::size_t>(std::max<std::int64_t>(layers, 1)));
    places.push_back(*place);
  }
  for (const auto& [parameter, value] : use.assignments) {
    const std::string word = value.word().value_or("");
    if (std::ranges::count(bound.raster_parameters, word) == 0) continue;
    theirs.raster_parameters.push_back(parameter);
    places.push_back(bound.place_of(word).value());
  }
  return places;
}

}  // namespace

void bind_uses(const Step& step, const Surroundings& surroundings, BoundKernel& bound,
               std::vector<BoundKernel>& kernels) {
  for (const auto& [name, plane, condition] : bound.file->header->aliases) {
    if (is_in_force(condition, bound))
      bound.aliases[name] = bound.aliases.contains(plane) ? bound.aliases[plane] : plane;
  }
  // An operation on the whole raster treats every edge rule as `nodata`.
  const std::optional<Edge> edge = step.edge && bound.is_operation() ? Edge::nodata : step.edge;
  auto used = bound.file->used.begin();
  for (const Header::Use& use : bound.file->header->uses) {
    Step inner{.kernel = *used++, .edge = edge};
    if (!is_in_force(use.condition, bound)) continue;
    const KernelInfo& info = inner.kernel.info();
    Surroundings theirs = surroundings;
    BoundKernel::Use result{.inputs = planes_taken(use, info, bound, theirs)};
    for (std::size_t i = 0; i < use.outputs.size(); ++i) {
      if (use.outputs[i] == "_") continue;
      if (bound.place_of(use.outputs[i]))
        fail(ErrorKind::kernel, "{}: with these parameters another line gives '{}' too", use.place,
             use.outputs[i]);
      inner.outputs.push_back(info.outputs[i].name);
      result.outputs.push_back(use.outputs[i]);
    }
    for (const Header::Use::Assignment& assignment : use.assignments) {
      if (Value value = assigned_value(assignment, info, bound); value != Value(""))
        inner.parameters[assignment.parameter] = std::move(value);
    }
    result.kernel = with_error_prefix(ErrorKind::usage, use.place,
                                      [&] { return bind_all(inner, theirs, kernels); });
    bound.uses.push_back(std::move(result));
  }
}

}  // namespace rasterproc
