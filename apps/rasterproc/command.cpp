#include "command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "arguments.hpp"
#include "flags.hpp"
#include "paths.hpp"
#include "rasterproc/error.hpp"

namespace rasterproc::cli {
namespace {

[[noreturn]] void refuse(const std::string& message) { throw Error(ErrorKind::usage, message); }

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

/// The items of a list of bands, in which "6-8" stands for "6,7,8".
std::vector<std::string> bands_in(std::string_view list) {
  std::vector<std::string> bands;
  for (const std::string& item : split(list, ',')) {
    const char* const end = item.data() + item.size();
    std::uint16_t first = 0;
    std::uint16_t last = 0;
    const char* const dash = std::from_chars(item.data(), end, first).ptr;
    if (dash == item.data() || *dash != '-') {
      bands.push_back(item);
      continue;
    }
    if (std::from_chars(dash + 1, end, last).ptr != end || last < std::max<int>(first, 1))
      refuse(
          fmt::format("--band: '{}' is not a range from a band to a later one, as in 6-8", item));
    for (int band = first; band <= last; ++band) bands.push_back(std::to_string(band));
  }
  return bands;
}

/// The NAME of NAME=INPUT. Empty for a path that merely looks so, such as "year=2024/a.tif".
std::string name_in(const std::string& word) {
  const std::size_t end =
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  std::error_code unknown;
  const bool is_named = end != std::string::npos && word[end] == '=' &&
                        !std::filesystem::exists(*path_of(word).begin(), unknown);
  return is_named ? word.substr(0, end) : "";
}

class GivenOptions {
 public:
  explicit GivenOptions(const Options& options) : given_(options) {}

  [[nodiscard]] bool has(std::string_view name) const { return given_.contains(name); }

  [[nodiscard]] bool is_on(std::string_view flag) const { return text(flag) == "true"; }

  [[nodiscard]] std::vector<std::string> all(std::string_view name) const {
    return has(name) ? given_.find(name)->second : std::vector<std::string>();
  }

  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = {}) const {
    return has(name) ? all(name).front() : std::string(otherwise);
  }

  /// Sets every option that was given and applies to the target, which is the `index`th of `count`.
  template <typename Scope>
  void apply_to(Scope& target, std::size_t index = 0, std::size_t count = 1) const {
    for (const Option& option : options()) {
      if (!std::holds_alternative<Option::Setter<Scope>>(option.set)) continue;
      for (std::string value : all(option.name)) {
        if (option.takes == Option::Takes::one_per_input)
          value = value_for_input(option.name, index, count);
        set_option(target, option.name, value);
      }
    }
  }

  [[nodiscard]] std::vector<Input> inputs(const std::vector<std::string>& files) const {
    std::vector<Input> inputs(files.size() > 1 ? files.size() : items_of("band").size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::string& word = files[files.size() == 1 ? 0 : i];
      inputs[i].known_as = name_in(word);
      inputs[i].from = word.substr(inputs[i].known_as.empty() ? 0 : inputs[i].known_as.size() + 1);
      apply_to(inputs[i], i, inputs.size());
    }
    return inputs;
  }

  [[nodiscard]] Step step(const Kernel& kernel) const {
    Step step{kernel};
    for (const std::string& setting : all("param")) {
      const std::size_t before = step.parameters.size();
      set_option(step, "param", setting);
      if (step.parameters.size() > before) continue;
      refuse(fmt::format("the parameter '{}' is given more than once",
                         setting.substr(0, setting.find('='))));
    }
    apply_to(step);
    return step;
  }

 private:
  /// The commas of WKT or a PROJ string make no list.
  [[nodiscard]] std::vector<std::string> items_of(std::string_view name) const {
    const std::string list = text(name);
    if (name == "src-crs" && list.find_first_of("[={") != std::string::npos) return {list};
    return name == "band" ? bands_in(list) : split(list, ',');
  }

  /// One input's value from a list with commas. A single value serves every input.
  [[nodiscard]] std::string value_for_input(std::string_view name, std::size_t input,
                                            std::size_t inputs) const {
    const std::vector<std::string> values = items_of(name);
    if (values.size() != 1 && values.size() != inputs) {
      refuse(fmt::format("--{} has {} values for {} input{}", name, values.size(), inputs,
                         inputs > 1             ? "s"
                         : name == "src-nodata" ? "; write decimals with a point"
                                                : ""));
    }
    return values[values.size() == 1 ? 0 : input];
  }

