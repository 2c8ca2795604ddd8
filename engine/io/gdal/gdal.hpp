// RAII wrappers and helpers for GDAL's C API. Only io/ may include this header. The engine calls
// none of GDAL's C++, so a GDAL from any compiler serves.
#pragma once

#include <cpl_conv.h>
#include <cpl_error.h>
#include <cpl_minixml.h>
#include <gdal.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "core/job_context.hpp"
#include "core/location.hpp"
#include "io/gdal/setting.hpp"
#include "io/gdal/string_list.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// Registers GDAL's drivers, unless the program has chosen some itself.
void start_gdal();

/// Captures GDAL's messages on this thread while it lives, so that they do not reach the terminal.
/// Its destructor restores GDAL's last error.
class GdalMessages {
 public:
  GdalMessages();
  GdalMessages(const GdalMessages&) = delete;
  GdalMessages& operator=(const GdalMessages&) = delete;
  ~GdalMessages();

  /// Throws "cannot <verb> <path>: <GDAL's reason>" unless the call `succeeded` and GDAL reported
  /// no failure either: some calls return nothing, and some return success after one.
  void check(bool succeeded, ErrorKind kind, std::string_view verb, std::string_view path) const;
  /// Saves its failures to `earlier`. If it has none, it adopts the saved ones instead.
  void share_failures(std::vector<std::string>& earlier) {
    if (!failures_.empty()) earlier = failures_;
    failures_ = earlier;
  }
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }
  void pass_on_warnings(JobContext& context, std::string_view path);
  /// Turns the failures so far into one warning, for a file that has opened despite them.
  void pass_on_failures(JobContext& context, std::string_view path);

 private:
  static void CPL_STDCALL receive(CPLErr severity, CPLErrorNum number, const char* message);

  CPLErr earlier_severity_ = CPLGetLastErrorType();
  CPLErrorNum earlier_number_ = CPLGetLastErrorNo();
  std::string earlier_message_ = CPLGetLastErrorMsg();
  std::vector<std::string> failures_;
  std::vector<std::string> warnings_;
};

/// Sets the GDAL options that reading needs, on this thread and while it lives.
struct SettingsWithoutRetries {
  // The engine has its own threads, and GDAL's can corrupt data or deadlock from 3.6.0 to 3.7.2.
  GdalSetting threads{"GDAL_NUM_THREADS", "1"};
  // Handles of a mosaic that different threads use must not share their parts.
  GdalSetting parts{"VRT_SHARED_SOURCE", "0"};
  // Without this option, GDAL silently reads the lost part of a truncated JPEG as grey.
  GdalDefault jpeg{"GDAL_ERROR_ON_LIBJPEG_WARNING", "YES"};
  // GDAL would leave a .properties file beside a gzipped input.
  GdalDefault gzip{"CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"};
  // GDAL would wait for a stalled server without end. A user's own timeout serves instead.
  GdalDefault connecting{"GDAL_HTTP_CONNECTTIMEOUT", "15"};
  GdalDefault stalled{"GDAL_HTTP_LOW_SPEED_TIME",
                      CPLGetConfigOption("GDAL_HTTP_TIMEOUT", nullptr) != nullptr ? nullptr : "15"};
  GdalDefault least_speed{"GDAL_HTTP_LOW_SPEED_LIMIT", "1"};
};

/// The same, with retries for the requests that RemoteFiles does not see, such as those of a
/// caller's dataset. One that is made meanwhile would take them for the user's, and leave retrying
/// to GDAL.
struct ReadSettings : SettingsWithoutRetries {
  GdalDefault retries{"GDAL_HTTP_MAX_RETRY", "5"};
  GdalDefault pause{"GDAL_HTTP_RETRY_DELAY", "1"};
};

/// While it lives, GDAL looks for each side-car by name on this thread, if `is_wanted`. Listing a
/// folder once for each of its files would take quadratic time.
struct NoListing {
  explicit NoListing(bool is_wanted = true)
      : setting("GDAL_DISABLE_READDIR_ON_OPEN", is_wanted ? "YES" : nullptr) {}

  GdalDefault setting;
};

/// Ignores errors. To learn whether a written file is whole, call GDALClose under a GdalMessages.
struct CloseDataset {
  void operator()(GDALDatasetH dataset) const;
};
using Dataset = std::unique_ptr<void, CloseDataset>;

struct CloseFile {
  void operator()(VSILFILE* file) const { VSIFCloseL(file); }
};
/// A file that is open for reading through GDAL's virtual file system.
using VirtualFile = std::unique_ptr<VSILFILE, CloseFile>;

/// Opens a raster, or gives null. `formats` is a null-terminated list of drivers, or null for any.
Dataset open_raster(const std::string& name, const char* const* formats = nullptr);

Size size_of_dataset(GDALDatasetH dataset);
std::vector<std::string> files_listed_by(GDALDatasetH dataset);

/// The name of the driver that has opened the dataset.
std::string format_of(GDALDatasetH dataset);

/// The name by which messages refer to a caller's dataset.
std::string name_of(GdalDataset dataset);

/// The names of the rasters and files that a caller's dataset is made of.
std::vector<std::string> files_under(GdalDataset dataset);

/// A file in /vsimem with a unique name, which is removed on destruction.
class MemoryFile {
 public:
  MemoryFile();
  /// Wraps `bytes` without a copy, so they must outlive the file.
  explicit MemoryFile(std::span<std::byte> bytes);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::span<const std::byte> bytes() const;

 private:
  std::string name_;
};

/// Creates a BigTIFF in native byte order, as read_directories expects. Null if GDAL refuses.
Dataset create_tiff(const std::string& path, Size size, std::size_t bands, PixelType type,
                    StringList options);

/// Parses "KEY=VALUE" options. Throws a usage error that names `flag` if one is malformed.
StringList option_list(const std::vector<std::string>& options, std::string_view flag);

/// The text of an XML tree, which is empty for a null one.
std::string xml_text(const CPLXMLNode* tree);

/// Calls `visit(element, tag)` for `node`, its later siblings and all their descendants.
void for_each_element(const CPLXMLNode* node, const auto& visit) {
  for (; node != nullptr; node = node->psNext) {
    if (node->eType == CXT_Element) visit(node, std::string_view(node->pszValue));
    for_each_element(node->psChild, visit);
  }
}

/// Before GDAL 3.7, int8 is Byte with the option PIXELTYPE=SIGNEDBYTE.
GDALDataType gdal_type(PixelType type);
/// The type in which a band is read, or nothing if it is complex.
std::optional<PixelType> type_of_band(GDALRasterBandH band);

}  // namespace rasterproc
