#pragma once

// The texts that --help, --list-kernels and --list-devices print.

#include <string>
#include <vector>

#include "rasterproc/device.hpp"
#include "rasterproc/kernel.hpp"

namespace rasterproc::cli {

std::string general_help();
std::string kernel_help(const KernelInfo& kernel);
std::string kernel_list(const std::vector<Kernel>& kernels);
std::string device_list(const std::vector<DeviceInfo>& devices);

}  // namespace rasterproc::cli
