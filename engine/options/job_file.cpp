#include "options/job_file.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/location.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/gdal/lookups.hpp"
#include "kernel/arguments.hpp"
#include "kernel/tables/sheet.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;
using JobJson = nlohmann::ordered_json;

constexpr std::string_view format_name = "rasterproc job";
constexpr std::string_view extension = ".rasterproc";
constexpr int format_version = 1;
constexpr const char* trust_option = "RASTERPROC_ENABLE_KERNEL_FILES";

/// Applies `change` to the local path in a name, which may be a list's, or stand in GDAL's syntax
/// for a subdataset or an archive. A relative one starts from `folder`.
std::string with_path_changed(const std::string& name, const Location& folder,
                              const std::function<Location(const Location&)>& change) {
  if (name.starts_with('@')) return "@" + change(name.substr(1)).text();
  const std::vector<Location> files = files_in_name(name, folder);
  if (files.empty() || files[0] == folder / name)
    return Location(name).is_local() ? change(name).text() : name;
  const bool is_as_written = name.find(files[0].text()) != std::string::npos;
  const Location inner =
      is_as_written ? files[0] : Location(files[0].path().lexically_relative(folder));
  return replaced(name, inner.text(), change(inner).text());
}

/// Writes a job's options under the names that set_option() reads.
class JobWriter {
 public:
  explicit JobWriter(const std::string& path)
      : folder_(fs::absolute(Location(path)).parent_path()) {}

  [[nodiscard]] JobJson describe(const Job& job) const {
    JobJson json{{"format", format_name}, {"version", format_version}};
    for (const Input& input : job.inputs) json["inputs"].push_back(describe(input));
    for (const Step& step : job.chains[0].steps) json["steps"].push_back(describe(step));
    JobJson& options = json["options"] = JobJson::object();
    if (const auto& w = job.window)
      options["window"] = fmt::format("{},{},{},{}", w->x, w->y, w->width, w->height);
    if (const auto& b = job.bbox)
      options["bbox"] = fmt::format("{},{},{},{}", b->x_min, b->y_min, b->x_max, b->y_max);
    if (!job.bbox_crs.empty()) options["bbox-crs"] = job.bbox_crs;
    if (!job.cutline.empty()) options["cutline"] = relative(job.cutline);
    if (!job.grid.like.empty()) options["like"] = relative(job.grid.like);
    if (!job.grid.crs.empty()) options["dst-crs"] = job.grid.crs;
    if (const auto& resolution = job.grid.resolution) options["resolution"] = describe(*resolution);
    if (job.grid.extent)
      options["extent"] = job.grid.extent == Coverage::intersection ? "intersection" : "union";
    if (job.true_ground) options["true-ground"] = true;
    if (job.resources.precision) options["precision"] = to_string(*job.resources.precision);
    return json;
  }

 private:
  [[nodiscard]] std::string relative(const std::string& name) const {
    return with_path_changed(name, {}, [this](const Location& path) -> Location {
      // Only folders are resolved: a file that is a link keeps the name by which it has side-cars.
      Location whole = fs::absolute(path);
      if (folder_.is_virtual_file()) return whole;
      return (whole.parent_path().resolved() / whole.filename())
          .path()
          .lexically_proximate(folder_.resolved());
    });
  }

  static std::string describe(const Resolution& resolution) {
    if (resolution.rule == Resolution::Rule::given)
      return fmt::format("{},{}", resolution.x, resolution.y);
    return resolution.rule == Resolution::Rule::highest ? "highest" : "lowest";
  }

  [[nodiscard]] JobJson describe(const Input& input) const {
    if (!std::holds_alternative<std::string>(input.from) || Location(input.name()).is_stream())
      fail(ErrorKind::usage, "a job file holds the paths of its inputs, and {} has none",
           input.name());
    JobJson json{{"path", relative(input.name())}};
    if (!input.known_as.empty()) json["name"] = input.known_as;
    if (input.band != 1 || input.band_is_chosen)
      json["band"] = input.band == Input::all_bands ? "all" : std::to_string(input.band);
    if (input.nodata) json["src-nodata"] = nodata_text(input.nodata);
    if (!input.open_options.empty()) json["oo"] = input.open_options;
    if (input.resampling) json["resampling"] = to_string(*input.resampling);
    return json;
  }

  [[nodiscard]] JobJson describe(const KernelFile& file) const {
    if (file.is_expression()) return {{"calc", file.info.about}};
    if (file.is_built_in()) return {{"kernel", file.info.name}};
    const SourceText::File& own = file.source.files()[0];
    JobJson json =
        own.is_on_disk ? JobJson{{"file", relative(own.name)}} : JobJson{{"source", own.text}};
    if (file.plain) json["entry"] = file.plain->entry;
    return json;
  }

