#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "raster/raster.hpp"

namespace rasterproc {

/// A small view of a colour picture or of another raster's first band, gathered from its blocks as
/// they come in any order.
class Thumbnail {
 public:
  static constexpr std::int64_t longest_side = 1024;

  explicit Thumbnail(Raster raster);

  /// Adds a block's cells to the picture. Thread-safe.
  void add(const Rect& cells, const std::byte* block);

  [[nodiscard]] Size size() const { return size_; }
  /// Red, green, blue and alpha for each pixel: the raster's own colours, or else greys from the
  /// 2nd percentile to the 98th. Missing cells are transparent.
  [[nodiscard]] std::vector<std::uint8_t> picture() const;

 private:
  struct Mean {
    double sum = 0;
    int count = 0;
    /// A picture's sums: each colour times alpha, and alpha.
    std::array<std::uint32_t, 4> colour{};
  };

  [[nodiscard]] std::vector<std::uint8_t> in_own_colours() const;

  Raster raster_;
  std::int64_t factor_;  ///< The side of a pixel, in cells.
  Size size_;
  std::mutex mutex_;
  std::vector<Mean> pixels_;
};

}  // namespace rasterproc
