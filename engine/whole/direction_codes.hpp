// The eight directions, and the numbers by which several programs write them.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

struct Direction {
  int code = 0;  ///< ESRI's.
  Point step;
};

/// The eight directions on a grid, in the order that settles ties. kernels/steepest_descent.cl
/// agrees.
std::array<Direction, 8> directions_on(const Orientation& grid);

/// For each byte, the place in `steps` of the direction that it is in ESRI's codes, or `no_way`.
using WaysByCode = std::array<std::uint8_t, 256>;
constexpr std::uint8_t no_way = 8;
WaysByCode ways_on(const Orientation& grid);

/// The codes of the parameter `codes`, or without one ESRI's. All are bytes, and 255 is a missing
/// cell.
class DirectionCodes {
 public:
  static constexpr int missing = 255;

  explicit DirectionCodes(const Request& request);

  /// For each byte that is one of ESRI's codes, or is missing, its own code.
  [[nodiscard]] const Values<int>& from_esri() const { return from_esri_; }
  [[nodiscard]] std::uint8_t path_end() const { return static_cast<std::uint8_t>(from_esri_[0]); }

  /// The byte for a cell's value, or nothing if that is no code.
  [[nodiscard]] std::optional<std::uint8_t> byte_for(double value) const;

  /// The codes in words, for a message.
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  int lowest_ = 0;
  Values<int> from_esri_{missing + 1, missing};
  std::array<bool, missing> is_code_{};
  std::string description_;
};

}  // namespace rasterproc::operations
