#include "os/drivers.hpp"

#include <algorithm>
#include <fstream>

#include "core/text.hpp"
#include "os/files.hpp"
#include "os/system.hpp"

namespace rasterproc::os {
namespace {

std::vector<Location> icd_files(const void* loader) {
  // conda's loader has a folder of its own. To load the system's drivers beside those would put two
  // LLVMs into the process, which then crashes as it ends.
  const Location own = folder_holding(loader).parent_path() / "etc/OpenCL/vendors";
  const Location usual = file_id(own) ? own : "/etc/OpenCL/vendors";
  const Location chosen = variable("OCL_ICD_VENDORS");
  if (chosen.extension() == ".icd") return {chosen.parent_path().empty() ? usual / chosen : chosen};
  std::vector<Location> files;
  std::error_code absent;
  for (const Location file :
       std::filesystem::directory_iterator(chosen.empty() ? usual : chosen, absent)) {
    if (file.extension() == ".icd") files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<RegisteredDriver> registered_drivers(const void* loader) {
  std::vector<RegisteredDriver> drivers;
  for (const Location& file : icd_files(loader)) {
    std::string line;
    std::getline(std::ifstream(file.path()), line);
    drivers.push_back({file, std::string(trimmed(line))});
  }
  return drivers;
}

const char* where_to_get_a_driver() {
  return "On Debian and Ubuntu: pocl-opencl-icd for any CPU; nvidia-opencl-icd, intel-opencl-icd "
         "or "
         "mesa-opencl-icd for a GPU. With the wheel, pip install \"rasterproc[cpu]\" brings one "
         "for "
         "the CPU.";
}

}  // namespace rasterproc::os
