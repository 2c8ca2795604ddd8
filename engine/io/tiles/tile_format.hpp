#pragma once

#include "core/location.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// How an output holds web tiles.
struct TileFormat {
  enum class Container { pmtiles, mbtiles, files };
  enum class Image { png = 2, jpeg = 3, webp = 4 };  ///< PMTiles' codes.

  Container container = Container::pmtiles;
  Image image = Image::png;
  std::int64_t side = 256;
  int level = 4;     ///< Of a PNG's compression.
  int quality = 85;  ///< Of JPEG and WebP.
  bool is_lossless = false;
  std::map<std::string, std::string> metadata{};  ///< What the user has said of the map.

  [[nodiscard]] std::string_view extension() const {
    return image == Image::png ? "png" : image == Image::jpeg ? "jpg" : "webp";
  }
};

/// Nothing unless the output is web tiles. Throws if its options do not suit what it is.
std::optional<TileFormat> tile_format_of(const Output& output);

/// The folder that holds all the tiles of a path with "{z}", "{x}" and "{y}".
Location folder_of_tiles(Location pattern);

}  // namespace rasterproc
