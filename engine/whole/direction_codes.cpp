#include "whole/direction_codes.hpp"

namespace rasterproc::operations {
namespace {

struct CodeScheme {
  std::string_view name;
  std::array<std::size_t, 9> codes;  ///< Clockwise from east, and then for a path's end.
  int lowest = 0;  ///< GRASS negates the direction of a path that leaves the region.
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

DirectionCodes::DirectionCodes(const Request& request) {
  const auto& [name, codes, lowest] =
      code_schemes.at(static_cast<std::size_t>(request.numbers.at("codes")));
  lowest_ = lowest;
  for (std::size_t way = 0; way < codes.size(); ++way) {
    const std::size_t esri = code_schemes[0].codes[way];
    from_esri_[esri] = static_cast<double>(codes[way]);
    to_esri_[codes[way]] = static_cast<double>(esri);
  }
  description_ = fmt::format("{}'s codes (E {}, SE {}, S {} and so on, or {})", name, codes[0],
                             codes[1], codes[2], codes.back());
}

}  // namespace rasterproc::operations
