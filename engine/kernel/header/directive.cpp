#include "kernel/header/directive.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "kernel/header/parameters.hpp"

namespace rasterproc {
namespace {

std::size_t end_of(const Token& token) { return token.offset + token.text.size(); }

Range read_range(Directive& line) {
  Range range;
  range.includes_lowest = !line.take("(");
  if (range.includes_lowest) line.expect("[");
  range.lowest = parse_number(line.value("the lowest value"));
  line.expect(",");
  range.highest = parse_number(line.value("the highest value"));
  range.includes_highest = !line.take(")");
  if (range.includes_highest) line.expect("]");
  if (!(range.lowest <= range.highest)) {
    fail(ErrorKind::kernel, "the range {} is empty", to_string(range));
  }
  return range;
}

void read_type(Directive& line, Parameter& parameter) {
  if (line.take("{")) {
    parameter.type = ParameterType::choice;
    do {
      const std::string choice = line.value("a choice");
      if (!std::ranges::all_of(choice, is_name_character) ||
          std::ranges::count(parameter.choices, choice) > 0) {
        fail(ErrorKind::kernel, "'{}' cannot be a choice: each is a different word or whole number",
             choice);
      }
      parameter.choices.push_back(choice);
    } while (line.take(","));
    line.expect("}");
    parameter.takes_several = line.take("several");
    return;
  }
  const std::string type = line.name("a type");
  for (const auto known : {ParameterType::integer,  ParameterType::real,    ParameterType::boolean,
                           ParameterType::distance, ParameterType::matrix,  ParameterType::interval,
                           ParameterType::ramp,     ParameterType::classes, ParameterType::day,
                           ParameterType::time,     ParameterType::length,  ParameterType::list,
                           ParameterType::fallback, ParameterType::area,    ParameterType::weather,
                           ParameterType::words,    ParameterType::height,  ParameterType::features,
                           ParameterType::raster,   ParameterType::zones}) {
    parameter.type = known;
    if (type == to_string(known)) return;
  }
  fail(ErrorKind::kernel,
       "unknown type '{}'; choose from int, float, bool, distance, matrix, interval, ramp, "
       "classes, day, time, length, list, fallback, area, weather, {{a, b}}",
       type);
}

void read_unit(Directive& line, const KernelInfo& above, KernelOutput& output) {
  if (line.take("unit")) output.unit = line.help();
  if (!output.unit.empty() || !line.take("unit_of")) return;
  const std::string name = line.name("an input");
  const auto input = std::ranges::find(above.inputs, name, &KernelInput::name);
  const auto choice = std::ranges::find(above.parameters, name, &Parameter::name);
  if (input != above.inputs.end()) {
    output.unit_of = input - above.inputs.begin();
  } else if (choice != above.parameters.end() && choice->type == ParameterType::choice) {
    output.unit_parameter = name;
  } else {
    fail(ErrorKind::kernel, "'{}' is not an input declared above, nor a choice", name);
  }
}

int read_between(Directive& line, std::string_view what, int most) {
  const std::int64_t number = parse_integer(line.value(what));
  if (number < 0 || number > most) fail(ErrorKind::kernel, "{} must be from 0 to {}", what, most);
  return static_cast<int>(number);
}

}  // namespace

bool Directive::take(std::string_view word) {
  if (!is_before(word)) return false;
  ++next_;
  return true;
}

void Directive::expect(std::string_view word) {
  if (!take(word)) unexpected(fmt::format("'{}'", word));
}

void Directive::expect_end() const {
  if (!ended()) unexpected("the end of the line");
}

std::string Directive::name(std::string_view what) {
  if (ended() || !tokens_[next_].is_name()) unexpected(what);
  return std::string(tokens_[next_++].text);
}

std::string Directive::value(std::string_view what) {
  const std::string sign = take("-") ? "-" : "";
  if (sign.empty()) take("+");
  if (ended() || (!tokens_[next_].is_name() && tokens_[next_].kind != Token::Kind::number)) {
    unexpected(what);
  }
  return sign + std::string(tokens_[next_++].text);
}

std::string Directive::help() {
  if (ended()) return {};
  const std::string_view quoted = tokens_[next_].text;
  if (!quoted.starts_with('"')) unexpected("help text in double quotes");
  if (quoted.size() < 2 || !quoted.ends_with('"')) {
    fail(ErrorKind::kernel, "the help text has no closing quote");
  }
  ++next_;
  return replaced(std::string(quoted.substr(1, quoted.size() - 2)), "\\\"", "\"");
}

std::optional<std::string> Directive::quoted() {
  if (ended() || tokens_[next_].kind != Token::Kind::string) return std::nullopt;
  return help();
}

std::vector<Tokens> Directive::arguments() {
  expect("(");
  const std::size_t start = next_;
  next_ = closing_bracket(tokens_, start - 1);
  const Tokens inside = Tokens(tokens_).subspan(start, next_ - start);
  expect(")");
  return split_at_commas(inside);
}

std::string_view Directive::remaining_text() const {
  if (ended()) return {};
  return text_.substr(tokens_[next_].offset, end_of(tokens_.back()) - tokens_[next_].offset);
}

Tokens Directive::formula(std::initializer_list<std::string_view> until) {
  const std::size_t start = next_;
  while (!ended() && std::ranges::count(until, tokens_[next_].text) == 0 &&
         tokens_[next_].kind != Token::Kind::string)
    ++next_;
  return Tokens(tokens_).subspan(start, next_ - start);
}

std::string_view Directive::rest_as_text() {
  const std::size_t start = next_ == 0 ? 0 : end_of(tokens_[next_ - 1]);
  next_ = tokens_.size();
  return trimmed(text_.substr(start));
}

void Directive::unexpected(std::string_view what) const {
  if (ended()) fail(ErrorKind::kernel, "the line ends where {} should be", what);
  fail(ErrorKind::kernel, "expected {}, not '{}'", what, tokens_[next_].text);
}

Parameter read_parameter(std::string name, Directive& line) {
  Parameter parameter;
  parameter.name = std::move(name);
  read_type(line, parameter);
  const ParameterType type = parameter.type;
  if (type == ParameterType::boolean) parameter.default_value = "false";
  if (is_text(type)) {
    if (line.take("=")) parameter.default_value = line.help();
    parameter.is_optional = line.take("optional");
    return parameter;
  }
  if ((!is_table(type) || type == ParameterType::ramp) && line.take("="))
    parameter.default_value = line.value("the default");
  const bool is_number = type == ParameterType::integer || type == ParameterType::real ||
                         type == ParameterType::distance || type == ParameterType::area;
  if (is_number && line.take("in")) parameter.range = read_range(line);
  parameter.is_optional = type == ParameterType::interval || type == ParameterType::list ||
                          type == ParameterType::weather ||
                          ((is_passed_at_run_time(type) || type == ParameterType::distance) &&
                           !parameter.default_value && line.take("optional"));
  if (parameter.default_value && !is_table(type)) check_value(parameter, *parameter.default_value);
  return parameter;
}

KernelOutput read_output(Directive& line, const KernelInfo& above) {
  KernelOutput output;
  output.name = line.name("a name");
  output.is_like_input = line.take("like");
  if (output.is_like_input) {
    const auto input = std::ranges::find(above.inputs, line.name("an input"), &KernelInput::name);
    if (input == above.inputs.end())
      fail(ErrorKind::kernel, "'like' needs an input declared above");
    output.unit_of = input - above.inputs.begin();
    return output;
  }
  if (!line.take("real")) output.type = parse_pixel_type(line.name("a pixel type"));
  const PixelType type = output.type.value_or(PixelType::float32);
  if (line.take("nodata")) {
    output.nodata = parse_number(line.value("the nodata value"));
  } else if (!is_floating(type)) {
    fail(ErrorKind::kernel, "an integer output must name its nodata value, as in '{} nodata 0'",
         to_string(type));
  }
  if (!holds(type, output.nodata)) {
    fail(ErrorKind::kernel, "{} cannot hold the nodata value {}", to_string(type), output.nodata);
  }
  read_unit(line, above, output);
  return output;
}

OutputClass read_class(Directive& line, const KernelOutput& output) {
  if (output.type != PixelType::uint8 && output.type != PixelType::uint16) {
    fail(ErrorKind::kernel, "only a uint8 or uint16 output can have classes");
  }
  OutputClass result;
  result.value = read_between(line, "the value", output.type == PixelType::uint8 ? 255 : 65'535);
  for (std::uint8_t& part : result.colour)
    part = static_cast<std::uint8_t>(read_between(line, "a part of the colour", 255));
  result.label = line.help();
  return result;
}

}  // namespace rasterproc
