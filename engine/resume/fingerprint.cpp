#include "resume/fingerprint.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "options/table.hpp"
#include "options/values.hpp"
#include "os/system.hpp"
#include "plan/target.hpp"
#include "rasterproc/engine.hpp"
#include "resume/facts.hpp"

namespace rasterproc {
namespace {

struct Revision {
  std::string_view name;
  std::string_view release;
};

/// Whoever changes the result of a built-in kernel or header gives it a row here, and one in
/// CHANGELOG.md. Its unfinished outputs are then refused, rather than mixed with new cells.
constexpr auto revisions = std::to_array<Revision>({{"shadow", "0.2.0"}});

/// The first 128 bits of a text's SHA-256.
std::string hash_of(std::string_view text) {
  const std::array hash = os::sha256(text);
  return fmt::format("{:02x}", fmt::join(std::span(hash).first(16), ""));
}

/// The text that the user has written, or a built-in's name. The kernels that it uses count too.
std::string code_of(const KernelFile& file) {
  if (file.is_built_in()) return file.info.name + "\n";
  if (file.is_expression()) return file.info.about + "\n";
  std::string code = file.plain ? file.plain->entry : "";
  for (const SourceText::File& each : file.source.files()) {
    if (each.is_on_disk || &each == file.source.files().data()) code += each.text;
  }
  for (const auto& used : file.used) code += code_of(*file_of(used));
  return code;
}

std::string arguments_of(Step step, const BoundKernel& bound) {
  step.parameters = bound.arguments;
  return as_arguments(given_options(step, Record::fingerprint)) + "\n";
}

/// The files that the kernels which a step uses take as their default tables.
std::string default_tables_of(const KernelFile& file, const TableFiles& files) {
  std::string contents;
  for (const auto& used : file.used) {
    for (const Parameter& parameter : used.info().parameters) {
      if (const auto table = files.find(parameter.default_value.value_or("")); table != files.end())
        contents += table->second;
    }
    contents += default_tables_of(*file_of(used), files);
  }
  return contents;
}

/// Long texts go through `shorten`.
Fingerprint facts_of(const Result& result, std::string (*shorten)(std::string_view)) {
  const OpenedJob& opened = result.opened;
  std::string code;
  for (const auto& [name, release] : revisions_of(result)) code += name + release;
  std::string parameters;
  for (const std::size_t step : result.of_graph().steps) {
    const BoundKernel& bound = opened.graph.kernels[opened.graph.kernel_of_step[step]];
    code += code_of(*bound.file);
    parameters += arguments_of(opened.wiring.steps[step].step, bound) +
                  default_tables_of(*bound.file, *opened.table_files);
  }
  if (result.delivery.outputs[result.output].settings.clamp) parameters += "clamp";
  for (const Measurement& measurement : result.delivery.measurements)
    parameters += measurement.state;
  std::string inputs = join(input_stamps(result), "\n") + opened.sites.stamp();
  for (const Inputs::Entry& entry : opened.inputs.entries) {
    if (entry.serves(result.delivery.group))
      inputs += as_arguments(given_options(entry.input, Record::fingerprint)) + "\n";
  }
  // A file with a time axis serves several groups.
  if (result.delivery.group) inputs += opened.inputs.groups[*result.delivery.group].name;
  std::string place = shorten(corner_of(result) + resampling_of(result));
  describe_cutline(result, [&](std::string_view piece) { place = shorten(place.append(piece)); });
  const bool hides_nodata = result.layout.raster.bands[0].nodata_result_is_missing;
  return {{"release", std::string(version())},
          {"inputs", shorten(inputs)},
          {"remote inputs", shorten(remote_versions(result))},
          {"kernel", shorten(code)},
          {"parameters", shorten(parameters)},
          {"wiring of the steps", shorten(wiring_of(result))},
          {"job's options", shorten(as_arguments(given_options(opened.job, Record::fingerprint)))},
          {"window", option_text(result.delivery.window)},
          {"raster's size", option_text(opened.inputs.grid().size)},
          {"grid or cutline", place},
          {"output options", shorten(storage_of(result) + option_text(hides_nodata))}};
}

}  // namespace

std::map<std::string, std::string> revisions_of(const Result& result) {
  std::map<std::string, std::string> found;
  for (const std::size_t kernel : result.of_graph().kernels) {
    const KernelFile& file = *result.opened.graph.kernels[kernel].file;
    for (const SourceText::File& each : file.source.files()) {
      const auto revision = std::ranges::find(revisions, each.name, &Revision::name);
      const bool is_built_in =
          &each == file.source.files().data() ? file.is_built_in() : !each.is_on_disk;
      if (is_built_in && revision != revisions.end()) found[each.name] = revision->release;
    }
  }
  const auto takes_outlines = [](const OpenedInput& input) {
    return input.resampled_by == Resampling::average || input.resampled_by == Resampling::mode;
  };
  if (std::ranges::any_of(result.opened.inputs.rasters, takes_outlines))
    found["resampling"] = "0.3.0";
  return found;
}

Fingerprint fingerprint_of(const Result& result) { return facts_of(result, digest); }

Fingerprint fingerprint_of(const Plan& plan) {
  return {{"device", fmt::format("{}, driver {}", plan.device.name, plan.device.driver)},
          {"storage", std::string(to_string(plan.storage))},
          {"precision", std::string(to_string(plan.precision))}};
}

std::string identity_of(const Result& result) {
  const OpenedJob& opened = result.opened;
  Fingerprint facts = facts_of(result, hash_of);
  // A file that is added far away may move the mosaic's corner, and changes none of these cells.
  const auto depends_on_position = [](const BoundKernel& kernel) {
    return (kernel.file->is_users() && kernel.file->uses.position) || kernel.takes_places() ||
           !kernel.levels.empty();
  };
  if (result.delivery.is_one_of_many) {
    facts["raster's size"] = surroundings_of(result);
    if (std::ranges::none_of(opened.graph.kernels, depends_on_position)) facts.erase("window");
  }
  const Output& output = result.delivery.outputs[result.output].settings;
  return hash_of(fmt::format("{} {} {} {}", facts,
                             to_string(preferred_precision(opened.graph, opened.job.resources)),
                             as_arguments(given_options(opened.job, Record::identity)),
                             as_arguments(given_options(output, Record::identity))));
}

std::string phases_identity(const OpenedJob& opened, const DeviceInfo& device,
                            Precision precision) {
  const Delivery delivery = opened.delivery();
  const std::vector<OutputLayout> layouts = lay_out(opened, delivery, precision);
  std::string all = fmt::format("{} {} {}", device.name, device.driver, to_string(precision));
  for (std::size_t i = 0; i < layouts.size(); ++i)
    all += identity_of({opened, delivery, i, layouts[i]});
  return hash_of(all);
}

}  // namespace rasterproc
