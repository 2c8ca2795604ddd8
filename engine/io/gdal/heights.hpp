// What the heights of a CRS are measured from and in, and how to take them to another.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/gdal/projection.hpp"
#include "raster/grid.hpp"

namespace rasterproc {

/// The vertical axis of a compound CRS, or of one with ellipsoidal heights.
struct HeightSystem {
  std::string datum;  ///< Empty if only a unit is named.
  std::string unit;
  double unit_metres = 1;
  bool is_depth = false;

  bool operator==(const HeightSystem&) const = default;
};

std::optional<HeightSystem> height_system_of(const Crs& crs);

/// The difference between the vertical datums of two CRSs. For one thread at a time.
class DatumShift {
 public:
  /// Throws if PROJ could only guess it, as without the grid of a geoid. Messages call the raster
  /// that is in `from` by its `name`.
  DatumShift(const Crs& from, const Crs& to, std::string name);

  /// For places on the map of `to`, the height in `from` that is 0 in `to`. NaN where
  /// it is not known.
  [[nodiscard]] std::vector<double> zero_levels(std::span<const Position> places) const;

  /// Throws the error for a height at a place whose zero level is not known.
  [[noreturn]] void refuse(Position place) const;

 private:
  [[noreturn]] void refuse(std::string_view where) const;

  Crs from_;
  Crs to_;
  std::string name_;
  Transformation backward_;
};

}  // namespace rasterproc
