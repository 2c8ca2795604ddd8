#pragma once

// Everything that depends on the operating system. A port replaces system.cpp alone.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <system_error>

namespace rasterproc::os {

/// The memory that this process could take now: the least of the machine's and its cgroups'.
std::uint64_t available_memory_bytes();

/// The processors that this process may use, counting affinity and cgroup quotas.
int available_processors();

/// The stack of a thread that is started with default attributes, as a CPU driver's are.
std::uint64_t thread_stack_bytes();

/// The user's folder for caches, if there is one.
std::optional<std::filesystem::path> cache_folder();

/// Returns once a file's data, or a folder's entries, are on the disk.
[[nodiscard]] std::error_code sync(const std::filesystem::path& path);

/// Renames, but fails with `file_exists` rather than replace anything.
[[nodiscard]] std::error_code rename_new(const std::filesystem::path& from,
                                         const std::filesystem::path& to);

/// An advisory lock on a folder, which the system lets go of however the process ends.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// False if another has the lock, or has removed the folder meanwhile.
  [[nodiscard]] bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_ = false;
};

}  // namespace rasterproc::os
