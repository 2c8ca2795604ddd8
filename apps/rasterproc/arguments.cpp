#include "arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "flags.hpp"
#include "rasterproc/error.hpp"

namespace rasterproc::cli {
namespace {

[[noreturn]] void refuse_arguments(const std::string& message) {
  throw Error(ErrorKind::usage, message);
}

/// One word of the form "--name" or "--name=value".
struct Flag {
  explicit Flag(const std::string& word) : written(word.substr(0, word.find('='))) {
    if (written.starts_with("--")) name = written.substr(2);
    if (word == "-h") name = "help";
    if (written.size() < word.size()) value = word.substr(written.size() + 1);
  }

  std::string written;
  std::string name;
  std::optional<std::string> value;
};

/// The parser is our own, because each kernel on the line changes which flags there are.
class ArgumentParser {
 public:
  explicit ArgumentParser(std::span<const std::string> arguments) : rest_(arguments) {}

  ParsedArguments run() {
    while (!rest_.empty() && rest_[0] != "--") {
      const std::string& word = next();
      if (word.size() > 1 && word.starts_with('-')) {
        take(Flag(word));
      } else {
        parsed_.files.push_back(word);
      }
    }
    if (!rest_.empty()) parsed_.files.insert(parsed_.files.end(), rest_.begin() + 1, rest_.end());
    // Output options before the first step or after the last --to apply to every chain.
    for (const auto& [option, value] : between_chains_) add(parsed_.options, *option, value);
    return std::move(parsed_);
  }

 private:
  const std::string& next() { return std::exchange(rest_, rest_.subspan(1))[0]; }

  [[nodiscard]] bool in_a_chain() const {
    return !parsed_.chains.empty() && !parsed_.chains.back().options.contains("to");
  }

  std::string value_of(const Flag& flag) {
    if (flag.value) return *flag.value;
    if (rest_.empty()) refuse_arguments(fmt::format("{} needs a value", flag.written));
    return next();
  }

  [[nodiscard]] bool is_of_a_parameter(const Flag& flag) const {
    return in_a_chain() &&
           std::ranges::count(parsed_.chains.back().steps.back().kernel.info().parameters,
                              flag.name, flag_for) > 0;
  }

  void take(const Flag& flag) {
    const auto option = std::ranges::find(all_options(), flag.name, &Option::name);
    if (option == all_options().end() || is_of_a_parameter(flag)) return take_parameter(flag);
    if (option->takes != Option::Takes::nothing) return take_option(*option, value_of(flag));
    const std::string value = flag.value.value_or("true");
    if (value != "true" && value != "false")
      refuse_arguments(fmt::format("{} is true or false, and not '{}'", flag.written, value));
    take_option(*option, value);
  }

  void take_option(const Option& option, const std::string& value) {
    if (option.name == "kernel") return begin_step(Kernel::find(value, coming_entry()));
    if (option.name == "calc") return begin_step(Kernel::from_expression(value));
    if (option.group == Option::Group::step || option.name == "to") {
      if (!in_a_chain())
        refuse_arguments(
            fmt::format("--{} belongs after the --kernel that it is for", option.name));
      ParsedArguments::Chain& chain = parsed_.chains.back();
      return add(option.name == "to" ? chain.options : chain.steps.back().options, option, value);
    }
    if (option.group != Option::Group::output) return add(parsed_.options, option, value);
    if (in_a_chain()) return add(parsed_.chains.back().options, option, value);
    if (parsed_.chains.empty()) return add(parsed_.options, option, value);
    between_chains_.emplace_back(&option, value);
  }

  static void add(Options& to, const Option& option, const std::string& value) {
    std::vector<std::string>& values = to[std::string(option.name)];
    if (option.takes == Option::Takes::nothing) values.clear();  // the last one counts
    if (!values.empty() &&
        (option.takes == Option::Takes::one || option.takes == Option::Takes::one_per_input)) {
      refuse_arguments(fmt::format("--{} is given more than once", option.name));
    }
    values.push_back(value);
  }

  void begin_step(const Kernel& kernel) {
    if (!in_a_chain()) parsed_.chains.emplace_back();
    parsed_.chains.back().steps.push_back({kernel});
    if (between_chains_.empty()) return;
    refuse_arguments(
        fmt::format("--{} stands between two chains; put it before the --to that it is for",
                    between_chains_[0].first->name));
  }

  /// Looks ahead for this step's --entry, which is needed to load the kernel and learn its flags.
  [[nodiscard]] std::string coming_entry() const {
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      const Flag flag(rest_[i]);
      if (flag.name == "kernel" || flag.name == "calc") break;
      if (flag.name == "entry")
        return flag.value.value_or(i + 1 < rest_.size() ? rest_[i + 1] : "");
    }
    return {};
  }

  void take_parameter(const Flag& flag) {
    std::vector<std::string> known;
    known.reserve(all_options().size());
    for (const Option& option : all_options()) known.push_back(fmt::format("--{}", option.name));
    if (!in_a_chain()) {
      const auto nearest = nearest_name(flag.written, known);
      refuse_arguments(
          nearest ? fmt::format("unknown option {}; did you mean {}?", flag.written, *nearest)
                  : fmt::format("unknown option {}; one of a kernel's belongs after the "
                                "--kernel that it is for",
                                flag.written));
    }
    ParsedArguments::Step& step = parsed_.chains.back().steps.back();
    for (const Parameter& parameter : step.kernel.info().parameters) {
      if (flag_for(parameter).empty()) continue;
      known.push_back("--" + flag_for(parameter));
      if (known.back() != flag.written) continue;
      const bool is_bare = parameter.type == ParameterType::boolean && !flag.value;
      return step.options["param"].push_back(parameter.name + "=" +
                                             (is_bare ? "true" : value_of(flag)));
    }
    const auto nearest = nearest_name(flag.written, known);
    refuse_arguments(fmt::format("unknown option {}; {}", flag.written,
                                 nearest
                                     ? fmt::format("did you mean {}?", *nearest)
                                     : "see --help, and --kernel K --help for a kernel's options"));
  }

  std::span<const std::string> rest_;
  ParsedArguments parsed_;
  std::vector<std::pair<const Option*, std::string>> between_chains_;
};

}  // namespace

ParsedArguments parse_arguments(const std::vector<std::string>& arguments) {
  return ArgumentParser(arguments).run();
}

}  // namespace rasterproc::cli
