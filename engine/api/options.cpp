#include <algorithm>
#include <functional>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {
namespace {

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

int parse_int(std::string_view text) {
  const std::int64_t number = parse_integer(text);
  if (!std::in_range<int>(number)) fail(ErrorKind::usage, "{} is too large", text);
  return static_cast<int>(number);
}

/// At least `least` of them, and at most `most`. `form` says so in words.
std::vector<int> parse_ints(std::string_view text, char separator, std::size_t least,
                            std::size_t most, std::string_view form) {
  const std::vector<std::string> words = split(text, separator);
  if (words.size() < least || words.size() > most)
    fail(ErrorKind::usage, "'{}' is not {}", text, form);
  std::vector<int> numbers(words.size());
  std::ranges::transform(words, numbers.begin(), parse_int);
  return numbers;
}

int parse_band(std::string_view text) {
  if (text == "all") return Input::all_bands;
  if (parse_int(text) < 0) fail(ErrorKind::usage, "bands are counted from 1");
  return parse_int(text);
}

Halo parse_halo(std::string_view text) {
  const std::vector<int> reach = parse_ints(text, ',', 1, 2, "N or N,M");
  return {reach.front(), reach.back()};
}

Size parse_tile(std::string_view text) {
  const std::vector<int> sides = parse_ints(text, 'x', 2, 2, "WxH, as in 1024x512");
  return {sides[0], sides[1]};
}

Rect parse_window(std::string_view text) {
  const std::vector<int> numbers = parse_ints(text, ',', 4, 4, "X,Y,W,H");
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

bool parse_flag(std::string_view text) {
  if (text != "true" && text != "false") fail(ErrorKind::usage, "'{}' is not true or false", text);
  return text == "true";
}

/// Nothing for "auto".
template <typename Enum>
std::optional<Enum> parse_either(std::string_view text, Enum a, Enum b) {
  if (text == to_string(a)) return a;
  if (text == to_string(b)) return b;
  if (text == "auto") return std::nullopt;
  fail(ErrorKind::usage, "'{}' is not auto, {} or {}", text, to_string(a), to_string(b));
}

void set_parameter(Step& step, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos)
    fail(ErrorKind::usage, "--param takes NAME=VALUE, not '{}'", setting);
  step.parameters[replaced(std::string(setting.substr(0, equals)), "-", "_")] =
      std::string(setting.substr(equals + 1));
}

void set_nodata(Output& output, std::string_view text) {
  output.nodata = text == "none" ? std::nullopt : std::optional(parse_nodata(text));
  output.mask = !output.nodata;
}

struct Setter {
  std::string_view name;
  std::function<void()> set;
};

void set_one_of(const std::vector<Setter>& setters, std::string_view name, std::string_view whose) {
  const auto found = std::ranges::find(setters, name, &Setter::name);
  if (found == setters.end())
    fail(ErrorKind::usage, "{} has no option '{}'; {}", whose, name,
         suggestion(name, names_of(setters)));
  in_context(ErrorKind::usage, fmt::format("--{}", name), found->set);
}

}  // namespace

void set_option(Input& input, std::string_view name, std::string_view value) {
  set_one_of({{"band", [&] { input.band = parse_band(value); }},
              {"src-nodata", [&] { input.nodata = parse_nodata(value); }},
              {"oo", [&] { input.open_options.emplace_back(value); }}},
             name, "an input");
}

void set_option(Step& step, std::string_view name, std::string_view value) {
  if (name == "param") return set_parameter(step, value);
  set_one_of({{"outputs", [&] { step.outputs = split(value, ','); }},
              {"edge", [&] { step.edge = parse_edge(value); }},
              {"halo", [&] { step.halo = parse_halo(value); }}},
             name, "a step");
}

void set_option(Output& output, std::string_view name, std::string_view value) {
  set_one_of({{"of", [&] { output.format = value; }},
              {"co", [&] { output.creation_options.emplace_back(value); }},
              {"ot", [&] { output.type = parse_pixel_type(value); }},
              {"nodata", [&] { set_nodata(output, value); }},
              {"compress", [&] { output.compress = parse_flag(value); }},
              {"overwrite", [&] { output.overwrite = parse_flag(value); }},
              {"preview", [&] { output.preview = value; }}},
             name, "an output");
}

void set_option(Job& job, std::string_view name, std::string_view value) {
  Resources& resources = job.resources;
  set_one_of(
      {{"window", [&] { job.window = parse_window(value); }},
       {"device-memory", [&] { resources.device_memory_bytes = parse_bytes(value); }},
       {"host-memory", [&] { resources.host_memory_bytes = parse_bytes(value); }},
       {"tile", [&] { resources.tile = parse_tile(value); }},
       {"threads", [&] { resources.threads = parse_int(value); }},
       {"storage",
        [&] { resources.storage = parse_either(value, Storage::image, Storage::buffer); }},
       {"precision",
        [&] { resources.precision = parse_either(value, Precision::float32, Precision::float64); }},
       {"check", [&] { job.check = parse_flag(value); }},
       {"resume", [&] { job.resume = parse_flag(value); }}},
      name, "a job");
}

}  // namespace rasterproc
