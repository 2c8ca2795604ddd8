// Names of features, such as "land.gpkg|layername=lakes|where=area > 100".
#pragma once

#include <optional>
#include <string>

#include "raster/grid.hpp"

namespace rasterproc {

struct FeatureName {
  explicit FeatureName(const std::string& text);

  std::string path;
  std::string layer{};
  std::optional<int> layer_index{};  ///< QGIS's `layerid`.
  std::string where{};
  std::string field{};
  bool is_all_touched = false;
};

/// Whether a name has an option that only features take.
bool has_feature_options(const std::string& name);

/// The point that a name such as "15.4,47.1" is.
std::optional<Position> point_in_name(const std::string& name);

}  // namespace rasterproc
