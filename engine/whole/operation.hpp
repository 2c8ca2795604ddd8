// An operation on the whole raster: a kernel to its user, but without a finite reach.
//
// Each is one file in operations/, which begins with the header that a kernel would have. All work
// alike: inside each tile, then on the tiles' borders, and then inside each tile again.
#pragma once

#include <string_view>

#include "raster/grid.hpp"

namespace rasterproc::operations {

class WholeRaster;

struct Operation {
  void (*run)(WholeRaster&) = nullptr;
  int sweeps = 0;                                   ///< How often it goes over all cells.
  int scratch_stores = 0;                           ///< How often it calls WholeRaster::scratch.
  std::uint64_t border_bytes = 0;                   ///< See OperationLoad::border_bytes.
  std::uint64_t column_bytes = 0;                   ///< See OperationLoad::column_bytes.
  void (*check)(const Grid&) = [](const Grid&) {};  ///< Throws if it cannot work on that grid.
};

/// The operation whose header is the built-in kernel of that name.
const Operation& find_operation(std::string_view name);

}  // namespace rasterproc::operations
