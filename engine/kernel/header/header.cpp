#include "kernel/header/header.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "kernel/header/directive.hpp"
#include "kernel/header/parameters.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view marker = "//!";
constexpr std::string_view contract_version = "1";

/// The names that the engine brings into scope, and the keywords that might pass for a name.
constexpr std::array reserved_names{
    "PIXEL", "PIXELS",    "SETUP",    "PIXEL_ARGS",  "HALO_X",     "HALO_Y",   "pixel",    "real",
    "real2", "cell_size", "position", "raster_size", "set_output", "bool",     "break",    "case",
    "char",  "const",     "constant", "continue",    "default",    "do",       "double",   "else",
    "enum",  "false",     "float",    "for",         "global",     "half",     "if",       "inline",
    "int",   "kernel",    "local",    "long",        "private",    "register", "restrict", "return",
    "short", "signed",    "static",   "struct",      "switch",     "true",     "uchar",    "uint",
    "union", "unsigned",  "void",     "while"};

bool is_version_line(std::string_view line) {
  return line.starts_with(marker) && trimmed(line.substr(marker.size())).starts_with("rasterproc");
}

class HeaderParser {
 public:
  /// Reads the file's `//!` lines. Returns false if the file has no header.
  bool read_file(const SourceText::File& file) {
    std::vector<std::string_view> lines = split_lines(file.text);
    std::ranges::transform(lines, lines.begin(), trimmed);
    const auto place = [&](auto line) {
      return fmt::format("{}:{}", file.name, line - lines.begin() + 1);
    };
    // Without the version line, `//!` is how Doxygen writes a comment.
    const auto first = std::ranges::find_if(lines, is_version_line);
    if (first == lines.end()) return false;
    if (!std::all_of(lines.begin(), first, [](std::string_view line) { return line.empty(); })) {
      fail(ErrorKind::kernel, "{}: '{}' must be the file's first line", place(first), *first);
    }
    file_end_ = file.end;
    if (first_place_.empty()) first_place_ = place(first);
    seen_.erase("rasterproc");
    seen_.erase("halo");
    for (auto line = first; line != lines.end(); ++line) {
      if (!line->starts_with(marker)) continue;
      place_ = place(line);
      with_error_prefix(ErrorKind::kernel, place_, [&] { read_line(line->substr(marker.size())); });
    }
    return true;
  }

  Header finish() {
    if (header_.halo.empty()) {
      fail(ErrorKind::kernel,
           "{}: the header has no 'halo' line; say how many cells the kernel reaches, even if 0",
           first_place_);
    }
    if (!header_.passes.empty() && (names_.contains("layer") || names_.contains("set_layer"))) {
      fail(ErrorKind::kernel, "{}: with a pass, the names 'layer' and 'set_layer' are reserved",
           header_.passes[0].halo[0].place);
    }
    std::vector<std::string> known = given_names();
    note_facts(known);
    for (const Header::Let& let : header_.lets) {
      check_names(let.value, known);
      known.push_back(let.name);
    }
    for (const Formula& formula : formulas_) check_names(formula, known);
    for (const Header::Use& use : header_.uses) {
      for (const auto& [parameter, value] : use.assignments) {
        if (!value.word()) check_names(value, known);  // a word may be the other kernel's choice
      }
    }
    for (const std::string& input : header_.peaks) {
      if (std::ranges::count(header_.levels, input, &Header::Levels::input) == 0)
        fail(ErrorKind::kernel, "{}: '{}' has peaks, and so needs levels", first_place_, input);
    }
    known.emplace_back("level");
    for (const Header::Levels& levels : header_.levels) {
      for (const Formula& formula : levels.halo) check_names(formula, known);
    }
    return std::move(header_);
  }

