#include "run/provenance.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"
#include "rasterproc/engine.hpp"

namespace rasterproc {
namespace {

std::string quoted_for_a_shell(const std::string& text) {
  const auto is_plain = [](char c) {
    return is_name_character(c) || c == '.' || c == '-' || c == '=';
  };
  return std::ranges::all_of(text, is_plain) ? text : "'" + replaced(text, "'", R"('\'')") + "'";
}

/// A matrix by its values, if they are few: its file may change or be lost.
std::string value_in_words(const BoundKernel& call, const std::string& name) {
  constexpr std::size_t most_values = 1024;
  const auto table = std::ranges::find(call.tables, name, &BoundKernel::Table::name);
  if (table == call.tables.end() || table->values.size() > most_values) return call.texts.at(name);
  const auto width = static_cast<std::size_t>(call.values.at(name + "_width"));
  std::vector<std::string> rows;
  for (std::span rest = table->values; !rest.empty(); rest = rest.subspan(width)) {
    rows.push_back(fmt::format("{}", fmt::join(rest.first(width), " ")));
  }
  return join(rows, "; ");
}

/// As on the command line, with every default spelt out.
std::string in_words(const BoundKernel& call) {
  const KernelInfo& kernel = call.file->info;
  std::string words =
      kernel.name == "--calc"
          ? "--calc " + quoted_for_a_shell(kernel.about)
          : "--kernel " + quoted_for_a_shell(std::filesystem::path(kernel.name).filename());
  if (call.file->plain) words += " --entry " + call.file->plain->entry;
  if (!call.file->header) words += fmt::format(" --halo {},{}", call.halo.x, call.halo.y);
  for (const auto& [name, text] : call.texts)
    words +=
        " --param " + quoted_for_a_shell(fmt::format("{}={}", name, value_in_words(call, name)));
  if (call.edge != kernel.edge) words += fmt::format(" --edge {}", to_string(call.edge));
  std::vector<std::string> outputs;
  for (const std::size_t index : call.outputs) outputs.push_back(kernel.outputs[index].name);
  return kernel.outputs.size() > 1 ? words + " --outputs " + join(outputs, ",") : words;
}

std::string in_words(const std::optional<NoData>& nodata) {
  return nodata ? std::visit([](auto value) { return fmt::format("{}", value); }, *nodata) : "none";
}

std::string inputs_digest(const Job& job) {
  std::map<std::pair<std::string, std::vector<std::string>>, std::string> stamps;
  std::string text;
  for (const Input& input : job.inputs) {
    const auto* path = std::get_if<std::string>(&input.from);
    if (path == nullptr) return digest("borrowed");
    const auto [stamp, is_new] = stamps.try_emplace({*path, input.open_options});
    if (is_new) stamp->second = change_stamp_of(*path, input.open_options);
    text += fmt::format("{}\n{} {} {}\n", stamp->second, input.band, in_words(input.nodata),
                        join(input.open_options));
  }
  return digest(text);
}

/// By their values, so that it is no change to spell one another way.
std::string parameters_of(const BoundKernel& call) {
  std::string text = fmt::format("{} {} {} {}\n", call.halo.x, call.halo.y, to_string(call.edge),
                                 fmt::join(call.outputs, " "));
  for (const auto& [name, value] : call.values) text += fmt::format("{}={}\n", name, value);
  for (const BoundKernel::Table& table : call.tables)
    text += fmt::format("{}\n", fmt::join(table.values, " "));
  return text;
}

/// How its blocks are stored. What GDAL then makes of a scratch file may change.
std::string layout_of(const DevicePlan::File& file) {
  const TiffSettings& tiff = file.format.tiff;
  const Band& band = file.raster.bands[0];
  return fmt::format("{} {} {} {} {} {} {} {}", to_string(band.type), in_words(band.nodata),
                     join(tiff.layout_options), join(tiff.codec_options), tiff.omits_missing,
                     tiff.is_cog, tiff.overviews, tiff.resampling == Resampling::nearest);
}

}  // namespace

std::map<std::string, std::string> provenance(const Product& product) {
  std::vector<std::string> steps;
  for (const Node& stage : product.runs.front()) steps.push_back(in_words(stage.call));
  return {{"TIFFTAG_SOFTWARE", fmt::format("rasterproc {}", version())},
          {"RASTERPROC_STEPS", join(steps, " ")}};
}

Fingerprint fingerprint_of(const OpenedJob& task, const Product& product,
                           const DevicePlan::File& output) {
  std::string code;
  std::string parameters;
  for (const Node& stage : product.runs.front()) {
    const KernelFile& file = *stage.call.file;
    code += file.source.text() + (file.plain ? file.plain->entry : "");
    parameters += parameters_of(stage.call);
  }
  const Rect& window = task.window;
  return {{"release", std::string(version())},
          {"window", fmt::format("{},{},{},{}", window.x, window.y, window.width, window.height)},
          {"inputs", inputs_digest(task.job)},
          {"kernel", digest(code)},
          {"parameters", digest(parameters)},
          {"output options", digest(layout_of(output))}};
}

Fingerprint fingerprint_of(const OpenedJob& task, const DevicePlan& blueprint,
                           std::size_t product) {
  const DeviceInfo& device = blueprint.limits.device.info;
  Fingerprint facts = fingerprint_of(task, task.products[product], blueprint.files[product]);
  facts.insert({{"device", fmt::format("{}, driver {}", device.name, device.driver)},
                {"storage", std::string(to_string(blueprint.target.storage))},
                {"precision", std::string(to_string(blueprint.target.precision))}});
  return facts;
}

}  // namespace rasterproc
