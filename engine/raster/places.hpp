#pragma once

#include <functional>
#include <span>
#include <vector>

#include "raster/ground.hpp"
#include "schedule/tile_table.hpp"

namespace rasterproc {

/// Where a point of a grid lies on the globe. All is NaN if it is off the globe.
struct Place {
  double latitude = 0;  ///< In radians, as is the longitude, from Greenwich.
  double longitude = 0;
  Position right{};  ///< The metres east and north on the ground for a step of one column.
  Position down{};
};

/// Gives the places of some columns and rows. Any thread may call it.
using Locator = std::function<std::vector<Place>(const std::vector<Position>&)>;

/// The places of a grid's cells, which kernels interpolate between nodes a few kilometres apart.
class Places {
 public:
  /// `locator` is empty if the grid has no place on the globe.
  Places(const Grid& grid, const Ground& ground, Locator locator);

  [[nodiscard]] bool is_on_globe() const { return locator_ != nullptr; }
  [[nodiscard]] std::int64_t step() const { return step_; }

  [[nodiscard]] std::vector<Place> at(const std::vector<Position>& points) const {
    return locator_(points);
  }
  [[nodiscard]] Place middle_of(const Rect& cells) const {
    return locator_({{static_cast<double>(cells.x + cells.right()) / 2,
                      static_cast<double>(cells.y + cells.bottom()) / 2}})[0];
  }

  /// The true sizes of cells all over the grid, in metres.
  [[nodiscard]] std::vector<CellSize> sample_sizes() const;

  /// Fills the TileTable of a frame's cells.
  void fill(const Rect& frame, Precision precision, std::span<std::byte> table) const;

 private:
  [[nodiscard]] Position true_north_at(const Place& place) const;

  Size size_;
  GeoTransform transform_;
  Ground ground_;
  Locator locator_;
  std::int64_t step_ = 1;
};

}  // namespace rasterproc
