#include "io/write/output_format.hpp"

#include <cmath>

#include "core/location.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {
namespace {

std::vector<std::string> words_in(GDALDriverH driver, const char* key) {
  const char* text = GDALGetMetadataItem(driver, key, nullptr);
  return StringList(CSLTokenizeString(text != nullptr ? text : "")).strings();
}

struct Driver {
  std::string name;
  GDALDriverH handle;

  [[nodiscard]] bool is_tiff() const { return name == "GTiff" || name == "COG"; }
};

std::vector<Driver> drivers_that_write() {
  std::vector<Driver> drivers;
  for (int i = 0; i < GDALGetDriverCount(); ++i) {
    GDALDriverH driver = GDALGetDriver(i);
    const auto can = [driver](const char* key) {
      return GDALGetMetadataItem(driver, key, nullptr) != nullptr;
    };
    const std::string name = GDALGetDriverShortName(driver);
    const bool stores_cells = name != "VRT" && name != "MEM";
    if (stores_cells && can(GDAL_DCAP_RASTER) &&
        (can(GDAL_DCAP_CREATE) || can(GDAL_DCAP_CREATECOPY))) {
      drivers.push_back({name, driver});
    }
  }
  return drivers;
}

Driver driver_for(const Output& output) {
  const std::string extension = lower_case(Location(output.name()).extension());
  const bool looks_like_tiff = extension.empty() || extension == ".tif" || extension == ".tiff";
  std::string name = output.format;
  if (name.empty() && looks_like_tiff) name = "GTiff";
  if (name.empty() && extension == ".zarr") name = "Zarr";  // GDAL 3.6 does not list it

  const std::vector<Driver> drivers = drivers_that_write();
  const auto found = std::ranges::find_if(drivers, [&](const Driver& driver) {
    if (!name.empty()) return lower_case(driver.name) == lower_case(name);
    return std::ranges::count(words_in(driver.handle, GDAL_DMD_EXTENSIONS), extension.substr(1)) >
           0;
  });
  if (found != drivers.end()) return *found;
  if (name.empty()) {
    fail(ErrorKind::usage,
         "no format that can be written goes with the extension of {}; use .tif, or "
         "name one with `--of`",
         output.name());
  }
  fail(ErrorKind::usage, "`--of`: '{}' is not a format that can be written; {}", name,
       suggestion(name, names_of(drivers)));
}

void check_type(const Driver& driver, PixelType type) {
  // Before GDAL 3.7, other drivers would copy signed bytes as unsigned ones.
  if (type == PixelType::int8 && gdal_type(type) == GDT_Byte && !driver.is_tiff()) {
    fail(ErrorKind::usage, "this GDAL writes Int8 only to GTiff and COG files; use `--ot Int16`");
  }
  // A TIFF holds every type, although GDAL 3.6 leaves 64-bit integers off its list.
  if (driver.is_tiff()) return;
  if (driver.name == "AAIGrid" && type == PixelType::float64)
    return;  // GDAL omits this from its list too
  const std::vector<std::string> types = words_in(driver.handle, GDAL_DMD_CREATIONDATATYPES);
  const std::string wanted = GDALGetDataTypeName(gdal_type(type));
  if (!types.empty() && std::ranges::count(types, wanted) == 0) {
    fail(ErrorKind::usage, "{} files cannot hold {}; choose one of {} with `--ot`", driver.name,
         wanted, join(types));
  }
}

void set_default(StringList& options, const char* key, const char* value) {
  if (!options.has(key)) options.set(key, value);
}

void ask_for_compression(const Driver& driver, PixelType type, StringList& options) {
  if (!driver.is_tiff()) {
    fail(ErrorKind::usage,
         "`--compress` is for GeoTIFF and COG; for {} see its own options to `--co`", driver.name);
  }
  if (const char* codec = options.value("COMPRESS", "ZSTD"); lower_case(codec) != "zstd") {
    fail(ErrorKind::usage, "`--compress` means ZSTD, but `--co` asks for {}; leave one of them out",
         codec);
  }
  const bool is_cog = driver.name == "COG";
  set_default(options, "COMPRESS", "ZSTD");
  set_default(options, is_cog ? "LEVEL" : "ZSTD_LEVEL", "1");
  const char* by_type = is_floating(type) ? "3" : "2";
  set_default(options, "PREDICTOR", is_cog ? "YES" : by_type);
}

/// Refuses the options with which libtiff 4.5 reports success but writes a corrupt file.
void refuse_known_corruption(const StringList& options, const std::vector<Band>& bands) {
  const auto option = [&](const char* key) { return lower_case(options.value(key)); };
  const std::string foreign_order = std::endian::native == std::endian::little ? "big" : "little";
  if ((option("ENDIANNESS") == foreign_order || option("ENDIANNESS") == "inverted") &&
      option("PREDICTOR") == "3") {
    fail(ErrorKind::usage,
         "libtiff garbles PREDICTOR=3 in the other byte order; leave out one of them");
  }
  const double* nodata = bands[0].nodata ? std::get_if<double>(&*bands[0].nodata) : nullptr;
  if (option("COMPRESS").starts_with("lerc") && bands.size() > 1 &&
      option("INTERLEAVE") != "band" && nodata != nullptr && std::isnan(*nodata)) {
    fail(ErrorKind::usage,
         "libtiff cannot read LERC back if bands are interleaved and hold NaN; give `--nodata` a "
         "number");
  }
}

/// Adds the options that make GDAL's copy of a TIFF match a TiffWriter's defaults.
void ask_for_our_defaults(const Driver& driver, Size tile, StringList& options) {
  // GDAL's own default never chooses BigTIFF for a compressed file, however large.
  set_default(options, "BIGTIFF", "IF_SAFER");
  if (driver.name == "COG" || !options.flag("TILED", true)) return;
  options.set("TILED", "YES");
  set_default(options, "BLOCKXSIZE", std::to_string(tile.width).c_str());
  set_default(options, "BLOCKYSIZE", std::to_string(tile.height).c_str());
}

}  // namespace

