#include "command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arguments.hpp"
#include "options.hpp"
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

class Reader {
 public:
  explicit Reader(const Options& given) : options_(given) {}

  [[nodiscard]] bool has(std::string_view name) const { return options_.contains(name); }

  [[nodiscard]] std::vector<std::string> all(std::string_view name) const {
    return has(name) ? options_.find(name)->second : std::vector<std::string>();
  }

  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = {}) const {
    return has(name) ? all(name).front() : std::string(otherwise);
  }

  /// Sets those of the options that were given.
  template <typename Target>
  void set(Target& target, std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      const bool is_flag =
          std::ranges::find(options, name, &Option::name)->takes == Option::Takes::nothing;
      for (const std::string& value : all(name)) set_option(target, name, is_flag ? "true" : value);
    }
  }

  [[nodiscard]] std::vector<Input> inputs(const std::vector<std::string>& files) const {
    std::vector<Input> inputs(files.size() > 1 ? files.size() : split(text("band"), ',').size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i].from = files[files.size() == 1 ? 0 : i];
      set(inputs[i], {"oo"});
      for (const std::string_view name : {"band", "src-nodata"}) {
        if (has(name)) set_option(inputs[i], name, value_for_input(name, i, inputs.size()));
      }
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
    set(step, {"outputs", "edge", "halo"});
    return step;
  }

  [[nodiscard]] Output output(const std::string& path) const {
    Output output{path};
    set(output, {"of", "co", "ot", "nodata", "compress", "overwrite", "preview"});
    return output;
  }

 private:
  /// From a list with commas. One value serves every input.
  [[nodiscard]] std::string value_for_input(std::string_view name, std::size_t input,
                                            std::size_t inputs) const {
    const std::vector<std::string> values = split(text(name), ',');
    if (values.size() != 1 && values.size() != inputs) {
      refuse(fmt::format("--{} has {} values for {} input{}", name, values.size(), inputs,
                         inputs == 1 ? "; write decimals with a point" : "s"));
    }
    return values[values.size() == 1 ? 0 : input];
  }

  const Options& options_;
};

/// A chain's own output options, and those for all that it does not override.
Options output_options(const ParsedArguments& parsed, const ParsedArguments::Chain& chain) {
  Options merged = parsed.options;
  if (&chain != &parsed.chains.front()) merged.erase("preview");
  for (const std::string& name : chain.declined) merged.erase(name);
  for (const auto& [name, values] : chain.options) {
    const bool is_own_to_give =
        !merged.contains(name) || (chain.options.contains("to") && name != "preview");
    if (!is_own_to_give && name != "co" && !values[0].empty())
      refuse(fmt::format("--{} is given more than once", name));
    if (name != "co") merged.erase(name);
    merged[name].insert(merged[name].end(), values.begin(), values.end());
  }
  return merged;
}

/// Takes the output's name from the end of `files`, unless the chains have their own.
std::string positional_output(const ParsedArguments& parsed, std::vector<std::string>& files) {
  const Reader reader(parsed.options);
  if (parsed.chains.front().options.contains("to")) {
    if (!parsed.chains.back().options.contains("to"))
      refuse("the last steps have no --to for their result");
    if (files.empty()) refuse("give an input file");
    return {};
  }
  // There is nothing to lose in explaining a job whose output has no name yet.
  const std::size_t inputs =
      reader.has("band") ? 1 : parsed.chains[0].steps[0].kernel.info().inputs.size();
  if (reader.has("explain") && files.size() == inputs) return "output.tif";
  if (files.size() < 2) refuse("give an input file and an output file");
  std::string output = files.back();
  files.pop_back();
  return output;
}

Job job_from(const ParsedArguments& parsed) {
  if (parsed.chains.empty())
    refuse("say what to compute, as in: rasterproc --kernel slope dem.tif out.tif");
  std::vector<std::string> files = parsed.files;
  const std::string output = positional_output(parsed, files);

  const Reader reader(parsed.options);
  Job job{reader.inputs(files), {}};
  for (const ParsedArguments::Chain& chain : parsed.chains) {
    const Options own = output_options(parsed, chain);
    job.resume = job.resume || own.contains("resume");
    job.chains.push_back({{}, Reader(own).output(Reader(own).text("to", output))});
    for (const ParsedArguments::Step& step : chain.steps)
      job.chains.back().steps.push_back(Reader(step.options).step(step.kernel));
  }
  reader.set(job, {"window", "device-memory", "host-memory", "tile", "threads", "storage",
                   "precision", "check"});
  job.keeps_unfinished = true;
  return job;
}

}  // namespace

Command parse_command(const std::vector<std::string>& arguments) {
  using enum Command::Action;
  const ParsedArguments parsed = parse_arguments(arguments);
  const Reader reader(parsed.options);
  Command command;
  if (!parsed.chains.empty()) command.kernel = parsed.chains.back().steps.back().kernel;
  command.device = reader.text("device", "auto");
  command.report_path = reader.text("report");
  command.json = reader.has("json");
  command.quiet = reader.has("quiet");
  if (reader.has("help")) {
    command.action = help;
  } else if (reader.has("version")) {
    command.action = version;
  } else if (reader.has("list-kernels")) {
    command.action = list_kernels;
  } else if (reader.has("list-devices")) {
    command.action = list_devices;
  } else {
    if (command.json) refuse("--json is for the lists; for a job, give --report FILE.json");
    command.action = reader.has("explain") ? explain : run;
    command.job = job_from(parsed);
  }
  return command;
}

}  // namespace rasterproc::cli
