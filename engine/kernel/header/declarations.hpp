// The lines of a header that describe a kernel to its users. Each function reads the rest of one.

#pragma once

#include <vector>

#include "kernel/header/directive.hpp"
#include "rasterproc/kernel.hpp"

namespace rasterproc {

Parameter read_parameter(std::string name, Directive& line);

/// `above` is what has been declared so far.
KernelOutput read_output(Directive& line, const KernelInfo& above);

OutputClass read_class(Directive& line, const KernelOutput& output);

}  // namespace rasterproc
