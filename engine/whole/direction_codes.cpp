#include "whole/direction_codes.hpp"

#include <cmath>

namespace rasterproc::operations {
namespace {

struct CodeScheme {
  std::string_view name;
  std::array<int, 9> codes;  ///< Clockwise from east, and then for a path's end.
  int lowest = 0;            ///< GRASS negates the direction of a path that leaves the region.
};

// In the order of the parameter's choices. kernels/steepest_descent.cl agrees.
constexpr auto code_schemes = std::to_array<CodeScheme>({
    {"ESRI", {1, 2, 4, 8, 16, 32, 64, 128, 0}},
    {"TauDEM", {1, 8, 7, 6, 5, 4, 3, 2, 0}},
    {"GRASS", {8, 7, 6, 5, 4, 3, 2, 1, 0}, -8},
    {"Whitebox", {2, 4, 8, 16, 32, 64, 128, 1, 0}},
    {"PCRaster", {6, 3, 2, 1, 4, 7, 8, 9, 5}},
});

}  // namespace

std::array<Direction, 8> directions_on(const Orientation& grid) {
  const auto sign = [](double part) -> std::int64_t { return part < 0 ? -1 : 1; };
  const bool rows_run_east = std::abs(grid.right[0]) >= 0.707;
  const Point east = rows_run_east ? Point{sign(grid.right[0]), 0} : Point{0, sign(grid.down[0])};
  const Point north = rows_run_east ? Point{0, sign(grid.down[1])} : Point{sign(grid.right[1]), 0};
  const auto toward = [&](int code, int e, int n) {
    return Direction{code, {e * east.x + n * north.x, e * east.y + n * north.y}};
  };
  return {toward(1, 1, 0),  toward(4, 0, -1),  toward(16, -1, 0), toward(64, 0, 1),
          toward(2, 1, -1), toward(8, -1, -1), toward(32, -1, 1), toward(128, 1, 1)};
}

WaysByCode ways_on(const Orientation& grid) {
  WaysByCode ways;
  ways.fill(no_way);
  for (const auto& [code, step] : directions_on(grid)) {
    for (std::uint8_t way = 0; way < no_way; ++way) {
      if (steps[way] == step) ways[static_cast<std::size_t>(code)] = way;
    }
  }
  return ways;
}

DirectionCodes::DirectionCodes(const Request& request) {
  const auto& [name, codes, lowest] = code_schemes.at(
      request.numbers.contains("codes") ? static_cast<std::size_t>(request.numbers.at("codes"))
                                        : 0);
  lowest_ = lowest;
  for (std::size_t way = 0; way < codes.size(); ++way) {
    from_esri_[code_schemes[0].codes[way]] = codes[way];
    is_code_.at(static_cast<std::size_t>(codes[way])) = true;
  }
  description_ = fmt::format("{}'s codes (E {}, SE {}, S {} and so on, or {})", name, codes[0],
                             codes[1], codes[2], codes.back());
}

std::optional<std::uint8_t> DirectionCodes::byte_for(double value) const {
  if (std::isnan(value)) return missing;
  if (value < lowest_ || value >= missing || value != std::trunc(value)) return std::nullopt;
  if (value < 0) return path_end();
  const auto byte = static_cast<std::uint8_t>(value);
  return is_code_.at(byte) ? std::optional(byte) : std::nullopt;
}

}  // namespace rasterproc::operations
