#pragma once

#include "plan/graph.hpp"

namespace rasterproc {

/// The metadata by which a file records what made it.
std::map<std::string, std::string> provenance(const Graph& graph, const Graph::Output& output);

}  // namespace rasterproc
