#include "resume/release_0_1_0.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "io/publish/journal.hpp"
#include "job/job_grid.hpp"

namespace rasterproc {
namespace {

/// The CRC-32 and the length of a text that 0.1.0 had built in.
struct ReleasedText {
  std::string_view name;
  std::uint32_t checksum;
  std::size_t bytes;
  int line = 1;  ///< Where a piece of a header began.
};

/// The built-in kernels whose results have not been corrected since. Any other cannot be resumed.
constexpr auto released_kernels = std::to_array<ReleasedText>({
    {"aspect", 0xbcc27775, 4337},
    {"convolve", 0xc17fd049, 773},
    {"curvature", 0xd8cd21af, 4830},
    {"focal", 0x47ba7da5, 11414},
    {"gaussian", 0xfb625dbf, 2794},
    {"geomorphons", 0x0a627e7e, 6206},
    {"hillshade", 0x791f0b53, 6030},
    {"local_dominance", 0x0970ccb1, 3077},
    {"local_relief", 0xdbe975e2, 6347},
    {"roughness", 0xf986d7d9, 3164},
    {"slope", 0x63fa1fc2, 4044},
    {"svf", 0x1cefedf0, 5583},
    {"tpi", 0xe33cad2d, 2907},
    {"tri", 0xee903acc, 3225},
});

/// The built-in headers, each in the pieces that its #include lines cut it into.
constexpr auto released_pieces = std::to_array<ReleasedText>({
    {"gradient.h", 0xf3c95f5a, 161, 1},
    {"gradient.h", 0xad87ec59, 926, 5},
    {"horizons.h", 0x927a5c91, 350, 1},
    {"horizons.h", 0x820446a6, 2098, 10},
    {"ranks.h", 0x9bb04724, 424, 1},
    {"ranks.h", 0xad8c857b, 3306, 12},
    {"rays.h", 0xbbddfc4d, 45, 1},
    {"rays.h", 0xbe6aac7f, 158, 3},
    {"rays.h", 0xf729bfbc, 51, 9},
    {"rays.h", 0x40ccaab3, 474, 12},
    {"reals.h", 0x388e1524, 656, 1},
    {"summaries.h", 0xbe033cc6, 993, 1},
    {"summaries.h", 0x19d9a622, 3873, 18},
    {"terrain.h", 0x48fb6a95, 2434, 1},
});

/// The CRC-32 of several texts in a row.
struct Checksum {
  void add(std::string_view text) { sum = checksum(std::as_bytes(std::span(text)), sum); }

  /// A CRC is linear, so a text's length and its own CRC say what it adds to the sum.
  void add(const ReleasedText& text) {
    const Buffer zeros(text.bytes);
    sum = checksum(zeros, sum) ^ checksum(zeros) ^ text.checksum;
  }

  /// Adds a user's source as it was with the headers of 0.1.0 written out in it.
  void add(const SourceText& source) {
    const std::string_view text = source.text();
    std::size_t done = 0;
    std::map<std::size_t, std::ptrdiff_t> pieces_seen;
    for (const auto& [offset, bytes, file, line] : source.pieces()) {
      const SourceText::File& header = source.files()[file];
      const auto pieces = std::ranges::count(released_pieces, header.name, &ReleasedText::name);
      if (file == 0 || header.is_on_disk || pieces == 0) continue;
      if (pieces_seen[file] == pieces) {  // an #if that it has gained cuts it into more
        done = offset + bytes;
        continue;
      }
      const auto* first = std::ranges::find(released_pieces, header.name, &ReleasedText::name);
      const ReleasedText& released = first[pieces_seen[file]++];
      const std::size_t directive = text.rfind("#line ", offset - 1);
      const std::size_t quote = text.find('"', directive);
      add(fmt::format("{}#line {} {}", text.substr(done, directive - done), released.line,
                      text.substr(quote, offset - quote)));
      add(released);
      done = offset + bytes;
    }
    add(text.substr(done));
  }

