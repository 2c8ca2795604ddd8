#include "words.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "options.hpp"
#include "rasterproc/error.hpp"

namespace rasterproc::cli {
namespace {

/// CLI11, set up for our options and for those of a kernel, if it is known yet.
class Parser {
 public:
  explicit Parser(const std::optional<Kernel>& kernel) {
    app_.set_help_flag();
    app_.allow_extras();
    for (const Option& option : options) {
      add(option.name == "help" ? "-h,--help" : fmt::format("--{}", option.name), option.takes);
    }
    if (!kernel) return;
    for (const Parameter& parameter : kernel->info().parameters) {
      const std::string flag = flag_for(parameter);
      if (flag.empty()) continue;
      const bool is_bool = parameter.type == ParameterType::boolean;
      parameters_[add("--" + flag, is_bool ? Option::Takes::nothing : Option::Takes::one)] =
          parameter.name;
    }
  }

  void parse(const std::vector<std::string>& arguments) {
    try {
      app_.parse(std::vector(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
      throw Error(ErrorKind::usage, error.what());
    }
  }

  [[nodiscard]] std::vector<std::string> values(const std::string& flag) const {
    return app_.get_option(flag)->results();
  }

  [[nodiscard]] Words words() const {
    Words words;
    words.files = files();
    check_order();
    for (const CLI::Option* option : app_.get_options()) {
      if (option->count() == 0) continue;
      const std::string name = option->get_lnames().front();
      const auto* own = std::ranges::find(options, name, &Option::name);
      if (option->count() > 1 && (own == options.end() || own->takes == Option::Takes::one)) {
        throw Error(ErrorKind::usage, fmt::format("--{} is given more than once", name));
      }
      if (own == options.end()) {
        words.options["param"].push_back(parameters_.at(option) + "=" + option->results().front());
      } else if (own->takes != Option::Takes::nothing || is_set(*option)) {
        std::ranges::copy(option->results(), std::back_inserter(words.options[name]));
      }
    }
    return words;
  }

 private:
  CLI::Option* add(const std::string& names, Option::Takes takes) {
    if (takes == Option::Takes::nothing) return app_.add_flag(names);
    return app_.add_option(names)->type_name("value")->take_all();
  }

  static bool is_set(const CLI::Option& flag) {
    const std::string& value = flag.results().back();
    if (value == "true" || value == "false") return value == "true";
    throw Error(ErrorKind::usage, fmt::format("{} takes no value", flag.get_name()));
  }

  [[nodiscard]] std::vector<std::string> files() const {
    std::vector<std::string> words = app_.remaining();
    const auto end_of_options = std::ranges::find(words, "--");
    const auto unknown = std::find_if(words.begin(), end_of_options, [](const std::string& word) {
      return word.size() > 1 && word.starts_with('-');
    });
    if (unknown != end_of_options) refuse(unknown->substr(0, unknown->find('=')));
    if (end_of_options != words.end()) words.erase(end_of_options);
    return words;
  }

  [[noreturn]] void refuse(const std::string& flag) const {
    std::vector<std::string> known;
    for (const CLI::Option* option : app_.get_options()) known.push_back(option->get_name());
    const std::optional<std::string> nearest = nearest_name(flag, known);
    throw Error(ErrorKind::usage,
                fmt::format("unknown option {}; {}", flag,
                            nearest ? fmt::format("did you mean {}?", *nearest)
                                    : "see --help, and --kernel K --help for a kernel's options"));
  }

  void check_order() const {
    for (const CLI::Option* option : app_.parse_order()) {
      const std::string name = option->get_lnames().front();
      if (name == "kernel") return;
      const auto* own = std::ranges::find(options, name, &Option::name);
      if (own == options.end() || own->group == Option::Group::step) {
        throw Error(ErrorKind::usage,
                    fmt::format("--{} belongs after the --kernel that it is for", name));
      }
    }
  }

  CLI::App app_;
  std::map<const CLI::Option*, std::string> parameters_;
};

}  // namespace

Words sort_words(const std::vector<std::string>& arguments) {
  // Twice: which flags there are, and which of them take a value, depends on the kernel.
  Parser scout(std::nullopt);
  scout.parse(arguments);
  const std::vector<std::string> kernels = scout.values("--kernel");
  const std::vector<std::string> entries = scout.values("--entry");
  if (kernels.size() > 1) throw Error(ErrorKind::usage, "a job takes one --kernel");
  std::optional<Kernel> kernel;
  if (!kernels.empty()) kernel = Kernel::find(kernels[0], entries.empty() ? "" : entries[0]);

  Parser parser(kernel);
  parser.parse(arguments);
  Words words = parser.words();
  words.kernel = kernel;
  return words;
}

}  // namespace rasterproc::cli
