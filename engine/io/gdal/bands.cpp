#include "io/gdal/bands.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "io/gdal/class_items.hpp"
#include "io/gdal/georeference.hpp"
#include "io/gdal/kinds_and_dates.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {
namespace {

[[noreturn]] void refuse_empty(GDALDatasetH dataset, const std::string& path) {
  const std::string names = listed_subdatasets(dataset);
  if (names.empty()) fail(ErrorKind::input, "{} has no raster bands", path);
  fail(ErrorKind::input, "{} holds several rasters; give one of these as the input:{}", path,
       names);
}

bool is_alpha(GDALDatasetH dataset, int band) {
  return GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, band)) == GCI_AlphaBand;
}

/// Before GDAL 3.11, a band of half floats is Float32 with NBITS=16.
bool holds_half_floats(GDALRasterBandH band) {
  const GDALDataType type = GDALGetRasterDataType(band);
  const char* bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
  return GDALDataTypeIsFloating(type) != 0 &&
         (bits != nullptr ? CPLAtoGIntBig(bits) : GDALGetDataTypeSizeBits(type)) == 16;
}

std::optional<double> missing_value_of(GDALRasterBandH band) {
  const char* text = GDALGetMetadataItem(band, "missing_value", nullptr);
  if (text == nullptr || CPLGetValueType(text) == CPL_VALUE_STRING) return std::nullopt;
  return CPLAtof(text);
}

/// CF's missing_value, or else the nodata value as it is once it has been a Float32.
std::optional<double> other_nodata_of(GDALRasterBandH band, PixelType type) {
  const std::optional<NoData> declared = declared_nodata(band, type);
  const double own = declared ? as_double(*declared) : NAN;
  std::optional<double> other = missing_value_of(band);
  if (!other && type == PixelType::float64 && std::abs(own) <= std::numeric_limits<float>::max())
    other = static_cast<float>(own);
  return other != own ? other : std::nullopt;
}

/// Whether a band that is tagged as alpha is mostly neither 0 nor full, going by a few patches.
/// Writers often tag a fourth band so, whatever it holds.
bool holds_data(GDALDatasetH dataset, int number) {
  if (Location(GDALGetDescription(dataset)).is_stream()) return false;
  constexpr std::int64_t patches = 3;
  GDALRasterBandH band = GDALGetRasterBand(dataset, number);
  const bool is_float = GDALDataTypeIsFloating(GDALGetRasterDataType(band)) != 0;
  const Size size = size_of_dataset(dataset);
  const Size patch = intersection({0, 0, 32, 32}, whole(size)).size();
  std::vector<double> values(static_cast<std::size_t>(patch.area()));
  std::int64_t between = 0;
  for (std::int64_t i = 0; i < patches * patches; ++i) {
    const Rect cells =
        moved(whole(patch), (size.width - patch.width) * (2 * (i % patches) + 1) / (2 * patches),
              (size.height - patch.height) * (2 * (i / patches) + 1) / (2 * patches));
    if (!read_layer(band, cells, {values.data(), patch})) return false;
    between += std::ranges::count_if(values, [is_float](double value) {
      return value != 0 && value != 255 && value != 65'535 && !(is_float && value == 1) &&
             !std::isnan(value);
    });
  }
  return 2 * between > patches * patches * patch.area();
}

using Metadata = std::map<std::string, std::string>;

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
  GDALRasterAttributeTableH table = GDALGetDefaultRAT(band);
  if (table == nullptr || GDALRATGetTableType(table) != GRTT_THEMATIC) return {};
  const Dataset holder(GDALCreate(GDALGetDriverByName("VRT"), "", 1, 1, 1, GDT_Byte, nullptr));
  GDALSetDefaultRAT(GDALGetRasterBand(holder.get(), 1), table);
  return to_strings(GDALGetMetadata(holder.get(), "xml:VRT")).at(0);
}

constexpr const char* implied_unit_key = "RASTERPROC_UNIT_IF_HEIGHTS";

