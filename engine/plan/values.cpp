#include "plan/values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/pixel_type.hpp"
#include "core/units.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

std::optional<Measure::Bounds> bounds_of(std::optional<PixelType> type) {
  if (!type || is_floating(*type)) return std::nullopt;
  return with_type(*type, []<typename T>(T) {
    return Measure::Bounds{static_cast<double>(std::numeric_limits<T>::lowest()),
                           static_cast<double>(std::numeric_limits<T>::max())};
  });
}

Legend legend_of(const KernelOutput& output, const KernelFile& file) {
  Legend legend;
  const bool has_colours = !file.header || file.header->classes_of.empty();
  for (const auto& [number, colour, label] : output.classes) {
    const auto index = static_cast<std::size_t>(number);
    if (has_colours) legend.colours[number] = colour;
    if (label.empty()) continue;
    legend.names.resize(std::max(legend.names.size(), index + 1));
    legend.names[index] = label;
  }
  return legend;
}

/// `kept` is the input of which the output is always one of the values, if there is one.
ValueKind kind_of(const KernelOutput& output, const Flow& flow, const BoundKernel& kernel,
                  const Graph::Value* kept) {
  if (!output.classes.empty() || (flow.makes_classes && !flow.constant)) return ValueKind::classes;
  if (kept != nullptr) {
    const bool is_mode_of_integers = kernel.takes_mode && kept->measure.whole;
    return is_mode_of_integers ? ValueKind::classes : kept->kind;
  }
  if (!kernel.resamples_by_nearest) return ValueKind::quantity;
  return output.unit.starts_with("degree") ? ValueKind::bearing : ValueKind::classes;
}

Measure declared_measure(const KernelOutput& output, const BoundKernel& kernel,
                         const Operands& inputs) {
  if (output.unit_of)
    return {inputs[*output.unit_of]->measure.unit, inputs[*output.unit_of]->measure.implied_metres};
  return {output.unit_parameter.empty() ? output.unit : kernel.texts.at(output.unit_parameter)};
}

/// The date of those inputs that have one, unless they differ.
std::optional<Date> common_date(const Operands& inputs) {
  std::set<Date> dates;
  for (const Graph::Value* input : inputs) {
    if (input->date) dates.insert(*input->date);
  }
  return dates.size() == 1 ? std::optional(*dates.begin()) : std::nullopt;
}

bool fits_type_of(const Graph::Value& input, const Measure& measure) {
  const std::optional<Measure::Bounds> room = bounds_of(input.type);
  return room && measure.whole && measure.whole->lowest >= room->lowest &&
         measure.whole->highest <= room->highest;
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
}

/// A copy, an output that is `like` its input, and kept classes have the type of what they keep.
void keep_type_if_wanted(std::size_t chosen, const BoundKernel& kernel, const Graph::Value& kept,
                         Graph::Value& value) {
  const KernelFile& file = *kernel.file;
  if (kernel.declared[chosen].is_like_input) return make_like(kept, value);
  // The bands of one expression share a type, which one band's classes do not decide.
  const bool keeps_classes = (!file.calculation || kernel.declared.size() == 1) &&
                             value.kind == ValueKind::classes && !value.type &&
                             fits_type_of(kept, value.measure);
  if (!keeps_classes && !file.is_copy) return;
  make_like(kept, value);
  // What only copies or picks among valid cells most likely has no other missing ones.
  if (!file.calculation || file.calculation->nodes[file.calculation->results[chosen]].input)
    value.has_mask = value.has_mask && kept.has_mask;
  if (!file.is_copy) return;
  value.name = kept.name;
  value.packing = kept.packing;
  if (kept.packing) value.has_mask = kept.has_mask;
}

std::vector<std::size_t> needed_by(const BoundKernel& kernel, const Operands& inputs) {
  std::set<std::size_t> needed;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (kernel.needs(i))
      needed.insert(inputs[i]->needed_inputs.begin(), inputs[i]->needed_inputs.end());
  }
  return {needed.begin(), needed.end()};
}

}  // namespace

