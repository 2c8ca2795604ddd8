#pragma once

// What OpenCL drivers need of the machine, and why one that is installed gives no device.

#include <string>

#include "rasterproc/device.hpp"

namespace rasterproc {

/// Gives PoCL a cache in a temporary folder if its own cannot be used: it would hide its device, or
/// abort at the first kernel. Returns false if the machine has no OpenCL to call at all.
bool prepare_for_drivers();

/// What the machine lacks for the device's driver to build a kernel, or "" if nothing.
std::string missing_prerequisite(const DeviceInfo& device);

}  // namespace rasterproc
