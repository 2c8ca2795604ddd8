#include "command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "rasterproc/error.hpp"
#include "words.hpp"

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

template <typename Parse>
auto parse_list(std::string_view text, char separator, const Parse& parse) {
  std::vector<decltype(parse(text))> values;
  for (const std::string& part : split(text, separator)) values.push_back(parse(part));
  return values;
}

int parse_int(std::string_view text) {
  const std::int64_t number = parse_integer(text);
  if (!std::in_range<int>(number)) refuse(fmt::format("{} is too large", text));
  return static_cast<int>(number);
}

std::vector<int> parse_bands(std::string_view text) {
  if (text == "all") return {Input::all_bands};
  std::vector<int> bands = parse_list(text, ',', parse_int);
  if (std::ranges::min(bands) < 0) refuse("bands are counted from 1");
  return bands;
}

Halo parse_halo(std::string_view text) {
  const std::vector<int> reach = parse_list(text, ',', parse_int);
  if (reach.size() > 2) refuse(fmt::format("'{}' is not N or N,M", text));
  return {reach.front(), reach.back()};
}

Size parse_tile(std::string_view text) {
  if (std::ranges::count(text, 'x') != 1)
    refuse(fmt::format("'{}' is not WxH, as in 1024x512", text));
  const std::vector<int> sides = parse_list(text, 'x', parse_int);
  return {sides[0], sides[1]};
}

Rect parse_window(std::string_view text) {
  const std::vector<int> numbers = parse_list(text, ',', parse_int);
  if (numbers.size() != 4) refuse(fmt::format("'{}' is not X,Y,W,H", text));
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

/// Nothing for "auto".
template <typename Enum>
std::optional<Enum> parse_either(std::string_view text, Enum a, Enum b) {
  if (text == to_string(a)) return a;
  if (text == to_string(b)) return b;
  if (text == "auto") return std::nullopt;
  refuse(fmt::format("'{}' is not auto, {} or {}", text, to_string(a), to_string(b)));
}

class Reader {
 public:
  explicit Reader(const Options& options) : options_(options) {}

  [[nodiscard]] bool has(std::string_view name) const { return options_.contains(name); }

  [[nodiscard]] std::vector<std::string> all(std::string_view name) const {
    return has(name) ? options_.find(name)->second : std::vector<std::string>();
  }

  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = {}) const {
    return has(name) ? all(name).front() : std::string(otherwise);
  }

  /// Sets `target` if the option was given.
  template <typename Target, typename Parse>
  void read(std::string_view name, Target& target, const Parse& parse) const {
    try {
      if (has(name)) target = parse(text(name));
    } catch (const Error& error) {
      refuse(fmt::format("--{}: {}", name, error.what()));
    }
  }

  [[nodiscard]] std::vector<Input> inputs(const std::vector<std::string>& files) const {
    std::vector<int> bands{1};
    read("band", bands, parse_bands);
    std::vector<NoData> nodata;
    read("src-nodata", nodata,
         [](std::string_view list) { return parse_list(list, ',', parse_nodata); });

    const std::size_t count = files.size() > 1 ? files.size() : bands.size();
    // One value serves every input.
    const auto for_input = [count](const auto& values, std::size_t i, std::string_view name) {
      if (values.size() != 1 && values.size() != count) {
        refuse(fmt::format("--{} has {} values for {} input{}", name, values.size(), count,
                           count == 1 ? "; write decimals with a point" : "s"));
      }
      return values[values.size() == 1 ? 0 : i];
    };
    std::vector<Input> inputs;
    for (std::size_t i = 0; i < count; ++i) {
      inputs.push_back({files[files.size() == 1 ? 0 : i], for_input(bands, i, "band")});
      if (!nodata.empty()) inputs.back().nodata = for_input(nodata, i, "src-nodata");
      inputs.back().open_options = all("oo");
    }
    return inputs;
  }

  [[nodiscard]] Step step(const Kernel& kernel) const {
    Step step{kernel};
    for (const std::string& setting : all("param")) {
      const std::size_t equals = setting.find('=');
      if (equals == std::string::npos)
        refuse(fmt::format("--param takes NAME=VALUE, not '{}'", setting));
      std::string name = setting.substr(0, equals);
      std::ranges::replace(name, '-', '_');
      if (!step.parameters.emplace(name, setting.substr(equals + 1)).second) {
        refuse(fmt::format("the parameter '{}' is given more than once", name));
      }
    }
    read("outputs", step.outputs, [](std::string_view list) { return split(list, ','); });
    read("edge", step.edge, parse_edge);
    read("halo", step.halo, parse_halo);
    return step;
  }

  [[nodiscard]] Output output(const std::string& path) const {
    Output output{path, text("of"), all("co")};
    read("ot", output.type, parse_pixel_type);
    output.mask = text("nodata") == "none";
    if (!output.mask) read("nodata", output.nodata, parse_nodata);
    output.overwrite = has("overwrite");
    output.compress = has("compress");
    output.preview = text("preview");
    return output;
  }

  [[nodiscard]] Resources resources() const {
    Resources resources;
    read("device-memory", resources.device_memory_bytes, parse_bytes);
    read("host-memory", resources.host_memory_bytes, parse_bytes);
    read("tile", resources.tile, parse_tile);
    read("threads", resources.threads, parse_int);
    read("storage", resources.storage,
         [](std::string_view kind) { return parse_either(kind, Storage::image, Storage::buffer); });
    read("precision", resources.precision, [](std::string_view kind) {
      return parse_either(kind, Precision::float32, Precision::float64);
    });
    return resources;
  }

 private:
  const Options& options_;
};

