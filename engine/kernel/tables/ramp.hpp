#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kernel/tables/matrix.hpp"

namespace rasterproc {

/// The value of a `ramp` parameter: colours for some values of a cell.
struct Ramp {
  /// Which colour a value between two stops has, as a colour map of QGIS says.
  enum class Kind { interpolated, discrete, exact };
  using Rgba = std::array<double, 4>;

  struct Stop {
    double value = 0;
    bool is_percentage = false;
    Rgba colour{};
  };

  /// Adds stops for the values below the first and above the last, which otherwise take those
  /// stops' colours. There must be some, and none a percentage.
  void colour_beyond_ends(std::optional<Rgba> below, std::optional<Rgba> above);

  [[nodiscard]] bool has_percentages() const;

  /// A row of a value and its colour for each stop, in rising order, with percentages spanning
  /// `range`. One more row follows, with the colour for missing cells, or NaN.
  [[nodiscard]] Matrix matrix(Interval range) const;

  std::vector<Stop> stops;
  std::optional<Rgba> for_missing{};
  Kind kind = Kind::interpolated;
};

/// The first line of a colour file whose ramp is transparent beyond its ends.
constexpr std::string_view clipping_line = "# rasterproc: clip\n";

/// The colour of one of gdaldem's names, or of "#rrggbb".
std::optional<Ramp::Rgba> colour_named(std::string_view word);

/// Takes a ramp's name, or reads a colour file of gdaldem, QGIS or GMT, or gdaldem's rows between
/// semicolons.
Ramp read_ramp(const std::string& text, const TableFiles& files = {});

}  // namespace rasterproc
