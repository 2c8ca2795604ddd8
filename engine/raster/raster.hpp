#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/block_grid.hpp"
#include "raster/grid.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// How several cells become one.
enum class Resampling {
  average,  ///< Of those that are not missing.
  nearest,  ///< The top left one, for classes and angles.
};

using Colour = std::array<std::uint8_t, 3>;  ///< Red, green and blue.

struct Band {
  PixelType type = PixelType::float32;
  std::optional<NoData> nodata{};
  bool has_mask = false;
  double scale = 1;
  double offset = 0;
  std::string unit{};
  std::string description{};
  Resampling resampling = Resampling::average;
  std::map<int, Colour> colours{};       ///< By value.
  std::optional<double> other_nodata{};  ///< CF's missing_value, which GDAL may pass over.
};

/// A band that a job asks of a raster.
struct BandRequest {
  int number = 1;                ///< Or Input::all_bands, in a request that is the only one.
  std::optional<NoData> nodata;  ///< Instead of the declared value.
};

/// A raster as it is stored, and the layout of one block of it in memory.
///
/// A block holds band after band: a band's values row by row, and then, if it has a mask, a byte
/// for each cell, 0 where the cell is missing. Blocks at the raster's edge have the full size.
struct Raster {
  Grid grid;
  std::vector<Band> bands;
  Size block;
  std::optional<Size> part{};                     ///< Of a mosaic: see BlockGrid.
  std::map<std::string, std::string> metadata{};  ///< For an output to record.

  [[nodiscard]] std::size_t values_offset(std::size_t band) const;
  [[nodiscard]] std::size_t mask_offset(std::size_t band) const;
  [[nodiscard]] std::size_t block_bytes() const { return values_offset(bands.size()); }
};

/// Where blocks come from.
class BlockSource {
 public:
  virtual ~BlockSource() = default;

  [[nodiscard]] virtual const Raster& raster() const = 0;
  /// How many reads can run at once. If only one, they come in the order of the blocks in a tile.
  [[nodiscard]] virtual int most_readers() const = 0;
  /// The memory that each of them needs besides the block.
  [[nodiscard]] virtual std::uint64_t codec_bytes() const = 0;
  /// Fills the block whose cells are `cells`. May be called by several threads at once.
  virtual void read(const Rect& cells, std::byte* block) = 0;
  /// Promises that no other cells will be used, so that reads may leave them out.
  virtual void narrow_to(const Rect& /*cells*/) {}
};

/// Where blocks go.
class BlockSink {
 public:
  /// Writes a block that has been encoded. For one thread at a time.
  using Write = std::function<void()>;

  virtual ~BlockSink() = default;

  [[nodiscard]] virtual const Raster& raster() const = 0;

  /// Takes each block once, in any order and on several threads at once, and does what can be done
  /// so. `cells` are in the sink's own grid. The block is the sink's to change until it is written.
  [[nodiscard]] virtual Write encode(const Rect& cells, std::byte* block) = 0;
};

/// A sink, and the end of its life.
class Destination : public BlockSink {
 public:
  /// The blocks that an earlier run has written.
  [[nodiscard]] virtual BlockSet restored() const = 0;
  /// After every block is written. Returns the files that publish() will put in place.
  virtual std::vector<std::filesystem::path> finish(int threads) = 0;
  virtual void publish() {}
  /// Leaves what is written for a later run to resume.
  virtual void keep() {}
};

}  // namespace rasterproc
