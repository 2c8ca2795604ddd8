#pragma once

// What every use of GDAL needs. For this folder alone: it includes GDAL's headers.

#include <cpl_conv.h>
#include <cpl_error.h>
#include <cpl_minixml.h>
#include <cpl_string.h>
#include <gdal.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "core/job_context.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// Registers GDAL's drivers, unless the program has chosen some itself.
void start_gdal();

/// While it lives, GDAL's messages on this thread come here and not to the terminal. Afterwards
/// GDAL's last error is what it was before.
class GdalMessages {
 public:
  GdalMessages();
  GdalMessages(const GdalMessages&) = delete;
  GdalMessages& operator=(const GdalMessages&) = delete;
  ~GdalMessages();

  /// Throws "cannot <verb> <path>: <GDAL's reason>" unless the call `succeeded` and GDAL reported
  /// no failure either: some calls return nothing, and some return success after one.
  void check(bool succeeded, ErrorKind kind, std::string_view verb, std::string_view path) const;
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }
  void pass_on_warnings(JobContext& context, std::string_view path);
  /// As one warning, for a file that has opened despite them.
  void pass_on_failures(JobContext& context, std::string_view path);

 private:
  static void CPL_STDCALL receive(CPLErr severity, CPLErrorNum number, const char* message);

  CPLErr earlier_severity_ = CPLGetLastErrorType();
  CPLErrorNum earlier_number_ = CPLGetLastErrorNo();
  std::string earlier_message_ = CPLGetLastErrorMsg();
  std::vector<std::string> failures_;
  std::vector<std::string> warnings_;
};

/// GDAL's settings for reading, on this thread and while this lives.
struct ReadSettings {
  // The engine has its own threads, and GDAL's can corrupt data or deadlock from 3.6.0 to 3.7.2.
  CPLConfigOptionSetter threads{"GDAL_NUM_THREADS", "1", false};
  // Handles of a mosaic that different threads use must not share their parts.
  CPLConfigOptionSetter parts{"VRT_SHARED_SOURCE", "0", false};
  // Otherwise the lost part of a JPEG that was cut short is grey.
  CPLConfigOptionSetter jpeg{"GDAL_ERROR_ON_LIBJPEG_WARNING", "YES", true};
};

/// Closes quietly. To learn whether a written file is whole, call GDALClose under a GdalMessages.
struct CloseDataset {
  void operator()(GDALDatasetH dataset) const;
};
using Dataset = std::unique_ptr<void, CloseDataset>;

struct CloseFile {
  void operator()(VSILFILE* file) const { VSIFCloseL(file); }
};
/// One that is only read.
using VirtualFile = std::unique_ptr<VSILFILE, CloseFile>;

/// Null if it does not open. `formats` is null for any, or a list of drivers that ends in null.
Dataset open_raster(const std::string& name, const char* const* formats = nullptr);

Size size_of_dataset(GDALDatasetH dataset);
std::vector<std::string> files_listed_by(GDALDatasetH dataset);

/// The name of the driver that has opened the dataset.
std::string format_of(GDALDatasetH dataset);

/// What messages call a dataset of the caller's.
std::string name_of(GdalDataset dataset);

/// The names of the rasters and files that a dataset of the caller's is made of.
std::vector<std::string> files_under(GdalDataset dataset);

/// A file in GDAL's memory, under a name that no other has.
class MemoryFile {
 public:
  MemoryFile();
  /// The bytes must outlive it.
  explicit MemoryFile(std::span<std::byte> bytes);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::span<const std::byte> bytes() const;

 private:
  std::string name_;
};

/// A new GeoTIFF of the kind that read_directories takes. Null if GDAL refuses.
Dataset create_tiff(const std::string& path, Size size, std::size_t bands, PixelType type,
                    CPLStringList options);

/// Each option must be "KEY=VALUE"; `flag` names them in the error.
CPLStringList option_list(const std::vector<std::string>& options, std::string_view flag);
std::vector<std::string> to_strings(CSLConstList list);

/// Calls `visit` with each element from `node` on, at any depth, and with its tag.
void for_each_element(const CPLXMLNode* node, const auto& visit) {
  for (; node != nullptr; node = node->psNext) {
    if (node->eType == CXT_Element) visit(node, std::string_view(node->pszValue));
    for_each_element(node->psChild, visit);
  }
}

/// Before GDAL 3.7, int8 is Byte with the option PIXELTYPE=SIGNEDBYTE.
GDALDataType gdal_type(PixelType type);
/// Nothing for a complex band.
std::optional<PixelType> type_of_band(GDALRasterBandH band);

}  // namespace rasterproc
