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

  [[nodiscard]] bool has_percentages() const;

  /// A row of a value and its colour for each stop, in rising order, with percentages spanning
  /// `range`. One more row follows, with the colour for missing cells, or NaN.
  [[nodiscard]] Matrix matrix(Interval range) const;

  std::vector<Stop> stops;
  std::optional<Rgba> for_missing{};
  Kind kind = Kind::interpolated;
};

/// Takes a ramp's name, or reads gdaldem's or QGIS's colour file, or such rows between semicolons.
Ramp read_ramp(const std::string& text, const TableFiles& files = {});

}  // namespace rasterproc
