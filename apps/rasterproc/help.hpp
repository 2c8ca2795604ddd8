#pragma once

// The texts that --help, --list-kernels and --list-devices print.

#include <string>
#include <vector>

#include "rasterproc/device.hpp"
#include "rasterproc/kernel.hpp"
#include "rasterproc/self_test.hpp"

namespace rasterproc::cli {

std::string general_help();
std::string kernel_help(const KernelInfo& kernel);
std::string kernel_list(const std::vector<Kernel>& kernels);
std::string device_list(const std::vector<DeviceInfo>& devices);

/// A line for each kernel, which says where it is wrong, and a line for the verdict.
std::string self_test_summary(const SelfTest& test);

}  // namespace rasterproc::cli