  std::uint32_t sum = 0;
};

/// An expression's source, without the casts by which it compares constants: see Calculation.
std::string without_casts(const KernelFile& expression) {
  std::string source = expression.source.text();
  for (const KernelInput& input : expression.info.inputs)
    source = replaced(source, fmt::format("(rp_type_{})", input.name), "");
  return source;
}

}  // namespace

bool is_corrected_since_0_1_0(const OpenedJob& opened, const Graph::Output& output,
                              const Band& band) {
  const Graph& graph = opened.graph;
  const std::vector<Band>& inputs = opened.inputs.bands;
  const bool widens_floats =
      graph.wide_type && std::ranges::any_of(graph.values, &Graph::Value::compares_as_float32);
  const auto is_corrected = [&](std::size_t index) {
    const BoundKernel& kernel = graph.kernels[index];
    const KernelFile& file = *kernel.file;
    return (file.is_built_in() && file.info.name == "shadow") ||
           (kernel.period > 0 && kernel.halo.x > 0) ||
           (file.uses.north && opened.inputs.grid().crs.has_unusual_axes()) ||
           (widens_floats && file.is_expression() && without_casts(file) != file.source.text());
  };
  const auto rounds_nodata = [](const Band& input) { return input.is_half_float && input.nodata; };
  return opened.cutline || opened.job.true_ground || chooses_grid(opened.job) ||
         band.nodata_result_is_missing || std::ranges::any_of(inputs, rounds_nodata) ||
         std::ranges::any_of(output.kernels, is_corrected);
}

std::string settings_in_aux_0_1_0(const Location& path) {
  std::string settings;
  std::ifstream file(path.path());
  for (std::string line; std::getline(file, line);) {
    for (const char* tag : {"<NoDataValue", "<Scale", "<Offset", "<UnitType", "<SRS",
                            "<GeoTransform", "<ColorInterp"}) {
      if (trimmed(line).starts_with(tag)) settings += line;
    }
  }
  return settings;
}

std::string kernel_digest_0_1_0(const Graph& graph, const Graph::Output& output) {
  Checksum code;
  for (const std::size_t kernel : output.kernels) {
    const KernelFile& file = *graph.kernels[kernel].file;
    const auto* released = std::ranges::find(released_kernels, file.info.name, &ReleasedText::name);
    if (file.is_built_in() && released != released_kernels.end()) {
      code.add(*released);
    } else if (file.is_expression()) {
      code.add(replaced(without_casts(file), "rp_zero", "0"));
    } else {
      code.add(file.source);
      if (file.plain) code.add(file.plain->entry);
    }
  }
  return fmt::format("{:08x}", code.sum);
}

BoundKernel as_bound_by_0_1_0(BoundKernel kernel) {
  struct Gain {
    std::string_view kernel;
    const char* name;
    double value;
  };
  constexpr auto gains = std::to_array<Gain>({{"focal", "fill", 0},
                                              {"focal", "percentile", 50},
                                              {"focal", "stat_percentile", 8},
                                              {"svf", "min_radius", 1}});
  for (const auto& [owner, name, value] : gains) {
    if (kernel.file->is_built_in() && kernel.file->info.name == owner &&
        kernel.values.at(name) == value)
      kernel.values.erase(name);
  }
  if (!kernel.file->is_built_in()) return kernel;
  for (const Parameter& parameter : kernel.file->info.parameters) {
    for (const char* suffix : distance_suffixes) kernel.values.erase(parameter.name + suffix);
  }
  if (kernel.file->info.name != "focal") return kernel;
  // These numbers only choose how the same statistic is computed.
  for (const char* name : {"wants_median", "wants_percentile", "slides_window", "percent",
                           "sorts_window", "window_cells", "block_side"})
    kernel.values.erase(name);
  if (kernel.values.extract("levels").mapped() > 0) {
    kernel.values["runs_pay"] = 1;
    kernel.values["half_run"] = std::floor(std::sqrt(2 * kernel.values.at("reach") + 1) / 2);
  }
  return kernel;
}

}  // namespace rasterproc
