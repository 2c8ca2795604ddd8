#include "options/job_file.hpp"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/location.hpp"
#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/gdal/lookups.hpp"
#include "io/vector/feature_name.hpp"
#include "kernel/arguments.hpp"
#include "kernel/source/embedded.hpp"
#include "options/table.hpp"
#include "options/table_files.hpp"

namespace rasterproc {
namespace {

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
  if (const std::string path = FeatureName(name).path; path != name)
    return with_path_changed(path, folder, change) + name.substr(path.size());
  if (point_in_name(name)) return name;
  const std::vector<Location> files = files_in_name(name, folder);
  if (files.empty() || files[0] == folder / name)
    return Location(name).is_local() ? change(name).text() : name;
  const bool is_as_written = name.find(files[0].text()) != std::string::npos;
  const Location inner = is_as_written ? files[0] : files[0].lexically_proximate(folder);
  return replaced(name, inner.text(), change(inner).text());
}

/// Writes a job's options under the names that set_option() reads.
class JobWriter {
 public:
  explicit JobWriter(const std::string& path) : folder_(Location(path).absolute().parent_path()) {}

  [[nodiscard]] JobJson describe(const Job& job) const {
    JobJson json{{"format", format_name}, {"version", format_version}};
    for (const Input& input : job.inputs) json["inputs"].push_back(describe(input));
    json["steps"] = JobJson::array();
    for (const Step& step : job.chains[0].steps) json["steps"].push_back(describe(step));
    json["options"] = with_options(JobJson::object(), job);
    if (job.chains[0].output.rough_overviews) json["overviews"] = true;
    return json;
  }

 private:
  [[nodiscard]] std::string relative(const std::string& name) const {
    return with_path_changed(name, {}, [this](const Location& path) -> Location {
      // Only folders are resolved: a file that is a link keeps the name by which it has side-cars.
      Location whole = path.absolute();
      if (folder_.is_virtual_file()) return whole;
      return (whole.parent_path().resolved() / whole.filename())
          .lexically_proximate(folder_.resolved());
    });
  }

  [[nodiscard]] JobJson with_options(JobJson json, const auto& scope) const {
    for (const GivenOption& given : given_options(scope, Record::job_file)) {
      JobJson& value = json[std::string(given.option.name)];
      value = given.names_a_file() ? relative(given.values[0]) : given.values[0];
      if (given.option.takes == Option::Takes::nothing) value = given.values[0] == "true";
      if (given.option.takes == Option::Takes::many) value = given.values;
    }
    return json;
  }

  [[nodiscard]] JobJson describe(const Input& input) const {
    if (!std::holds_alternative<std::string>(input.from) || Location(input.name()).is_stream())
      fail(ErrorKind::usage, "a job file holds the paths of its inputs, and {} has none",
           input.name());
    return with_options({{"path", relative(input.name())}}, input);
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

  [[nodiscard]] JobJson describe(Step step) const {
    JobJson json = describe(*file_of(step.kernel));
    for (const Parameter& parameter : step.kernel.info().parameters) {
      if (!step.parameters.contains(parameter.name)) continue;
      const std::string text = text_of(step.parameters.at(parameter.name));
      const bool is_file = names_a_file(parameter, text);
      json[is_file ? "tables" : "parameters"][parameter.name] = is_file ? relative(text) : text;
    }
    step.parameters.clear();
    return with_options(json, step);
  }

  Location folder_;
};

/// The keys of a part of a job file: its `own`, and the options of its scope.
template <typename Scope>
std::vector<std::string> keys_for(std::vector<std::string> own) {
  for (const Option& option : options()) {
    if (std::holds_alternative<Option::Setter<Scope>>(option.set)) own.emplace_back(option.name);
  }
  return own;
}

/// Throws unless `item` is an object with only `known` keys. Messages call it `part`.
void check_keys(const JobJson& item, std::string_view part, const std::vector<std::string>& known) {
  if (!item.is_object()) fail(ErrorKind::input, "{} is not a JSON object", part);
  for (const auto& entry : item.items()) {
    if (std::ranges::count(known, entry.key()) > 0) continue;
    fail(ErrorKind::input, "{} has the unknown key '{}'; {}", part, entry.key(),
         suggestion(entry.key(), known));
  }
}

class JobReader {
 public:
  explicit JobReader(const std::string& path) : folder_(Location(path).parent_path()) {}

