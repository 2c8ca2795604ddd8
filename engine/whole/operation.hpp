// An operation on the whole raster: a kernel to its user, but without a finite reach.
//
// Each is one file in operations/, which begins with the header that a kernel would have. Most work
// alike: inside each tile, then on the tiles' borders, and then inside each tile again. The work
// inside a tile is the device's, and is in kernels/, unless it is a search from cell to cell.
#pragma once

#include <map>
#include <string>

#include "budget/operation_budget.hpp"
#include "raster/grid.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc::operations {

class WholeRaster;

/// The numbers that an operation's header names, and for each output `a` whether it `gives_a`.
using Numbers = std::map<std::string, double>;

/// What an operation asks of the features that its parameters name.
enum class Wanted {
  shapes,       ///< Any shapes. A point must lie on the raster.
  one_point,    ///< Each is one point on the raster.
  some_points,  ///< Points, of which at least one lies on the raster.
};

/// The type that can count all the cells of a raster.
inline PixelType count_type(Size raster) {
  return raster.area() <= 0xffffffff ? PixelType::uint32 : PixelType::uint64;
}

struct Operation {
  /// The planes that it has on the device at once: see DeviceTile. With none it needs no device.
  struct Planes {
    int values = 0;
    int counts = 0;
    int other_bytes = 0;           ///< For each cell, in all the others.
    std::size_t widest_bytes = 4;  ///< The same in the widest of those.
  };

  void (*run)(WholeRaster&) = nullptr;
  bool takes_codes = false;  ///< Whether its operands are bytes, in which 255 is missing.
  int sweeps = 0;            ///< How often it goes over all cells.
  Planes planes{};
  bool has_wide_counts = false;  ///< Whether they have 64 bits, however small the raster.
  int scratch_stores = 0;  ///< How many times its first input it may write, besides its results.
  std::uint64_t border_bytes = 0;  ///< This and the next two are as in OperationLoad.
  std::uint64_t column_bytes = 0;
  std::uint64_t state_bytes = 0;
  int state_values = 0;  ///< The planes of its last input's reals that a state has besides.
  OperationWindow window{};
  bool reads_on_demand = false;  ///< Whether it asks for its operands' cells: see Request::need.
  Wanted features = Wanted::shapes;
  void (*check)(const Grid&) = [](const Grid&) {};  ///< Throws if it cannot work on that grid.
  /// Changes whatever of all this depends on the arguments.
  void (*suit)(Operation&, const Numbers&) = [](Operation&, const Numbers&) {};

  [[nodiscard]] PixelType count_type_for(Size raster) const {
    return has_wide_counts ? PixelType::uint64 : count_type(raster);
  }
};

/// The operation whose header is the built-in kernel of that name, suited to its arguments.
Operation operation_for(std::string_view name, const Numbers& numbers);

}  // namespace rasterproc::operations
