#pragma once

#include "core/bytes.hpp"
#include "io/tiles/tile_format.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// Turns a result's blocks into the images of web tiles. Any thread may use it.
///
/// In between, a tile is a **canvas**, from which lower zooms are made: a block of red, green, blue
/// and alpha, or else of heights in metres, so that those are averaged before they are encoded.
class TilePainter {
 public:
  /// The result's blocks are tiles. `height_metres` is its unit, if it is to be encoded.
  TilePainter(Raster result, const Output& output, TileFormat format, double height_metres);

  /// Throws unless a result with those bands can be painted.
  static void check(const Raster& result, const Output& output);

  [[nodiscard]] const std::vector<Band>& canvas_bands() const { return canvas_.bands; }
  [[nodiscard]] Buffer blank() const;
  /// Only the cells `shown` of the block are taken.
  [[nodiscard]] Buffer canvas_of(const std::byte* block, const Rect& shown) const;
  /// Empty if the canvas is blank.
  [[nodiscard]] std::string image_of(const std::byte* canvas) const;

 private:
  void paint_colours(const std::byte* block, const Rect& shown, std::uint8_t* canvas) const;
  void encode_heights(const float* heights, std::uint8_t* pixels) const;

  Raster result_;
  Raster canvas_;
  TileFormat format_;
  std::optional<HeightEncoding> encoding_;
  bool clamps_;
  double height_metres_;
  Rect cells_ = whole(result_.block);
};

}  // namespace rasterproc
