// The machine and the process, as the operating system shows them. Each system has a folder beside
// this header, posix/ has what Linux and macOS share, and nothing else asks which one it is on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/location.hpp"

namespace rasterproc::os {

/// The memory available to this process: the least that the machine and any container have free.
/// The figure may be a second old.
std::uint64_t available_memory_bytes();

/// The processors that this process may use, counting affinity and a container's quota.
int available_processors();

/// Asks for huge pages for memory that is not yet touched. They take fewer faults and lookups.
void prefer_huge_pages(std::span<std::byte> memory);

/// Gives the system back the memory that the allocator holds free.
void return_free_memory();

/// The stack of a thread that is started with default attributes, as a CPU driver's are.
std::uint64_t thread_stack_bytes();

/// Call this before any use of OpenCL. It throws in a process that was forked after such a use,
/// where the driver would hang.
void refuse_if_forked();

/// The system's folder for temporary files.
Location temporary_folder();

/// The user's folder for caches, if there is one.
std::optional<Location> cache_folder();

/// An environment variable's value, or "" if it is not set.
std::string variable(const char* name);
/// No other thread may be reading the environment.
void set_variable(const char* name, const std::string& value);

/// The folders that a variable such as PATH lists.
std::vector<Location> folders_in_variable(const char* name);

std::array<unsigned char, 32> sha256(std::string_view text);

/// The loader's reason, if a shared library cannot be loaded.
std::optional<std::string> why_not_loadable(const std::string& library);

/// The folder of the library that holds that address.
Location folder_holding(const void* address);

/// Whether the linker that Debian's PoCL calls cannot be found.
bool lacks_linker();

/// Whether programs can be written to the folder and run from it. It is made if it is missing.
bool can_hold_programs(const Location& folder);

/// A temporary folder that can hold programs and is this user's alone, if one can be had.
std::optional<Location> private_temporary_folder();

/// Undoes what drivers do to the process's signal handlers: LLVM takes over most of them when PoCL
/// starts. PoCL's own for SIGFPE, without which a kernel that divides an integer by zero would end
/// the process, is in place for as long as any guard lives.
class SignalGuard {
 public:
  SignalGuard();
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;
  ~SignalGuard();
};

}  // namespace rasterproc::os
