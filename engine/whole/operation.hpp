// An operation on the whole raster: a kernel to its user, but without a finite reach.
//
// Each is one file in operations/, which begins with the header that a kernel would have. All work
// alike: inside each tile, then on the tiles' borders, and then inside each tile again. The work
// inside a tile is the device's, and is in kernels/.
#pragma once

#include <string_view>

#include "raster/grid.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc::operations {

class WholeRaster;

/// What an operation's operands or results are, and so the type in which they are stored.
enum class Cells { reals, codes, counts };

struct Operation {
  /// The planes that it has on the device at once: see DeviceTile.
  struct Planes {
    int values = 0;
    int counts = 0;
    int other_bytes = 0;           ///< For each cell, in all the others.
    std::size_t widest_bytes = 4;  ///< The same in the widest of those.
  };

  void (*run)(WholeRaster&) = nullptr;
  Cells operands = Cells::reals;
  Cells results = Cells::reals;
  int sweeps = 0;  ///< How often it goes over all cells.
  Planes planes{};
  int scratch_stores = 0;  ///< How many times its first input it may write, besides its results.
  std::uint64_t border_bytes = 0;                   ///< See OperationLoad::border_bytes.
  std::uint64_t column_bytes = 0;                   ///< See OperationLoad::column_bytes.
  void (*check)(const Grid&) = [](const Grid&) {};  ///< Throws if it cannot work on that grid.
};

/// The type that can count all the cells of a raster.
inline PixelType count_type(Size raster) {
  return raster.area() <= 0xffffffff ? PixelType::uint32 : PixelType::uint64;
}

/// The operation whose header is the built-in kernel of that name.
const Operation& find_operation(std::string_view name);

}  // namespace rasterproc::operations
