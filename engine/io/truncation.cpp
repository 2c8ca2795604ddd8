#include "io/truncation.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "io/mosaic.hpp"

namespace rasterproc {
namespace {

/// The header of a classic netCDF file, as far as it says where the values end.
class NetcdfHeader {
 public:
  explicit NetcdfHeader(VSILFILE* file) : file_(file) {}

  /// 0 for a file of another kind: HDF5 notices by itself.
  std::uint64_t promised_bytes() {
    if (number(3) != 0x434446) return 0;  // "CDF"
    const std::uint64_t version = number(1);
    count_bytes_ = version == 5 ? 8 : 4;
    const std::uint64_t records = count();
    std::vector<std::uint64_t> dimensions;
    for (std::uint64_t left = list(); left > 0 && is_good_; --left) {
      skip(count());
      dimensions.push_back(count());
    }
    skip_attributes();

    std::uint64_t fixed_end = 0;
    std::uint64_t first_record_end = 0;
    std::uint64_t record_bytes = 0;
    for (std::uint64_t left = list(); left > 0 && is_good_; --left) {
      skip(count());
      std::uint64_t cells = 1;
      bool is_per_record = false;
      for (std::uint64_t rank = count(); rank > 0 && is_good_; --rank) {
        const std::uint64_t index = count();
        const std::uint64_t length = index < dimensions.size() ? dimensions[index] : 1;
        is_per_record = is_per_record || length == 0;
        cells *= std::max<std::uint64_t>(length, 1);
      }
      skip_attributes();
      const std::uint64_t bytes = cells * type_bytes();
      count();
      std::uint64_t& end = is_per_record ? first_record_end : fixed_end;
      end = std::max(end, number(version == 1 ? 4 : 8) + bytes);
      record_bytes += is_per_record ? bytes : 0;
    }
    const bool knows_records = records > 0 && records < std::numeric_limits<std::uint32_t>::max();
    return is_good_ ? std::max(fixed_end,
                               knows_records ? first_record_end + (records - 1) * record_bytes : 0)
                    : 0;
  }

 private:
  std::uint64_t number(std::size_t bytes) {
    std::array<std::uint8_t, 8> digits{};
    is_good_ = is_good_ && VSIFReadL(digits.data(), bytes, 1, file_) == 1;
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes; ++i) value = value << 8 | digits.at(i);
    return value;
  }

  std::uint64_t count() { return number(count_bytes_); }

  std::uint64_t list() {
    number(4);  // what it is a list of
    return count();
  }

  std::uint64_t type_bytes() {
    constexpr std::array<std::uint64_t, 12> sizes{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    return sizes.at(number(4) % sizes.size());
  }

  void skip(std::uint64_t bytes) {
    is_good_ = is_good_ && VSIFSeekL(file_, VSIFTellL(file_) + (bytes + 3) / 4 * 4, SEEK_SET) == 0;
  }

  void skip_attributes() {
    for (std::uint64_t left = list(); left > 0 && is_good_; --left) {
      skip(count());
      const std::uint64_t each = type_bytes();
      skip(each * count());
    }
  }

  VSILFILE* file_;
  std::size_t count_bytes_ = 4;
  bool is_good_ = true;
};

std::uint64_t promised_by_netcdf(const std::string& file) {
  VSILFILE* open = VSIFOpenL(file.c_str(), "rb");
  if (open == nullptr) return 0;
  const std::uint64_t bytes = NetcdfHeader(open).promised_bytes();
  VSIFCloseL(open);
  return bytes;
}

std::uint64_t raw_bytes(GDALDatasetH dataset, std::int64_t header_bytes) {
  const auto cell_bytes = static_cast<std::uint64_t>(
      GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1))));
  const Bytes values = Bytes(cell_bytes) * GDALGetRasterXSize(dataset) *
                       GDALGetRasterYSize(dataset) * GDALGetRasterCount(dataset);
  return (values + Bytes(static_cast<std::uint64_t>(header_bytes))).count();
}

/// Unless the bands are tiled or in other files, the header has their first block and their length.
std::uint64_t promised_by_pcidsk(const std::string& file) {
  VSILFILE* open = VSIFOpenL(file.c_str(), "rb");
  if (open == nullptr) return 0;
  std::string header(368, ' ');
  VSIFReadL(header.data(), 1, header.size(), open);
  VSIFCloseL(open);
  const auto number_at = [&](std::size_t offset) {
    return static_cast<std::uint64_t>(CPLAtoGIntBig(header.substr(offset, 16).c_str()));
  };
  const bool is_raw = !header.substr(360).starts_with("FILE");
  return is_raw ? (number_at(304) - 1 + number_at(320)) * 512 : 0;
}

std::uint64_t promised_bytes(GDALDatasetH dataset, const std::string& file) {
  if (format_of(dataset) == "netCDF") return promised_by_netcdf(file);
  if (format_of(dataset) == "PCIDSK") return promised_by_pcidsk(file);
  if (format_of(dataset) == "PCRaster") return raw_bytes(dataset, 256);
  const auto item = [dataset](const char* key) {
    return CPLAtoGIntBig(CSLFetchNameValueDef(GDALGetMetadata(dataset, "ENVI"), key, "0"));
  };
  return item("file_compression") == 0 ? raw_bytes(dataset, item("header_offset")) : 0;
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
  VSIStatBufL status{};
  if (files.empty() || VSIStatL(files[0], &status) != 0) return;
  const std::uint64_t promised = promised_bytes(dataset, files[0]);
  if (static_cast<std::uint64_t>(status.st_size) >= promised) return;
  fail(ErrorKind::input,
       "cannot read {}: it is cut short, to {} of the {} bytes that its header promises", path,
       status.st_size, promised);
}

}  // namespace

void check_is_whole(GDALDatasetH dataset, const std::string& path) {
  check_whole(dataset, path, 0);
}

}  // namespace rasterproc
