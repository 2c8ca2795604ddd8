#include "device/driver/installation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <vector>

#include "core/text.hpp"
#include "device/driver/opencl.hpp"
#include "device/driver/quirks.hpp"
#include "os/system.hpp"

namespace rasterproc {
namespace {

namespace fs = std::filesystem;

/// Whether PoCL has a folder for its programs, once this has tried to see to it.
bool pocl_has_a_cache() {
  static const bool has_one = [] {
    fs::path folder = os::variable("POCL_CACHE_DIR");
    if (folder.empty()) folder = os::cache_folder().value_or("/tmp") / "pocl" / "kcache";
    if (os::can_hold_programs(folder)) return true;
    const std::optional<fs::path> spare = os::private_temporary_folder();
    if (spare) os::set_variable("POCL_CACHE_DIR", *spare / "pocl");
    return spare.has_value();
  }();
  return has_one;
}

constexpr std::string_view no_cache =
    "PoCL has no folder in which it can write and run programs; name one with POCL_CACHE_DIR";

constexpr const char* usual_vendors = "/etc/OpenCL/vendors";

/// The files by which drivers are registered with OpenCL's loader, each naming a library.
std::vector<fs::path> icd_files() {
  // conda's loader has a folder of its own. To load the system's drivers beside those would put two
  // LLVMs into the process, which then crashes as it ends.
  const fs::path own =
      os::prefix_holding(reinterpret_cast<void*>(clGetPlatformIDs)) / "etc/OpenCL/vendors";
  const fs::path usual = os::file_id(own) ? own : usual_vendors;
  const fs::path chosen = os::variable("OCL_ICD_VENDORS");
  if (chosen.extension() == ".icd") return {chosen.has_parent_path() ? chosen : usual / chosen};
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(chosen.empty() ? usual : chosen, absent)) {
    if (file.extension() == ".icd") files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

/// Why the driver gives no device. If `some_work`, that may not be this one's fault, so only what
/// is surely wrong is said.
std::string diagnosis_of(const fs::path& icd, bool some_work) {
  std::string line;
  std::getline(std::ifstream(icd), line);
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

/// Drivers that are installed, and perhaps not registered: Intel's if pip has brought it, and
/// NVIDIA's, which a container gets without its .icd file. The loader takes each library once.
std::vector<fs::path> unregistered_drivers(const fs::path& bundle) {
  std::vector<fs::path> libraries;
  const fs::path intel = (bundle / "../../../../libintelocl.so").lexically_normal();
  if (os::file_id(intel)) libraries.push_back(intel);
  if (os::file_id("/dev/nvidiactl")) libraries.emplace_back("libnvidia-opencl.so.1");
  return libraries;
}

/// The wheel's loader reads one folder of drivers, which is given to it here: the system's, or one
/// that names the unregistered drivers as well.
void register_drivers_for(const fs::path& bundle) {
  if (!os::variable("OPENCL_VENDOR_PATH").empty()) return;
  fs::path vendors = usual_vendors;
  const std::vector<fs::path> more = unregistered_drivers(bundle);
  if (const auto own = more.empty() ? std::nullopt : os::private_temporary_folder()) {
    const std::vector<fs::path> others = icd_files();
    std::string names;
    for (const fs::path& library : more) names += library;
    for (const fs::path& icd : others) names += icd;
    vendors = *own / fmt::format("vendors-{:x}", std::hash<std::string>()(names));
    // Other processes may be doing the same, so nothing that is there is changed.
    std::error_code is_there;
    fs::create_directory(vendors, is_there);
    for (const fs::path& icd : others) fs::create_symlink(icd, vendors / icd.filename(), is_there);
    for (const fs::path& library : more) {
      const std::string line = library.string() + "\n";
      os::File(vendors / (library.filename() += ".icd")).write(0, std::as_bytes(std::span(line)));
    }
  }
  os::set_variable("OPENCL_VENDOR_PATH", vendors);
}

}  // namespace

void prepare_for_drivers() {
  pocl_has_a_cache();
  static std::once_flag once;
  std::call_once(once, [] {
    if (const auto bundle = os::bundle_holding(reinterpret_cast<void*>(clGetPlatformIDs)))
      register_drivers_for(*bundle);
  });
}

std::string lack_of(const DeviceInfo& device) {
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
  const std::vector<fs::path> files = icd_files();
  if (files.empty() && !some_work) advice += " No driver is registered.";
  for (const fs::path& icd : files) {
    if (const std::string diagnosis = diagnosis_of(icd, some_work); !diagnosis.empty())
      advice += fmt::format("\n  {}: {}", icd.string(), diagnosis);
  }
  return advice;
}

}  // namespace rasterproc
