#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "raster/grid.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

struct Band {
  PixelType type = PixelType::float32;
  std::optional<NoData> nodata{};
  bool has_mask = false;
  double scale = 1;
  double offset = 0;
  std::string unit{};
  std::string description{};
};

/// A raster as it is stored, and the layout of one block of it in memory.
///
/// A block holds band after band: a band's values row by row, and then, if it has a mask, a byte
/// for each cell, 0 where the cell is missing. Blocks at the raster's edge have the full size.
struct Raster {
  Grid grid;
  std::vector<Band> bands;
  Size block;

  [[nodiscard]] std::size_t values_offset(std::size_t band) const;
  [[nodiscard]] std::size_t mask_offset(std::size_t band) const;
  [[nodiscard]] std::size_t block_bytes() const { return values_offset(bands.size()); }
};

/// Where blocks come from.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual const Raster& raster() const = 0;
  /// How many reads can run at once. If only one, they come in the order of the blocks in a tile.
  [[nodiscard]] virtual int most_readers() const = 0;
  /// The memory that each of them needs besides the block.
  [[nodiscard]] virtual std::uint64_t codec_bytes() const = 0;
  /// Fills the block whose cells are `cells`. May be called by several threads at once.
  virtual void read(const Rect& cells, std::byte* block) = 0;
};

/// Where blocks go.
class Sink {
 public:
  virtual ~Sink() = default;

  [[nodiscard]] virtual const Raster& raster() const = 0;
  /// Takes each block once, in any order, from one thread at a time. `cells` are in the sink's own
  /// grid, and the sink may change the block's memory.
  virtual void write(const Rect& cells, std::byte* block) = 0;
};

}  // namespace rasterproc