/// The band's metadata, without the items that describe its stored values, such as statistics.
Metadata read_band_metadata(GDALRasterBandH band) {
  constexpr std::array of_stored_values{
      "STATISTICS_", "_FillValue", "_Unsigned",    "missing_value", "scale_factor", "add_offset",
      "valid_",      "units",      "actual_range", "grid_mapping",  "coordinates",  "RASTERPROC_"};
  Metadata items = metadata_of(band);
  std::erase_if(items, [&](const auto& item) {
    return std::ranges::any_of(of_stored_values,
                               [&](const char* key) { return item.first.starts_with(key); });
  });
  return items;
}

/// A format that has no place for a unit has it among the metadata, under CF's name.
std::string unit_of_band(GDALRasterBandH band) {
  const char* own = GDALGetRasterUnitType(band);
  const char* item = GDALGetMetadataItem(band, "units", nullptr);
  return *own == '\0' && item != nullptr ? item : own;
}

/// The items by which GDAL describes the axes of a netCDF variable that it shows as bands.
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

bool transfer_layer(GDALRWFlag direction, GDALRasterBandH band, const Rect& cells,
                    const ConstView& view) {
  const auto width = static_cast<int>(cells.width);
  const auto height = static_cast<int>(cells.height);
  return GDALRasterIOEx(band, direction, static_cast<int>(cells.x), static_cast<int>(cells.y),
                        width, height, const_cast<void*>(view.data), width, height,
                        gdal_type(view.type), view.cell_bytes, view.row_bytes, nullptr) == CE_None;
}

}  // namespace

std::string listed_subdatasets(GDALDatasetH dataset) {
  std::string names;
  for (const std::string& item : to_strings(GDALGetMetadata(dataset, "SUBDATASETS"))) {
    const std::size_t equals = item.find('=');
    if (item.substr(0, equals).ends_with("_NAME")) names += "\n  " + item.substr(equals + 1);
  }
  return names;
}

Band read_band(GDALDatasetH dataset, const BandRequest& request, const std::string& path,
               bool with_unit) {
  const int count = GDALGetRasterCount(dataset);
  if (count == 0) refuse_empty(dataset, path);
  if (request.number < 1 || request.number > count) {
    fail(ErrorKind::usage, "there is no band {} in {}, which has {}, counted from 1",
         request.number, path, counted(static_cast<std::size_t>(count), "band"));
  }
  GDALRasterBandH handle = GDALGetRasterBand(dataset, request.number);
  const std::optional<PixelType> type = type_of_band(handle);
  if (!type) {
    fail(ErrorKind::input,
         "band {} of {} holds complex numbers ({}); take a real part first, as with the input "
         "DERIVED_SUBDATASET:AMPLITUDE:{}",
         request.number, path, GDALGetDataTypeName(GDALGetRasterDataType(handle)), path);
  }
  Band band{
      .type = *type,
      .nodata = request.nodata ? request.nodata : declared_nodata(handle, *type),
      .has_mask = mask_of(dataset, request.number) != nullptr,
      .scale = GDALGetRasterScale(handle, nullptr),
      .offset = GDALGetRasterOffset(handle, nullptr),
      .unit = with_unit ? unit_of_band(handle) : "",
      .description = GDALGetDescription(handle),
      .legend = read_legend(handle),
      .other_nodata = request.nodata ? std::nullopt : other_nodata_of(handle, *type),
      .is_half_float = holds_half_floats(handle),
      .colour_meaning = GDALGetColorInterpretationName(GDALGetRasterColorInterpretation(handle)),
      .metadata = read_band_metadata(handle)};
  band.kind = kind_of_band(handle, band.legend);
  if (with_unit) read_date(dataset, handle, band);
  if (const char* implied = GDALGetMetadataItem(handle, implied_unit_key, nullptr))
    band.implied_metres = metres_per_unit(implied).value_or(0);
  if (!band.nodata && !band.has_mask) band.on_void = request.on_void;
  return band;
}

