#pragma once

// What OpenCL drivers need of the machine, and why one that is installed gives no device.

#include <string>
#include <vector>

#include "core/location.hpp"
#include "rasterproc/device.hpp"

namespace rasterproc {

/// Gives PoCL a cache in a temporary folder if its own cannot be used: it would hide its device, or
/// abort at the first kernel. Only the first call does anything.
void prepare_for_drivers();

constexpr const char* usual_vendors = "/etc/OpenCL/vendors";

/// The files by which drivers are registered with OpenCL's loader, each naming a library.
std::vector<Location> icd_files();

/// What the machine lacks for the device's driver to build a kernel, or "" if nothing.
std::string missing_prerequisite(const DeviceInfo& device);

}  // namespace rasterproc
