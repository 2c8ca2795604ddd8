#include "run/output_bands.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "io/write/output.hpp"

namespace rasterproc {
namespace {

struct Encoding {
  PixelType type;
  double nodata;
};

/// What the kernel asks for. Outputs that disagree share a floating type that holds them all.
Encoding kernels_encoding(const BoundKernel& call, Precision precision) {
  const PixelType real = precision == Precision::float32 ? PixelType::float32 : PixelType::float64;
  std::optional<Encoding> common;
  for (const std::size_t index : call.outputs) {
    const KernelOutput& output = call.file->info.outputs[index];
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

std::vector<Band> output_bands(const OpenedJob& task, const Product& product, Precision precision) {
  const BoundKernel& call = product.last_call();
  const Output& output = product.output;
  const Encoding own = kernels_encoding(call, precision);
  Band band{.type = output.type.value_or(own.type), .has_mask = output.mask};
  if (output.nodata && output.mask) {
    fail(ErrorKind::usage, "the output can have a nodata value or a mask, not both");
  }
  if (output.nodata && !holds(band.type, *output.nodata)) {
    fail(ErrorKind::usage, "--nodata: {} cannot hold {}", to_string(band.type),
         std::visit([](auto value) { return fmt::format("{}", value); }, *output.nodata));
  }
  if (!output.mask) {
    const bool takes_nan = is_floating(band.type) && !declares_nodata(output);
    const NoData wanted = output.nodata.value_or(takes_nan ? std::nan("") : own.nodata);
    band.nodata = holds(band.type, wanted) ? wanted : spare_value(band.type);
  }

  const std::vector<std::size_t> signals = product.signals();
  const auto has_classes = [&](std::size_t index) {
    return !call.file->info.outputs[index].classes.empty();
  };
  if (call.resamples_by_nearest || std::ranges::any_of(call.outputs, has_classes))
    band.resampling = Resampling::nearest;
  // A TIFF has a colour table only for a single band of these types.
  if (signals.size() == 1 && (band.type == PixelType::uint8 || band.type == PixelType::uint16)) {
    for (const auto& [value, colour] : task.signals[signals[0]].colours) {
      if (holds(band.type, static_cast<double>(value))) band.colours[value] = colour;
    }
  }

  std::vector<Band> bands;
  for (const std::size_t signal : signals) {
    band.description = task.signals[signal].name;
    band.unit = task.signals[signal].unit;
    if (const std::string& input = task.signals[bands.size() / call.outputs.size()].name;
        product.runs.size() > 1 && !input.empty()) {
      band.description += " of " + input;
    }
    bands.push_back(band);
  }
  return bands;
}

}  // namespace rasterproc
