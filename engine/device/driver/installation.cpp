#include "device/driver/installation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "core/location.hpp"
#include "core/text.hpp"
#include "device/driver/opencl.hpp"
#include "device/driver/quirks.hpp"
#include "os/files.hpp"
#include "os/system.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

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
std::string diagnosis_of(const Location& icd, bool some_work) {
  std::string line;
  std::getline(std::ifstream(icd.path()), line);
  const std::string library(trimmed(line));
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

void prepare_for_drivers() { pocl_has_a_cache(); }

std::vector<Location> icd_files() {
  // conda's loader has a folder of its own. To load the system's drivers beside those would put two
  // LLVMs into the process, which then crashes as it ends.
  const Location own =
      os::prefix_holding(reinterpret_cast<void*>(clGetPlatformIDs)) / "etc/OpenCL/vendors";
  const Location usual = os::file_id(own) ? own : usual_vendors;
  const Location chosen = os::variable("OCL_ICD_VENDORS");
  if (chosen.extension() == ".icd") return {chosen.parent_path().empty() ? usual / chosen : chosen};
  std::vector<Location> files;
  std::error_code absent;
  for (const Location file : fs::directory_iterator(chosen.empty() ? usual : chosen, absent)) {
    if (file.extension() == ".icd") files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

std::string missing_prerequisite(const DeviceInfo& device) {
  const Quirks quirks = quirks_of(device);
  if (quirks.runs_programs_from_cache && !pocl_has_a_cache()) return std::string(no_cache);
  if (quirks.needs_linker && !os::has_program("ld"))
    return "PoCL links kernels with ld, which is not on the PATH; install binutils";
  return {};
}

std::string driver_advice() {
  const bool some_work = !list_devices().empty();
  std::string advice =
      "A device needs its OpenCL driver. On Debian and Ubuntu: pocl-opencl-icd for any CPU; "
      "nvidia-opencl-icd, intel-opencl-icd or mesa-opencl-icd for a GPU. With the wheel, "
      "pip install \"rasterproc[cpu]\" brings one for the CPU.";
  const std::vector<Location> files = icd_files();
  if (files.empty() && !some_work) advice += " No driver is registered.";
  for (const Location& icd : files) {
    if (const std::string diagnosis = diagnosis_of(icd, some_work); !diagnosis.empty())
      advice += fmt::format("\n  {}: {}", icd, diagnosis);
  }
  return advice;
}

}  // namespace rasterproc
