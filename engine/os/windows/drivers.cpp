#include "os/drivers.hpp"

#include <array>

#include "os/system.hpp"
#include "os/windows/win32.hpp"

namespace rasterproc::os {

// OpenCL.dll is linked for delayed loading, which finds the one that is loaded here.
bool has_opencl() { return !why_not_loadable("OpenCL.dll"); }

// A graphics driver is registered with its adapter instead, and is not listed.
std::vector<RegisteredDriver> registered_drivers(const void* /*loader*/) {
  std::vector<RegisteredDriver> drivers;
  HKEY key = nullptr;
  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, LR"(SOFTWARE\Khronos\OpenCL\Vendors)", 0, KEY_READ, &key) !=
      ERROR_SUCCESS)
    return drivers;
  for (DWORD index = 0;; ++index) {
    std::array<wchar_t, 4096> name{};
    auto length = static_cast<DWORD>(name.size());
    if (RegEnumValueW(key, index, name.data(), &length, nullptr, nullptr, nullptr, nullptr) !=
        ERROR_SUCCESS)
      break;
    drivers.push_back({to_utf8(name.data()), to_utf8(name.data())});
  }
  RegCloseKey(key);
  return drivers;
}

const char* where_to_get_a_driver() {
  return "Install the graphics driver from Intel, AMD or NVIDIA, which has one, or for any CPU "
         "Intel's \"CPU Runtime for OpenCL Applications\". With the wheel, pip install "
         "\"rasterproc[cpu]\" brings that.";
}

}  // namespace rasterproc::os
