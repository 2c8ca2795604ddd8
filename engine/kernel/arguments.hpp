#pragma once

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

/// Reads the arguments for the parameters of `bound.file`, or their defaults, into its texts,
/// values and tables. A mistake is a usage error that names the parameter.
void bind_parameters(const std::map<std::string, Value>& arguments,
                     const Surroundings& surroundings, BoundKernel& bound);

/// A parameter's value as a command line would give it.
std::string text_of(const Value& value);

}  // namespace rasterproc
