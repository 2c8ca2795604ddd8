#include "io/checks/expected_size.hpp"

#include <limits>

#include "core/bytes.hpp"
#include "core/location.hpp"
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
  if (lower_case(name).ends_with(".tif") || (Location(name).is_virtual_file() && !is_zipped))
    return;
  const std::vector<Location> on_disk = files_in_name(name, source.folder);
  if (on_disk.empty()) return;
  const std::string path = is_zipped ? name : on_disk[0].text();
  if (const Dataset part = open_raster(path, padded_formats.data()))
    check_file_sizes(part.get(), Mosaic(part.get(), path), depth);
}

/// Parses the header of a classic netCDF file, only to find where the values end.
class NetcdfHeader {
 public:
  explicit NetcdfHeader(VSILFILE* file) : file_(file) {}

  std::uint64_t expected_bytes() {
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
      count();  // the variable's padded size, which saturates for a large one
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
    number(4);  // the tag that says what the list holds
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

}  // namespace

std::uint64_t expected_netcdf_bytes(const std::string& file) {
  const VirtualFile open(VSIFOpenL(file.c_str(), "rb"));
  return open ? NetcdfHeader(open.get()).expected_bytes() : 0;
}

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
