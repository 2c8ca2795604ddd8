#include "io/gdal/labels.hpp"

#include <gdal_rat.h>

#include <algorithm>
#include <array>

namespace rasterproc {
namespace {

Metadata metadata_of(GDALMajorObjectH object) {
  Metadata items;
  for (const std::string& item : to_strings(GDALGetMetadata(object, nullptr))) {
    if (const std::size_t equals = item.find('='); equals != std::string::npos)
      items[item.substr(0, equals)] = item.substr(equals + 1);
  }
  return items;
}

/// A table that is not thematic holds only a histogram.
std::string attribute_table_of(GDALRasterBandH band) {
  const GDALRasterAttributeTable* table =
      GDALRasterAttributeTable::FromHandle(GDALGetDefaultRAT(band));
  if (table == nullptr || table->GetTableType() != GRTT_THEMATIC) return {};
  return xml_text(CPLXMLTreeCloser(table->Serialize()).get());
}

}  // namespace

Legend read_legend(GDALRasterBandH band) {
  Legend legend{{}, to_strings(GDALGetRasterCategoryNames(band)), attribute_table_of(band)};
  GDALColorTableH table = GDALGetRasterColorTable(band);
  for (int value = 0; table != nullptr && value < GDALGetColorEntryCount(table); ++value) {
    const GDALColorEntry* entry = GDALGetColorEntry(table, value);
    legend.colours[value] = {static_cast<std::uint8_t>(entry->c1),
                             static_cast<std::uint8_t>(entry->c2),
                             static_cast<std::uint8_t>(entry->c3)};
  }
  return legend;
}

void write_legend(GDALRasterBandH band, const Legend& legend) {
  if (!legend.colours.empty()) {
    GDALColorTableH table = GDALCreateColorTable(GPI_RGB);
    for (const auto& [value, colour] : legend.colours) {
      const GDALColorEntry entry{colour[0], colour[1], colour[2], 255};
      GDALSetColorEntry(table, value, &entry);
    }
    GDALSetRasterColorTable(band, table);
    GDALDestroyColorTable(table);
  }
  if (!legend.names.empty()) {
    CPLStringList names;
    for (const std::string& name : legend.names) names.AddString(name.c_str());
    GDALSetRasterCategoryNames(band, names.List());
  }
  if (!legend.attribute_table.empty()) {
    GDALDefaultRasterAttributeTable table;
    table.XMLInit(CPLXMLTreeCloser(CPLParseXMLString(legend.attribute_table.c_str())).get(), "");
    GDALSetDefaultRAT(band, GDALRasterAttributeTable::ToHandle(&table));
  }
}

Metadata read_band_metadata(GDALRasterBandH band) {
  constexpr std::array of_stored_values{
      "STATISTICS_", "_FillValue", "_Unsigned",    "missing_value", "scale_factor", "add_offset",
      "valid_",      "units",      "actual_range", "grid_mapping",  "coordinates"};
  Metadata items = metadata_of(band);
  std::erase_if(items, [&](const auto& item) {
    return std::ranges::any_of(of_stored_values,
                               [&](const char* key) { return item.first.starts_with(key); });
  });
  return items;
}

Metadata read_band_axes(GDALDatasetH dataset) {
  const Metadata all = metadata_of(dataset);
  Metadata items;
  for (const auto& [key, value] : all) {
    const std::string variable = key.substr(0, key.find('#'));
    if (key.starts_with("NETCDF_DIM_") || all.contains("NETCDF_DIM_" + variable + "_DEF"))
      items[key] = value;
  }
  return items;
}

void write_metadata(GDALMajorObjectH object, const Metadata& items) {
  for (const auto& [key, value] : items)
    GDALSetMetadataItem(object, key.c_str(), value.c_str(), nullptr);
}

}  // namespace rasterproc
