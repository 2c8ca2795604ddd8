#include "resume/earlier_releases.hpp"

#include <algorithm>
#include <fstream>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "job/job_grid.hpp"
#include "options/values.hpp"
#include "os/files.hpp"
#include "rasterproc/engine.hpp"
#include "resume/facts.hpp"
#include "resume/frozen_built_ins.hpp"

namespace rasterproc {
namespace {

/// Whether the engine itself has been corrected for such an output since 0.1.0.
bool is_corrected_since_0_1_0(const OpenedJob& opened, const Graph::Output& output,
                              const Band& band) {
  const Graph& graph = opened.graph;
  const std::vector<Band>& inputs = opened.inputs.bands;
  const bool widens_floats =
      graph.wide_type && std::ranges::any_of(graph.values, &Graph::Value::compares_as_float32);
  const auto is_corrected = [&](std::size_t index) {
    const BoundKernel& kernel = graph.kernels[index];
    const KernelFile& file = *kernel.file;
    return (kernel.period > 0 && kernel.halo.x > 0) ||
           (file.uses.north && opened.inputs.grid().crs.has_unusual_axes()) ||
           (widens_floats && file.is_expression() && compares_constants(file));
  };
  const auto rounds_nodata = [](const Band& input) { return input.is_half_float && input.nodata; };
  return opened.cutline || opened.is_on_true_ground() || chooses_grid(opened.job) ||
         band.nodata_result_is_missing || std::ranges::any_of(inputs, rounds_nodata) ||
         std::ranges::any_of(output.kernels, is_corrected);
}

/// Whether a kernel gives other cells than in 0.2.0, for a reason that no journal of then records.
bool is_corrected_since_0_2_0(const BoundKernel& kernel) {
  const auto has_peaks = [](const BoundKernel::Levels& levels) {
    return levels.are_peaks && !levels.halos.empty();
  };
  const bool gives_trend = kernel.texts.contains("stat") && kernel.texts.at("stat") == "trend";
  const auto has_other = [&](const std::string& parameter, std::string_view earlier) {
    return kernel.file->is_built_in() && kernel.texts.contains(parameter) &&
           kernel.texts.at(parameter) != earlier;
  };
  const bool sums_areas =
      kernel.file->is_built_in() && kernel.file->info.name == "twi" && kernel.ground.cells_differ();
  return has_other("conditioning", "fill") || has_other("routing", "d8") || sums_areas ||
         kernel.ground.size_factor != 1 || (kernel.has_dates && gives_trend) ||
         std::ranges::any_of(kernel.levels, has_peaks) ||
         (kernel.is_on_true_ground() && !kernel.ground.has_true_north);
}

bool is_corrected_since(std::string_view release, const Result& result) {
  for (const auto& [name, revised_in] : revisions_of(result)) {
    if (precedes_naturally(release, revised_in)) return true;
  }
  for (const std::size_t kernel : result.of_graph().kernels) {
    if (is_corrected_since_0_2_0(result.opened.graph.kernels[kernel])) return true;
  }
  return release == "0.1.0" &&
         is_corrected_since_0_1_0(result.opened, result.of_graph(), result.layout.raster.bands[0]);
}

/// The settings in an .aux.xml as 0.1.0 summarised them, by whole lines.
std::string settings_in_aux_0_1_0(const Location& path) {
  std::string settings;
  std::ifstream file(os::native_path(path));
  for (std::string line; std::getline(file, line);) {
    for (const char* tag : {"<NoDataValue", "<Scale", "<Offset", "<UnitType", "<SRS",
                            "<GeoTransform", "<ColorInterp"}) {
      if (trimmed(line).starts_with(tag)) settings += line;
    }
  }
  return settings;
}

std::string inputs_in(std::string_view release, const Result& result) {
  const std::vector<std::string> stamps =
      input_stamps(result, release == "0.1.0" ? settings_in_aux_0_1_0 : settings_in_aux);
  std::string text;
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    const Input& input = result.opened.inputs.entries[i].input;
    text += fmt::format("{}\n{} {} {}\n", stamps[i], input.band, nodata_text(input.nodata),
                        join(input.open_options));
  }
  return text;
}

std::vector<double> ends_of_intervals(const Graph& graph, std::size_t kernel,
                                      const std::function<MeasuredNumbers()>& measure) {
  if (graph.kernels[kernel].measured_intervals.empty()) return {};
  auto node = std::ranges::find(graph.nodes, kernel, &Graph::Node::kernel);
  if (node == graph.nodes.end()) {
    node = std::ranges::find_if(graph.nodes, [&](const Graph::Node& twin) {
      return graph.kernels[twin.kernel].computes_as(graph.kernels[kernel]);
    });
  }
  return graph.numbers_for(*node, measure());
}

}  // namespace

Fingerprint earlier_fingerprint(const Result& result, std::string_view release,
                                const std::function<MeasuredNumbers()>& measure) {
  const OpenedJob& opened = result.opened;
  if (is_corrected_since(release, result)) {
    fail(ErrorKind::usage,
         "cannot resume {}: rasterproc {} began it, and its results for such a job have been "
         "corrected since; leave out `--resume` to start again",
         result.delivery.outputs[result.output].name, release);
  }
  std::uint32_t code_checksum = 0;
  std::string code;
  std::string parameters;
  std::string rules = fmt::format("{}", result.layout.raster.bands[0].nodata_result_is_missing);
  for (const std::size_t index : result.of_graph().kernels) {
    const BoundKernel& kernel = opened.graph.kernels[index];
    if (release == "0.1.0") code_checksum = code_in_0_1_0(*kernel.file, code_checksum);
    if (release == "0.2.0") code += code_in_0_2_0(*kernel.file);
    parameters += parameters_in(release, kernel, ends_of_intervals(opened.graph, index, measure));
    rules += fmt::format(" {}", kernel.period);
  }
  if (opened.job.true_ground.value_or(opened.is_on_true_ground())) rules += " true ground";
  const std::string place = fmt::format("{} {} {}{}", corner_of(result), surroundings_of(result),
                                        opened.job.grid.crs, resampling_of(result));
  std::uint32_t place_checksum = checksum(std::as_bytes(std::span(place)));
  describe_cutline(result, [&](std::string_view piece) {
    place_checksum = checksum(std::as_bytes(std::span(piece)), place_checksum);
  });
  // Release 0.1.0 recorded none of the first four entries, so it is not asked for them.
  return {{"remote inputs", digest(remote_versions(result))},
          {"rules for edges and nodata", digest(rules)},
          {"wiring of the steps", digest(wiring_of(result))},
          {"grid or cutline", fmt::format("{:08x}", place_checksum)},
          {"release", std::string(version())},
          {"window", option_text(result.delivery.window)},
          {"inputs", digest(inputs_in(release, result))},
          {"kernel", release == "0.1.0" ? fmt::format("{:08x}", code_checksum) : digest(code)},
          {"parameters", digest(parameters)},
          {"output options", digest(storage_of(result))}};
}

}  // namespace rasterproc
