#include "kernel/step_planes.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

std::vector<std::size_t> chosen_outputs(const Step& step) {
  const KernelFile& file = *file_of(step.kernel);
  const KernelInfo& info = file.info;
  // By default only a picture and an expression give more than their first output.
  if (step.outputs.empty() && !info.is_picture && !file.is_expression()) return {0};
  std::vector<std::size_t> chosen;
  while (step.outputs.empty() && chosen.size() < info.outputs.size())
    chosen.push_back(chosen.size());
  for (const std::string& name : step.outputs) {
    const auto found = std::ranges::find(info.outputs, name, &KernelOutput::name);
    if (found == info.outputs.end()) {
      fail(ErrorKind::usage, "{} has no output '{}'; {}", file.title(), name,
           suggestion(name, names_of(info.outputs)));
    }
    if (std::ranges::count(step.outputs, name) > 1) {
      fail(ErrorKind::usage, "the output '{}' is asked for twice", name);
    }
    chosen.push_back(static_cast<std::size_t>(found - info.outputs.begin()));
  }
  return chosen;
}

}  // namespace

int channels_of(const Step& step) {
  const KernelFile& file = *file_of(step.kernel);
  if (step.channels && !(file.plain && file.plain->has_images()))
    fail(ErrorKind::usage, "`--channels` is for a plain kernel on images, and {} is not",
         file.title());
  const int channels = step.channels.value_or(1);
  if (channels == 1 || channels == 3 || channels == 4) return channels;
  fail(ErrorKind::usage, "`--channels` must be 1, 3 or 4");
}

std::vector<Step> variants_of(const Step& step) {
  for (const Parameter& parameter : step.kernel.info().parameters) {
    const auto given = step.parameters.find(parameter.name);
    const auto* text =
        given != step.parameters.end() ? std::get_if<std::string>(&given->second) : nullptr;
    if (!parameter.takes_several || text == nullptr || text->find(',') == std::string::npos)
      continue;
    std::vector<Step> variants;
    for (const std::string& choice : split(*text, ','))
      variants.emplace_back(step).parameters[parameter.name] = std::string(trimmed(choice));
    return variants;
  }
  return {step};
}

std::size_t input_planes(const Step& step) {
  const KernelFile& file = *file_of(step.kernel);
  const int channels = channels_of(step);
  if (!file.plain) return file.info.inputs.size();
  std::size_t planes = 0;
  for (const Signature::Argument& input : file.plain->all(Signature::Argument::Kind::input))
    planes += planes_in(input, channels);
  return planes;
}

std::vector<std::size_t> output_planes(const Step& step) {
  const std::optional<Signature>& plain = file_of(step.kernel)->plain;
  if (!plain) {
    std::vector<std::size_t> planes;
    for (const Step& variant : variants_of(step))
      std::ranges::copy(chosen_outputs(variant), std::back_inserter(planes));
    return planes;
  }
  const std::vector arguments = plain->all(Signature::Argument::Kind::output);
  std::vector<std::size_t> planes;
  for (const std::size_t output : chosen_outputs(step))
    planes.insert(planes.end(), planes_in(arguments[output], channels_of(step)), output);
  return planes;
}

}  // namespace rasterproc
