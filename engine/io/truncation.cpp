#include "io/truncation.hpp"

#include <array>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "io/mosaic.hpp"
#include "io/promises.hpp"

namespace rasterproc {
namespace {

std::uint64_t raw_bytes(GDALDatasetH dataset, std::int64_t header_bytes) {
  const auto cell_bytes = static_cast<std::uint64_t>(
      GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1))));
  const Bytes values = Bytes(cell_bytes) * GDALGetRasterXSize(dataset) *
                       GDALGetRasterYSize(dataset) * GDALGetRasterCount(dataset);
  return (values + Bytes(static_cast<std::uint64_t>(header_bytes))).count();
}

std::vector<Promise> promises_of(GDALDatasetH dataset, const std::string& file) {
  if (format_of(dataset) == "netCDF") return {promised_by_netcdf(file)};
  if (format_of(dataset) == "PCIDSK") return promised_by_pcidsk(file);
  if (format_of(dataset) == "PCRaster") return {{file, raw_bytes(dataset, 256)}};
  const auto item = [dataset](const char* key) {
    return CPLAtoGIntBig(CSLFetchNameValueDef(GDALGetMetadata(dataset, "ENVI"), key, "0"));
  };
  if (item("file_compression") != 0) return {};
  return {{file, raw_bytes(dataset, item("header_offset"))}};
}

constexpr std::array<const char*, 6> padded_formats{"ENVI",   "PCIDSK", "PCRaster",
                                                    "netCDF", "VRT",    nullptr};
constexpr int most_mosaic_depth = 8;

void check_whole(GDALDatasetH dataset, const std::string& path, int depth) {
  const std::string format = format_of(dataset);
  for (const MosaicPart& part :
       depth < most_mosaic_depth ? parts_of(dataset, path) : std::vector<MosaicPart>()) {
    // There may be thousands, or each may be a request to a server.
    if (lower_case(part.name).ends_with(".tif") || part.name.starts_with("/vsi")) continue;
    const GdalMessages ignored;
    const Dataset open(
        GDALOpenEx(part.name.c_str(), GDAL_OF_RASTER, padded_formats.data(), nullptr, nullptr));
    if (open && GDALGetRasterCount(open.get()) > 0) check_whole(open.get(), part.name, depth + 1);
  }
  if (format != "ENVI" && format != "PCIDSK" && format != "PCRaster" && format != "netCDF") return;
  const CPLStringList files(GDALGetFileList(dataset));
  if (files.empty()) return;
  for (const auto& [file, bytes] : promises_of(dataset, files[0])) {
    VSIStatBufL status{};
    if (VSIStatL(file.c_str(), &status) != 0 || static_cast<std::uint64_t>(status.st_size) >= bytes)
      continue;
    fail(ErrorKind::input,
         "cannot read {}: {} is cut short, to {} of the {} bytes that its header promises", path,
         file == files[0] ? "it" : file, status.st_size, bytes);
  }
}

}  // namespace

void check_is_whole(GDALDatasetH dataset, const std::string& path) {
  check_whole(dataset, path, 0);
}

}  // namespace rasterproc
