#include "io/checks/expected_size.hpp"

#include <array>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"

namespace rasterproc {
namespace {

/// The formats whose drivers read zeros past the end of a truncated file.
constexpr std::array<const char*, 5> padded_formats{"ENVI", "PCIDSK", "netCDF", "VRT", nullptr};

std::uint64_t expected_envi_bytes(GDALDatasetH dataset) {
  const auto item = [dataset](const char* key) {
    return CPLAtoGIntBig(CSLFetchNameValueDef(GDALGetMetadata(dataset, "ENVI"), key, "0"));
  };
  if (GDALGetRasterCount(dataset) == 0 || item("file_compression") != 0) return 0;
  const auto cell_bytes = static_cast<std::uint64_t>(
      GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1))));
  const Bytes values = Bytes(cell_bytes) * GDALGetRasterXSize(dataset) *
                       GDALGetRasterYSize(dataset) * GDALGetRasterCount(dataset);
  return (values + Bytes(static_cast<std::uint64_t>(item("header_offset")))).count();
}

/// Throws if `file` is shorter than `bytes`. The message calls it `subject`, in the dataset `path`.
void check_size(const std::string& file, std::uint64_t bytes, const std::string& subject,
                const std::string& path) {
  VSIStatBufL status{};
  if (VSIStatL(file.c_str(), &status) != 0 || std::cmp_greater_equal(status.st_size, bytes)) return;
  fail(ErrorKind::input,
       "cannot read {}: {} is cut short, to {} of the {} bytes that its header promises", path,
       subject, status.st_size, bytes);
}

void check_part(const NamedSource& source, int depth) {
  // Opening these would be slow: GeoTIFFs may number thousands, and remote parts cost a request.
  const std::string& name = source.name;
  const bool is_zipped = name.starts_with("/vsizip/");
  if (lower_case(name).ends_with(".tif") || (name.starts_with("/vsi") && !is_zipped)) return;
  const std::vector<std::filesystem::path> on_disk = files_in_name(name, source.folder);
  if (on_disk.empty()) return;
  const std::string path = is_zipped ? name : on_disk[0].string();
  if (const Dataset part = open_raster(path, padded_formats.data()))
    check_file_sizes(part.get(), Mosaic(part.get(), path), depth);
}

}  // namespace

std::uint64_t expected_pcidsk_bytes(const std::string& file) {
  std::string header(512, '\0');
  const VirtualFile open(VSIFOpenL(file.c_str(), "rb"));
  if (!open || VSIFReadL(header.data(), header.size(), 1, open.get()) != 1) return 0;
  if (header.substr(360, 4) == "FILE") return 0;  // the cells are in tiles, or in other files
  const auto field = [&](std::size_t at) { return CPLScanUIntBig(&header[at], 16); };
  const std::uint64_t first_sector = std::max<std::uint64_t>(field(304), 1);
  return (first_sector - 1 + field(320)) * header.size();
}

void check_file_sizes(GDALDatasetH dataset, const Mosaic& mosaic, int depth) {
  if (depth < most_mosaic_depth) {
    for (const NamedSource& source : mosaic.sources()) check_part(source, depth + 1);
  }
  for (const auto& [file, bytes] : mosaic.raw_files()) check_size(file, bytes, file, mosaic.path());

  const std::string format = format_of(dataset);
  if (format == "VRT" || CSLFindString(padded_formats.data(), format.c_str()) < 0) return;
  const std::vector<std::string> files = files_listed_by(dataset);
  if (files.empty()) return;
  const auto from_header = format == "netCDF" ? expected_netcdf_bytes : expected_pcidsk_bytes;
  check_size(files[0], format == "ENVI" ? expected_envi_bytes(dataset) : from_header(files[0]),
             "it", mosaic.path());
}

}  // namespace rasterproc
