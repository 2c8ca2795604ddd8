#include "resume/fingerprint.hpp"

#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "plan/target.hpp"
#include "resume/release_0_1_0.hpp"

namespace rasterproc {
namespace {

std::string inputs_of(const OpenedJob& opened, DatasetFiles::AuxSummary summary) {
  if (!opened.is_between_paths()) return "borrowed";
  std::vector<std::string> stamps;
  for (const OpenedInput& raster : opened.inputs.rasters) {
    if (raster.set) {
      stamps.push_back(raster.set->stamp_under(
          opened.is_for_one_file ? opened.cells_read() : whole(opened.inputs.grid().size)));
    } else if (summary == settings_in_aux && !raster.stamp.empty()) {
      stamps.push_back(raster.stamp);
    } else {
      stamps.push_back(raster.files.change_stamp(raster.reads_overviews, summary));
    }
  }
  std::string text;
  for (const Inputs::Entry& entry : opened.inputs.entries) {
    const Input& input = entry.input;
    text += fmt::format("{}\n{} {} {}\n", stamps[entry.raster], input.band,
                        nodata_text(input.nodata), join(input.open_options));
  }
  return text;
}

/// A kernel's source. A built-in kernel or header is known by its name instead, so that a later
/// release may reword it.
std::string code_of(const KernelFile& file) {
  if (file.is_built_in()) return file.info.name + "\n";
  std::string code = file.plain ? file.plain->entry : "";
  for (const SourceText::File& each : file.source.files())
    code += each.is_on_disk || &each == file.source.files().data() ? each.text : each.name;
  return code;
}

/// A step's arguments by value, so that spelling one another way does not change the fingerprint.
std::string parameters_of(const BoundKernel& kernel) {
  std::string text = fmt::format("{} {} {} {}\n", kernel.halo.x, kernel.halo.y,
                                 to_string(kernel.edge), fmt::join(kernel.outputs, " "));
  for (const auto& [name, value] : kernel.values) text += fmt::format("{}={}\n", name, value);
  for (const BoundKernel::Table& table : kernel.tables)
    text += fmt::format("{}\n", fmt::join(table.values, " "));
  return text;
}

std::string wiring_of(const OpenedJob& opened, std::size_t output) {
  std::string text;
  for (const std::size_t step : opened.graph.outputs[output].steps) {
    for (const auto& [is_from_step, index, plane] : opened.wiring.steps[step].inputs)
      text += fmt::format("{} {} {},", is_from_step, index, plane);
  }
  return text;
}

/// Where the window lies on the ground, how the inputs get there, and what is cut out of it.
std::string place_of(const OpenedJob& opened) {
  const Grid grid = cropped(opened.inputs.grid(), opened.window);
  const Rect read = moved(opened.cells_read(), -opened.window.x, -opened.window.y);
  std::string text =
      fmt::format("{:.12g} {} {} {} {} {}", fmt::join(grid.transform.value_or(GeoTransform{}), " "),
                  read.x, read.y, read.width, read.height, opened.job.grid.crs);
  for (const OpenedInput& input : opened.inputs.rasters)
    text += input.resampled_by ? to_string(*input.resampled_by) : ",";
  return opened.cutline ? text + opened.cutline->description(opened.window) : text;
}

/// How the output's blocks are stored. What GDAL then makes of a scratch file may change.
std::string storage_of(const OutputLayout& layout, const Output& output) {
  const TiffSettings& tiff = layout.format.tiff;
  const Band& band = layout.raster.bands[0];
  return fmt::format("{} {} {} {} {} {} {} {}{}", to_string(band.type), nodata_text(band.nodata),
                     join(tiff.layout_options), join(tiff.codec_options), tiff.omits_missing,
                     tiff.is_cog, tiff.overviews, tiff.resampling == Resampling::nearest,
                     output.stats ? " statistics" : "");
}

/// The part of a fingerprint that is the same on any device. Long texts go through `shorten`.
Fingerprint job_fingerprint(const OpenedJob& opened, std::size_t output, const OutputLayout& layout,
                            DatasetFiles::AuxSummary summary,
                            std::string (*shorten)(std::string_view)) {
  std::string code;
  std::string parameters;
  for (const std::size_t kernel : opened.graph.outputs[output].kernels) {
    code += code_of(*opened.graph.kernels[kernel].file);
    parameters += parameters_of(opened.graph.kernels[kernel]);
  }
  std::string remote;
  for (const OpenedInput& input : opened.inputs.rasters)
    remote += input.origin ? input.origin->remote_version() : "";
  // Release 0.1.0 recorded none of the first four entries, so it is not asked for them.
  std::string rules = fmt::format("{}", layout.raster.bands[0].nodata_result_is_missing);
  for (const std::size_t kernel : opened.graph.outputs[output].kernels)
    rules += fmt::format(" {}", opened.graph.kernels[kernel].period);
  if (opened.job.true_ground) rules += " true ground";
  const Rect& window = opened.window;
  return {{"remote inputs", shorten(remote)},
          {"rules for edges and nodata", shorten(rules)},
          {"wiring of the steps", shorten(wiring_of(opened, output))},
          {"grid or cutline", shorten(place_of(opened))},
          {"release", std::string(version())},
          {"window", fmt::format("{},{},{},{}", window.x, window.y, window.width, window.height)},
          {"inputs", shorten(inputs_of(opened, summary))},
          {"kernel", shorten(code)},
          {"parameters", shorten(parameters)},
          {"output options", shorten(storage_of(layout, opened.outputs[output].settings))}};
}

}  // namespace

std::string hash_of(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), hash.data());
  return fmt::format("{:02x}", fmt::join(std::span(hash).first(16), ""));
}

