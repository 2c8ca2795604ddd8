// What each value of a graph is: its name, kind, unit, type, classes and missing cells.
#pragma once

#include "plan/graph.hpp"

namespace rasterproc {

using Operands = std::vector<const Graph::Value*>;

/// The value of an input plane.
Graph::Value value_of(const Band& band, std::size_t input);

/// What an expression makes of its inputs' units and bounds. For any other kernel it is empty.
MeasuredExpression measure_of(const BoundKernel& kernel, const Operands& inputs);

/// One of a kernel's outputs, given the values that its node takes.
Graph::Value value_from(std::size_t chosen, const BoundKernel& kernel, const Operands& inputs,
                        const MeasuredExpression& measured);

/// What aggregate makes of a value.
Graph::Value aggregate_of(const Graph::Value& input, const BoundKernel& kernel);

/// Whether a number is what stands for a missing cell in an input.
bool stands_for_missing(double number, const Graph::Value& input);

/// The metres in the unit of the heights that a kernel takes, or 0 if it is that of the job's CRS.
double height_unit_metres(const Operands& inputs);

}  // namespace rasterproc