/// A chain's own output options, and those for all that it does not override.
Options output_options(const Words& words, const Words::Chain& chain) {
  Options merged = words.options;
  if (&chain != &words.chains.front()) merged.erase("preview");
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
std::string positional_output(const Words& words, std::vector<std::string>& files) {
  const Reader reader(words.options);
  if (words.chains.front().options.contains("to")) {
    if (!words.chains.back().options.contains("to"))
      refuse("the last steps have no --to for their result");
    if (files.empty()) refuse("give an input file");
    return {};
  }
  // There is nothing to lose in explaining a job whose output has no name yet.
  const std::size_t inputs =
      reader.has("band") ? 1 : words.chains[0].steps[0].kernel.info().inputs.size();
  if (reader.has("explain") && files.size() == inputs) return "output.tif";
  if (files.size() < 2) refuse("give an input file and an output file");
  std::string output = files.back();
  files.pop_back();
  return output;
}

Job job_from(const Words& words) {
  if (words.chains.empty())
    refuse("say what to compute, as in: rasterproc --kernel slope dem.tif out.tif");
  std::vector<std::string> files = words.files;
  const std::string output = positional_output(words, files);

  const Reader reader(words.options);
  Job job{reader.inputs(files), {}};
  for (const Words::Chain& chain : words.chains) {
    const Options options = output_options(words, chain);
    job.resume = job.resume || options.contains("resume");
    job.chains.push_back({{}, Reader(options).output(Reader(options).text("to", output))});
    for (const Words::Step& step : chain.steps)
      job.chains.back().steps.push_back(Reader(step.options).step(step.kernel));
  }
  reader.read("window", job.window, parse_window);
  job.resources = reader.resources();
  job.check = reader.has("check");
  job.keeps_unfinished = true;
  return job;
}

}  // namespace

Command parse_command(const std::vector<std::string>& arguments) {
  using enum Command::Action;
  const Words words = sort_words(arguments);
  const Reader reader(words.options);
  Command command;
  if (!words.chains.empty()) command.kernel = words.chains.back().steps.back().kernel;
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
    command.job = job_from(words);
  }
  return command;
}

}  // namespace rasterproc::cli
