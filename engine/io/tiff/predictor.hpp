#pragma once

#include <span>
#include <vector>

#include "core/bytes.hpp"
#include "core/pixel_type.hpp"
#include "rasterproc/geometry.hpp"

namespace rasterproc {

/// How TIFF prepares a row for a compressor, by the numbers of its Predictor tag.
enum class Predictor {
  none = 1,
  horizontal = 2,      ///< Each value less the one of the cell before, as unsigned integers.
  floating_point = 3,  ///< The values' bytes sorted by significance, and then each less the last.
};

/// The values of a block: one layer for each band, all of one type, and each row by row.
struct Layers {
  std::vector<const std::byte*> bands;
  PixelType type = PixelType::uint8;
  Size size;

  /// Of all bands together.
  [[nodiscard]] std::size_t bytes() const {
    return bands.size() * static_cast<std::size_t>(size.area()) * size_of(type);
  }
};

/// The bytes that a TIFF compresses: cell by cell, a value of each band, through the predictor.
/// They are put in `room`, unless the layers are just that already.
std::span<const std::byte> predicted(const Layers& layers, Predictor predictor, Buffer& room);

/// Turns a row of one band back into its values. `room` is as large as the row.
void undo_floating_point(std::span<std::byte> row, PixelType type, std::byte* room);

/// A mask of a byte for each cell as TIFF stores it: a bit for each, and rows of whole bytes.
Buffer packed_bits(const std::byte* mask, Size size);

}  // namespace rasterproc
