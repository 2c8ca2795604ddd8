#include "io/output_format.hpp"

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "io/gdal.hpp"

namespace rasterproc {
namespace {

std::vector<std::string> words_in(GDALDriverH driver, const char* key) {
  const char* text = GDALGetMetadataItem(driver, key, nullptr);
  return to_strings(CPLStringList(CSLTokenizeString(text != nullptr ? text : "")).List());
}

struct Driver {
  std::string name;
  GDALDriverH handle;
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
  const std::string extension = lower_case(std::filesystem::path(output.path).extension().string());
  const bool looks_like_tiff = extension.empty() || extension == ".tif" || extension == ".tiff";
  const std::string name = output.format.empty() && looks_like_tiff ? "GTiff" : output.format;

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
         "name one with --of",
         output.path);
  }
  fail(ErrorKind::usage, "--of: '{}' is not a format that can be written; {}", name,
       suggestion(name, names_of(drivers)));
}

void check_type(const Driver& driver, PixelType type) {
  // Before GDAL 3.7, other drivers would copy signed bytes as unsigned ones.
  if (type == PixelType::int8 && gdal_type(type) == GDT_Byte && driver.name != "GTiff") {
    fail(ErrorKind::usage, "this GDAL writes Int8 only to GTiff files; use --ot Int16");
  }
  // A TIFF holds every type, although GDAL 3.6 leaves 64-bit integers off its list.
  if (driver.name == "GTiff" || driver.name == "COG") return;
  const std::vector<std::string> types = words_in(driver.handle, GDAL_DMD_CREATIONDATATYPES);
  const std::string wanted = GDALGetDataTypeName(gdal_type(type));
  if (!types.empty() && std::ranges::count(types, wanted) == 0) {
    fail(ErrorKind::usage, "{} files cannot hold {}; choose one of {} with --ot", driver.name,
         wanted, join(types));
  }
}

/// Sets the block size in full, so that it is known without creating the file.
Size settle_blocks(CPLStringList& options, Size size) {
  const auto side = [&](const char* key, const char* otherwise) {
    const std::string text = options.FetchNameValueDef(key, otherwise);
    const std::int64_t cells =
        in_context(ErrorKind::usage, key, [&] { return parse_integer(text); });
    if (cells < 1 || cells > std::numeric_limits<int>::max()) {
      fail(ErrorKind::usage, "{}: {} is not a possible block size", key, cells);
    }
    options.SetNameValue(key, text.c_str());
    return cells;
  };
  if (options.FetchBool("TILED", true)) {
    options.SetNameValue("TILED", "YES");
    return {side("BLOCKXSIZE", "512"), side("BLOCKYSIZE", "512")};
  }
  return {size.width, std::min(side("BLOCKYSIZE", "16"), size.height)};
}

}  // namespace

OutputFormat choose_format(const Output& output, Size size, PixelType type) {
  if (!std::filesystem::path(output.path).has_filename()) {
    fail(ErrorKind::usage, "the output '{}' is not the name of a file", output.path);
  }
  start_gdal();
  const Driver driver = driver_for(output);
  check_type(driver, type);

  OutputFormat format{driver.name, {}, {}, {}};
  CPLStringList options = option_list(output.creation_options, "--co");
  if (options.FetchBool("APPEND_SUBDATASET", false)) {
    fail(ErrorKind::usage,
         "--co APPEND_SUBDATASET is not possible, since an output replaces the whole "
         "file; write a new one, and append that with gdal_translate");
  }
  if (format.is_copied()) {
    format.copy_options = to_strings(options.List());
    options.Clear();
  }
  format.block = settle_blocks(options, size);
  // GDAL's default never chooses BigTIFF for a compressed file, however large.
  if (options.FetchNameValue("BIGTIFF") == nullptr) options.SetNameValue("BIGTIFF", "IF_SAFER");
  if (type == PixelType::int8 && gdal_type(type) == GDT_Byte) {
    options.SetNameValue("PIXELTYPE", "SIGNEDBYTE");
  }
  // Every block gets written, but closing an abandoned file must not fill in the rest of it.
  if (!options.FetchBool("SPARSE_OK", false)) {
    options.SetNameValue("SPARSE_OK", "YES");
    options.SetNameValue("@WRITE_EMPTY_TILES_SYNCHRONOUSLY", "YES");
  }
  format.tiff_options = to_strings(options.List());
  return format;
}

}  // namespace rasterproc
