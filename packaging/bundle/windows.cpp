// Tells the GDAL and PROJ of the zip or the wheel where their data is, and OpenCL's loader of the
// driver that pip may have brought. Only those packages have this file, which acts when it is
// loaded.

#define _WIN32_WINNT 0x0A00

#include "gdal_data.hpp"
#include "os/files.hpp"
#include "os/windows/win32.hpp"

namespace rasterproc::bundle {
namespace {

/// Intel's runtime comes with a loader, for a machine that has none.
void find_intels_runtime(const Location& package) {
  // Packages are in Lib/site-packages of an environment, or in Python3xx/site-packages of a user.
  const Location folder = (package / "../../../Library/bin").lexically_normal();
  const Location driver = folder / "intelocl64.dll";
  if (!os::file_id(driver)) return;
  AddDllDirectory(folder.path().make_preferred().c_str());
  if (os::variable("OCL_ICD_FILENAMES").empty())
    os::set_variable("OCL_ICD_FILENAMES", os::to_utf8(driver.path().make_preferred().native()));
}

[[maybe_unused]] const bool is_in_use = [] {
  const Location bundle = folder_of_gdal();
  find_data(bundle);
  find_intels_runtime(bundle);
  return true;
}();

}  // namespace
}  // namespace rasterproc::bundle