  [[nodiscard]] JobJson describe(const Step& step) const {
    JobJson json = describe(*file_of(step.kernel));
    for (const Parameter& parameter : step.kernel.info().parameters) {
      if (!step.parameters.contains(parameter.name)) continue;
      const std::string text = text_of(step.parameters.at(parameter.name));
      const bool is_file = is_table(parameter.type) && is_table_file(text);
      json[is_file ? "tables" : "parameters"][parameter.name] = is_file ? relative(text) : text;
    }
    if (!step.outputs.empty()) json["outputs"] = join(step.outputs, ",");
    if (step.edge) json["edge"] = to_string(*step.edge);
    if (step.halo) json["halo"] = fmt::format("{},{}", step.halo->x, step.halo->y);
    if (step.channels) json["channels"] = std::to_string(*step.channels);
    if (!step.from.empty()) json["from"] = join(step.from, ",");
    if (!step.known_as.empty()) json["as"] = step.known_as;
    return json;
  }

  Location folder_;
};

class JobReader {
 public:
  explicit JobReader(const std::string& path) : folder_(Location(path).parent_path()) {}

  [[nodiscard]] Job read(const JobJson& json) const {
    if (!json.is_object() || json.value("format", "") != format_name)
      fail(ErrorKind::input, "it is not a job of rasterproc");
    if (json.at("version") != format_version)
      fail(ErrorKind::input, "this rasterproc reads job files of version {}, not {}; upgrade it",
           format_version, json.at("version").dump());
    Job job{{}, {{}}};
    for (JobJson item : json.at("inputs")) {
      Input input{resolved(take(item, "path"))};
      set_all(item, input);
      job.inputs.push_back(std::move(input));
    }
    for (const JobJson& item : json.at("steps")) job.chains[0].steps.push_back(step_from(item));
    if (job.inputs.empty() || job.chains[0].steps.empty())
      fail(ErrorKind::input, "it lacks an input or a step");
    JobJson options = json.value("options", JobJson::object());
    for (const char* name : {"cutline", "like"}) {
      if (options.contains(name)) options[name] = resolved(options[name]);
    }
    set_all(options, job);
    return job;
  }

 private:
  static std::string text_in(const JobJson& value) {
    return value.is_string() ? value.get<std::string>() : value.dump();
  }

  static std::string take(JobJson& item, const char* key) {
    std::string text = item.at(key);
    item.erase(key);
    return text;
  }

  static void set_all(const JobJson& options, auto& target) {
    for (const auto& [name, values] : options.items()) {
      for (const JobJson& value : values) set_option(target, name, text_in(value));
    }
  }

  [[nodiscard]] std::string resolved(const std::string& name) const {
    return with_path_changed(name, folder_,
                             [this](const Location& path) { return folder_ / path; });
  }

  [[nodiscard]] Kernel take_kernel(JobJson& item) const {
    if (item.contains("calc")) return Kernel::from_expression(take(item, "calc"));
    if (item.contains("kernel")) {
      const std::string name = take(item, "kernel");
      if (is_name(name)) return Kernel::find(name);
      fail(ErrorKind::input, "'{}' is not a built-in kernel", name);
    }
    // On a CPU, a kernel can do whatever the process can.
    if (!is_option_on(trust_option)) {
      fail(ErrorKind::input,
           "it runs a kernel that is not built in; if you trust the file, set {}=YES",
           trust_option);
    }
    const std::string entry = item.contains("entry") ? take(item, "entry") : "";
    if (item.contains("source")) return Kernel::from_source(take(item, "source"), "kernel", entry);
    return Kernel::from_file(Location(resolved(take(item, "file"))), entry);
  }

  [[nodiscard]] Step step_from(JobJson item) const {
    Step step{take_kernel(item)};
    for (const std::string key : {"parameters", "tables"}) {
      const JobJson values = item.value(key, JobJson::object());
      for (const auto& [name, value] : values.items())
        step.parameters[name] = key == "tables" ? resolved(value) : text_in(value);
      item.erase(key);
    }
    set_all(item, step);
    return step;
  }

  Location folder_;
};

}  // namespace

bool is_job_file(const std::string& path) {
  return lower_case(path).ends_with(extension) && !is_raster(path);
}

bool is_job_file(const Output& output) {
  return lower_case(output.name()).ends_with(extension) && output.format.empty();
}

std::string job_file_text(const Job& job, const std::string& path) {
  const Output& output = job.chains[0].output;
  if (job.chains.size() > 1)
    fail(ErrorKind::usage, "{} holds a job with one output, so it must be the only one", path);
  if (!output.creation_options.empty() || output.type || output.nodata || output.mask ||
      output.compress || output.stats || !output.preview.empty()) {
    fail(ErrorKind::usage,
         "{} holds a job and no cells, so it takes no options for an output; give those to the job "
         "that reads it",
         path);
  }
  try {
    return JobWriter(path).describe(job).dump(2) + "\n";
  } catch (const JobJson::type_error&) {
    fail(ErrorKind::usage, "{} is JSON, which cannot hold a path or a text that is not UTF-8",
         path);
  }
}

Job read_job_file(const std::string& path) {
  const std::string text = read_text_file(path);
  return with_error_prefix(ErrorKind::input, "cannot open " + path, [&] {
    try {
      Job job = JobReader(path).read(JobJson::parse(text));
      job.chains[0].output.to = path;
      return job;
    } catch (const JobJson::exception& error) {
      const std::string_view reason = error.what();
      fail(ErrorKind::input, "it is not a job of rasterproc:{}",
           reason.substr(reason.find(']') + 1));
    }
  });
}

}  // namespace rasterproc
