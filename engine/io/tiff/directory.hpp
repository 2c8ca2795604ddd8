// Parses and writes TIFF directories. GDAL composes an output's directories, but cannot take blocks
// that are already compressed, nor put a directory before blocks that were written first. The
// directories are therefore read from an empty file of GDAL's, and rewritten with their tables.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/bytes.hpp"
#include "rasterproc/geometry.hpp"

namespace rasterproc {

enum class TiffTag : std::uint16_t {
  subfile_type = 254,
  width = 256,
  height = 257,
  compression = 259,
  strip_offsets = 273,
  strip_bytes = 279,
  planar_configuration = 284,
  predictor = 317,
  tile_width = 322,
  tile_offsets = 324,
  tile_bytes = 325,
};

/// Where a block lies in a file. An absent block has no bytes.
struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// The description of one image in a TIFF file: its tags, and its table of blocks.
struct TiffDirectory {
  struct Field {
    std::uint16_t type = 0;
    std::uint64_t count = 0;
    Buffer values;
  };

  [[nodiscard]] std::optional<std::uint64_t> number(TiffTag tag) const;
  void set_number(TiffTag tag, std::uint64_t value);
  /// A directory for an image of another size, with only the tags that say how cells are stored.
  [[nodiscard]] TiffDirectory resized(Size size) const;

  std::map<TiffTag, Field> fields;  ///< All tags but the block offsets and sizes.
  std::vector<Extent> blocks;
};

/// Parses a BigTIFF in native byte order that GDAL has just written. It is not for users' files.
std::vector<TiffDirectory> read_directories(std::span<const std::byte> file);

/// The start of a file: its header, `preamble`, the directories, and then their tables, which a
/// reader over a network may never need whole. The size does not depend on where the blocks are.
Buffer tiff_head(std::span<const TiffDirectory> directories, bool big, std::string_view preamble);

}  // namespace rasterproc
