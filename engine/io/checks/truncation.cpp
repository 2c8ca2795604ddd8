#include "io/checks/truncation.hpp"

#include <algorithm>
#include <array>

#include "core/bytes.hpp"
#include "core/rect.hpp"
#include "core/text.hpp"
#include "io/checks/expected_size.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/gdal/mosaic.hpp"

namespace rasterproc {
namespace {

std::uint64_t raw_bytes(GDALDatasetH dataset, std::int64_t header_bytes) {
  const auto cell_bytes = static_cast<std::uint64_t>(
      GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1))));
  const Bytes values = Bytes(cell_bytes) * GDALGetRasterXSize(dataset) *
                       GDALGetRasterYSize(dataset) * GDALGetRasterCount(dataset);
  return (values + Bytes(static_cast<std::uint64_t>(header_bytes))).count();
}

/// A large Imagine file keeps its blocks in one beside it, after a header and a map for each band.
std::vector<ExpectedSize> promised_by_imagine(GDALDatasetH dataset, const CPLStringList& files) {
  const std::vector<std::string> names = to_strings(files.List());
  const auto spill = std::ranges::find_if(
      names, [](const std::string& name) { return lower_case(name).ends_with(".ige"); });
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  if (spill == names.end()) return {};
  const char* bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
  const std::int64_t cell_bits =
      bits != nullptr ? CPLAtoGIntBig(bits) : GDALGetDataTypeSizeBits(GDALGetRasterDataType(band));
  const Size block = block_of(band);
  const std::int64_t columns = divide_up(GDALGetRasterXSize(dataset), block.width);
  const std::int64_t rows = divide_up(GDALGetRasterYSize(dataset), block.height);
  const std::int64_t row_bytes =
      divide_up(columns, 8) + columns * divide_up(block.area() * cell_bits, 8);
  const Bytes each = Bytes(static_cast<std::uint64_t>(row_bytes)) * rows + Bytes(20);
  return {{*spill, (each * GDALGetRasterCount(dataset) + Bytes(49)).count()}};
}

std::vector<ExpectedSize> expected_sizes_of(GDALDatasetH dataset, const CPLStringList& files) {
  const std::string file = files[0];
  if (format_of(dataset) == "netCDF") return {expected_netcdf_size(file)};
  if (format_of(dataset) == "PCIDSK") return promised_by_pcidsk(file);
  if (GDALGetRasterCount(dataset) == 0) return {};
  if (format_of(dataset) == "HFA") return promised_by_imagine(dataset, files);
  if (format_of(dataset) == "PCRaster") return {{file, raw_bytes(dataset, 256)}};
  const auto item = [dataset](const char* key) {
    return CPLAtoGIntBig(CSLFetchNameValueDef(GDALGetMetadata(dataset, "ENVI"), key, "0"));
  };
  if (item("file_compression") != 0) return {};
  return {{file, raw_bytes(dataset, item("header_offset"))}};
}

constexpr std::array<const char*, 7> padded_formats{"ENVI",   "HFA", "PCIDSK", "PCRaster",
                                                    "netCDF", "VRT", nullptr};

void check_size(const ExpectedSize& expected, const std::string& subject, const std::string& path) {
  const auto& [name, bytes] = expected;
  VSIStatBufL status{};
  if (bytes == 0 || VSIStatL(name.c_str(), &status) != 0) return;
  if (static_cast<std::uint64_t>(status.st_size) < bytes) {
    fail(ErrorKind::input,
         "cannot read {}: {} is cut short, to {} of the {} bytes that its header promises", path,
         subject, status.st_size, bytes);
  }
  // The size of a file in a tar is itself only a promise.
  if (!name.starts_with("/vsitar/")) return;
  const VirtualFile file(VSIFOpenL(name.c_str(), "rb"));
  if (char last = 0; !file || VSIFSeekL(file.get(), bytes - 1, SEEK_SET) != 0 ||
                     VSIFReadL(&last, 1, 1, file.get()) != 1)
    fail(ErrorKind::input, "cannot read {}: its archive is cut short", path);
}

void check_whole(GDALDatasetH dataset, const std::string& path, int depth) {
  const std::string format = format_of(dataset);
  const Mosaic mosaic(dataset, path);
  for (const auto& [name, folder] :
       depth < most_mosaic_depth ? mosaic.sources() : std::set<NamedSource>()) {
    // There may be thousands, or each may be a request to a server.
    const bool is_zipped = name.starts_with("/vsizip/");
    if (lower_case(name).ends_with(".tif") || (name.starts_with("/vsi") && !is_zipped)) continue;
    const std::vector<std::filesystem::path> on_disk = files_in_name(name, folder);
    if (on_disk.empty()) continue;
    const std::string part = is_zipped ? name : on_disk[0].string();
    const GdalMessages ignored;
    const Dataset open(
        GDALOpenEx(part.c_str(), GDAL_OF_RASTER, padded_formats.data(), nullptr, nullptr));
    if (open) check_whole(open.get(), part, depth + 1);
  }
  for (const ExpectedSize& raw : mosaic.expected_sizes()) check_size(raw, raw.file, path);
  if (format == "VRT" || CSLFindString(padded_formats.data(), format.c_str()) < 0) return;
  const CPLStringList files(GDALGetFileList(dataset));
  if (files.empty()) return;
  for (const ExpectedSize& expected : expected_sizes_of(dataset, files))
    check_size(expected, expected.file == files[0] ? "it" : expected.file, path);
}

}  // namespace

void check_is_whole(GDALDatasetH dataset, const std::string& path) {
  check_whole(dataset, path, 0);
}

}  // namespace rasterproc
