// What a job may take of the host, where it has not said.
#pragma once

#include "core/location.hpp"
#include "os/system.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

inline std::uint64_t host_ceiling_of(const Job& job) {
  return job.resources.host_memory_bytes.value_or(os::available_memory_bytes() / 2);
}

/// Where a job puts temporary data that has no output to lie beside.
inline Location temporary_folder_of(const Job& job) {
  return job.temp_dir.empty() ? os::temporary_folder() : job.temp_dir;
}

}  // namespace rasterproc
