#include "io/write/png.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/vectorised.hpp"
#include "io/publish/journal.hpp"

namespace rasterproc {
namespace {

/// Applies one of PNG's filters, and returns the sum of the results' sizes.
template <int filter>
RP_VECTORISED std::int64_t filter_row(const std::uint8_t* row, const std::uint8_t* above,
                                      std::int64_t count, std::int64_t step,
                                      std::uint8_t* __restrict into) {
  std::uint32_t sum = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const int left = row[i - step];
    const int up = above[i];
    const int corner = above[i - step];
    const int to_left = std::abs(up - corner);
    const int to_up = std::abs(left - corner);
    const int to_corner = std::abs(left + up - 2 * corner);
    const int nearer = to_up <= to_corner ? up : corner;
    const int paeth = to_left <= std::min(to_up, to_corner) ? left : nearer;
    into[i] =
        static_cast<std::uint8_t>(row[i] - std::array{0, left, up, (left + up) / 2, paeth}[filter]);
    sum += static_cast<std::uint32_t>(std::abs(static_cast<std::int8_t>(into[i])));
  }
  return sum;
}

}  // namespace

void append_big_endian(Octets& bytes, std::uint64_t number) {
  for (const int shift : {24, 16, 8, 0})
    bytes.push_back(static_cast<std::uint8_t>(number >> shift));
}

Octets png_chunk(std::string_view type, std::span<const std::uint8_t> data) {
  Octets chunk;
  append_big_endian(chunk, data.size());
  chunk.insert(chunk.end(), type.begin(), type.end());
  chunk.insert(chunk.end(), data.begin(), data.end());
  append_big_endian(chunk, checksum(std::as_bytes(std::span(chunk).subspan(4))));
  return chunk;
}

Octets PngRows::filtered(std::int64_t first, std::int64_t end, bool are_classes) {
  constexpr std::array filters{filter_row<0>, filter_row<1>, filter_row<2>, filter_row<3>,
                               filter_row<4>};
  Octets all(static_cast<std::size_t>((end - first) * (row_bytes_ + 1)));
  Octets trial(static_cast<std::size_t>(row_bytes_));
  for (std::uint8_t* into = all.data(); first < end; ++first, into += row_bytes_ + 1) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (std::size_t filter = 0; filter < (are_classes ? 1 : filters.size()); ++filter) {
      const std::int64_t size =
          filters.at(filter)((*this)[first], (*this)[first - 1], row_bytes_, step_, trial.data());
      if (size >= least) continue;
      least = size;
      *into = static_cast<std::uint8_t>(filter);
      std::ranges::copy(trial, into + 1);
    }
  }
  return all;
}

}  // namespace rasterproc
