#include "plan/output_bands.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/units.hpp"

namespace rasterproc {
namespace {

struct Encoding {
  PixelType type;
  std::optional<double> nodata;  ///< Nothing if every number of the type may be a value.
};

/// The type and nodata value that the kernel asks for. Outputs that disagree share a floating type
/// that holds them all.
Encoding encoding_of(const Graph& graph, const Graph::Output& result, Precision precision) {
  const PixelType real = real_type(precision);
  const auto same = [](std::optional<double> a, std::optional<double> b) {
    return a == b || (a && b && std::isnan(*a) && std::isnan(*b));
  };
  std::optional<Encoding> common;
  for (const std::size_t value : result.values) {
    const Encoding own{graph.values[value].type.value_or(real), graph.values[value].nodata};
    if (!common || (common->type == own.type && same(common->nodata, own.nodata))) {
      common = own;
    } else {
      const bool narrow = fits_float(common->type) && fits_float(own.type);
      common = {narrow ? PixelType::float32 : PixelType::float64, KernelOutput().nodata};
    }
  }
  return common.value();
}

/// A band with the output's type, and its way of marking missing cells.
Band encoded_band(const BoundKernel& kernel, const Encoding& own, const Output& output,
                  bool declares_nodata) {
  Band band{.type = output.type.value_or(own.type), .has_mask = output.mask};
  band.guards = {output.name(), !output.clamp && !kernel.file->info.is_picture, !output.nodata};
  if (output.nodata && output.mask) {
    fail(ErrorKind::usage, "the output can have a nodata value or a mask, not both");
  }
  if (output.nodata && !holds(band.type, *output.nodata)) {
    fail(ErrorKind::usage, "`--nodata`: {} cannot hold {}", to_string(band.type),
         nodata_text(output.nodata));
  }
  if (declares_nodata && !output.nodata && !own.nodata && band.type == own.type)
    band.has_mask = true;
  if (band.has_mask) return band;

  const bool takes_nan = is_floating(band.type) && !declares_nodata;
  const NoData wanted =
      output.nodata.value_or(takes_nan ? std::nan("") : own.nodata.value_or(KernelOutput().nodata));
  band.nodata = holds(band.type, wanted) ? wanted : spare_value(band.type);
  // Neither an expression's user nor a kernel that writes integers thinks of NaN to mark a cell.
  const bool writes_integers = !kernel.file->declares_outputs && !is_floating(own.type);
  band.nodata_result_is_missing =
      output.nodata && (kernel.file->is_expression() || writes_integers);
  return band;
}

/// A unit that only a CRS implies is written where the job's would imply another. Integers may be
/// classes, so they keep it as no more than implied.
void set_unit(Band& band, const Graph& graph, const Graph::Value& value) {
  const Measure& measure = value.measure;
  band.unit = measure.unit;
  band.implied_metres = 0;
  const bool would_mislead =
      measure.implied_metres > 0 && std::abs(measure.implied_metres / graph.crs_metres - 1) > 1e-4;
  if (!measure.unit.empty() || !would_mislead || value.kind != ValueKind::quantity) return;
  if (is_floating(band.type)) {
    band.unit = length_unit_named(measure.implied_metres).value_or("");
  } else {
    band.implied_metres = measure.implied_metres;
  }
}

Band picture_band(const Output& output, bool is_file) {
  if (is_file && (output.nodata || output.mask ||
                  output.type.value_or(PixelType::uint8) != PixelType::uint8)) {
    fail(ErrorKind::usage,
         "{} is a colour picture, which has four Byte bands and no nodata value; leave out `--ot` "
         "and `--nodata`",
         output.name());
  }
  Band band{.type = output.type.value_or(PixelType::uint8), .has_mask = output.mask};
  if (is_floating(band.type) && !band.has_mask) band.nodata = NAN;
  return band;
}

/// The bands of a group that keeps several scenes apart also keep their dates and names.
void name_after_groups(const Graph& graph, const Graph::Output& result, std::vector<Band>& bands) {
  const std::size_t groups = result.joins_groups ? graph.groups->size() : 1;
  for (std::size_t i = 0; i < bands.size(); ++i) {
    const DateGroup& group = result.groups[i];
    if (result.layers > groups && bands[i].date) continue;
    bands[i].date = group.date();
    const std::string& name = graph.values[result.values[i]].name;
    if (result.joins_groups)
      bands[i].description = bands.size() == groups ? group.name : name + " of " + group.name;
  }
}

}  // namespace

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

std::vector<Band> output_bands(const Graph& graph, const Graph::Output& result,
                               const Output& output, bool declares_nodata, Precision precision) {
  const BoundKernel& kernel = graph.kernels[result.kernels.back()];
  const std::vector<std::size_t>& values = result.values;
  if (kernel.file->info.is_picture && result.layers > 1)
    fail(ErrorKind::usage, "{} would hold a colour picture for each of {} layers; {}",
         output.name(), result.layers,
         result.joins_groups ? "put {date} in its path" : "choose one with `--band`");
  Band band = graph.is_picture(result) ? picture_band(output, declares_nodata)
                                       : encoded_band(kernel, encoding_of(graph, result, precision),
                                                      output, declares_nodata);
  if (std::ranges::any_of(values, [&](std::size_t value) { return graph.values[value].is_picked; }))
    band.resampling = Resampling::nearest;

  // A TIFF has a colour table only for a single band of these types.
  const bool takes_colours =
      values.size() == 1 && (band.type == PixelType::uint8 || band.type == PixelType::uint16);
  std::vector<Band> bands;
  for (const std::size_t value : values) {
    band.description = graph.values[value].name;
    set_unit(band, graph, graph.values[value]);
    band.kind = graph.values[value].kind;
    band.date = graph.values[value].date;
    band.legend = graph.values[value].legend;
    std::erase_if(band.legend.colours, [&](const auto& entry) {
      return !takes_colours || !holds(band.type, static_cast<double>(entry.first));
    });
    band.colour_meaning = graph.values[value].colour_meaning;
    if (const std::string& layer = graph.values[value].layer; !layer.empty())
      band.description = kernel.file->is_copy ? layer : band.description + " of " + layer;
    bands.push_back(band);
  }
  if (!result.groups.empty()) name_after_groups(graph, result, bands);
  return bands;
}

}  // namespace rasterproc
