// The parts of a PNG.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace rasterproc {

using Octets = std::vector<std::uint8_t>;

void append_big_endian(Octets& bytes, std::uint64_t number);

/// A chunk: its length, its type, its data and their checksum.
Octets png_chunk(std::string_view type, std::span<const std::uint8_t> data);

/// Rows as a PNG's filters take them: each has a cell of zeros before it, and the first has a row
/// above it.
class PngRows {
 public:
  PngRows(std::int64_t cell_bytes, std::int64_t width, std::int64_t height)
      : step_(cell_bytes),
        row_bytes_(cell_bytes * width),
        bytes_(static_cast<std::size_t>((height + 1) * pitch())) {}

  [[nodiscard]] std::int64_t row_bytes() const { return row_bytes_; }
  [[nodiscard]] std::int64_t pitch() const { return row_bytes_ + step_; }
  /// From -1.
  std::uint8_t* operator[](std::int64_t y) { return bytes_.data() + (y + 1) * pitch() + step_; }

  /// Each row takes the filter that leaves the least, as in libpng. Classes take none.
  [[nodiscard]] Octets filtered(std::int64_t first, std::int64_t end, bool are_classes);

 private:
  std::int64_t step_;
  std::int64_t row_bytes_;
  Octets bytes_;
};

}  // namespace rasterproc
