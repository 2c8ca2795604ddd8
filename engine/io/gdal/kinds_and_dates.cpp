#include "io/gdal/kinds_and_dates.hpp"

#include <algorithm>

namespace rasterproc {

constexpr const char* kind_key = "RASTERPROC_KIND";
constexpr const char* date_key = "RASTERPROC_DATE";

namespace {

std::optional<Date> date_on_time_axis(GDALDatasetH dataset, GDALRasterBandH band) {
  constexpr std::string_view axis_prefix = "NETCDF_DIM_";
  for (const std::string& item : to_strings(GDALGetMetadata(band, nullptr))) {
    const std::string key = item.substr(0, item.find('='));
    const std::string value = item.substr(std::min(key.size() + 1, item.size()));
    if (key == "GRIB_VALID_TIME")
      return date_on_axis(CPLAtof(value.c_str()), "seconds since 1970-01-01", "");
    if (!key.starts_with(axis_prefix)) continue;
    const auto attribute = [&, axis = key.substr(axis_prefix.size())](const char* name) {
      const char* text = GDALGetMetadataItem(dataset, (axis + name).c_str(), nullptr);
      return std::string(text != nullptr ? text : "");
    };
    if (const auto date =
            date_on_axis(CPLAtof(value.c_str()), attribute("#units"), attribute("#calendar")))
      return date;
  }
  return std::nullopt;
}

}  // namespace

ValueKind kind_of_band(GDALRasterBandH band, const Legend& legend) {
  const char* stored = GDALGetMetadataItem(band, kind_key, nullptr);
  // rioxarray writes an array's attributes for the whole file.
  if (stored == nullptr) stored = GDALGetMetadataItem(GDALGetBandDataset(band), kind_key, nullptr);
  for (const ValueKind kind : {ValueKind::classes, ValueKind::bearing}) {
    if (stored != nullptr && to_string(kind) == stored) return kind;
  }
  const bool has_flags = GDALGetMetadataItem(band, "flag_values", nullptr) != nullptr;
  return legend.empty() && !has_flags ? ValueKind::quantity : ValueKind::classes;
}

void read_date(GDALDatasetH dataset, GDALRasterBandH handle, Band& band) {
  band.date = date_on_time_axis(dataset, handle);
  band.date_is_of_axis = band.date.has_value();
  const char* stored = GDALGetMetadataItem(handle, date_key, nullptr);
  if (!band.date && stored != nullptr) band.date = parse_date(stored);
}

void write_kind_and_date(GDALRasterBandH handle, const Band& band) {
  if (band.kind != ValueKind::quantity)
    GDALSetMetadataItem(handle, kind_key, std::string(to_string(band.kind)).c_str(), nullptr);
  if (band.date) GDALSetMetadataItem(handle, date_key, band.date->text().c_str(), nullptr);
}

}  // namespace rasterproc
