#pragma once

#include "kernel/tables/matrix.hpp"

namespace rasterproc {

/// The light at a place in a typical year.
struct Weather {
  double latitude = 0;
  double longitude = 0;
  double elevation = 0;  ///< In metres.
  /// A row for each month, with the kWh/m² of beam and of diffuse light on level ground.
  Matrix light{};
};

/// Reads the file at `path`: an EPW file, or PVGIS's typical year in CSV or JSON. Throws a usage
/// error that names the line of a mistake.
Weather read_weather(const std::string& path, const TableFiles& files);

}  // namespace rasterproc
