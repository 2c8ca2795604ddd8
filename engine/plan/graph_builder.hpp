#pragma once

#include "plan/graph.hpp"

namespace rasterproc {

/// Gives an empty graph the `given` layers as its first values, the kernels and nodes of each step,
/// and its outputs. For each kernel that has no nodes of its own, returns the one whose nodes serve
/// it.
std::map<std::size_t, std::size_t> add_steps(Graph& graph, const Wiring& wiring,
                                             const std::vector<Graph::Input>& given,
                                             const Graph::Site& site);

}  // namespace rasterproc