Raster read_raster_info(GDALDatasetH dataset, std::vector<BandRequest>& requests,
                        const std::string& path, bool with_georeference) {
  const bool are_all = requests[0].number == Input::all_bands;
  if (are_all) requests = all_bands_like(requests[0], dataset, path);
  Raster raster{.grid = {},
                .bands = {},
                .block = {},
                .metadata = read_band_axes(dataset),
                .bands_in_file = GDALGetRasterCount(dataset)};
  raster.is_output =
      with_georeference && GDALGetMetadataItem(dataset, steps_key, nullptr) != nullptr;
  for (const BandRequest& request : requests)
    raster.bands.push_back(read_band(dataset, request, path, with_georeference));
  raster.grid = with_georeference ? read_grid(dataset) : Grid{size_of_dataset(dataset)};

  // Writers often tag a fourth band as alpha whatever it holds. If the job reads it, it is data.
  const auto is_read_alpha = [&](const BandRequest& each) {
    return is_alpha(dataset, each.number);
  };
  if (std::ranges::none_of(requests, is_read_alpha)) return raster;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const int flags = GDALGetMaskFlags(GDALGetRasterBand(dataset, requests[i].number));
    if ((flags & GMF_ALPHA) != 0 || flags == GMF_ALL_VALID || flags == GMF_NODATA)
      raster.bands[i].has_mask = false;
    if (raster.bands[i].colour_meaning == picture_channels.back() && are_all)
      raster.bands[i].colour_meaning = "Undefined";
  }
  return raster;
}

std::vector<BandRequest> all_bands_like(const BandRequest& request, GDALDatasetH dataset,
                                        const std::string& path) {
  if (GDALGetRasterCount(dataset) == 0) refuse_empty(dataset, path);
  std::vector<BandRequest> bands;
  for (int number = 1; number <= GDALGetRasterCount(dataset); ++number) {
    if (!is_alpha(dataset, number) || number == 1 || (number == 4 && holds_data(dataset, number)))
      bands.push_back({number, request.nodata, request.on_void});
  }
  return bands;
}

GDALRasterBandH mask_of(GDALDatasetH dataset, int band) {
  GDALRasterBandH handle = GDALGetRasterBand(dataset, band);
  const int flags = GDALGetMaskFlags(handle);
  if (flags != GMF_ALL_VALID && flags != GMF_NODATA) return GDALGetMaskBand(handle);
  // GDAL overlooks alpha when there is a nodata value too, or when the bands are not 2 or 4.
  for (int other = GDALGetRasterCount(dataset); other > 0; --other) {
    if (is_alpha(dataset, other))
      return other != band ? GDALGetRasterBand(dataset, other) : nullptr;
  }
  return nullptr;
}

std::optional<NoData> declared_nodata(GDALRasterBandH band, PixelType type) {
  int declared = 0;
  NoData value;
  if (type == PixelType::int64) {
    value = GDALGetRasterNoDataValueAsInt64(band, &declared);
  } else if (type == PixelType::uint64) {
    value = GDALGetRasterNoDataValueAsUInt64(band, &declared);
  } else {
    value = GDALGetRasterNoDataValue(band, &declared);
  }
  return declared != 0 ? std::optional(value) : std::nullopt;
}

Size block_of(GDALRasterBandH band) {
  int width = 0;
  int height = 0;
  GDALGetBlockSize(band, &width, &height);
  return {width, height};
}

bool read_layer(GDALRasterBandH band, const Rect& cells, const View& into) {
  return transfer_layer(GF_Read, band, cells, into);
}

bool write_layer(GDALRasterBandH band, const Rect& cells, const ConstView& from) {
  return transfer_layer(GF_Write, band, cells, from);
}

bool read_layers(GDALDatasetH dataset, std::vector<int> bands, const Rect& cells, const View& first,
                 std::size_t step_bytes) {
  const auto width = static_cast<int>(cells.width);
  const auto height = static_cast<int>(cells.height);
  return GDALDatasetRasterIOEx(dataset, GF_Read, static_cast<int>(cells.x),
                               static_cast<int>(cells.y), width, height, first.data, width, height,
                               gdal_type(first.type), static_cast<int>(bands.size()), bands.data(),
                               first.cell_bytes, first.row_bytes, static_cast<GSpacing>(step_bytes),
                               nullptr) == CE_None;
}

