// Rasters that are not files: in memory, already open in GDAL, or behind code of your own.

#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "rasterproc/export.h"
#include "rasterproc/geometry.hpp"
#include "rasterproc/kernel.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// As in GDAL: map x = t[0] + column t[1] + row t[2], and map y = t[3] + column t[4] + row t[5].
using GeoTransform = std::array<double, 6>;

struct Georeference {
  std::optional<GeoTransform> transform{};  ///< Without one, cells are 1 x 1 and north is up.
  std::string crs{};                        ///< WKT, a PROJ string or a code such as "EPSG:4326".
};

struct BandInfo {
  PixelType type = PixelType::float32;
  std::optional<NoData> nodata{};  ///< NaN and infinity are missing as well.
  double scale = 1;
  double offset = 0;
  std::string unit{};
  std::string description{};
  /// The colours and labels of its values, if those are classes. An input's are 0 to 65535.
  std::vector<OutputClass> classes{};
  /// For an output: "Red", "Green", "Blue" or "Alpha", if it is a colour picture.
  std::string colour_meaning{};
  ValueKind kind = ValueKind::quantity;
  std::string date{};  ///< For a layer of a stack, as in an Array.
};

struct RasterInfo {
  Size size;
  std::vector<BandInfo> bands;
  Georeference georeference{};
};

template <typename Cell>
constexpr PixelType pixel_type_of() {
  using enum PixelType;
  if constexpr (std::is_same_v<Cell, float> || std::is_same_v<Cell, double>) {
    return sizeof(Cell) == 4 ? float32 : float64;
  } else {
    static_assert(std::is_integral_v<Cell> && !std::is_same_v<Cell, bool>,
                  "a cell is an integer, a float or a double");
    constexpr auto by_size = std::is_signed_v<Cell> ? std::array{int8, int16, int32, int64}
                                                    : std::array{uint8, uint16, uint32, uint64};
    return by_size[std::bit_width(sizeof(Cell)) - 1];
  }
}

/// One band of cells in memory that belongs to someone else.
template <typename Void>
struct BasicView {
  /// Views rows that start `stride_cells` apart. By default the rows are contiguous.
  template <typename Cell>
  BasicView(Cell* cells, Size extent, std::optional<std::int64_t> stride_cells = {})
      : BasicView(cells, pixel_type_of<std::remove_const_t<Cell>>(), extent,
                  stride_cells.value_or(extent.width) * std::int64_t{sizeof(Cell)}, sizeof(Cell)) {}

  /// Views any layout: a step may be negative, or skip the cells of other bands.
  BasicView(Void* top_left, PixelType cell_type, Size extent, std::int64_t row_step_bytes,
            std::int64_t cell_step_bytes)
      : data(top_left),
        type(cell_type),
        size(extent),
        row_bytes(row_step_bytes),
        cell_bytes(cell_step_bytes) {}

  operator BasicView<const void>() const requires(!std::is_const_v<Void>) {
    return {data, type, size, row_bytes, cell_bytes};
  }

  [[nodiscard]] Void* address(std::int64_t x, std::int64_t y) const {
    using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
    return static_cast<Byte*>(data) + y * row_bytes + x * cell_bytes;
  }

  Void* data;
  PixelType type;
  Size size;
  std::int64_t row_bytes;   ///< From a cell to the one below.
  std::int64_t cell_bytes;  ///< From a cell to the one on its right.
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

/// An input in memory.
struct Array {
  /// Where the cells lie in a larger raster.
  struct Piece {
    Point origin;
    Size raster;
  };

  ConstView cells;
  Georeference georeference{};      ///< Describes the whole raster, even for a piece.
  std::optional<ConstView> mask{};  ///< A byte for each cell: 0 where it is missing.
  double scale = 1;
  double offset = 0;
  std::string unit{};
  /// A piece must hold the job's window and its halo, as far as those lie within the raster.
  std::optional<Piece> piece{};
  ValueKind kind = ValueKind::quantity;
  /// For a layer of a stack: as "2024-05-17" or "2024-05-17T10:30:00". Layers keep their order.
  std::string date{};
  std::vector<OutputClass> classes{};  ///< As in a BandInfo.
};

/// A GDALDatasetH that the caller holds, of the same GDAL library that rasterproc is linked to. The
/// job uses it from one thread at a time, and no one else may meanwhile.
struct GdalDataset {
  void* handle = nullptr;
};

/// An input of the caller's own. Calls come on any thread, and what one throws ends the job. A job
/// makes only one call at a time to all its sources, sinks and datasets.
class RASTERPROC_API Source {
 public:
  virtual ~Source();

  [[nodiscard]] virtual RasterInfo info() const = 0;
  /// The block size. A read stays within one block (counted from the top left) and the job's halo.
  [[nodiscard]] virtual Size block() const { return {512, 512}; }
  /// Whether read() may be called by several threads at once.
  [[nodiscard]] virtual bool is_thread_safe() const { return false; }

  /// Fills `into`, which has the band's type and no gaps within a row. Bands count from 1.
  virtual void read(int band, const Rect& cells, const View& into) = 0;
};

/// An output of the caller's own. Its calls follow the same rules as a Source's.
class RASTERPROC_API Sink {
 public:
  virtual ~Sink();

  /// Called once, before the first write.
  virtual void begin(const RasterInfo& /*output*/) {}
  /// Receives each cell once, in any order. `cells` count from the corner of the job's window, and
  /// `from` is valid only during the call.
  virtual void write(int band, const Rect& cells, const ConstView& from) = 0;
  /// Called at the end, and only if every cell has been written.
  virtual void finish() {}
};

}  // namespace rasterproc
