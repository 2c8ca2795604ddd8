#include "options/table.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "kernel/arguments.hpp"
#include "options/spelling.hpp"
#include "options/values.hpp"

namespace rasterproc {
namespace {

using Texts = std::vector<std::string>;

/// What an option decides, and with that the records that it goes into.
enum class Decides {
  computation,  ///< What is made of the inputs. It is in every record.
  data,         ///< Which cells are read, and how. It is in all but the provenance.
  /// The grid, the window or the precision. It is in job files, and the other records hold what it
  /// comes to, since several options or files can give the same.
  resolved,
  product,  ///< How the result is made or stored. A fingerprint holds the blocks' layout instead.
  running,  ///< Nothing of the result.
};

bool goes_into(Record record, Decides decides) {
  if (decides == Decides::computation) return true;
  if (decides == Decides::data) return record != Record::provenance;
  return (decides == Decides::resolved && record == Record::job_file) ||
         (decides == Decides::product && record == Record::identity);
}

template <typename Scope>
struct Access {
  Option::Setter<Scope> set;
  Texts (*get)(const Scope&);
};

struct OptionRow {
  OptionRow(const Option& argument) : option(argument) {}

  template <typename Scope>
  OptionRow(const Option& described, Decides what, Access<Scope> access)
      : option(described), decides(what), get(access.get) {
    option.set = access.set;
  }

  template <typename Scope>
  using Getter = Texts (*)(const Scope&);

