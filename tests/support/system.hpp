// What the tests need that each system does in its own way.
#pragma once

#include <string>

namespace rasterproc::test {

/// Runs a script of sh in which `rasterproc` is the program, with its output in the files .out and
/// .err, and returns its exit status. On Windows the script may only be commands joined by "&&".
int run_script(const std::string& script);

/// The function of OpenCL's loader, where the test program has one of the same name.
void* opencl_function(const char* name);

}  // namespace rasterproc::test
