#include "kernel/arguments.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "kernel/measures.hpp"
#include "kernel/tables/class_table.hpp"
#include "kernel/tables/weather.hpp"

namespace rasterproc {
namespace {

/// Gives the outputs that hold a table's classes their type and labels.
void declare_classes(const TableFiles& files, BoundKernel& bound) {
  const Parameter* fallback = fallback_of(*bound.file);
  const bool is_given = fallback != nullptr && bound.texts.contains(fallback->name);
  const bool keeps_cells = is_given && bound.values.at(fallback->name + "_keeps") != 0;
  const double others = is_given ? bound.values.at(fallback->name) : NAN;
  for (const auto& [index, parameter] : bound.file->header->classes_of) {
    const ClassTable table = read_class_table(bound.texts.at(parameter), files);
    KernelOutput& output = bound.declared[index];
    if (const std::optional<PixelType> type = table.integer_type(others); type && !keeps_cells) {
      output.type = type;
      output.nodata = type == PixelType::int16 ? -0x1p15 : -0x1p31;
    }
    for (const auto& [value, label] : table.labels) output.classes.push_back({value, {}, label});
  }
}

/// An interval that is not given is 0 to 1 until it is measured.
Interval interval_of(const std::string& name, const BoundKernel& bound) {
  if (!bound.texts.contains(name) || has_percentile(bound.texts.at(name))) return {};
  return read_interval(bound.texts.at(name));
}

Matrix read_table(const Parameter& parameter, const TableFiles& files, BoundKernel& bound) {
  const std::string& name = parameter.name;
  if (parameter.type == ParameterType::interval) {
    const auto [low, high] = interval_of(name, bound);
    return {{2, 1}, {low, high}};
  }
  if (parameter.type == ParameterType::ramp) {
    const Ramp& ramp = bound.ramps[name] = read_ramp(bound.texts.at(name), files);
    bound.values[name + "_kind"] = static_cast<double>(ramp.kind);
    return ramp.matrix(interval_of(bound.file->header->spans.at(name), bound));
  }
  if (parameter.type == ParameterType::list) {
    std::vector<double> numbers;
    for (const std::string& word :
         split(replaced(replaced(bound.texts.at(name), ";", ","), " ", ","), ',')) {
      if (!word.empty()) numbers.push_back(parse_number(word));
    }
    if (numbers.empty()) fail(ErrorKind::usage, "the list is empty");
    return {{std::ssize(numbers), 1}, numbers};
  }
  if (parameter.type == ParameterType::weather) {
    const Weather weather = read_weather(bound.texts.at(name), files);
    bound.values[name + "_latitude"] = weather.latitude;
    bound.values[name + "_longitude"] = weather.longitude;
    bound.values[name + "_elevation"] = weather.elevation;
    return weather.light;
  }
  if (parameter.type == ParameterType::matrix) return read_matrix(bound.texts.at(name), files);
  return read_class_table(bound.texts.at(name), files).rows;
}

void bind_distance(const Parameter& parameter, bool is_default, const Surroundings& surroundings,
                   BoundKernel& bound) {
  const std::string& name = parameter.name;
  const std::optional<double> metres = metres_in(bound.texts.at(name));
  const bool takes_any_grid = bound.file->header->takes_any_grid;
  const auto uneven = metres && takes_any_grid ? surroundings.uneven(*metres) : std::nullopt;
  // On a coarse grid a default length may be less than the fewest cells, which is not the user's
  // fault.
  const double least = is_default && parameter.range ? parameter.range->lowest : 0;
  const double cells = bound.values[name] =
      read_value(parameter, bound.texts.at(name), [&](double length) {
        if (is_default && !bound.ground.has_transform)
          return std::max(least, length);  // cells are 1 x 1
        return std::max(least,
                        uneven ? std::max(uneven->x, uneven->y) : surroundings.cells(length));
      });
  bound.uses_ground = bound.uses_ground || metres.has_value();
  if (!takes_any_grid) return;
  bound.values[name + "_x"] = uneven ? snapped(uneven->x) : cells;
  bound.values[name + "_y"] = uneven ? snapped(uneven->y) : cells;
  bound.values[name + "_metres"] = uneven ? uneven->metres : metres.value_or(0);
  bound.values[name + "_varies"] = uneven ? 1 : 0;
}

/// Where all cells are alike, an area becomes the fewest cells that make it up.
void bind_area(const Parameter& parameter, BoundKernel& bound) {
  const std::string& text = bound.texts.at(parameter.name);
  const bool has_unit = square_metres_in(text).has_value();
  const double number = read_value(parameter, text, {});
  const bool stays_area = has_unit && bound.ground.cells_differ();
  bound.values[parameter.name] =
      has_unit && !stays_area ? std::ceil(number / bound.ground.cell_square_metres * (1 - 1e-9))
                              : number;
  bound.values[parameter.name + "_is_area"] = stays_area ? 1 : 0;
  bound.uses_ground = bound.uses_ground || has_unit;
}

void bind_parameter(const Parameter& parameter, bool is_default, const Surroundings& surroundings,
                    BoundKernel& bound) {
  if (is_text(parameter.type)) {
    bound.values[parameter.name + "_is_given"] = 1;
    bound.values[parameter.name + "_is_raster"] = bound.place_of(parameter.name) ? 1 : 0;
    return;
  }
  if (parameter.type == ParameterType::area) return bind_area(parameter, bound);
  if (parameter.type == ParameterType::distance)
    return bind_distance(parameter, is_default, surroundings, bound);
  if (parameter.takes_several)
    bound.values[parameter.name + "_is_one_of_several"] = surroundings.is_one_of_several ? 1 : 0;
  if (parameter.type == ParameterType::day)
    bound.values[parameter.name + "_year"] = read_day(bound.texts.at(parameter.name)).year;
  if (parameter.type == ParameterType::fallback)
    bound.values[parameter.name + "_keeps"] = bound.texts.at(parameter.name) == "keep" ? 1 : 0;
  if (is_table(parameter.type)) {
    Matrix matrix = read_table(parameter, *surroundings.files, bound);
    bound.values[numbers_of(parameter)[0]] = static_cast<double>(matrix.size.width);
    bound.values[numbers_of(parameter)[1]] = static_cast<double>(matrix.size.height);
    bound.tables.push_back(
        {parameter.name, "real", matrix.size.area(), false, std::move(matrix.values)});
    return;
  }
  bound.values[parameter.name] =
      read_value(parameter, bound.texts.at(parameter.name),
                 [&](double metres) { return metres / bound.ground.map_unit_metres; });
  for (const auto& [name, value] : choice_constants(parameter))
    bound.values.try_emplace(name, value);
}

void bind_omitted(const Parameter& parameter, BoundKernel& bound) {
  for (const std::string& name : numbers_of(parameter))
    bound.values[name] = name == parameter.name ? NAN : 0;
  if (parameter.type == ParameterType::distance && bound.file->header->takes_any_grid) {
    for (const char* suffix : distance_suffixes) bound.values[parameter.name + suffix] = 0;
  }
  // A table cannot be empty.
  if (is_table(parameter.type)) bound.tables.push_back({parameter.name, "real", 1, false, {0}});
}

[[noreturn]] void refuse_missing_value(const Parameter& parameter, const KernelFile& file) {
  const bool may_be_a_size =
      !file.header && file.plain->has_buffers() && parameter.type == ParameterType::integer;
  fail(ErrorKind::usage, "{0} needs a value for '{1}': give `--param {1}=VALUE`{2}", file.info.name,
       parameter.name,
       may_be_a_size ? "; but if it is the buffers' size, rename it 'width', 'height' or 'n'" : "");
}

/// Whether the result depends on an interval. Only then is the whole input read to measure it.
bool depends_on(const std::string& interval, const BoundKernel& bound) {
  return mentions(bound.file->live, interval) ||
         std::ranges::any_of(bound.ramps, [&](const auto& ramp) {
           return bound.file->header->spans.at(ramp.first) == interval &&
                  ramp.second.has_percentages();
         });
}

std::optional<std::string> default_of(const Parameter& parameter, const KernelFile& file,
                                      const std::map<std::string, Value>& arguments) {
  if (file.header) {
    for (const auto& [name, value, with] : file.header->other_defaults) {
      if (name == parameter.name && arguments.contains(with)) return value;
    }
  }
  return parameter.default_value;
}

/// One spelling for all the texts that mean the same value. `text` must be valid for the parameter.
std::string canonical_text(const Parameter& parameter, const std::string& text,
                           const TableFiles& files, const BoundKernel& bound) {
  using enum ParameterType;
  const std::string& name = parameter.name;
  if (parameter.type == choice || is_text(parameter.type) ||
      (parameter.type == fallback && text == "keep") ||
      (parameter.type == interval && has_percentile(text)))
    return text;
  if (parameter.type == day)
    return fmt::format("{} of {}", read_day(text).of_year, read_day(text).year);
  if (parameter.type == distance || parameter.type == length) {
    const std::optional<double> metres = metres_in(text);
    return metres ? fmt::format("{}m", *metres) : fmt::format("{}", parse_number(text));
  }
  if (parameter.type == area && square_metres_in(text))
    return fmt::format("{}m2", read_value(parameter, text, {}));
  if (!is_table(parameter.type)) return fmt::format("{}", read_value(parameter, text, {}));
  const auto table = std::ranges::find(bound.tables, name, &BoundKernel::Table::name);
  std::string spelt =
      fmt::format("{} wide: {}", bound.values.at(name + "_width"), fmt::join(table->values, " "));
  if (parameter.type == classes) {
    for (const auto& [value, label] : read_class_table(text, files).labels)
      spelt += fmt::format(" {}={}", value, label);
  }
  if (parameter.type == weather)
    spelt += fmt::format(" at {}", bound.values.at(name + "_elevation"));
  if (parameter.type != ramp) return spelt;
  for (const Ramp::Stop& stop : bound.ramps.at(name).stops) spelt += stop.is_percentage ? '%' : '=';
  return fmt::format("{} {}", spelt, bound.values.at(name + "_kind"));
}

/// Adds a parameter to BoundKernel::arguments unless it has its default. A table has that only if
/// its text is the default's and names no file, since a file could change.
void record_unless_default(const Parameter& parameter, const std::optional<std::string>& by_default,
                           const TableFiles& files, BoundKernel& bound) {
  const std::string& text = bound.texts.at(parameter.name);
  if (text == by_default && !(is_table(parameter.type) && files.contains(text))) return;
  const std::string spelt = canonical_text(parameter, text, files, bound);
  if (!by_default || is_table(parameter.type) ||
      spelt != canonical_text(parameter, *by_default, files, bound))
    bound.arguments[parameter.name] = spelt;
}

}  // namespace

void bind_parameters(const std::map<std::string, Value>& arguments,
                     const Surroundings& surroundings, BoundKernel& bound) {
  const KernelFile& file = *bound.file;
  const std::vector<Parameter>& parameters = file.info.parameters;
  for (const auto& [name, value] : arguments) {
    if (std::ranges::count(parameters, name, &Parameter::name) == 0) {
      fail(ErrorKind::usage, "{} has no parameter '{}'; {}", file.title(), name,
           suggestion(name, names_of(parameters)));
    }
    bound.texts[name] = text_of(value);
  }
  for (const Parameter& parameter : parameters) {
    if (const auto text = default_of(parameter, file, arguments))
      bound.texts.try_emplace(parameter.name, *text);
  }
  for (const Parameter& parameter : parameters) {
    if (!bound.texts.contains(parameter.name) && parameter.type != ParameterType::interval) {
      if (!parameter.is_optional) refuse_missing_value(parameter, file);
      if (!file.plain) bind_omitted(parameter, bound);
      continue;
    }
    with_error_prefix(ErrorKind::usage, replaced(parameter.name, "_", "-"), [&] {
      bind_parameter(parameter, !arguments.contains(parameter.name), surroundings, bound);
    });
    if (bound.texts.contains(parameter.name))
      record_unless_default(parameter, default_of(parameter, file, arguments), *surroundings.files,
                            bound);
  }
  for (const Parameter& parameter : parameters) {
    const bool is_given =
        bound.texts.contains(parameter.name) && !has_percentile(bound.texts.at(parameter.name));
    if (parameter.type == ParameterType::interval && !is_given && depends_on(parameter.name, bound))
      bound.measured_intervals.push_back(parameter.name);
  }
  if (file.header) declare_classes(*surroundings.files, bound);
}

const Parameter* fallback_of(const KernelFile& file) {
  const std::vector<Parameter>& parameters = file.info.parameters;
  const auto found = std::ranges::find(parameters, ParameterType::fallback, &Parameter::type);
  return found != parameters.end() ? &*found : nullptr;
}

std::optional<BoundKernel> marking_unclassified(const BoundKernel& kernel, std::size_t output) {
  const Parameter* fallback = fallback_of(*kernel.file);
  if (fallback == nullptr || kernel.texts.contains(fallback->name) || !kernel.file->header ||
      !kernel.file->header->classes_of.contains(output))
    return std::nullopt;
  BoundKernel marking = kernel;
  const std::string& name = kernel.file->header->classes_of.at(output);
  std::vector<double>& rows =
      std::ranges::find(marking.tables, name, &BoundKernel::Table::name)->values;
  if (has_every_number(rows)) return std::nullopt;
  for (std::size_t i = 2; i < rows.size(); i += 3) rows[i] = NAN;
  marking.values[fallback->name] = 1;
  marking.outputs = {output};
  return marking;
}

std::string text_of(const Value& value) {
  return std::visit([](const auto& given) { return fmt::format("{}", given); }, value);
}

}  // namespace rasterproc
