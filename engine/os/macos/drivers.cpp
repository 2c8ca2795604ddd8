#include "os/drivers.hpp"

namespace rasterproc::os {

std::vector<RegisteredDriver> registered_drivers(const void* /*loader*/) { return {}; }

const char* where_to_get_a_driver() {
  return "macOS has one for its own GPU, which a virtual machine lacks; PoCL serves for the CPU.";
}

}  // namespace rasterproc::os
