#pragma once

// From a parameter's text to the one number that the kernel gets.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rasterproc/kernel.hpp"

namespace rasterproc {

/// Converts a ground length, or throws if the raster has no one cell size.
using CellsFromMetres = std::function<double(double)>;

/// A bool is 0 or 1, a choice is its constant, and a distance is in cells. Text that does not suit
/// the parameter is a usage error that leaves it to the caller to name it.
double read_value(const Parameter& parameter, std::string_view text, const CellsFromMetres& cells);

/// Throws what read_value would, as far as that can be told without a raster.
void check_value(const Parameter& parameter, std::string_view text);

/// The names of the numbers that a parameter brings into scope: its own and its choices', or for a
/// matrix `weights`, "weights_width" and "weights_height".
std::vector<std::string> numbers_of(const Parameter& parameter);

struct ChoiceConstant {
  std::string name;  ///< "unit_percent" for the choice `percent` of the parameter `unit`.
  int value;         ///< The choice itself if all are numbers, else its position.
};

std::vector<ChoiceConstant> choice_constants(const Parameter& parameter);

}  // namespace rasterproc
