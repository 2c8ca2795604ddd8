#include "plan/output_bands.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

struct Encoding {
  PixelType type;
  double nodata;
};

/// The type and nodata value that the kernel asks for. Outputs that disagree share a floating type
/// that holds them all.
Encoding kernels_encoding(const BoundKernel& kernel, Precision precision) {
  const PixelType real = precision == Precision::float32 ? PixelType::float32 : PixelType::float64;
  std::optional<Encoding> common;
  for (const std::size_t index : kernel.outputs) {
    const KernelOutput& output = kernel.file->info.outputs[index];
    const Encoding own{output.type.value_or(real), output.nodata};
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (!common || (common->type == own.type && same(common->nodata, own.nodata))) {
      common = own;
    } else {
      const bool narrow = fits_float(common->type) && fits_float(own.type);
      common = {narrow ? PixelType::float32 : PixelType::float64, KernelOutput().nodata};
    }
  }
  return common.value();
}

/// The nodata value for a type that cannot hold the kernel's own.
NoData spare_value(PixelType type) {
  return with_type(type, []<typename T>(T) -> NoData {
    if constexpr (std::is_unsigned_v<T>) {
      return std::uint64_t{std::numeric_limits<T>::max()};
    } else if constexpr (std::is_integral_v<T>) {
      return std::int64_t{std::numeric_limits<T>::lowest()};
    } else {
      return double{std::numeric_limits<T>::lowest()};
    }
  });
}

}  // namespace

std::vector<Band> output_bands(const Graph& graph, const Graph::Output& result,
                               const Output& output, bool declares_nodata, Precision precision) {
  const BoundKernel& kernel = graph.kernels[result.kernels.back()];
  const Encoding own = kernels_encoding(kernel, precision);
  Band band{.type = output.type.value_or(own.type), .has_mask = output.mask};
  if (output.nodata && output.mask) {
    fail(ErrorKind::usage, "the output can have a nodata value or a mask, not both");
  }
  if (output.nodata && !holds(band.type, *output.nodata)) {
    fail(ErrorKind::usage, "`--nodata`: {} cannot hold {}", to_string(band.type),
         nodata_text(output.nodata));
  }
  if (!output.mask) {
    const bool takes_nan = is_floating(band.type) && !declares_nodata;
    const NoData wanted = output.nodata.value_or(takes_nan ? std::nan("") : own.nodata);
    band.nodata = holds(band.type, wanted) ? wanted : spare_value(band.type);
  }

  const std::vector<std::size_t>& values = result.values;
  const auto has_classes = [&](std::size_t index) {
    return !kernel.file->info.outputs[index].classes.empty();
  };
  if (kernel.resamples_by_nearest || std::ranges::any_of(kernel.outputs, has_classes))
    band.resampling = Resampling::nearest;
  // A TIFF has a colour table only for a single band of these types.
  if (values.size() == 1 && (band.type == PixelType::uint8 || band.type == PixelType::uint16)) {
    for (const auto& [number, colour] : graph.values[values[0]].colours) {
      if (holds(band.type, static_cast<double>(number))) band.colours[number] = colour;
    }
  }

  std::vector<Band> bands;
  for (const std::size_t value : values) {
    band.description = graph.values[value].name;
    band.unit = graph.values[value].unit;
    if (const std::string& input = graph.values[bands.size() / kernel.outputs.size()].name;
        values.size() > kernel.outputs.size() && !input.empty()) {
      band.description += " of " + input;
    }
    bands.push_back(band);
  }
  return bands;
}

}  // namespace rasterproc
