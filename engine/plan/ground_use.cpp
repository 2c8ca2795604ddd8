#include "plan/ground_use.hpp"

#include <algorithm>

#include "core/parse.hpp"
#include "kernel/arguments.hpp"
#include "kernel/bound_kernel.hpp"

namespace rasterproc {
namespace {

/// Whether a use hangs on a flag that its step does not give.
bool is_switched_off(const Header::Use& use, const Step& step) {
  const std::optional<std::string> word = use.condition ? use.condition->word() : std::nullopt;
  return word && !step.parameters.contains(*word) &&
         std::ranges::any_of(step.kernel.info().parameters, [&](const Parameter& parameter) {
           return parameter.name == *word && parameter.default_value == "false";
         });
}

/// Whether `test` holds for a step, or for a kernel that it may use.
bool holds_within(const Step& step, bool (*test)(const Step&)) {
  const KernelFile& file = *file_of(step.kernel);
  for (std::size_t i = 0; i < file.used.size(); ++i) {
    if (!is_switched_off(file.header->uses[i], step) && holds_within({file.used[i]}, test))
      return true;
  }
  return test(step);
}

bool holds_anywhere(const Wiring& wiring, bool (*test)(const Step&)) {
  return std::ranges::any_of(wiring.steps, [test](const Wiring::WiredStep& wired) {
    return holds_within(wired.step, test);
  });
}

bool declares_place(const Step& step) {
  const std::optional<Header>& header = file_of(step.kernel)->header;
  return header && header->knows_place_if;
}

bool measures_on_host(const Step& step) {
  const std::optional<Header>& header = file_of(step.kernel)->header;
  return header && header->measures_ground_if;
}

bool asks_about_ground(const Step& step) {
  const auto is_a_length = [&](const Parameter& parameter) {
    const auto given = step.parameters.find(parameter.name);
    const std::string text = given != step.parameters.end() ? text_of(given->second)
                                                            : parameter.default_value.value_or("");
    return (parameter.type == ParameterType::distance || parameter.type == ParameterType::area) &&
           !text.empty() && !is_number(text);
  };
  return file_of(step.kernel)->uses.ground || declares_place(step) || measures_on_host(step) ||
         std::ranges::any_of(step.kernel.info().parameters, is_a_length);
}

bool measures_heights(const Step& step) {
  return file_of(step.kernel)->uses.cell_size ||
         (measures_on_host(step) && step.kernel.info().inputs[0].name == "dem");
}

/// Adds the readings whose values, and not just tests of them, are on a wire.
void add_carried(const Wiring& wiring, const Wiring::Wire& wire, std::set<std::size_t>& readings,
                 std::set<std::pair<std::size_t, std::size_t>>& seen) {
  if (!wire.is_from_step) readings.insert(wire.index);
  if (!wire.is_from_step || !seen.emplace(wire.index, wire.plane).second) return;
  const auto& [step, inputs, planes, names, parameters] = wiring.steps[wire.index];
  const KernelFile& file = *file_of(step.kernel);
  const std::size_t output = output_planes(step)[wire.plane];
  std::set<std::size_t> carried;
  if (file.calculation && !file.info.is_picture) carried = file.calculation->flows[output].carried;
  if (const std::optional<std::size_t> input = file.info.outputs[output].unit_of)
    carried = {*input};
  for (const std::size_t input : carried) add_carried(wiring, inputs[input], readings, seen);
}

}  // namespace

bool may_use_ground(const Wiring& wiring) { return holds_anywhere(wiring, asks_about_ground); }

bool may_ask_for_place(const Wiring& wiring) { return holds_anywhere(wiring, declares_place); }

std::set<std::size_t> readings_of_heights(const Wiring& wiring) {
  std::set<std::size_t> readings;
  std::set<std::pair<std::size_t, std::size_t>> seen;
  for (const Wiring::WiredStep& wired : wiring.steps) {
    if (holds_within(wired.step, measures_heights))
      add_carried(wiring, wired.inputs[0], readings, seen);
    if (const auto dem = std::ranges::find(wired.parameters, "dem"); dem != wired.parameters.end())
      add_carried(wiring, wired.inputs.end()[dem - wired.parameters.end()], readings, seen);
  }
  return readings;
}

}  // namespace rasterproc
