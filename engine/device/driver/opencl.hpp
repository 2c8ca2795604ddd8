#pragma once

// What every use of OpenCL needs. For this folder alone: it includes OpenCL's headers.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <array>
#include <string>
#include <string_view>

namespace rasterproc {

/// "CL_OUT_OF_RESOURCES (-5)"
std::string status_name(cl_int status);

/// The statuses with which drivers say that they have run out of memory. NVIDIA reports too much
/// private memory as the host's shortage.
inline constexpr std::array exhaustion_statuses{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY, CL_MAP_FAILURE};

/// `notice` is what the driver had to say besides, if anything.
[[noreturn]] void fail_in_opencl(std::string_view device, std::string_view call, cl_int status,
                                 std::string_view message = {});

/// Returns when the command started and ended, in nanoseconds of the device's clock. If it failed,
/// throws its status as a cl::Error of `what`.
std::pair<cl_ulong, cl_ulong> wait_for(const cl::Event& event, const char* what);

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
