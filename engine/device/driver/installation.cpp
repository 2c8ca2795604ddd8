#include "device/driver/installation.hpp"

#include <fmt/format.h>

#include <vector>

#include "core/location.hpp"
#include "core/text.hpp"
#include "device/driver/opencl.hpp"
#include "device/driver/quirks.hpp"
#include "os/drivers.hpp"
#include "os/system.hpp"

namespace rasterproc {
namespace {

/// Whether PoCL has a folder for its programs. The first call gives it a temporary one if need be.
bool pocl_has_a_cache() {
  static const bool has_one = [] {
    Location folder = os::variable("POCL_CACHE_DIR");
    if (folder.empty()) folder = os::cache_folder().value_or("/tmp") / "pocl" / "kcache";
    if (os::can_hold_programs(folder)) return true;
    const std::optional<Location> spare = os::private_temporary_folder();
    if (spare) os::set_variable("POCL_CACHE_DIR", (*spare / "pocl").text());
    return spare.has_value();
  }();
  return has_one;
}

constexpr std::string_view no_cache =
    "PoCL has no folder in which it can write and run programs; name one with POCL_CACHE_DIR";

/// Why the driver gives no device. If `some_work`, their devices may be this driver's, so only
/// a certain fault is reported.
std::string diagnosis_of(const std::string& library, bool some_work) {
  if (library.empty()) return "it names no library";
  if (const auto reason = os::why_not_loadable(library)) return "it does not load: " + *reason;
  const std::string name = lower_case(library);
  if (name.find("rusticl") != std::string::npos && os::variable("RUSTICL_ENABLE").empty()) {
    return "Mesa's rusticl shows only the devices that RUSTICL_ENABLE names, as in "
           "RUSTICL_ENABLE=radeonsi, iris, panfrost or llvmpipe";
  }
  if (name.find("pocl") != std::string::npos && !pocl_has_a_cache()) return std::string(no_cache);
  return some_work ? ""
                   : "it loads, and finds no hardware that it drives and that this user may open";
}

}  // namespace

bool prepare_for_drivers() {
  pocl_has_a_cache();
  return os::has_opencl();
}

std::string missing_prerequisite(const DeviceInfo& device) {
  const Quirks quirks = quirks_of(device);
  if (quirks.runs_programs_from_cache && !pocl_has_a_cache()) return std::string(no_cache);
  if (quirks.needs_linker && os::lacks_linker())
    return "PoCL links kernels with ld, which is not on the PATH; install binutils";
  return {};
}

std::string driver_advice() {
  const bool some_work = !list_devices().empty();
  std::string advice =
      fmt::format("A device needs its OpenCL driver. {}", os::where_to_get_a_driver());
  const std::vector drivers = os::registered_drivers(reinterpret_cast<void*>(clGetPlatformIDs));
  if (drivers.empty() && !some_work) advice += " No driver is registered.";
  for (const auto& [entry, library] : drivers) {
    if (const std::string diagnosis = diagnosis_of(library, some_work); !diagnosis.empty())
      advice += fmt::format("\n  {}: {}", entry, diagnosis);
  }
  return advice;
}

}  // namespace rasterproc