  const Options& given_;
};

/// A chain's own output options, and the shared ones that it does not override.
Options output_options(const ParsedArguments& parsed, const ParsedArguments::Chain& chain) {
  Options merged = parsed.options;
  if (&chain != &parsed.chains.front()) merged.erase("preview");
  for (const auto& [name, values] : chain.options) {
    const bool is_own_to_give =
        !merged.contains(name) || (chain.options.contains("to") && name != "preview");
    const Option& option = *std::ranges::find(options(), name, &Option::name);
    if (!is_own_to_give && option.takes == Option::Takes::one)
      refuse(fmt::format("--{} is given more than once", name));
    if (name != "co") merged.erase(name);
    merged[name].insert(merged[name].end(), values.begin(), values.end());
  }
  return merged;
}

/// Takes the output's name from the end of `files`, unless the chains have their own.
std::string positional_output(const ParsedArguments& parsed, std::vector<std::string>& files) {
  const GivenOptions given(parsed.options);
  if (parsed.chains.front().options.contains("to")) {
    if (!parsed.chains.back().options.contains("to"))
      refuse("the last steps have no --to for their result");
    if (files.empty()) refuse("give an input file");
    return {};
  }
  // There is nothing to lose in explaining a job whose output has no name yet.
  const std::vector<ParsedArguments::Step>& steps = parsed.chains[0].steps;
  const std::size_t inputs =
      given.has("band") || steps.empty() ? 1 : steps[0].kernel.info().inputs.size();
  const bool ends_with_input = !files.empty() && !name_in(files.back()).empty() &&
                               files.size() > 1 && !name_in(files[files.size() - 2]).empty();
  if (given.is_on("explain") && (files.size() == inputs || files.size() == 1 || ends_with_input))
    return !steps.empty() && steps.back().kernel.info().gives_rows() ? "output.gpkg" : "output.tif";
  if (files.size() < 2 || ends_with_input) refuse("give an input file and an output file");
  std::string output = files.back();
  files.pop_back();
  return output;
}

/// Throws if a line without a step is more likely unfinished than meant as a copy.
void check_is_a_copy(const ParsedArguments& parsed) {
  const std::vector<std::string>& files = parsed.files;
  if (files.size() < (GivenOptions(parsed.options).is_on("explain") ? 1U : 2U)) {
    refuse(
        "say what to compute, as in: rasterproc --kernel slope dem.tif out.tif; or to copy cells, "
        "give an input file and an output file");
  }
  std::error_code unknown;
  // Parsing every built-in kernel takes time, so that is left out for what looks like a path.
  if (files[0].find_first_of("./:=@") != std::string::npos ||
      std::filesystem::exists(path_of(files[0]), unknown))
    return;
  for (const Kernel& kernel : Kernel::built_ins()) {
    if (kernel.info().name == files[0])
      refuse(fmt::format("there is no file {0}; for the kernel, write --kernel {0}", files[0]));
  }
}

Job job_from(ParsedArguments parsed) {
  if (parsed.chains.empty()) {
    check_is_a_copy(parsed);
    parsed.chains.emplace_back();
  }
  std::vector<std::string> files = parsed.files;
  const std::string output = positional_output(parsed, files);

  const GivenOptions given(parsed.options);
  Job job{given.inputs(files), {}};
  for (const ParsedArguments::Chain& chain : parsed.chains) {
    const Options merged = output_options(parsed, chain);
    const GivenOptions own(merged);
    own.apply_to(job);
    Output& target = job.chains.emplace_back().output;
    target.to = own.text("to", output);
    own.apply_to(target);
    for (const ParsedArguments::Step& step : chain.steps)
      job.chains.back().steps.push_back(GivenOptions(step.options).step(step.kernel));
  }
  job.keeps_unfinished = true;
  return job;
}

}  // namespace

Command parse_command(const std::vector<std::string>& arguments) {
  const ScopedSpelling spelling(Spelling::command_line);
  const ParsedArguments parsed = parse_arguments(arguments);
  const GivenOptions given(parsed.options);
  Command command;
  if (!parsed.chains.empty()) command.kernel = parsed.chains.back().steps.back().kernel;
  command.device = given.text("device", "auto");
  for (const auto& [option, set] : program_options()) {
    const bool is_flag = option.takes == Option::Takes::nothing;
    if (is_flag ? given.is_on(option.name) : given.has(option.name))
      set(command, given.text(option.name));
  }
  if (!command.kernel_folder.empty() && command.action != Command::Action::list_kernels)
    refuse("--kernel-dir is for --list-kernels; to run a kernel file, give its path to --kernel");
  if (command.action == Command::Action::run || command.action == Command::Action::explain) {
    if (command.json)
      refuse("--json is for the lists and --self-test; for a job, give --report FILE.json");
    command.job = job_from(parsed);
    for (const Chain& chain : command.job->chains) {
      if (command.writes_events && chain.output.name() == "-")
        refuse("the events and the table cannot both go to standard output");
    }
  }
  return command;
}

}  // namespace rasterproc::cli
