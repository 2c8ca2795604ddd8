#pragma once

// Converts a parameter's text to the number that the kernel receives.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rasterproc/kernel.hpp"

namespace rasterproc {

/// Converts metres on the ground to cells, or throws if the raster has no single cell size.
using CellsFromMetres = std::function<double(double)>;

/// Whether a parameter has several numbers, which the kernel receives as a table.
constexpr bool is_table(ParameterType type) {
  return (type >= ParameterType::matrix && type <= ParameterType::classes) ||
         type == ParameterType::list || type == ParameterType::weather;
}

/// Whether a parameter is text, which only operations and the kernels that end a chain can use.
constexpr bool is_text(ParameterType type) { return type >= ParameterType::words; }

/// Whether a parameter is a `real` that the kernel receives at run time.
constexpr bool is_passed_at_run_time(ParameterType type) {
  return type == ParameterType::real ||
         (type >= ParameterType::day && type <= ParameterType::length) ||
         type == ParameterType::fallback || type == ParameterType::area;
}

struct Day {
  int of_year = 1;
  int year = 0;  ///< 0 unless it was given as a date.
};

/// Reads "172" or "2026-06-21".
Day read_day(std::string_view text);

/// A distance in metres, or nothing if it has no unit. An error calls a number without one `bare`.
std::optional<double> metres_in(std::string_view text, std::string_view bare = "cells");

/// An area in square metres, or nothing if it has no unit.
std::optional<double> square_metres_in(std::string_view text);

/// Rounds a length in cells to a whole number, if it is within 0.02 of one.
double snapped(double cells);

/// Parses a value: a bool is 0 or 1, a choice is its constant, a distance or a length is in what
/// `cells` converts to, an area is in cells or square metres, and a time is in days. Unsuitable
/// text is a usage error, to which the caller adds the parameter's name.
double read_value(const Parameter& parameter, std::string_view text, const CellsFromMetres& cells);

/// Throws what read_value would, as far as that can be told without a raster.
void check_value(const Parameter& parameter, std::string_view text);

/// The names of the numbers that a parameter brings into scope: its own and its choices', or for a
/// table `weights`, "weights_width" and "weights_height".
std::vector<std::string> numbers_of(const Parameter& parameter);

struct ChoiceConstant {
  std::string name;  ///< "unit_percent" for the choice `percent` of the parameter `unit`.
  int value;         ///< The choice itself if all are numbers, else its position.
};

std::vector<ChoiceConstant> choice_constants(const Parameter& parameter);

}  // namespace rasterproc
