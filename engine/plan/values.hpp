// What each value of a graph is: its name, unit, type, classes and missing cells.
#pragma once

#include "plan/graph.hpp"

namespace rasterproc {

/// The value of an input plane.
Graph::Value value_of(const Band& band, std::size_t input);

/// The next of `values`: one of a kernel's outputs, given the values that its node takes.
Graph::Value value_from(std::size_t chosen, const BoundKernel& kernel,
                        const std::vector<std::size_t>& indices,
                        const std::vector<Graph::Value>& values);

}  // namespace rasterproc