 private:
  /// The numbers that a formula may use before any `let`.
  std::vector<std::string> given_names() {
    std::vector<std::string> known;
    if (!names_.contains("pi")) known.emplace_back("pi");
    for (const KernelInput& input : header_.info.inputs) {
      if (input.is_stack) known.push_back(layers_name(input));
    }
    for (const Parameter& parameter : header_.info.parameters) {
      for (const std::string& name : numbers_of(parameter)) known.push_back(name);
      if (parameter.type != ParameterType::distance || !header_.takes_any_grid) continue;
      for (const char* suffix : distance_suffixes)
        declare(known.emplace_back(parameter.name + suffix));
    }
    return known;
  }

  /// Only a kernel that asks for a fact, such as the raster's size, depends on it.
  void note_facts(std::vector<std::string>& known) {
    for (const char* name : fact_names) {
      const auto has_it = [&](const Formula& formula) {
        return std::ranges::count(formula.expression.names(), name) > 0;
      };
      if (!names_.contains(name) &&
          (std::ranges::any_of(header_.lets, has_it, &Header::Let::value) ||
           std::ranges::any_of(formulas_, has_it)))
        header_.facts.insert(known.emplace_back(name));
    }
  }

  void read_line(std::string_view text) {
    struct Reader {
      std::string_view name;
      void (HeaderParser::*read)(Directive&);
      bool repeatable;
    };
    static constexpr std::array readers{
        Reader{"rasterproc", &HeaderParser::version, false},
        Reader{"about", &HeaderParser::about, true},
        Reader{"input", &HeaderParser::input, true},
        Reader{"output", &HeaderParser::output, true},
        Reader{"instead", &HeaderParser::instead, true},
        Reader{"picture", &HeaderParser::picture, false},
        Reader{"use", &HeaderParser::use, true},
        Reader{"class", &HeaderParser::output_class, true},
        Reader{"param", &HeaderParser::param, true},
        Reader{"halo", &HeaderParser::halo, false},
        Reader{"levels", &HeaderParser::levels, true},
        Reader{"peaks", &HeaderParser::peaks, true},
        Reader{"map_north", &HeaderParser::map_north, false},
        Reader{"place", &HeaderParser::place, false},
        Reader{"whole_raster", &HeaderParser::whole_raster, false},
        Reader{"ends_with", &HeaderParser::ends_with, false},
        Reader{"may_end_with", &HeaderParser::may_end_with, false},
        Reader{"measures_ground", &HeaderParser::measures_ground, false},
        Reader{"measure", &HeaderParser::measure, true},
        Reader{"any_grid", &HeaderParser::any_grid, true},
        Reader{"edge", &HeaderParser::edge, false},
        Reader{"private", &HeaderParser::private_bytes, false},
        Reader{"resample", &HeaderParser::resample, true},
        Reader{"isotropic", &HeaderParser::isotropic, false},
        Reader{"let", &HeaderParser::let, true},
        Reader{"default", &HeaderParser::default_let, true},
        Reader{"require", &HeaderParser::require, true},
        Reader{"warn", &HeaderParser::warn, true},
        Reader{"note", &HeaderParser::note, true},
        Reader{"table", &HeaderParser::table, true},
        Reader{"pass", &HeaderParser::pass, true}};

    Directive line(text);
    if (line.ended()) return;
    const std::string word = line.name("a directive");
    const auto reader = std::ranges::find(readers, word, &Reader::name);
    if (reader == readers.end()) {
      fail(ErrorKind::kernel, "unknown directive '{}'; {}", word,
           suggestion(word, names_of(readers)));
    }
    if (!seen_.insert(word).second && !reader->repeatable)
      fail(ErrorKind::kernel, "a second '{}' line", word);
    if (++lines_ > most_lines) fail(ErrorKind::kernel, "a header may have {} lines", most_lines);
    (this->*reader->read)(line);
    line.expect_end();
  }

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
    if (!header_.info.about.empty()) header_.info.about += '\n';
    header_.info.about += line.rest_as_text();
  }

  void input(Directive& line) {
    KernelInput input;
    input.name = new_name(line);
    input.is_stack = line.take("stack");
    if (input.is_stack) declare(layers_name(input));
    if (input.is_stack && line.take("at"))
      header_.times_of[header_.info.inputs.size()] = new_name(line);
    input.missing_ok = input.is_stack || line.take("missing_ok");
    if (input.missing_ok && !input.is_stack && line.take("if")) {
      input.missing_ok = false;
      header_.missing_ok_if.emplace(header_.info.inputs.size(), formula(line.formula()));
    }
    input.help = line.help();
    planes_.insert(input.name);
    header_.info.inputs.push_back(input);
  }

  void output(Directive& line) {
    if (header_.info.is_picture) fail(ErrorKind::kernel, "a picture has no other outputs");
    KernelOutput output = read_output(line, header_.info);
    const std::size_t index = header_.info.outputs.size();
    if (output.unit_of && line.take("if"))
      header_.has_unit_if.emplace(index, formula(line.formula()));
    if (line.take("classes_of"))
      header_.classes_of[index] = parameter_above(line, ParameterType::classes);
    if (line.take("labels")) header_.labels.insert(index);
    output.help = line.help();
    if (std::ranges::count(header_.info.outputs, output.name, &KernelOutput::name) > 0) {
      fail(ErrorKind::kernel, "'{}' is declared twice", output.name);
    }
    header_.info.outputs.push_back(std::move(output));
  }

  void instead(Directive& line) {
    const std::vector<KernelOutput>& outputs = header_.info.outputs;
    KernelOutput output = read_output(line, header_.info);
    const auto usual = std::ranges::find(outputs, output.name, &KernelOutput::name);
    if (usual == outputs.end())
      fail(ErrorKind::kernel, "'{}' is not an output declared above", output.name);
    line.expect("if");
    header_.other_outputs.push_back({static_cast<std::size_t>(usual - outputs.begin()),
                                     std::move(output), formula(line.formula())});
  }

  void picture(Directive& line) {
    if (!header_.info.outputs.empty()) fail(ErrorKind::kernel, "a picture has no other outputs");
    declare("rgba");
    header_.info.is_picture = true;
    for (const char* name : {"red", "green", "blue", "alpha"})
      header_.info.outputs.push_back({name, PixelType::uint8, 0, {}, {}, {}, {}, {}});
    header_.info.outputs[0].help = line.help();
  }

  void use(Directive& line) {
    Header::Use use{place_};
    do use.outputs.push_back(line.take("_") ? "_" : name_of_plane(line));
    while (line.take(","));
    line.expect("=");
    const std::optional<std::string> file = line.quoted();
    use.is_file = file.has_value();
    use.kernel = file ? *file : line.name("a built-in kernel, or a file in double quotes");
    const bool is_alias =
        use.outputs.size() == 1 && !line.is_before("(") && planes_.contains(use.kernel);
    for (const Tokens argument : is_alias ? std::vector<Tokens>() : line.arguments()) {
      if (argument.size() == 1 && planes_.contains(std::string(argument[0].text))) {
        use.inputs.emplace_back(argument[0].text);
      } else if (argument.size() > 1 && argument[1] == "=") {
        use.assignments.push_back(
            {std::string(argument[0].text), {Expression(argument.subspan(2)), place_}});
      } else {
        fail(ErrorKind::kernel, "an argument is an input declared above, or PARAMETER = VALUE");
      }
    }
    if (line.take("if")) use.condition = formula(line.formula());
    for (const std::string& name : use.outputs) {
      if (!planes_.insert(name).second && name != "_" && !use.condition)
        fail(ErrorKind::kernel, "'{}' is declared twice", name);
      if (use.condition) conditional_planes_.insert(name);
    }
    if (is_alias) return header_.aliases.push_back({use.outputs[0], use.kernel, use.condition});
    header_.uses.push_back(std::move(use));
  }

  /// Several uses with conditions may give the same name.
  std::string name_of_plane(Directive& line) {
    return conditional_planes_.contains(Directive(line).name("a name")) ? line.name("a name")
                                                                        : new_name(line);
  }

  /// Reads "of a, b", if that comes next.
  static std::vector<std::string> planes_listed(Directive& line) {
    std::vector<std::string> names;
    while (line.take(names.empty() ? "of" : ",")) names.push_back(line.name("a name"));
    return names;
  }

  /// Reads the name of a parameter of that type, which an earlier line has declared.
  std::string parameter_above(Directive& line, ParameterType type) const {
    const std::string name = line.name("a parameter");
    const auto found = std::ranges::find(header_.info.parameters, name, &Parameter::name);
    if (found != header_.info.parameters.end() && found->type == type) return found->name;
    fail(ErrorKind::kernel, "'{}' is not a parameter of the type {} declared above", name,
         to_string(type));
  }

  std::string any_parameter_above(Directive& line) const {
    std::string name = line.name("a parameter");
    if (std::ranges::count(header_.info.parameters, name, &Parameter::name) == 0)
      fail(ErrorKind::kernel, "this needs a parameter declared above, which '{}' is not", name);
    return name;
  }

  std::size_t input_above(Directive& line) const {
    const std::vector<KernelInput>& inputs = header_.info.inputs;
    const std::string name = line.name("an input");
    const auto found = std::ranges::find(inputs, name, &KernelInput::name);
    if (found == inputs.end()) fail(ErrorKind::kernel, "'{}' is not an input declared above", name);
    return static_cast<std::size_t>(found - inputs.begin());
  }

  void output_class(Directive& line) {
    if (header_.info.outputs.empty()) fail(ErrorKind::kernel, "a class belongs below its output");
    KernelOutput& output = header_.info.outputs.back();
    output.classes.push_back(read_class(line, output));
  }

  static void skip(Directive& line) { line.rest_as_text(); }

  /// Whether a file that includes this one has given the line's name a value.
  [[nodiscard]] bool is_overridden(Directive line) const {
    const auto let = std::ranges::find(header_.lets, line.name("a name"), &Header::Let::name);
    const auto file_of = [](const std::string& place) { return place.substr(0, place.rfind(':')); };
    return let != header_.lets.end() && file_of(let->value.place) != file_of(place_);
  }

  void param(Directive& line) {
    if (is_overridden(line)) return skip(line);
    std::string name = new_name(line);
    Parameter parameter = read_parameter(std::move(name), line);
    if (parameter.type == ParameterType::interval) {
      line.expect("of");
      header_.measured_on[parameter.name] = input_above(line);
    } else if (parameter.type == ParameterType::ramp) {
      line.expect("over");
      header_.spans[parameter.name] = parameter_above(line, ParameterType::interval);
    } else if (parameter.default_value && line.take("or")) {
      const std::string value = line.value("the other default");
      check_value(parameter, value);
      line.expect("with");
      header_.other_defaults.push_back({parameter.name, value, any_parameter_above(line)});
    }
    if (line.take("excludes")) {
      do header_.exclusions.emplace(parameter.name, any_parameter_above(line));
      while (line.take(","));
    }
    parameter.help = line.help();
    header_.info.parameters.push_back(parameter);
    if (parameter.type == ParameterType::day) declare(parameter.name + "_year");
    if (parameter.type == ParameterType::fallback) declare(parameter.name + "_keeps");
    if (parameter.type == ParameterType::area) declare(parameter.name + "_is_area");
    if (!is_table(parameter.type)) return;
    for (const std::string& side : numbers_of(parameter)) declare(side);
  }

  /// An included file's halo yields to that of a file that includes it.
  void halo(Directive& line) {
    if (!header_.halo.empty()) return skip(line);
    header_.info.halo = line.remaining_text();
    header_.halo = read_halo(line.formula());
  }

  void whole_raster(Directive& line) {
    header_.operands = line.is_before("of") ? planes_listed(line) : names_of(header_.info.inputs);
    header_.info.is_operation = true;
    header_.info.halo = "the whole raster";
    header_.halo = read_halo(tokenize("0"));
  }

  void ends_with(Directive& line) {
    header_.info.result = KernelResult::table;
    for (const KernelResult result :
         {KernelResult::table, KernelResult::features, KernelResult::coarser_cells}) {
      if (line.take(to_string(result))) header_.info.result = result;
    }
    header_.traced = planes_listed(line);
    header_.info.halo = "0";
    header_.halo = read_halo(tokenize("0"));
  }

  void may_end_with(Directive& line) {
    line.expect("features");
    header_.info.may_give_features = true;
    header_.traced = planes_listed(line);
  }

  void measures_ground(Directive& line) { header_.measures_ground_if = condition(line); }

  void measure(Directive& line) {
    std::string name = new_name(line);
    line.expect("=");
    const std::string function = line.name("a statistic");
    const std::optional<Statistic> statistic = statistic_of_function(function);
    if (!statistic)
      fail(ErrorKind::kernel,
           "'{}' is none of mean, sum, min, max, std, median, count and percentile", function);
    const std::vector<Tokens> arguments = line.arguments();
    const bool takes_percent = function.ends_with("percentile");
    if (arguments.size() != (takes_percent ? 2 : 1) || arguments[0].size() != 1 ||
        !planes_.contains(std::string(arguments[0][0].text)))
      fail(ErrorKind::kernel, "{} takes an input or a used output declared above{}", function,
           takes_percent ? ", and a percentage" : "");
    header_.measures.push_back(
        {std::move(name), *statistic, std::string(arguments[0][0].text),
         takes_percent ? std::optional(formula(arguments[1])) : std::nullopt});
  }

  void levels(Directive& line) {
    std::string input = line.name("an input");
    if (!planes_.contains(input) || names_.contains(input + "_layers"))
      fail(ErrorKind::kernel, "'{}' is not an input or a used output declared above, or is a stack",
           input);
    if (std::ranges::count(header_.levels, input, &Header::Levels::input) > 0)
      fail(ErrorKind::kernel, "'{}' has levels already", input);
    if (header_.levels.empty()) {
      declare("coarse");
      declare("steps_inside");
    }
    Formula count = formula(line.formula({"halo"}));
    line.expect("halo");
    header_.levels.push_back({std::move(input), std::move(count), read_halo(line.formula())});
    // finish() checks the halo's two formulas apart from the others, with `level` in scope.
    formulas_.erase(formulas_.end() - 2, formulas_.end());
  }

  void peaks(Directive& line) {
    if (header_.peaks.empty()) declare("peak");
    header_.peaks.insert(line.name("an input"));
  }

  void map_north(Directive& /*line*/) { header_.keeps_map_north = true; }

  void place(Directive& line) {
    for (const char* name : {"latitude", "longitude", "true_north", "map_x", "map_y"})
      declare(name);
    header_.knows_place_if = condition(line);
  }

  void any_grid(Directive& /*line*/) {
    if (!std::exchange(header_.takes_any_grid, true)) declare("cells_of");
  }

  void edge(Directive& line) { header_.info.edge = parse_edge(line.name("an edge rule")); }

  void private_bytes(Directive& line) { header_.private_bytes = formula(line.formula()); }

  void resample(Directive& line) {
    const bool is_mode = line.take("mode");
    if (!is_mode) line.expect("nearest");
    std::optional<Formula>& test = is_mode ? header_.takes_mode : header_.resamples_by_nearest;
    if (test) fail(ErrorKind::kernel, "a second 'resample' line");
    test = condition(line);
  }

  void isotropic(Directive& /*line*/) { header_.is_isotropic = true; }

  void let(Directive& line) {
    std::string name = new_name(line);
    const bool is_integer = line.take("int");
    if (!is_integer && !line.take("float"))
      fail(ErrorKind::kernel, "say whether '{}' is an int or a float", name);
    line.expect("=");
    header_.lets.push_back({std::move(name), is_integer, formula(line.formula())});
  }

  /// A `let` that yields to one of the same name in a file that includes this one.
  void default_let(Directive& line) { is_overridden(line) ? skip(line) : let(line); }

  Header::Remark remark(Directive& line, std::string_view word) {
    Header::Remark read{formula(line.formula()), line.help()};
    if (read.message.empty())
      fail(ErrorKind::kernel, "'{}' needs a message in double quotes", word);
    return read;
  }

  void require(Directive& line) { header_.requirements.push_back(remark(line, "require")); }
  void warn(Directive& line) { header_.warnings.push_back(remark(line, "warn")); }
  void note(Directive& line) { header_.notes.push_back(remark(line, "note")); }

  void table(Directive& line) {
    std::string name = new_name(line);
    std::string type = line.name("a type");
    if (type != "int" && type != "int2" && type != "real" && type != "real2") {
      fail(ErrorKind::kernel, "a table holds int, int2, real or real2, not '{}'", type);
    }
    line.expect("[");
    header_.tables.push_back({std::move(name), std::move(type), formula(line.formula({"]"}))});
    line.expect("]");
  }

  void pass(Directive& line) {
    // An included file's passes run first, so that the including file's passes can read them.
    const auto later = std::ranges::upper_bound(pass_file_ends_, file_end_);
    Header::Pass& pass =
        *header_.passes.emplace(header_.passes.begin() + (later - pass_file_ends_.begin()));
    pass_file_ends_.insert(later, file_end_);
    pass.name = new_name(line);
    if (line.take("layers")) {
      pass.layers = formula(line.formula({"halo"}));
    } else if (line.take("block")) {
      pass.block = {formula(line.formula({"scratch", "shared", "halo"}))};
      if (line.take("scratch"))
        pass.block->scratch_words = formula(line.formula({"shared", "halo"}));
      if (line.take("shared")) pass.block->shared_words = formula(line.formula({"halo"}));
    }
    line.expect("halo");
    pass.halo = read_halo(line.formula({"if"}));
    if (line.take("if")) pass.condition = formula(line.formula());
  }

  Formula formula(Tokens tokens) {
    return formulas_.emplace_back(Formula{Expression(tokens), place_});
  }

  /// Reads an "if" and its formula. Without them, the condition always holds.
  Formula condition(Directive& line) {
    return line.take("if") ? formula(line.formula()) : formula(tokenize("1"));
  }

  std::vector<Formula> read_halo(Tokens tokens) {
    const std::vector<Tokens> parts = split_at_commas(tokens);
    if (parts.empty() || parts.size() > 2)
      fail(ErrorKind::kernel, "'halo' takes one expression, or two for x and y");
    return {formula(parts.front()), formula(parts.back())};
  }

  /// Reads and declares a name in the kernel's scope, which all names but the outputs' share.
  std::string new_name(Directive& line) {
    std::string name = line.name("a name");
    if (name.starts_with("rp_") || name.starts_with("__") ||
        std::ranges::find(reserved_names, name) != reserved_names.end()) {
      fail(ErrorKind::kernel, "the name '{}' is reserved; choose another", name);
    }
    declare(name);
    return name;
  }

  void declare(const std::string& name) {
    if (!names_.insert(name).second) fail(ErrorKind::kernel, "'{}' is declared twice", name);
  }

  static void check_names(const Formula& formula, const std::vector<std::string>& known) {
    for (const std::string& name : formula.expression.names()) {
      if (std::ranges::count(known, name) == 0) {
        fail(ErrorKind::kernel, "{}: '{}' is not a parameter; {}", formula.place, name,
             suggestion(name, known));
      }
    }
  }

  static constexpr int most_lines = 2000;

  Header header_;
  std::vector<Formula> formulas_;
  std::set<std::string> seen_;  ///< The kinds of directive that have been read.
  std::set<std::string> names_;
  std::set<std::string> planes_;  ///< The names of inputs, and of the outputs of used kernels.
  std::set<std::string> conditional_planes_;
  std::vector<std::size_t> pass_file_ends_;  ///< The File::end of each pass's file.
  std::size_t file_end_ = 0;
  int lines_ = 0;
  std::string first_place_;
  std::string place_;
};

}  // namespace

std::optional<Header> parse_header(std::span<const SourceText::File> files) {
  HeaderParser parser;
  if (!parser.read_file(files.front())) return std::nullopt;
  std::set<std::string> read{files.front().name};
  for (const SourceText::File& file : files) {
    if (read.insert(file.name).second) parser.read_file(file);
  }
  return parser.finish();
}

}  // namespace rasterproc
