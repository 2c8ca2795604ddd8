#pragma once

// Process-wide settings, for a program that owns its process. The engine calls none of these.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rasterproc/export.h"

namespace rasterproc {

/// Takes main()'s arguments, and returns those after the program's name, in UTF-8. On Windows it
/// also makes the standard streams binary, and the console show UTF-8 until the program ends.
RASTERPROC_API std::vector<std::string> start_program(int count, char** arguments);

/// Makes Ctrl-C, and the system's other ways of asking a program to end, requests that
/// stop_request() reports. A third one ends the process. Call it before the device starts.
RASTERPROC_API void heed_stop_requests();

/// The number of the signal that has asked the program to stop, or 0.
RASTERPROC_API int stop_request();

/// Ends the process at once, without waiting for any thread or driver.
[[noreturn]] RASTERPROC_API void end_program(int status);

/// Has a crash on any thread write a message to standard error first.
RASTERPROC_API void say_in_a_crash(std::string message);

/// Sizes GDAL's process-wide block cache, which Resources::host_memory_bytes leaves out.
RASTERPROC_API void set_gdal_cache_bytes(std::uint64_t bytes);

/// Limits PoCL to `threads`, or by default to the processors that the process may use, which PoCL
/// ignores. This sets environment variables: call it before any thread or Engine starts.
RASTERPROC_API void limit_cpu_device_threads(std::optional<int> threads);

/// Enlarges the stacks of threads that start from now on, a CPU driver's among them, so that a
/// kernel's private arrays are unlikely to overrun them. An unused stack takes only address space.
/// Only Linux allows this.
RASTERPROC_API void enlarge_thread_stacks();

/// The width of the terminal on standard error, or nothing if that is not a terminal.
RASTERPROC_API std::optional<int> terminal_columns();

}  // namespace rasterproc
