// Finds and opens the layer that a name of features stands for.
#pragma once

#include "io/vector/feature_name.hpp"
#include "io/vector/layer.hpp"

namespace rasterproc {

/// Of a file's several layers, that is the only one with shapes of at least `least_dimension`. The
/// layer has shapes, and only the rows that the name chooses. `files` gets those that it is made
/// of.
std::unique_ptr<Layer> open_layer(const FeatureName& name, const NamedFeatures& tables,
                                  int least_dimension, std::vector<std::string>& files);

/// Whether a file is meant as features: only vector formats have its extension, or it opens as one
/// and has a layer.
bool is_vector_file(const std::string& path);

}  // namespace rasterproc
