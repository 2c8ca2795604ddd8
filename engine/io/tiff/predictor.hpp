// Rearranges a block's values into the bytes that a TIFF compresses, and back.
#pragma once

#include <span>
#include <vector>

#include "core/bytes.hpp"
#include "core/pixel_type.hpp"
#include "rasterproc/geometry.hpp"

namespace rasterproc {

/// Values of TIFF's Predictor tag, which says how a row is prepared for the compressor.
enum class Predictor {
  none = 1,
  horizontal = 2,      ///< Each value minus the previous cell's, as unsigned integers.
  floating_point = 3,  ///< Bytes are grouped by significance, and then differenced.
};

/// The values of a block: one layer for each band, all of one type, and each row by row.
struct Layers {
  std::vector<const std::byte*> bands;
  PixelType type = PixelType::uint8;
  Size size;

  /// The size of all bands together.
  [[nodiscard]] std::size_t bytes() const {
    return bands.size() * static_cast<std::size_t>(size.area()) * size_of(type);
  }
};

/// Interleaves the bands cell by cell and applies the predictor. The result is in `scratch`, or is
/// the layer itself if there is one band and no predictor.
std::span<const std::byte> predicted(const Layers& layers, Predictor predictor, Buffer& scratch);

/// Undoes the horizontal predictor on a row of one band.
void undo_horizontal(std::span<std::byte> row, PixelType type);

/// Undoes the floating-point predictor on a row of one band. `scratch` is as large as the row.
void undo_floating_point(std::span<std::byte> row, PixelType type, std::byte* scratch);

/// Packs a mask of one byte a cell as TIFF stores it: one bit a cell, in rows of whole bytes.
Buffer packed_bits(const std::byte* mask, Size size);

}  // namespace rasterproc