Graph::Value value_of(const Band& band, std::size_t input) {
  Graph::Value value{band.description, {band.unit, band.implied_metres}, {input}, band.legend,
                     band.kind,        band.kind != ValueKind::quantity};
  if (band.scale == 1 && band.offset == 0) value.type = band.type;
  value.measure.whole = bounds_of(value.type);
  if (band.nodata && holds(band.type, *band.nodata)) value.nodata = as_double(*band.nodata);
  value.has_mask = band.has_mask && !value.nodata;
  // A float must tell each stored integer from the next, also once the offset is added.
  if (!value.type && size_of(band.type) <= 2 &&
      std::abs(band.offset) < 0x1p20 * std::abs(band.scale))
    value.packing = {band.type, value.nodata, band.scale, band.offset};
  value.date = band.date;
  value.hides_voids = band.on_void != nullptr;
  value.compares_as_float32 = value.type ? value.type == PixelType::float32 : fits_float(band.type);
  return value;
}

MeasuredExpression measure_of(const BoundKernel& kernel, const Operands& inputs) {
  if (!kernel.file->calculation) return {};
  std::vector<Measure> measures;
  for (const Graph::Value* input : inputs) measures.push_back(input->measure);
  return measure_expression(*kernel.file->calculation, measures);
}

Graph::Value value_from(std::size_t chosen, const BoundKernel& kernel, const Operands& inputs,
                        const MeasuredExpression& measured) {
  const KernelFile& file = *kernel.file;
  const KernelOutput& output = kernel.declared[chosen];
  const bool is_calculated = file.calculation && !file.info.is_picture;
  const Flow flow = is_calculated ? file.calculation->flows[chosen] : Flow{};
  const auto passed =
      kernel.resamples_by_nearest || output.is_like_input ? output.unit_of : flow.passed_input;
  const Graph::Value* kept = passed ? inputs[*passed] : nullptr;

  Graph::Value value{
      output.name,
      is_calculated ? measured.outputs[chosen] : declared_measure(output, kernel, inputs),
      needed_by(kernel, inputs),
      kept != nullptr && output.classes.empty() ? kept->legend : legend_of(output, file),
      kind_of(output, flow, kernel, kept)};
  if (file.header && file.header->labels.contains(chosen)) value.kind = ValueKind::classes;
  value.is_picked = value.kind != ValueKind::quantity || kernel.resamples_by_nearest ||
                    flow.makes_classes || (kept != nullptr && kept->is_picked);
  value.is_truth = flow.is_truth_if &&
                   std::ranges::all_of(*flow.is_truth_if,
                                       [&](std::size_t input) { return inputs[input]->is_truth; });
  value.is_stored = kernel.is_operation();
  if (!file.takes_stack()) value.date = common_date(inputs);

  set_stored_type(value, output, file, *inputs[0]);
  if (!is_calculated)
    value.measure.whole =
        kept != nullptr && !value.type ? kept->measure.whole : bounds_of(value.type);
  if (kept != nullptr) keep_type_if_wanted(chosen, kernel, *kept, value);
  if (!value.type && measured.needs_double && value.measure.whole &&
      value.measure.whole->exceed_float())
    value.type = PixelType::float64;
  value.compares_as_float32 = flow.passed_input ? inputs[*flow.passed_input]->compares_as_float32
                                                : value.type == PixelType::float32;
  if (file.info.is_picture) {
    value.colour_meaning = picture_channels.at(chosen);
    value.nodata.reset();
    value.has_mask = true;
  }
  return value;
}

Graph::Value aggregate_of(const Graph::Value& input, const BoundKernel& kernel) {
  Graph::Value value = value_from(0, kernel, {&input}, {});
  value.name = kernel.texts.at("stat");
  value.layer = input.layer;
  const double cells = kernel.values.at("size_x") * kernel.values.at("size_y");
  const std::optional<Measure::Bounds> terms =
      value.name == "count" ? Measure::Bounds{0, 1} : input.measure.whole;
  if ((value.name == "count" || value.name == "sum") && terms &&
      Measure::Bounds{terms->lowest * cells, terms->highest * cells}.exceed_float())
    value.type = PixelType::float64;
  return value;
}

bool stands_for_missing(double number, const Graph::Value& input) {
  if (input.hides_voids) return is_usual_void(number);
  if (input.nodata && input.type == PixelType::float32)
    return std::abs(number - *input.nodata) <= 2e-6 * std::abs(number);
  return input.nodata == number;
}

double height_unit_metres(const Operands& inputs) {
  if (const std::optional<double> metres = metres_per_unit(inputs[0]->measure.unit)) return *metres;
  for (const Graph::Value* input : inputs) {
    if (const std::optional<double> metres = metres_per_height_unit(input->measure.unit))
      return *metres;
  }
  return inputs[0]->measure.implied_metres;
}

}  // namespace rasterproc