  Option option;
  Decides decides = Decides::running;
  std::variant<std::monostate, Getter<Input>, Getter<Step>, Getter<Output>, Getter<Job>> get{};
};

template <typename Scope, typename Member>
Scope scope_of(Member Scope::*member);

Texts unless_empty(const std::string& text) { return text.empty() ? Texts() : Texts{text}; }

/// The option that is one member of its scope, or a member of that member.
template <auto Parse, auto Outer, auto... Inner>
constexpr Access<decltype(scope_of(Outer))> field{
    [](auto& to, std::string_view text) { ((to.*Outer).*....*Inner) = Parse(text); },
    [](const auto& from) { return unless_empty(option_text(((from.*Outer).*....*Inner))); }};

std::string_view as_it_is(std::string_view text) { return text; }

template <auto... Members>
constexpr auto verbatim = field<as_it_is, Members...>;

template <auto... Members>
constexpr auto flag = field<parse_flag, Members...>;

/// The option that may be given many times.
template <auto Member>
constexpr Access<decltype(scope_of(Member))> repeated{
    [](auto& to, std::string_view text) { (to.*Member).emplace_back(text); },
    [](const auto& from) { return from.*Member; }};

void set_band(Input& input, std::string_view text) {
  if (text != "all" && parse_int(text) < 0) fail(ErrorKind::usage, "bands are counted from 1");
  input.band = text == "all" ? Input::all_bands : parse_int(text);
  input.band_is_chosen = true;
}

Texts band_of(const Input& input) {
  if (input.band == Input::all_bands) return {"all"};
  return input.band != 1 || input.band_is_chosen ? Texts{std::to_string(input.band)} : Texts();
}

void set_parameter(Step& step, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) fail(ErrorKind::usage, "'{}' is not NAME=VALUE", setting);
  step.parameters[replaced(std::string(setting.substr(0, equals)), "-", "_")] =
      std::string(setting.substr(equals + 1));
}

Texts parameters_of(const Step& step) {
  Texts settings;
  for (const auto& [name, value] : step.parameters) settings.push_back(name + "=" + text_of(value));
  return settings;
}

NoData parse_source_nodata(std::string_view text) {
  return parse_nodata(text == "none" ? "nan" : text);
}

Texts true_ground_of(const Job& job) {
  return job.true_ground ? Texts{fmt::format("{}", *job.true_ground)} : Texts();
}

void set_nodata(Output& output, std::string_view text) {
  output.nodata = text == "none" ? std::nullopt : std::optional(parse_nodata(text));
  output.mask = !output.nodata;
}

Texts nodata_of(const Output& output) {
  return output.mask ? Texts{"none"} : unless_empty(option_text(output.nodata));
}

// Files that rasterproc has written are known by their provenance, so the rows that go into it must
// keep their order.
// clang-format off
const std::vector<OptionRow>& option_rows() {
  using enum Option::Group;
  using enum Option::Takes;
  using enum Decides;
  static const std::vector<OptionRow> rows{
    {{step, "kernel", one, "K", "A built-in's name, or a .cl file"}},
    {{step, "calc", one, "EXPRESSION", "Arithmetic on A, B, ... or names, as in '(A-B)/(A+B)'"}},
    {{step, "entry", one, "NAME", "The kernel function, in a file that has several", "entry"}},
    {{step, "halo", one, "N[,M]", "How many cells a kernel without a header reaches",
      "halo", "Step::halo"}, computation, field<parse_halo, &Step::halo>},
    {{step, "channels", one, "N", "How many bands a plain kernel's images hold: 1, 3 or 4",
      "channels", "Step::channels"}, computation, field<parse_int, &Step::channels>},
    {{step, "param", many, "NAME=VALUE", "A parameter of the kernel; --NAME VALUE does the same",
      "", "Step::parameters"}, computation, Access<Step>{set_parameter, parameters_of}},
    {{step, "edge", one, "RULE", "What lies outside the raster: nodata, clamp or mirror",
      "edge", "Step::edge"}, computation, field<parse_edge, &Step::edge>},
    {{step, "outputs", one, "A,B", "The kernel's outputs to write (default: the first)",
      "outputs", "Step::outputs"}, computation, field<parse_names, &Step::outputs>},
    {{step, "from", one, "NAME[,NAME...]", "The named inputs and results that the step takes",
      "inputs", "Step::from"}, computation, field<parse_names, &Step::from>},
    {{step, "as", one, "NAME", "Name the result; the next step starts from the inputs",
      "name", "Step::known_as"}, computation, verbatim<&Step::known_as>},
    {{step, "repeat", one, "N", "Run it N times, each on the outputs of the last",
      "repeat", "Step::repeat"}, computation, field<parse_int, &Step::repeat>},

    {{input, "band", one_per_input, "N[,N-N...]|all", "The band for each input of the kernel (default: 1)",
      "band", "Input::band"}, data, Access<Input>{set_band, band_of}},
    {{input, "src-nodata", one_per_input, "V[,V...]", "The value that is missing instead of the declared one, or none",
      "src_nodata", "Input::nodata"}, data, field<parse_source_nodata, &Input::nodata>},
    {{input, "src-crs", one_per_input, "CRS[,CRS...]", "The CRS that an input is in, if it has none or a wrong one",
      "src_crs", "Input::crs"}, data, verbatim<&Input::crs>},
    {{input, "oo", many, "KEY=VALUE", "An open option of GDAL",
      "open_options", "Input::open_options"}, data, repeated<&Input::open_options>},
    {{input, "name", one_per_input, "NAME[,NAME...]", "A name for each input; NAME=INPUT does the same",
      "name", "Input::known_as"}, data, verbatim<&Input::known_as>},
    {{input, "group", one, "PERIOD", "Run for each day, month, year, calendar_month or season",
      "group", "Job::group"}, computation, field<parse_grouping, &Job::group>},

    {{grid, "like", one, "FILE", "Compute on that raster's grid",
      "like", "GridRequest::like"}, resolved, verbatim<&Job::grid, &GridRequest::like>},
    {{grid, "dst-crs", one, "CRS", "Compute in another CRS, such as EPSG:3857",
      "dst_crs", "GridRequest::crs"}, data, verbatim<&Job::grid, &GridRequest::crs>},
    {{grid, "resolution", one, "X[,Y]|RULE", "The cell size, or the inputs' highest or lowest",
      "resolution", "GridRequest::resolution"}, data, field<parse_resolution, &Job::grid, &GridRequest::resolution>},
    {{grid, "extent", one, "RULE", "The inputs' intersection or union (default: the first's)",
      "extent", "GridRequest::extent"}, data, field<parse_coverage, &Job::grid, &GridRequest::extent>},
    {{grid, "resampling", one_per_input, "M[,M...]", "nearest, bilinear, cubic, average, mode, sum, min or max",
      "resampling", "Input::resampling"}, data, field<parse_resampling, &Input::resampling>},
    {{grid, "true-ground", nothing, "", "Take each cell's true size and north; =false takes the map's",
      "true_ground", "Job::true_ground"}, computation, Access<Job>{flag<&Job::true_ground>.set, true_ground_of}},
    {{grid, "bbox", one, "X0,Y0,X1,Y1", "Write only the cells in this box",
      "bbox", "Job::bbox"}, resolved, field<parse_box, &Job::bbox>},
    {{grid, "bbox-crs", one, "CRS", "The CRS of the box (default: the job's)",
      "bbox_crs", "Job::bbox_crs"}, resolved, verbatim<&Job::bbox_crs>},
    {{grid, "cutline", one, "FILE", "Write only the cells in that file's polygons",
      "cutline", "Job::cutline"}, resolved, verbatim<&Job::cutline>},
    {{grid, "window", one, "X,Y,W,H", "Compute only these cells",
      "window", "Job::window"}, resolved, field<parse_window, &Job::window>},

    {{output, "to", one, "FILE", "Write the steps so far; the next starts from the inputs"}},
    {{output, "of", one, "FORMAT", "A format of GDAL (default: by the extension)",
      "format", "Output::format"}, product, verbatim<&Output::format>},
    {{output, "co", many, "KEY=VALUE", "A creation option of GDAL",
      "creation_options", "Output::creation_options"}, product, repeated<&Output::creation_options>},
    {{output, "ot", one, "TYPE", "The pixel type, such as Byte, Int16 or Float32",
      "dtype", "Output::type"}, product, field<parse_pixel_type, &Output::type>},
    {{output, "nodata", one, "V|none", "The value for missing cells; none writes a mask",
      "nodata", "Output::nodata"}, product, Access<Output>{set_nodata, nodata_of}},
    {{output, "clamp", nothing, "", "Store a result beyond the type's range as the nearest end",
      "clamp", "Output::clamp"}, product, flag<&Output::clamp>},
    {{output, "compress", nothing, "", "ZSTD level 1, with the predictor that suits the type",
      "compress", "Output::compress"}, product, flag<&Output::compress>},
    {{output, "stats", nothing, "", "Store each band's statistics",
      "stats", "Output::stats"}, product, flag<&Output::stats>},
    {{output, "overwrite", nothing, "", "Replace an existing output",
      "overwrite", "Output::overwrite"}, running, flag<&Output::overwrite>},
    {{output, "resume", nothing, "", "Go on from where an interrupted job stopped",
      "resume", "Job::resume"}, running, flag<&Job::resume>},
    {{output, "preview", one, "FILE.png", "Also make a small picture of the result",
      "preview", "Output::preview"}, product, verbatim<&Output::preview>},
    {{output, "zoom", one, "MIN-MAX", "The zoom levels of web tiles (default: by the input)",
      "zoom", "Output::zooms"}, product, field<parse_zooms, &Output::zooms>},
    {{output, "encoding", one, "NAME", "Heights in web tiles: terrarium or mapbox",
      "encoding", "Output::encoding"}, product, field<parse_height_encoding, &Output::encoding>},
    {{output, "rough-overviews", nothing, "", "In a job file: let GDAL compute overviews from coarser inputs",
      "rough_overviews", "Output::rough_overviews"}, running, flag<&Output::rough_overviews>},

    {{resources, "device", one, "DEVICE", "auto (default), gpu, cpu, an index or part of a name", "device"}},
    {{resources, "device-memory", one, "SIZE", "A ceiling for the device, such as 64M or 1.5G",
      "device_memory", "Resources::device_memory_bytes"}, running, field<parse_bytes, &Job::resources, &Resources::device_memory_bytes>},
    {{resources, "host-memory", one, "SIZE", "A ceiling for the host (default: half of what is free)",
      "host_memory", "Resources::host_memory_bytes"}, running, field<parse_bytes, &Job::resources, &Resources::host_memory_bytes>},
    {{resources, "tile", one, "WxH", "The tile size (default: the fastest that fits)",
      "tile", "Resources::tile"}, running, field<parse_tile, &Job::resources, &Resources::tile>},
    {{resources, "threads", one, "N", "Threads for files and a CPU device (default: all)",
      "threads", "Resources::threads"}, running, field<parse_int, &Job::resources, &Resources::threads>},
    {{resources, "temp-dir", one, "FOLDER", "Where temporary data is stored (default: beside the output)",
      "temp_dir", "Job::temp_dir"}, running, verbatim<&Job::temp_dir>},
    {{resources, "storage", one, "KIND", "auto (default), image or buffer",
      "storage", "Resources::storage"}, product, field<parse_storage, &Job::resources, &Resources::storage>},
    {{resources, "precision", one, "KIND", "auto (default), single or double",
      "precision", "Resources::precision"}, resolved, field<parse_precision, &Job::resources, &Resources::precision>},

    {{information, "check", nothing, "", "Fail if a kernel reads past its halo or has seams (slower)",
      "check", "Job::check"}, product, flag<&Job::check>},
  };
  return rows;
}
// clang-format on

/// `whose` names the scope for a message.
template <typename Scope>
void set_by_name(Scope& target, std::string_view name, std::string_view value,
                 std::string_view whose) {
  // A C++ program that comes this way has spelt the option by its name, as a C program does.
  const Spelling spelling = current_spelling() == Spelling::cpp ? Spelling::c : current_spelling();
  std::vector<std::string> known;
  for (const Option& option : options()) {
    const auto* set = std::get_if<Option::Setter<Scope>>(&option.set);
    if (set == nullptr || known.emplace_back(option.name) != name) continue;
    const std::string prefix = respelled(fmt::format("`--{}`", name), spelling);
    return with_error_prefix(ErrorKind::usage, prefix, [&] { (*set)(target, value); });
  }
  fail(ErrorKind::usage, "{} has no option '{}'; {}", whose, name, suggestion(name, known));
}

}  // namespace

