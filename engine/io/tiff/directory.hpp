// GDAL composes an output's directories, but cannot be handed blocks that are already compressed,
// and neither it nor libtiff can put a directory before blocks that were written first. So the
// directories are lifted from an empty file of GDAL's, and laid down with their tables filled in.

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

/// Where a block lies in a file. One of no bytes is absent.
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
  /// For an image of another size: only the tags that say how cells are stored, and no blocks.
  [[nodiscard]] TiffDirectory resized(Size size) const;

  std::map<TiffTag, Field> fields;  ///< Without the table.
  std::vector<Extent> blocks;
};

/// Of a BigTIFF in this machine's byte order that GDAL has just written, and no other.
std::vector<TiffDirectory> read_directories(std::span<const std::byte> file);

/// The start of a file: its header, `preamble`, the directories, and then their tables, which a
/// reader over a network may never need whole. The size does not depend on where the blocks are.
Buffer tiff_head(std::span<const TiffDirectory> directories, bool big, std::string_view preamble);

}  // namespace rasterproc
