// The colours in a raster layer's style, as QGIS saves it in a .qml file.
#pragma once

#include <optional>
#include <string>

namespace rasterproc {

struct QgisStyle {
  std::string colour_map;  ///< As QGIS would export it.
  bool clips = false;      ///< Whether values beyond its ends are not drawn.
};

/// Nothing if the text is not XML. Throws a usage error if it is no style with colours for values.
std::optional<QgisStyle> read_qgis_style(const std::string& text);

}  // namespace rasterproc
