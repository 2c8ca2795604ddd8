#pragma once

// For a program that owns its process. The engine itself calls none of this.

#include <cstdint>
#include <optional>

#include "rasterproc/export.h"

namespace rasterproc {

/// Sizes GDAL's process-wide block cache, which Resources::host_memory_bytes leaves out.
RASTERPROC_API void set_gdal_cache_bytes(std::uint64_t bytes);

/// Keeps PoCL to `threads`, or to the processors that the process may use, of which it knows
/// nothing itself. This sets environment variables: call it before any thread or Engine starts.
RASTERPROC_API void limit_cpu_device_threads(std::optional<int> threads);

/// Gives threads that start from now on, as a CPU driver's do, a stack that even a kernel whose
/// arrays cannot be sized is unlikely to overrun. It takes only address space until it is used.
RASTERPROC_API void enlarge_thread_stacks();

/// The width of the terminal on standard error, or nothing if that is not a terminal.
RASTERPROC_API std::optional<int> terminal_columns();

}  // namespace rasterproc
