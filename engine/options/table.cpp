// The one table of options, and the parsers of their values. A new option is a new row.

#include <algorithm>
#include <array>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "options/spelling.hpp"

namespace rasterproc {
namespace {

int parse_int(std::string_view text) {
  const std::int64_t number = parse_integer(text);
  if (!std::in_range<int>(number)) fail(ErrorKind::usage, "{} is too large", text);
  return static_cast<int>(number);
}

/// A list of `least` to `most` integers. `form` describes it for a message.
std::vector<int> parse_ints(std::string_view text, char separator, std::size_t least,
                            std::size_t most, std::string_view form) {
  const std::vector<std::string> words = split(text, separator);
  if (words.size() < least || words.size() > most)
    fail(ErrorKind::usage, "'{}' is not {}", text, form);
  std::vector<int> numbers(words.size());
  std::ranges::transform(words, numbers.begin(), parse_int);
  return numbers;
}

void set_band(Input& input, std::string_view text) {
  if (text != "all" && parse_int(text) < 0) fail(ErrorKind::usage, "bands are counted from 1");
  input.band = text == "all" ? Input::all_bands : parse_int(text);
  input.band_is_chosen = true;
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

std::vector<double> parse_numbers(std::string_view text, std::size_t least, std::size_t most,
                                  std::string_view form) {
  const std::vector<std::string> words = split(text, ',');
  if (words.size() < least || words.size() > most || !std::ranges::all_of(words, is_number))
    fail(ErrorKind::usage, "'{}' is not {}, with a point for decimals", text, form);
  std::vector<double> numbers(words.size());
  std::ranges::transform(words, numbers.begin(), parse_number);
  return numbers;
}

BoundingBox parse_box(std::string_view text) {
  const std::vector<double> numbers = parse_numbers(text, 4, 4, "XMIN,YMIN,XMAX,YMAX");
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

Resolution parse_resolution(std::string_view text) {
  if (lower_case(text) == "highest") return {Resolution::Rule::highest};
  if (lower_case(text) == "lowest") return {Resolution::Rule::lowest};
  const std::vector<double> sides =
      parse_numbers(text, 1, 2, "highest, lowest, or X or X,Y in the unit of the CRS");
  if (!(sides.front() > 0 && sides.back() > 0))
    fail(ErrorKind::usage, "'{}' is not a size above 0; write decimals with a point", text);
  return {Resolution::Rule::given, sides.front(), sides.back()};
}

Coverage parse_coverage(std::string_view text) {
  if (lower_case(text) == "intersection") return Coverage::intersection;
  if (lower_case(text) == "union") return Coverage::union_of_all;
  fail(ErrorKind::usage, "'{}' is not intersection or union; for coordinates, give `--bbox`", text);
}

bool parse_flag(std::string_view text) {
  if (text != "true" && text != "false") fail(ErrorKind::usage, "'{}' is not true or false", text);
  return text == "true";
}

/// One of two values by its name, or nothing for "auto".
template <typename Enum>
std::optional<Enum> parse_either(std::string_view text, Enum a, Enum b) {
  if (text == to_string(a)) return a;
  if (text == to_string(b)) return b;
  if (text == "auto") return std::nullopt;
  fail(ErrorKind::usage, "'{}' is not auto, {} or {}", text, to_string(a), to_string(b));
}

void set_parameter(Step& step, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) fail(ErrorKind::usage, "'{}' is not NAME=VALUE", setting);
  step.parameters[replaced(std::string(setting.substr(0, equals)), "-", "_")] =
      std::string(setting.substr(equals + 1));
}

void set_nodata(Output& output, std::string_view text) {
  output.nodata = text == "none" ? std::nullopt : std::optional(parse_nodata(text));
  output.mask = !output.nodata;
}

// clang-format off
constexpr auto option_table = [] {
  using enum Option::Group;
  using enum Option::Takes;
  using Text = std::string_view;
  return std::to_array<Option>({
    {step, "kernel", one, "K", "A built-in's name, or a .cl file"},
    {step, "calc", one, "EXPRESSION", "Arithmetic on A, B, ... or names, as in '(A-B)/(A+B)'"},
    {step, "param", many, "NAME=VALUE", "A parameter of the kernel; --NAME VALUE does the same",
     "", "Step::parameters", set_parameter},
    {step, "outputs", one, "A,B", "The kernel's outputs to write (default: the first)",
     "outputs", "Step::outputs", [](Step& to, Text text) { to.outputs = split(text, ','); }},
    {step, "edge", one, "RULE", "What lies outside the raster: nodata, clamp or mirror",
     "edge", "Step::edge", [](Step& to, Text text) { to.edge = parse_edge(text); }},
    {step, "halo", one, "N[,M]", "How many cells a kernel without a header reaches",
     "halo", "Step::halo", [](Step& to, Text text) { to.halo = parse_halo(text); }},
    {step, "channels", one, "N", "How many bands a plain kernel's images hold: 1, 3 or 4",
     "channels", "Step::channels", [](Step& to, Text text) { to.channels = parse_int(text); }, true},
    {step, "as", one, "NAME", "Name the result; the next step starts from the inputs",
     "name", "Step::known_as", [](Step& to, Text text) { to.known_as = text; }, true},
    {step, "from", one, "NAME[,NAME...]", "The named inputs and results that the step takes",
     "inputs", "Step::from", [](Step& to, Text text) { to.from = split(text, ','); }, true},
    {step, "entry", one, "NAME", "The kernel function, in a file that has several", "entry"},

    {input, "band", one_per_input, "N[,N...]|all", "The band for each input of the kernel (default: 1)",
     "band", "Input::band", set_band},
    {input, "src-nodata", one_per_input, "V[,V...]", "The value that is missing, instead of the declared one",
     "src_nodata", "Input::nodata", [](Input& to, Text text) { to.nodata = parse_nodata(text); }},
    {input, "oo", many, "KEY=VALUE", "An open option of GDAL",
     "open_options", "Input::open_options", [](Input& to, Text text) { to.open_options.emplace_back(text); }},
    {input, "name", one_per_input, "NAME[,NAME...]", "A name for each input; NAME=INPUT does the same",
     "name", "Input::known_as", [](Input& to, Text text) { to.known_as = text; }, true},

    {grid, "like", one, "FILE", "Compute on that raster's grid",
     "like", "GridRequest::like", [](Job& to, Text text) { to.grid.like = text; }, true},
    {grid, "dst-crs", one, "CRS", "Compute in another CRS, such as EPSG:3857",
     "dst_crs", "GridRequest::crs", [](Job& to, Text text) { to.grid.crs = text; }, true},
    {grid, "resolution", one, "X[,Y]|RULE", "The cell size, or the inputs' highest or lowest",
     "resolution", "GridRequest::resolution", [](Job& to, Text text) { to.grid.resolution = parse_resolution(text); }, true},
    {grid, "extent", one, "RULE", "The inputs' intersection or union (default: the first's)",
     "extent", "GridRequest::extent", [](Job& to, Text text) { to.grid.extent = parse_coverage(text); }, true},
    {grid, "resampling", one_per_input, "M[,M...]", "nearest, bilinear, cubic, average or mode",
     "resampling", "Input::resampling", [](Input& to, Text text) { to.resampling = parse_resampling(text); }, true},
    {grid, "true-ground", nothing, "", "Take each cell's true size and north, not the projection's",
     "true_ground", "Job::true_ground", [](Job& to, Text text) { to.true_ground = parse_flag(text); }, true},
    {grid, "bbox", one, "X0,Y0,X1,Y1", "Write only the cells in this box",
     "bbox", "Job::bbox", [](Job& to, Text text) { to.bbox = parse_box(text); }, true},
    {grid, "bbox-crs", one, "CRS", "The CRS of the box (default: the job's)",
     "bbox_crs", "Job::bbox_crs", [](Job& to, Text text) { to.bbox_crs = text; }, true},
    {grid, "cutline", one, "FILE", "Write only the cells in that file's polygons",
     "cutline", "Job::cutline", [](Job& to, Text text) { to.cutline = text; }, true},
    {grid, "window", one, "X,Y,W,H", "Compute only these cells",
     "window", "Job::window", [](Job& to, Text text) { to.window = parse_window(text); }},

    {output, "to", one, "FILE", "Write the steps so far; the next starts from the inputs"},
    {output, "of", one, "FORMAT", "A format of GDAL (default: by the extension)",
     "format", "Output::format", [](Output& to, Text text) { to.format = text; }},
    {output, "co", many, "KEY=VALUE", "A creation option of GDAL",
     "creation_options", "Output::creation_options", [](Output& to, Text text) { to.creation_options.emplace_back(text); }},
    {output, "ot", one, "TYPE", "The pixel type, such as Byte, Int16 or Float32",
     "dtype", "Output::type", [](Output& to, Text text) { to.type = parse_pixel_type(text); }},
    {output, "nodata", one, "V|none", "The value for missing cells; none writes a mask",
     "nodata", "Output::nodata", set_nodata},
    {output, "compress", nothing, "", "ZSTD level 1, with the predictor that suits the type",
     "compress", "Output::compress", [](Output& to, Text text) { to.compress = parse_flag(text); }},
    {output, "stats", nothing, "", "Store each band's statistics",
     "stats", "Output::stats", [](Output& to, Text text) { to.stats = parse_flag(text); }, true},
    {output, "overwrite", nothing, "", "Replace an existing output",
     "overwrite", "Output::overwrite", [](Output& to, Text text) { to.overwrite = parse_flag(text); }},
    {output, "resume", nothing, "", "Go on from where an interrupted job stopped",
     "resume", "Job::resume", [](Job& to, Text text) { to.resume = parse_flag(text); }},
    {output, "preview", one, "FILE.png", "Also make a small picture of the result",
     "preview", "Output::preview", [](Output& to, Text text) { to.preview = text; }},

    {resources, "device", one, "DEVICE", "auto (default), gpu, cpu, an index or part of a name", "device"},
    {resources, "device-memory", one, "SIZE", "A ceiling for the device, such as 64M or 1.5G",
     "device_memory", "Resources::device_memory_bytes", [](Job& to, Text text) { to.resources.device_memory_bytes = parse_bytes(text); }},
    {resources, "host-memory", one, "SIZE", "A ceiling for the host (default: half of what is free)",
     "host_memory", "Resources::host_memory_bytes", [](Job& to, Text text) { to.resources.host_memory_bytes = parse_bytes(text); }},
    {resources, "tile", one, "WxH", "The tile size (default: the fastest that fits)",
     "tile", "Resources::tile", [](Job& to, Text text) { to.resources.tile = parse_tile(text); }},
    {resources, "threads", one, "N", "Threads for files and a CPU device (default: all)",
     "threads", "Resources::threads", [](Job& to, Text text) { to.resources.threads = parse_int(text); }},
    {resources, "temp-dir", one, "FOLDER", "Where temporary data is stored (default: beside the output)",
     "temp_dir", "Job::temp_dir", [](Job& to, Text text) { to.temp_dir = text; }, true},
    {resources, "storage", one, "KIND", "auto (default), image or buffer",
     "storage", "Resources::storage", [](Job& to, Text text) { to.resources.storage = parse_either(text, Storage::image, Storage::buffer); }},
    {resources, "precision", one, "KIND", "auto (default), single or double",
     "precision", "Resources::precision", [](Job& to, Text text) { to.resources.precision = parse_either(text, Precision::float32, Precision::float64); }},

    {information, "check", nothing, "", "Fail if a kernel reads past its halo or has seams (slower)",
     "check", "Job::check", [](Job& to, Text text) { to.check = parse_flag(text); }},
  });
}();
// clang-format on

/// `whose` names the scope for a message.
template <typename Scope>
void set_by_name(Scope& target, std::string_view name, std::string_view value,
                 std::string_view whose) {
  // A C++ program that comes this way has spelt the option by its name, as a C program does.
  const Spelling spelling = current_spelling() == Spelling::cpp ? Spelling::c : current_spelling();
  std::vector<std::string> known;
  for (const Option& option : option_table) {
    const auto* set = std::get_if<Option::Setter<Scope>>(&option.set);
    if (set == nullptr || known.emplace_back(option.name) != name) continue;
    const std::string prefix = respelled(fmt::format("`--{}`", name), spelling);
    return with_error_prefix(ErrorKind::usage, prefix, [&] { (*set)(target, value); });
  }
  fail(ErrorKind::usage, "{} has no option '{}'; {}", whose, name, suggestion(name, known));
}

}  // namespace

std::span<const Option> options() { return option_table; }

void set_option(Input& input, std::string_view name, std::string_view value) {
  set_by_name(input, name, value, "an input");
}

void set_option(Step& step, std::string_view name, std::string_view value) {
  set_by_name(step, name, value, "a step");
}

void set_option(Output& output, std::string_view name, std::string_view value) {
  set_by_name(output, name, value, "an output");
}

void set_option(Job& job, std::string_view name, std::string_view value) {
  set_by_name(job, name, value, "a job");
}

}  // namespace rasterproc
