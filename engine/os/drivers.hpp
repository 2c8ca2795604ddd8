// How OpenCL's loader and drivers are installed on this system.
#pragma once

#include <string>
#include <vector>

#include "core/location.hpp"

namespace rasterproc::os {

/// Whether OpenCL's functions can be called. Where its loader comes only with a driver, this loads
/// it.
bool has_opencl();

struct RegisteredDriver {
  Location entry;  ///< The file or the registry key that names it.
  std::string library;
};

/// The drivers that the loader is told of. `loader` is the address of one of its functions.
std::vector<RegisteredDriver> registered_drivers(const void* loader);

/// A sentence on where a user gets a driver.
const char* where_to_get_a_driver();

}  // namespace rasterproc::os
