#include <algorithm>
#include <array>
#include <limits>

#include "io/checks/expected_size.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {
namespace {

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

}  // namespace rasterproc
