// Features as an input, which are burnt into each block as it is read.
#pragma once

#include "io/read/input.hpp"

namespace rasterproc {

/// Whether a file that has not opened as a raster is one of features.
bool is_only_features(const std::string& name);

/// Opens features as an input. It has no cells until burn_on_grid().
OpenedInput open_features(const Input& input, const NamedFeatures& tables);

/// Indexes the input's features on the grid, and gives it a source and its band's type. Vertices
/// that memory has no room for go to a file in `folder`.
void burn_on_grid(OpenedInput& input, const Grid& grid, const Location& folder,
                  JobContext& context);

}  // namespace rasterproc