std::span<const Option> options() {
  static const std::vector<Option> all = [] {
    std::vector<Option> described;
    for (const OptionRow& row : option_rows()) described.push_back(row.option);
    return described;
  }();
  return all;
}

template <typename Scope>
std::vector<GivenOption> given_options(const Scope& scope, Record record) {
  std::vector<GivenOption> given;
  for (const OptionRow& row : option_rows()) {
    const auto* get = std::get_if<OptionRow::Getter<Scope>>(&row.get);
    if (get == nullptr || !goes_into(record, row.decides)) continue;
    if (Texts values = (*get)(scope); !values.empty())
      given.push_back({row.option, std::move(values)});
  }
  return given;
}

template std::vector<GivenOption> given_options(const Input&, Record);
template std::vector<GivenOption> given_options(const Step&, Record);
template std::vector<GivenOption> given_options(const Output&, Record);
template std::vector<GivenOption> given_options(const Job&, Record);

std::string quoted_for_a_shell(const std::string& text) {
  const auto is_plain = [](char c) {
    return is_name_character(c) || c == '.' || c == '-' || c == '=';
  };
  return std::ranges::all_of(text, is_plain) ? text : "'" + replaced(text, "'", R"('\'')") + "'";
}

std::string as_arguments(const std::vector<GivenOption>& given) {
  std::string words;
  for (const auto& [option, values] : given) {
    for (const std::string& value : values) {
      // The commas of a list need no quotes.
      Texts items = option.takes == Option::Takes::many ? Texts{value} : split(value, ',');
      std::ranges::transform(items, items.begin(), quoted_for_a_shell);
      words += fmt::format(" --{}", option.name);
      if (option.takes != Option::Takes::nothing) words += " " + join(items, ",");
      if (option.takes == Option::Takes::nothing && value == "false") words += "=false";
    }
  }
  return words;
}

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