Fingerprint journal_fingerprint(const OpenedJob& opened, std::size_t output,
                                const OutputLayout& layout, const Plan& plan,
                                std::string_view release) {
  const bool is_0_1_0 = release == "0.1.0";
  Fingerprint fingerprint = job_fingerprint(
      opened, output, layout, is_0_1_0 ? settings_in_aux_0_1_0 : settings_in_aux, digest);
  if (is_0_1_0) {
    const Graph::Output& result = opened.graph.outputs[output];
    if (is_corrected_since_0_1_0(opened, result, layout.raster.bands[0])) {
      fail(ErrorKind::usage,
           "cannot resume {}: rasterproc 0.1.0 began it, and its results for such a job have been "
           "corrected since; leave out `--resume` to start again",
           opened.outputs[output].name);
    }
    fingerprint["kernel"] = kernel_digest_0_1_0(opened.graph, result);
    std::string parameters;
    for (const std::size_t kernel : result.kernels)
      parameters += parameters_of(as_bound_by_0_1_0(opened.graph.kernels[kernel]));
    fingerprint["parameters"] = digest(parameters);
  }
  fingerprint.insert(
      {{"device", fmt::format("{}, driver {}", plan.device.name, plan.device.driver)},
       {"storage", std::string(to_string(plan.storage))},
       {"precision", std::string(to_string(plan.precision))}});
  return fingerprint;
}

std::string job_identity(const OpenedJob& opened, std::size_t output, const OutputLayout& layout) {
  const Resources& resources = opened.job.resources;
  Fingerprint fingerprint = job_fingerprint(opened, output, layout, settings_in_aux, hash_of);
  // A file that is added far away may move the mosaic's corner, and changes none of these cells.
  const auto depends_on_position = [](const BoundKernel& kernel) {
    return (kernel.file->is_users() && kernel.file->uses.position) || kernel.takes_places() ||
           !kernel.levels.empty();
  };
  if (opened.is_for_one_file && std::ranges::none_of(opened.graph.kernels, depends_on_position))
    fingerprint.erase("window");
  return hash_of(fmt::format("{} {} {} {} {}", opened.job.check,
                             to_string(preferred_precision(opened.graph, resources)),
                             resources.storage ? to_string(*resources.storage) : "",
                             opened.outputs[output].settings.creation_options, fingerprint));
}

}  // namespace rasterproc
