#include "kernel/header.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "kernel/directive.hpp"
#include "kernel/values.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view marker = "//!";
constexpr std::string_view contract_version = "1";

/// What the engine brings into scope, and the keywords that might pass for a name.
constexpr std::array taken_names{
    "PIXEL",    "PIXEL_ARGS",  "HALO_X",     "HALO_Y",   "pixel",    "real",   "real2", "cell_size",
    "position", "raster_size", "set_output", "bool",     "break",    "case",   "char",  "const",
    "constant", "continue",    "default",    "do",       "double",   "else",   "enum",  "false",
    "float",    "for",         "global",     "half",     "if",       "inline", "int",   "kernel",
    "local",    "long",        "private",    "register", "restrict", "return", "short", "signed",
    "static",   "struct",      "switch",     "true",     "uchar",    "uint",   "union", "unsigned",
    "void",     "while"};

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
    return;
  }
  const std::string type = line.name("a type");
  for (const auto known : {ParameterType::integer, ParameterType::real, ParameterType::boolean,
                           ParameterType::distance}) {
    parameter.type = known;
    if (type == to_string(known)) return;
  }
  fail(ErrorKind::kernel, "unknown type '{}'; choose from int, float, bool, distance, {{a, b}}",
       type);
}

class HeaderParser {
 public:
  explicit HeaderParser(const std::string& name) { info_.name = name; }

  void read(std::string_view text, const std::string& place) {
    struct Reader {
      std::string_view name;
      void (HeaderParser::*read)(Directive&);
      bool repeatable;
    };
    static constexpr std::array readers{Reader{"rasterproc", &HeaderParser::version, false},
                                        Reader{"about", &HeaderParser::about, true},
                                        Reader{"input", &HeaderParser::input, true},
                                        Reader{"output", &HeaderParser::output, true},
                                        Reader{"param", &HeaderParser::param, true},
                                        Reader{"halo", &HeaderParser::halo, false},
                                        Reader{"edge", &HeaderParser::edge, false},
                                        Reader{"private", &HeaderParser::private_bytes, false}};
    Directive line(text);
    if (line.ended()) return;
    const std::string word = line.name("a directive");
    const auto* reader = std::ranges::find(readers, word, &Reader::name);
    if (reader == readers.end()) {
      fail(ErrorKind::kernel, "unknown directive '{}'; {}", word,
           suggestion(word, names_of(readers)));
    }
    if (!reader->repeatable && std::ranges::count(seen_, word) > 0) {
      fail(ErrorKind::kernel, "a second '{}' line", word);
    }
    seen_.push_back(word);
    place_ = place;
    (this->*reader->read)(line);
    line.expect_end();
  }

  Header finish(const std::string& first_place) {
    if (halo_.empty()) {
      fail(ErrorKind::kernel,
           "{}: the header has no 'halo' line; say how many cells the kernel reaches, even if 0",
           first_place);
    }
    for (const Formula& formula : halo_) check_names(formula);
    if (private_bytes_) check_names(*private_bytes_);
    return {info_, halo_.front(), halo_.back(), private_bytes_};
  }

