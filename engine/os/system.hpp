#pragma once

// Everything that depends on the operating system. A port replaces system*.cpp alone.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>

namespace rasterproc::os {

/// The memory available to this process: the least that the machine and its cgroups have free. The
/// figure may be a second old.
std::uint64_t available_memory_bytes();

/// What is free under the memory limit of a cgroup of either version, if it has a limit. The page
/// cache counts as free, since the kernel gives it up on demand.
std::optional<std::uint64_t> free_bytes_in_cgroup(const std::filesystem::path& folder);

/// The processors that this process may use, counting affinity and cgroup quotas.
int available_processors();

/// Asks for huge pages for memory that is not yet touched. They take fewer faults and lookups.
void prefer_huge_pages(std::span<std::byte> memory);

/// The stack of a thread that is started with default attributes, as a CPU driver's are.
std::uint64_t thread_stack_bytes();

/// Call this before any use of OpenCL. It throws in a process that was forked after such a use,
/// where the driver would hang.
void refuse_if_forked();

/// The user's folder for caches, if there is one.
std::optional<std::filesystem::path> cache_folder();

/// An environment variable's value, or "" if it is not set.
std::string variable(const char* name);
/// No other thread may be reading the environment.
void set_variable(const char* name, const std::string& value);

/// The loader's reason, if a shared library cannot be loaded.
std::optional<std::string> why_not_loadable(const std::string& library);

/// The folder above that of the library which holds the function at that address.
std::filesystem::path prefix_holding(void* function);

/// The wheel's folder of libraries and data, if the function at that address is from there.
std::optional<std::filesystem::path> bundle_holding(void* function);

/// Whether a program of that name is in a folder of PATH.
bool has_program(const std::string& name);

/// Whether programs can be written to the folder and run from it. It is made if it is missing.
bool can_hold_programs(const std::filesystem::path& folder);

/// A temporary folder that can hold programs and is this user's alone, if one can be had.
std::optional<std::filesystem::path> private_temporary_folder();

/// A file's size and the times at which it was last changed, as text. Empty if it is not there.
std::string change_stamp(const std::filesystem::path& path);

/// What tells a file from all others, whichever of its names is used. Nothing if it is not there.
using FileId = std::pair<std::uint64_t, std::uint64_t>;
std::optional<FileId> file_id(const std::filesystem::path& path);

/// Whether a file's name fits a shell's pattern, such as "*.tif". A hidden file fits no wildcard.
bool fits_pattern(const std::string& name, const std::string& pattern);

/// How many files the process may have open at once.
std::uint64_t most_open_files();

/// Returns once a file's data, or a folder's entries, are on the disk.
[[nodiscard]] std::error_code sync(const std::filesystem::path& path);

/// Renames, but fails with `file_exists` rather than replace anything.
[[nodiscard]] std::error_code rename_new(const std::filesystem::path& from,
                                         const std::filesystem::path& to);

/// Gives each of two files or folders the other's name: in one step, if the file system can.
[[nodiscard]] std::error_code exchange(const std::filesystem::path& a,
                                       const std::filesystem::path& b);

/// Whether the file is another user's, in a folder such as /tmp where that forbids replacing it.
bool is_held_by_sticky_folder(const std::filesystem::path& path);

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

/// Throws an output error with the code's message, unless the code means success.
void throw_if(std::error_code error);

/// A file that any thread may read or write at any offset. A failure is an output error that
/// gives the reason, and leaves it to the caller to name the file.
class File {
 public:
  /// Creates the file if it is not there.
  explicit File(const std::filesystem::path& path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] std::uint64_t size() const;
  void resize(std::uint64_t bytes) const;
  void read(std::uint64_t offset, std::span<std::byte> into) const;
  void write(std::uint64_t offset, std::span<const std::byte> data) const;
  /// Takes disk space for that many bytes in one piece, which makes writing them quicker. The
  /// file's size stays. Where the file system cannot do it, or has no room, nothing happens.
  void reserve(std::uint64_t offset, std::uint64_t bytes) const;
  /// Makes each write start its way to the disk at once, so that a later sync has little left to
  /// do.
  void write_through() { writes_through_ = true; }
  /// Throws on failure, since a network file system may report a full disk only at closing.
  void close();

 private:
  int descriptor_;
  bool writes_through_ = false;
};

/// A file that is read as memory.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  /// Makes a file of that many zeros, which may be written, and removes its name. Throws as File
  /// does.
  MappedFile(const std::filesystem::path& path, std::uint64_t bytes);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  /// The file's bytes. Empty if the file cannot be mapped.
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  /// Takes the pages that have been read out of this process's memory. They stay readable.
  void release_pages() const;

 private:
  std::span<std::byte> bytes_;
};

/// An advisory lock on a folder, which the system lets go of however the process ends.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// False if another job holds the lock, or has removed the folder meanwhile.
  [[nodiscard]] bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_ = false;
};

}  // namespace rasterproc::os
