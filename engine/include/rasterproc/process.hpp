#pragma once

// Process-wide settings, for a program that owns its process. The engine calls none of these.

#include <cstdint>
#include <optional>

#include "rasterproc/export.h"

namespace rasterproc {

/// Sizes GDAL's process-wide block cache, which Resources::host_memory_bytes leaves out.
RASTERPROC_API void set_gdal_cache_bytes(std::uint64_t bytes);

/// Limits PoCL to `threads`, or by default to the processors that the process may use, which PoCL
/// ignores. This sets environment variables: call it before any thread or Engine starts.
RASTERPROC_API void limit_cpu_device_threads(std::optional<int> threads);

/// Enlarges the stacks of threads that start from now on, a CPU driver's among them, so that a
/// kernel's private arrays are unlikely to overrun them. An unused stack takes only address space.
RASTERPROC_API void enlarge_thread_stacks();

/// The width of the terminal on standard error, or nothing if that is not a terminal.
RASTERPROC_API std::optional<int> terminal_columns();

}  // namespace rasterproc
