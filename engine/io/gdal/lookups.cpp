#include "io/gdal/lookups.hpp"

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {

bool is_option_on(const char* name) { return CPLTestBool(CPLGetConfigOption(name, "NO")); }

bool is_raster(const Location& path) {
  start_gdal();
  const GdalMessages ignored;
  if (path.is_remote()) return false;
  GDALDriverH driver = GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr);
  // Our own driver may be installed, but the engine reads a job file on the job's own device.
  return driver != nullptr && driver != GDALGetDriverByName("rasterproc");
}

std::optional<std::string> metadata_item(const Location& path, const char* key) {
  start_gdal();
  const ReadSettings settings;
  const NoListing no_listing;
  const GdalMessages ignored;
  if (path.is_remote()) VSICurlPartialClearCache(path.c_str());
  if (VSIStatBufL status{}; VSIStatL(path.c_str(), &status) != 0) return std::nullopt;
  const Dataset dataset = open_raster(path.text());
  const char* value = dataset ? GDALGetMetadataItem(dataset.get(), key, nullptr) : nullptr;
  return value != nullptr ? value : "";
}

std::string without_utf16(std::string_view bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return std::string(bytes);
  const std::size_t high = bytes.starts_with("\xFF\xFE") ? 1 : 0;
  std::wstring wide;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2)
    wide += static_cast<wchar_t>(static_cast<unsigned char>(bytes[i + high]) << 8 |
                                 static_cast<unsigned char>(bytes[i + 1 - high]));
  const std::unique_ptr<char, decltype(&VSIFree)> text(
      CPLRecodeFromWChar(wide.c_str(), CPL_ENC_UTF16, CPL_ENC_UTF8), VSIFree);
  return text.get();
}

std::string read_text_file(const Location& path) {
  const ReadSettings settings;
  const GdalMessages messages;
  const Location name = path.as_virtual_file();
  if (name.is_remote()) VSICurlPartialClearCache(name.c_str());
  GByte* data = nullptr;
  vsi_l_offset size = 0;
  const bool is_read = VSIIngestFile(nullptr, name.c_str(), &data, &size, 256 * mib) != 0;
  const std::unique_ptr<GByte, decltype(&VSIFree)> owned(data, VSIFree);
  messages.check(is_read, ErrorKind::input, "read", path.text());
  return plain_text(without_utf16({reinterpret_cast<const char*>(data), size}), path.text(),
                    ErrorKind::input);
}

}  // namespace rasterproc
