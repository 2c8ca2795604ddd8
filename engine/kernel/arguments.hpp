#pragma once

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

/// Reads the arguments for the parameters of `bound.file`, or their defaults, into its texts,
/// values and tables. A mistake is a usage error that names the parameter.
void bind_parameters(const std::map<std::string, Value>& arguments,
                     const Surroundings& surroundings, BoundKernel& bound);

/// The kernel's parameter of the type `fallback`, or null.
const Parameter* fallback_of(const KernelFile& file);

/// The same kernel with only that output, which is 1 for a cell in no class and otherwise missing.
/// Nothing unless the output holds classes, a cell may be in none, and the user has not said what
/// such a cell gets.
std::optional<BoundKernel> marking_unclassified(const BoundKernel& kernel, std::size_t output);

/// A parameter's value as a command line would give it.
std::string text_of(const Value& value);

}  // namespace rasterproc