bool read_mask(GDALDatasetH dataset, int band, const Rect& cells, const View& into) {
  GDALRasterBandH mask = mask_of(dataset, band);
  if (GDALDataTypeIsFloating(GDALGetRasterDataType(mask)) == 0)
    return read_layer(mask, cells, into);
  // Converted to a byte by GDAL, an alpha of 0.4 would be 0 and hide the cell.
  std::vector<float> alpha(static_cast<std::size_t>(cells.area()));
  if (!read_layer(mask, cells, {alpha.data(), cells.size()})) return false;
  for (std::int64_t y = 0; y < cells.height; ++y) {
    const auto row = alpha.begin() + y * cells.width;
    std::transform(row, row + cells.width, static_cast<std::uint8_t*>(into.address(0, y)),
                   [](float value) { return value > 0; });
  }
  return true;
}

void write_nodata(GDALRasterBandH handle, const Band& band) {
  if (!band.nodata) return;
  std::visit(
      [&](auto value) {
        if (band.type == PixelType::int64) {
          GDALSetRasterNoDataValueAsInt64(handle, static_cast<std::int64_t>(value));
        } else if (band.type == PixelType::uint64) {
          GDALSetRasterNoDataValueAsUInt64(handle, static_cast<std::uint64_t>(value));
        } else {
          GDALSetRasterNoDataValue(handle, static_cast<double>(value));
        }
      },
      *band.nodata);
}

Legend read_legend(GDALRasterBandH band) {
  return {palette_of(band), class_names_of(band), attribute_table_of(band)};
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
  if (!legend.names.empty()) GDALSetRasterCategoryNames(band, StringList(legend.names).get());
  if (!legend.attribute_table.empty()) {
    const Dataset holder = open_raster(legend.attribute_table);
    GDALSetDefaultRAT(band, GDALGetDefaultRAT(GDALGetRasterBand(holder.get(), 1)));
  }
}

void write_band(GDALRasterBandH handle, const Band& band) {
  GDALSetDescription(handle, band.description.c_str());
  if (!band.unit.empty()) GDALSetRasterUnitType(handle, band.unit.c_str());
  if (band.scale != 1 || band.offset != 0) {
    GDALSetRasterScale(handle, band.scale);
    GDALSetRasterOffset(handle, band.offset);
  }
  write_legend(handle, band.legend);
  write_metadata(handle, band.metadata);
  write_kind_and_date(handle, band);
  if (band.implied_metres > 0)
    write_metadata(handle,
                   {{implied_unit_key, length_unit_named(band.implied_metres).value_or("")}});
  const GDALColorInterp meaning = GDALGetColorInterpretationByName(band.colour_meaning.c_str());
  if (meaning > GCI_PaletteIndex && meaning != GCI_AlphaBand)
    GDALSetRasterColorInterpretation(handle, meaning);
  write_nodata(handle, band);
}

Dataset create_described(const Location& path, const Raster& raster,
                         std::vector<std::string> options) {
  // Left to itself, GDAL takes three Byte bands for colours, and a fourth for alpha.
  const std::vector<Band>& bands = raster.bands;
  if (bands.size() >= 3 && bands[0].colour_meaning == "Red" && bands[1].colour_meaning == "Green" &&
      bands[2].colour_meaning == "Blue") {
    options.emplace_back("PHOTOMETRIC=RGB");
    if (raster.is_picture()) options.emplace_back("ALPHA=YES");
  } else if (bands.size() == 4 || (bands.size() == 3 && !bands[0].colour_meaning.empty())) {
    options.emplace_back("PHOTOMETRIC=MINISBLACK");
  }
  Dataset dataset = create_tiff(path.text(), raster.grid.size, raster.bands.size(),
                                raster.bands[0].type, option_list(options, "`--co`"));
  if (!dataset) return dataset;
  write_grid(dataset.get(), raster.grid);
  write_metadata(dataset.get(), raster.metadata);
  for (std::size_t i = 0; i < raster.bands.size(); ++i) {
    write_band(GDALGetRasterBand(dataset.get(), static_cast<int>(i) + 1), raster.bands[i]);
  }
  if (raster.bands[0].has_mask) {
    const GdalSetting in_the_same_file("GDAL_TIFF_INTERNAL_MASK", "YES");
    GDALCreateDatasetMaskBand(dataset.get(), GMF_PER_DATASET);
  }
  return dataset;
}

}  // namespace rasterproc
