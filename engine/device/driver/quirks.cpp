#include "device/driver/quirks.hpp"

#include "core/text.hpp"

namespace rasterproc {

Quirks quirks_of(const DeviceInfo& device) {
  const auto has = [](const std::string& text, std::string_view word) {
    return lower_case(text).find(word) != std::string::npos;
  };
  const bool is_pocl = has(device.platform, "portable computing language");
  const bool is_pocl_cpu = is_pocl && device.type == DeviceType::cpu;

  Quirks quirks;
  quirks.caches_programs = is_pocl || has(device.platform, "nvidia");
  quirks.runs_programs_from_cache = is_pocl_cpu;
  // The PoCL of a conda environment brings a linker of its own.
  quirks.needs_linker = is_pocl_cpu && has(device.driver, "debian");
  quirks.may_cut_loops = has(device.name, "llvmpipe");
  quirks.is_simulator = has(device.platform, "oclgrind");
  // PoCL always says 1024 or 0, and Intel's CPU runtime about 17 times the truth.
  quirks.reports_private_memory = device.type == DeviceType::gpu;
  // PoCL packs what it can of one work-item into short vectors first, and then cannot vectorise
  // across items: two like divisions are enough. A loop in the kernel is vectorised before that.
  quirks.prefers_loops = is_pocl_cpu;
  // PoCL loads a variant of a kernel for each larger launch, and when a launch ends it releases the
  // latest variant, whichever ran. Its count of users then fails an assertion.
  quirks.serialises_launches = is_pocl;
  quirks.understates_argument_room = is_pocl_cpu;
  // PoCL 7 compiles image functions only as OpenCL C 3.0, which it has had since its version 3.
  const bool is_old_pocl = device.driver.starts_with("1.") || device.driver.starts_with("3.");
  if (is_pocl && !is_old_pocl) quirks.language = "-cl-std=CL3.0";
  return quirks;
}

}  // namespace rasterproc
