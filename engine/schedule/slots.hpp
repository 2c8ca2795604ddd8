#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "schedule/plane_view.hpp"

namespace rasterproc {

/// What the host fills before a tile is uploaded.
struct TileInputs {
  std::vector<PlaneView> inputs;   ///< Each holds the tile, its halo and padding: the same cells.
  std::span<CellSize> cell_sizes;  ///< One for each row of those.
};

/// A device as the pipeline sees it: a fixed ring of slots, each with the memory for one tile.
///
/// A slot goes through the five calls below in their order, again and again. Only `await` waits
/// for the tile; `launch` waits only while the device has enough to do. Different slots may be in
/// different calls at once, but two slots are in the same call at once only for `stage`.
/// Destruction waits until the device is idle.
class Slots {
 public:
  virtual ~Slots() = default;

  [[nodiscard]] virtual std::size_t count() const = 0;

  virtual TileInputs begin_tile(std::size_t slot, const Rect& tile) = 0;
  virtual void upload(std::size_t slot) = 0;
  /// `check_stop` is called between the launches of a slow kernel, and may throw.
  virtual void launch(std::size_t slot, const std::function<void()>& check_stop) = 0;
  virtual void download(std::size_t slot) = 0;
  /// The output planes of the tile, valid until the slot is staged again.
  virtual std::vector<PlaneView> await(std::size_t slot) = 0;
};

}  // namespace rasterproc
