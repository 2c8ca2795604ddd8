#pragma once

// What every use of OpenCL needs. For this folder alone: it includes OpenCL's headers.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>
#include <string_view>

namespace rasterproc {

/// "CL_OUT_OF_RESOURCES (-5)"
std::string status_name(cl_int status);

[[noreturn]] void fail_in_opencl(std::string_view device, std::string_view call, cl_int status);

/// Runs `action`, and turns an error of OpenCL into one of ours.
template <typename Action>
auto calling_opencl(std::string_view device, const Action& action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    fail_in_opencl(device, error.what(), error.err());
  }
}

}  // namespace rasterproc