  [[nodiscard]] Job read(const JobJson& json) const {
    if (!json.is_object() || json.value("format", "") != format_name)
      fail(ErrorKind::input, "it is not a job of rasterproc");
    if (json.at("version") != format_version)
      fail(ErrorKind::input, "this rasterproc reads job files of version {}, not {}; upgrade it",
           format_version, json.at("version").dump());
    check_keys(json, "it", {"format", "version", "inputs", "steps", "options", "overviews"});
    Job job{{}, {{}}};
    const JobJson overviews = json.value("overviews", JobJson(false));
    if (!overviews.is_boolean()) fail(ErrorKind::input, "'overviews' is not true or false");
    job.chains[0].output.rough_overviews = overviews.get<bool>();
    for (JobJson item : list_in(json, "inputs")) {
      check_keys(item, "an input", keys_for<Input>({"path"}));
      Input input{resolved(take(item, "path"))};
      set_all(item, input);
      job.inputs.push_back(std::move(input));
    }
    if (job.inputs.empty()) fail(ErrorKind::input, "it lacks an input");
    for (const JobJson& item : list_in(json, "steps"))
      job.chains[0].steps.push_back(step_from(item));
    const JobJson settings = json.value("options", JobJson::object());
    check_keys(settings, "'options'", keys_for<Job>({}));
    set_all(settings, job);
    for (const GivenOption& given : given_options(job, Record::job_file)) {
      if (given.names_a_file()) set_option(job, given.option.name, resolved(given.values[0]));
    }
    return job;
  }

 private:
  static std::string text_in(const JobJson& value) {
    return value.is_string() ? value.get<std::string>() : value.dump();
  }

  static const JobJson& list_in(const JobJson& json, const char* key) {
    if (!json.at(key).is_array()) fail(ErrorKind::input, "'{}' is not a list", key);
    return json.at(key);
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

  [[nodiscard]] KernelFile take_kernel(JobJson& item) const {
    if (item.contains("calc")) return parse_expression(take(item, "calc"));
    if (item.contains("kernel")) {
      const std::string name = take(item, "kernel");
      if (auto built_in = parse_built_in(name)) return std::move(*built_in);
      fail(ErrorKind::input, "'{}' is not a built-in kernel; {}", name,
           suggestion(name, names_of(built_in_kernels())));
    }
    if (!item.contains("file") && !item.contains("source"))
      fail(ErrorKind::input, "a step needs one of the keys 'kernel', 'calc', 'file' and 'source'");
    // On a CPU, a kernel can do whatever the process can.
    if (!is_option_on(trust_option)) {
      fail(ErrorKind::input,
           "it runs a kernel that is not built in; if you trust the file, set {}=YES",
           trust_option);
    }
    const std::string entry = item.contains("entry") ? take(item, "entry") : "";
    if (item.contains("source"))
      return parse_kernel_file(take(item, "source"), "kernel", std::nullopt, entry);
    return load_kernel_file(resolved(take(item, "file")), entry);
  }

  [[nodiscard]] Step step_from(JobJson item) const {
    check_keys(
        item, "a step",
        keys_for<Step>({"kernel", "calc", "file", "source", "entry", "parameters", "tables"}));
    Step step{kernel_of(take_kernel(item))};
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
  if (!job.features.empty())
    fail(ErrorKind::usage, "a job file holds the paths of its features, and {} has none",
         job.features.begin()->first);
  if (!given_options(output, Record::identity).empty()) {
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

Job job_in_file(const std::string& path) {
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