 private:
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): one of the table of readers
  void version(Directive& line) {
    if (const std::string version = line.value("a version"); version != contract_version) {
      if (!is_digit(version[0]))
        fail(ErrorKind::kernel, "expected the version, 1, not '{}'", version);
      fail(ErrorKind::kernel, "this rasterproc reads kernels of version {}, not {}; upgrade it",
           contract_version, version);
    }
  }

  void about(Directive& line) {
    if (!info_.about.empty()) info_.about += '\n';
    info_.about += line.rest_as_text();
  }

  void input(Directive& line) {
    KernelInput input;
    input.name = new_name(line);
    input.missing_ok = line.take("missing_ok");
    input.help = line.help();
    info_.inputs.push_back(input);
  }

  void output(Directive& line) {
    KernelOutput output;
    output.name = line.name("a name");
    if (std::ranges::count(info_.outputs, output.name, &KernelOutput::name) > 0) {
      fail(ErrorKind::kernel, "'{}' is declared twice", output.name);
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
    if (line.take("unit_of")) {
      const std::string name = line.name("an input");
      const auto found = std::ranges::find(info_.inputs, name, &KernelInput::name);
      if (found == info_.inputs.end())
        fail(ErrorKind::kernel, "'{}' is not an input declared above", name);
      output.unit_of = found - info_.inputs.begin();
    }
    output.help = line.help();
    info_.outputs.push_back(output);
  }

  void param(Directive& line) {
    Parameter parameter;
    parameter.name = new_name(line);
    read_type(line, parameter);
    if (parameter.type == ParameterType::boolean) parameter.default_value = "false";
    if (line.take("=")) parameter.default_value = line.value("the default");
    const bool is_number =
        parameter.type != ParameterType::boolean && parameter.type != ParameterType::choice;
    if (is_number && line.take("in")) parameter.range = read_range(line);
    parameter.help = line.help();
    if (parameter.default_value) check_value(parameter, *parameter.default_value);
    info_.parameters.push_back(parameter);
  }

  void halo(Directive& line) {
    info_.halo = line.remaining_text();
    const std::vector<Tokens> parts = split_at_commas(line.rest());
    if (parts.empty() || parts.size() > 2) {
      fail(ErrorKind::kernel, "'halo' takes one expression, or two for x and y");
    }
    for (const Tokens part : parts) halo_.push_back({Expression(part), place_});
  }

  void edge(Directive& line) { info_.edge = parse_edge(line.name("an edge rule")); }

  void private_bytes(Directive& line) { private_bytes_ = {Expression(line.rest()), place_}; }

  /// Of an input or a parameter, which share the kernel's scope.
  [[nodiscard]] std::string new_name(Directive& line) const {
    std::string name = line.name("a name");
    if (name.starts_with("rp_") || name.starts_with("__") ||
        std::ranges::find(taken_names, name) != taken_names.end()) {
      fail(ErrorKind::kernel, "the name '{}' is reserved; choose another", name);
    }
    if (std::ranges::count(info_.inputs, name, &KernelInput::name) > 0 ||
        std::ranges::count(info_.parameters, name, &Parameter::name) > 0) {
      fail(ErrorKind::kernel, "'{}' is declared twice", name);
    }
    return name;
  }

  void check_names(const Formula& formula) const {
    std::vector<std::string> known = names_of(info_.parameters);
    for (const Parameter& parameter : info_.parameters) {
      for (const auto& constant : choice_constants(parameter)) known.push_back(constant.name);
    }
    for (const std::string& name : formula.expression.names()) {
      if (std::ranges::count(known, name) == 0) {
        fail(ErrorKind::kernel, "{}: '{}' is not a parameter; {}", formula.place, name,
             suggestion(name, known));
      }
    }
  }

  KernelInfo info_;
  std::vector<Formula> halo_;
  std::optional<Formula> private_bytes_;
  std::vector<std::string> seen_;
  std::string place_;
};

bool is_version_line(std::string_view line) {
  return line.starts_with(marker) && trimmed(line.substr(marker.size())).starts_with("rasterproc");
}

}  // namespace

std::optional<Header> parse_header(std::string_view text, const std::string& name) {
  std::vector<std::string_view> lines = split_lines(text);
  std::ranges::transform(lines, lines.begin(), trimmed);
  const auto place = [&](auto line) {
    return fmt::format("{}:{}", name, line - lines.begin() + 1);
  };

  // Without the version line, `//!` is how Doxygen writes a comment.
  const auto first = std::ranges::find_if(lines, is_version_line);
  if (first == lines.end()) return std::nullopt;
  if (!std::all_of(lines.begin(), first, [](std::string_view line) { return line.empty(); })) {
    fail(ErrorKind::kernel, "{}: '{}' must be the file's first line", place(first), *first);
  }

  HeaderParser parser(name);
  for (auto line = first; line != lines.end(); ++line) {
    if (!line->starts_with(marker)) continue;
    in_context(ErrorKind::kernel, place(line),
               [&] { parser.read(line->substr(marker.size()), place(line)); });
  }
  return parser.finish(place(first));
}

}  // namespace rasterproc
