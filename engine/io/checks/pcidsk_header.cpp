#include <algorithm>
#include <filesystem>
#include <functional>

#include "core/text.hpp"
#include "io/checks/expected_size.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {
namespace {

/// Bytes that are asked for count as promised, whether they are there or not.
class PcidskHeader {
 public:
  PcidskHeader(VSILFILE* file, std::string name) : file_(file), own_{std::move(name)} {}

  std::vector<ExpectedSize> expected_sizes() {
    std::vector<ExpectedSize> all;
    if (text(360, 4) == "FILE") {
      all = of_raw_bands();
      find_tiles();
    } else {
      expected(sector(304, 16) + decimal(320, 16) * sector_bytes);
    }
    all.push_back(own_);
    return all;
  }

 private:
  static constexpr std::uint64_t sector_bytes = 512;
  static constexpr std::uint64_t header_bytes = 1024;  // of a band, and of a segment
  static constexpr std::uint64_t layer_in_use = 2;

  std::vector<ExpectedSize> of_raw_bands() {
    std::vector<ExpectedSize> all;
    const std::filesystem::path folder = std::filesystem::path(own_.file).parent_path();
    for (std::uint64_t band = 0; band < decimal(376, 8) && is_there_; ++band) {
      const std::uint64_t at = sector(336, 16) + band * header_bytes;
      const std::string name(trimmed(text(at + 64, 64)));
      const std::uint64_t cell_step = decimal(at + 184, 8);
      if (name.empty() || cell_step == 0) continue;  // tiled, or in a file of another format
      const std::uint64_t last_row =
          decimal(at + 168, 16) + (decimal(392, 8) - 1) * decimal(at + 192, 8);
      all.push_back({folder / name, last_row + (decimal(384, 8) - 1) * cell_step + 1});
    }
    return all;
  }

  /// Tiles lie in *layers*, which a directory maps to blocks of the file's segments.
  void find_tiles() {
    const std::uint64_t segments = decimal(456, 8) * sector_bytes / 32;
    for (std::uint64_t number = 1; number <= segments && is_there_; ++number) {
      const std::string entry = text(segment_entry(number), 12);
      if (entry == "A182TileDir ") read_binary_directory(segment(number));
      if (entry == "A182SysBMDir") read_text_directory(segment(number));
    }
  }

  void read_binary_directory(std::uint64_t at) {
    is_big_endian_ = text(at + 509, 1) == "B";
    const std::uint64_t layers = binary(at + 10, 4);
    const std::uint64_t block_bytes = binary(at + 14, 4);
    const std::uint64_t blocks = at + sector_bytes + layers * (18 + 38) + 18;
    for (std::uint64_t i = 0; i < layers && is_there_ && block_bytes > 0; ++i) {
      const std::uint64_t layer = at + sector_bytes + i * 18;
      std::uint64_t left = binary(layer, 2) == layer_in_use ? binary(layer + 10, 8) : 0;
      const std::uint64_t sizes = at + sector_bytes + layers * 18 + i * 38;
      left = written(left, 12 * tiles([&](std::uint64_t n) { return binary(sizes + 4 * n, 4); }),
                     block_bytes);
      for (std::uint64_t block = blocks + binary(layer + 2, 4) * 6; left > 0 && is_there_;
           block += 6) {
        const std::uint64_t used = std::min(left, block_bytes);
        expected(segment(binary(block, 2)) + binary(block + 2, 4) * block_bytes + used);
        left -= used;
      }
    }
  }

  void read_text_directory(std::uint64_t at) {
    constexpr std::uint64_t block_bytes = 8192;
    const std::uint64_t blocks = at + sector_bytes;
    const std::uint64_t count = decimal(at + 18, 8);
    const auto start_of = [&](std::uint64_t block) {
      return segment(decimal(blocks + block * 28, 4)) +
             decimal(blocks + block * 28 + 4, 8) * block_bytes;
    };
    for (std::uint64_t i = 0; i < decimal(at + 10, 8) && is_there_; ++i) {
      const std::uint64_t layer = blocks + count * 28 + i * 24;
      std::uint64_t next = decimal(layer + 4, 8);
      if (decimal(layer, 4) != layer_in_use || next >= count) continue;
      const std::uint64_t sizes = start_of(next);
      std::uint64_t left =
          written(decimal(layer + 12, 12),
                  128 + 20 * tiles([&](std::uint64_t n) { return decimal(sizes + 8 * n, 8); }),
                  block_bytes);
      for (; left > 0 && next < count && is_there_; next = decimal(blocks + next * 28 + 20, 8)) {
        const std::uint64_t used = std::min(left, block_bytes);
        expected(start_of(next) + used);
        left -= used;
      }
    }
  }

  /// From a layer's width and height, and then a tile's.
  static std::uint64_t tiles(const std::function<std::uint64_t(std::uint64_t)>& size) {
    const auto along = [&](std::uint64_t axis) {
      const std::uint64_t side = std::max<std::uint64_t>(size(axis + 2), 1);
      return (size(axis) + side - 1) / side;
    };
    return along(0) * along(1);
  }

  /// A layer begins with a list of its tiles, in whole blocks that only a tile after them fills
  /// out.
  static std::uint64_t written(std::uint64_t layer_bytes, std::uint64_t list_bytes,
                               std::uint64_t block_bytes) {
    const bool has_tiles =
        layer_bytes >= list_bytes + block_bytes || layer_bytes % block_bytes != 0;
    return has_tiles ? layer_bytes : std::min(layer_bytes, list_bytes);
  }

  std::uint64_t segment_entry(std::uint64_t number) { return sector(440, 16) + (number - 1) * 32; }
  /// Where its contents begin.
  std::uint64_t segment(std::uint64_t number) {
    return sector(segment_entry(number) + 12, 11) + header_bytes;
  }

  /// Where the sector begins whose number, from 1, is written there.
  std::uint64_t sector(std::uint64_t at, std::size_t digits) {
    return (std::max<std::uint64_t>(decimal(at, digits), 1) - 1) * sector_bytes;
  }

  std::uint64_t decimal(std::uint64_t at, std::size_t digits) {
    return static_cast<std::uint64_t>(CPLAtoGIntBig(text(at, digits).c_str()));
  }

  std::uint64_t binary(std::uint64_t at, std::size_t bytes) {
    std::string digits = text(at, bytes);
    if (!is_big_endian_) std::ranges::reverse(digits);
    std::uint64_t value = 0;
    for (const char digit : digits) value = value << 8 | static_cast<std::uint8_t>(digit);
    return value;
  }

  std::string text(std::uint64_t at, std::size_t bytes) {
    std::string read(bytes, '\0');
    expected(at + bytes);
    is_there_ = is_there_ && VSIFSeekL(file_, at, SEEK_SET) == 0 &&
                VSIFReadL(read.data(), bytes, 1, file_) == 1;
    return read;
  }

  void expected(std::uint64_t end) {
    if (is_there_) own_.bytes = std::max(own_.bytes, end);
  }

  VSILFILE* file_;
  ExpectedSize own_;
  bool is_there_ = true;  ///< All that was read so far.
  bool is_big_endian_ = false;
};

}  // namespace

std::vector<ExpectedSize> promised_by_pcidsk(const std::string& file) {
  const VirtualFile open(VSIFOpenL(file.c_str(), "rb"));
  return open ? PcidskHeader(open.get(), file).expected_sizes() : std::vector<ExpectedSize>();
}

}  // namespace rasterproc
