#include "job/input_values.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>

#include "core/pixel_type.hpp"
#include "raster/ground.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

/// A name overrules the date that a job has recorded, unless it only gives that one less exactly.
std::optional<Date> date_of_file(const std::string& name, std::optional<Date> recorded) {
  const std::optional<Date> named = date_in_name(name);
  if (!named || !recorded) return named ? named : recorded;
  const bool agree = named == Date{recorded->year} ||
                     named == Date{recorded->year, recorded->month} ||
                     named == recorded->without_time();
  return agree ? recorded : named;
}

}  // namespace

VoidListener void_listener(const std::string& name, JobContext& context) {
  return [name, &context, has_warned = std::make_shared<std::atomic<bool>>()](double value) {
    if (has_warned->exchange(true)) return;
    context.warn(
        "{} declares no nodata value, and its cells of {:.{}g} are taken for missing; "
        "`--src-nodata none` keeps them",
        name, value, value == std::round(value) && std::abs(value) < least_huge ? 10 : 6);
  };
}

void describe_values(OpenedInput& input) {
  const Crs& crs = input.raster.grid.crs;
  const bool has_unit = !crs.wkt.empty() || !input.raster.grid.axis_units.empty();
  for (Band& band : input.raster.bands) {
    if (band.unit.empty() && !crs.wkt.empty() && crs.vertical_unit_metres &&
        band.kind == ValueKind::quantity)
      band.unit = length_unit_named(*crs.vertical_unit_metres).value_or("");
    if (has_unit && !(band.implied_metres > 0))
      band.implied_metres = Ground(input.raster.grid, std::nullopt).unit_metres();
    if (input.is_path && !input.set && !band.date_is_of_axis && input.raster.bands.size() == 1)
      band.date = date_of_file(Location(input.name).filename(), band.date);
  }
}

void check_is_one_layer_or_a_series(const OpenedInput& input) {
  const std::vector<Band>& bands = input.raster.bands;
  std::set<std::optional<Date>> dates;
  for (const Band& band : bands) dates.insert(band.date);
  if (bands.size() == 1 || (dates.size() == bands.size() && !dates.contains(std::nullopt))) return;
  fail(ErrorKind::usage,
       "{} is a layer of a stack, and has {} bands that are not the steps of a time axis; choose "
       "one with `--band`",
       input.name, bands.size());
}

Resampling default_resampling(const Raster& raster, bool is_taken_for_heights) {
  const auto is_quantity = [](const Band& band) { return band.kind == ValueKind::quantity; };
  const auto is_measured = [](const Band& band) {
    return !band.unit.empty() || band.scale != 1 || band.offset != 0 || is_floating(band.type);
  };
  return std::ranges::all_of(raster.bands, is_quantity) &&
                 (is_taken_for_heights || std::ranges::any_of(raster.bands, is_measured))
             ? Resampling::bilinear
             : Resampling::nearest;
}

void refuse_blending(const OpenedInput& classes) {
  const Resampling how = classes.resampled_by.value_or(Resampling::nearest);
  if (picks_values(how)) return;
  fail(ErrorKind::usage,
       "{} holds classes, and `--resampling {}` would make up values between them; give mode or "
       "nearest, or for a class's share of each cell, test for it and then aggregate",
       classes.name, to_string(how));
}

}  // namespace rasterproc