bool holds_a_mask(const Output& output) {
  start_gdal();
  return driver_for(output).is_tiff();
}

OutputFormat choose_format(const Output& output, Size size, const std::vector<Band>& bands,
                           Size tile, bool keeps_lzw) {
  if (output.rough_overviews) {
    fail(ErrorKind::usage,
         "`--rough-overviews` is for a job file, *.rasterproc; for a raster with overviews, give "
         "`--of COG`");
  }
  const Band& band = bands[0];
  start_gdal();
  const Driver driver = driver_for(output);
  check_type(driver, band.type);
  StringList options = option_list(output.creation_options, "`--co`");
  if (options.flag("APPEND_SUBDATASET", false)) {
    fail(ErrorKind::usage,
         "`--co APPEND_SUBDATASET` is not possible, since an output replaces the whole "
         "file; write a new one, and append that, as with gdal_translate");
  }
  if (driver.name == "JPEG" && bands.size() == picture_channels.size() &&
      bands.back().colour_meaning == picture_channels.back()) {
    fail(ErrorKind::usage,
         "a JPEG has no alpha, which {} needs; write a PNG, or give `--outputs red,green,blue`",
         output.name());
  }
  if (driver.name == "Zarr" && Location(output.name()).is_remote())
    fail(ErrorKind::usage,
         "a Zarr store is many objects, so {} could not appear whole; write a COG", output.name());
  if (output.compress) ask_for_compression(driver, band.type, options);

  if (driver.is_tiff()) refuse_known_corruption(options, bands);

  std::optional<TiffSettings> direct;
  if (driver.name == "COG") {
    if (!options.has("COMPRESS") && !keeps_lzw) {
      options.set("COMPRESS", "DEFLATE");
      set_default(options, "PREDICTOR", "YES");
    }
    if (!options.has("RESAMPLING")) {
      set_default(options, "OVERVIEW_RESAMPLING",
                  band.resampling == Resampling::nearest ? "NEAREST" : "AVERAGE");
    }
    direct = cog_settings(options.strings(), size, band.type, tile);
  } else if (driver.name == "GTiff") {
    direct = tiff_settings(options.strings(), size, tile);
  }
  if (direct) return {driver.name, *direct, std::nullopt};

  if (driver.is_tiff()) ask_for_our_defaults(driver, tile, options);
  // GDAL's line of history holds the path at which the file is made.
  if (driver.name == "netCDF") set_default(options, "WRITE_GDAL_HISTORY", "NO");
  return {driver.name, tiff_settings({}, size, tile).value(), options.strings()};
}

}  // namespace rasterproc
