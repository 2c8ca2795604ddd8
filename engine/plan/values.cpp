#include "plan/values.hpp"

#include <algorithm>
#include <set>

#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

void set_classes(Graph::Value& value, const KernelOutput& output, const Flow& flow,
                 const BoundKernel& kernel, const std::vector<const Graph::Value*>& inputs) {
  // An output that is of an input's kind, and is never averaged, holds that input's classes.
  const auto passed = kernel.resamples_by_nearest ? output.unit_of : flow.passed_input;
  if (passed && output.classes.empty()) value.legend = inputs[*passed]->legend;
  const bool has_colours = !kernel.file->header || kernel.file->header->classes_of.empty();
  for (const auto& [number, colour, label] : output.classes) {
    const auto index = static_cast<std::size_t>(number);
    if (has_colours) value.legend.colours[number] = colour;
    if (label.empty()) continue;
    value.legend.names.resize(std::max(value.legend.names.size(), index + 1));
    value.legend.names[index] = label;
  }
  value.is_classes = kernel.resamples_by_nearest || flow.makes_classes || !value.legend.empty() ||
                     (passed && inputs[*passed]->is_classes);
  value.is_truth = flow.is_truth_if &&
                   std::ranges::all_of(*flow.is_truth_if,
                                       [&](std::size_t input) { return inputs[input]->is_truth; });
}

/// Integers that no header describes have the nodata value of the kernel's first input, if that is
/// a buffer of the same type. Otherwise every integer is a value.
void set_stored_type(Graph::Value& value, const KernelOutput& output, const KernelFile& file,
                     const Graph::Value& first_input) {
  value.type = output.type;
  value.nodata = output.nodata;
  if (file.declares_outputs || !output.type || is_floating(*output.type)) return;
  const bool is_alike = file.plain->all(Signature::Argument::Kind::input)[0].type == output.type;
  value.nodata = is_alike ? first_input.nodata : std::nullopt;
  value.has_mask = !value.nodata;
}

/// Floats that have no nodata value get the usual one, and integers a mask.
void make_like(const Graph::Value& input, Graph::Value& value) {
  value.type = input.type;
  if (input.nodata || (input.type && !is_floating(*input.type))) value.nodata = input.nodata;
  value.has_mask = !value.nodata;
  value.legend = input.legend;
  value.is_classes = value.is_classes || input.is_classes;
}

}  // namespace

Graph::Value value_of(const Band& band, std::size_t input) {
  Graph::Value value{band.description, band.unit, {input}, band.legend, !band.legend.empty()};
  if (band.scale == 1 && band.offset == 0) value.type = band.type;
  if (band.nodata && holds(band.type, *band.nodata)) value.nodata = as_double(*band.nodata);
  value.has_mask = band.has_mask && !value.nodata;
  value.compares_as_float32 = value.type ? value.type == PixelType::float32 : fits_float(band.type);
  return value;
}

Graph::Value value_from(std::size_t chosen, const BoundKernel& kernel,
                        const std::vector<std::size_t>& indices,
                        const std::vector<Graph::Value>& values) {
  const KernelFile& file = *kernel.file;
  const KernelOutput& output = kernel.declared[chosen];
  std::vector<const Graph::Value*> inputs;
  std::set<std::size_t> needed;
  for (const std::size_t index : indices) {
    const std::vector<std::size_t>& theirs = values[index].needed_inputs;
    if (kernel.needs(inputs.size())) needed.insert(theirs.begin(), theirs.end());
    inputs.push_back(&values[index]);
  }
  Graph::Value value{output.name, output.unit, {needed.begin(), needed.end()}};
  if (output.unit_of) value.unit = inputs[*output.unit_of]->unit;
  if (!output.unit_parameter.empty()) value.unit = kernel.texts.at(output.unit_parameter);
  const Flow flow =
      file.calculation && !file.info.is_picture ? file.calculation->flows[chosen] : Flow{};
  set_classes(value, output, flow, kernel, inputs);
  set_stored_type(value, output, file, *inputs[0]);
  if (output.is_like_input) make_like(*inputs[output.unit_of.value()], value);
  value.is_stored = kernel.is_operation();
  if (value.is_stored) value.needed_inputs = {values.size()};
  value.compares_as_float32 = flow.passed_input ? inputs[*flow.passed_input]->compares_as_float32
                                                : value.type == PixelType::float32;
  if (file.info.is_picture) {
    value.colour_meaning = picture_channels.at(chosen);
    value.nodata.reset();
    value.has_mask = true;
  }
  return value;
}

}  // namespace rasterproc
