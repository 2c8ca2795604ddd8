#include "io/gdal/gdal.hpp"

#include <ogr_srs_api.h>

#include "core/text.hpp"
#include "rasterproc/process.hpp"

namespace rasterproc {
namespace {

#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 7, 0)
constexpr GDALDataType signed_byte = GDT_Int8;
#else
constexpr GDALDataType signed_byte = GDT_Byte;
#endif

/// GDAL's type for each PixelType, in that enum's order.
constexpr std::array gdal_types{GDT_Byte,  signed_byte, GDT_UInt16, GDT_Int16,   GDT_UInt32,
                                GDT_Int32, GDT_UInt64,  GDT_Int64,  GDT_Float32, GDT_Float64};

}  // namespace

void start_gdal() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (GDALGetDriverCount() == 0) GDALAllRegister();
}

void set_gdal_cache_bytes(std::uint64_t bytes) { GDALSetCacheMax64(static_cast<GIntBig>(bytes)); }

GdalMessages::GdalMessages() {
  CPLPushErrorHandlerEx(receive, this);
  CPLSetCurrentErrorHandlerCatchDebug(FALSE);
}

GdalMessages::~GdalMessages() {
  CPLPopErrorHandler();
  CPLErrorSetState(earlier_severity_, earlier_number_, earlier_message_.c_str());
}

void GdalMessages::receive(CPLErr severity, CPLErrorNum /*number*/, const char* message) {
  constexpr std::size_t most_kept = 3;  // later ones repeat the first in other words
  auto* self = static_cast<GdalMessages*>(CPLGetErrorHandlerUserData());
  std::vector<std::string>& kept = severity >= CE_Failure ? self->failures_ : self->warnings_;
  const std::string text(trimmed(message));
  if (kept.size() < most_kept && std::ranges::count(kept, text) == 0) kept.push_back(text);
}

void GdalMessages::check(bool succeeded, ErrorKind kind, std::string_view verb,
                         std::string_view path) const {
  if (succeeded && failures_.empty()) return;
  std::string reason = failures_.empty() ? "GDAL gives no reason" : join(failures_, "; ");
  if (reason.starts_with(fmt::format("{}: ", path))) reason.erase(0, path.size() + 2);
  fail(kind, "cannot {} {}: {}", verb, path, reason);
}

void GdalMessages::pass_on_warnings(JobContext& context, std::string_view path) {
  for (const std::string& warning : take_warnings()) context.warn("{}: {}", path, warning);
}

void GdalMessages::pass_on_failures(JobContext& context, std::string_view path) {
  if (failures_.empty()) return;
  context.warn("{} is damaged or cut short, and may have lost its mask or other metadata: {}", path,
               join(std::exchange(failures_, {}), "; "));
}

void CloseDataset::operator()(GDALDatasetH dataset) const {
  const GdalMessages ignored;
  GDALClose(dataset);
}

Dataset open_raster(const std::string& name, const char* const* formats) {
  return Dataset(GDALOpenEx(name.c_str(), GDAL_OF_RASTER, formats, nullptr, nullptr));
}

Size size_of_dataset(GDALDatasetH dataset) {
  return {GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)};
}

std::vector<std::string> files_listed_by(GDALDatasetH dataset) {
  return StringList(GDALGetFileList(dataset)).strings();
}

std::string format_of(GDALDatasetH dataset) {
  GDALDriverH driver = GDALGetDatasetDriver(dataset);  // a caller's own dataset may have none
  return driver != nullptr ? GDALGetDriverShortName(driver) : "";
}

std::string name_of(GdalDataset dataset) {
  const std::string_view name = dataset.handle != nullptr ? GDALGetDescription(dataset.handle) : "";
  return std::string(name.empty() || name.starts_with('<') ? "the dataset" : name);
}

std::vector<std::string> files_under(GdalDataset dataset) {
  const GdalMessages ignored;
  if (dataset.handle == nullptr || format_of(dataset.handle) == "MEM") return {};
  std::vector<std::string> names = files_listed_by(dataset.handle);
  if (const std::string name = GDALGetDescription(dataset.handle); !name.empty())
    names.push_back(name);
  return names;
}

MemoryFile::MemoryFile() : name_(fmt::format("/vsimem/rasterproc-{}", static_cast<void*>(this))) {}

MemoryFile::MemoryFile(std::span<std::byte> bytes) : MemoryFile() {
  VSIFCloseL(VSIFileFromMemBuffer(name_.c_str(), reinterpret_cast<GByte*>(bytes.data()),
                                  bytes.size(), FALSE));
}

MemoryFile::~MemoryFile() {
  VSIUnlink(name_.c_str());
  VSIUnlink((name_ + ".aux.xml").c_str());
}

std::span<const std::byte> MemoryFile::bytes() const {
  vsi_l_offset size = 0;
  const GByte* data = VSIGetMemFileBuffer(name_.c_str(), &size, FALSE);
  return std::as_bytes(std::span(data, size));
}

Dataset create_tiff(const std::string& path, Size size, std::size_t bands, PixelType type,
                    StringList options) {
  options.set("BIGTIFF", "YES");
  options.set("ENDIANNESS", "NATIVE");
  options.set("NUM_THREADS", "1");
  if (type == PixelType::int8 && gdal_type(type) == GDT_Byte)
    options.set("PIXELTYPE", "SIGNEDBYTE");
  return Dataset(GDALCreate(GDALGetDriverByName("GTiff"), path.c_str(),
                            static_cast<int>(size.width), static_cast<int>(size.height),
                            static_cast<int>(bands), gdal_type(type), options.get()));
}

StringList option_list(const std::vector<std::string>& options, std::string_view flag) {
  StringList list;
  for (const std::string& option : options) {
    const std::size_t equals = option.find('=');
    if (equals == 0 || equals == std::string::npos) {
      fail(ErrorKind::usage, "{} takes KEY=VALUE, not '{}'", flag, option);
    }
    list.set(option.substr(0, equals).c_str(), option.substr(equals + 1));
  }
  return list;
}

std::string xml_text(const CPLXMLNode* tree) {
  const std::unique_ptr<char, decltype(&VSIFree)> text(CPLSerializeXMLTree(tree), VSIFree);
  return text ? text.get() : "";
}

GDALDataType gdal_type(PixelType type) { return gdal_types.at(static_cast<std::size_t>(type)); }

std::optional<PixelType> type_of_band(GDALRasterBandH band) {
  const GDALDataType type = GDALGetRasterDataType(band);
  if (GDALDataTypeIsComplex(type) != 0) return std::nullopt;
  if (type == GDT_Byte && gdal_type(PixelType::int8) == GDT_Byte) {
    // Only an older GDAL is asked for PIXELTYPE: from 3.7 on, asking raises a warning.
    const char* variant = GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
    if (variant != nullptr && lower_case(variant) == "signedbyte") return PixelType::int8;
  }
  const auto found = std::ranges::find(gdal_types, type);
  // GDAL converts the types that we lack, such as half floats, as it reads.
  if (found == gdal_types.end()) return PixelType::float32;
  return static_cast<PixelType>(found - gdal_types.begin());
}

}  // namespace rasterproc
