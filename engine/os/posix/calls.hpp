// The calls on files that Linux and macOS spell differently. Each sets errno as a system call does.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>

namespace rasterproc::os {

/// The times at which a file's data and its status were last changed, as text.
std::string change_times(const struct stat& status);

enum class Renaming { to_new_name, exchange };
int rename_at_once(const char* from, const char* to, Renaming how);

/// Also removes the list of `to` if `from` has none.
void copy_access_list(const char* from, const char* to);

/// Takes disk space for a part of a file, whose size stays.
int allocate(int descriptor, std::uint64_t offset, std::uint64_t bytes);

/// Starts a part of a file on its way to the disk, and does not wait.
void start_writing(int descriptor, std::uint64_t offset, std::uint64_t bytes);

/// Returns once a file's data is on the disk itself, and not only in the disk's cache.
int flush_to_disk(int descriptor);

/// Whether the folder's file system is mounted so that nothing on it can be run.
bool forbids_programs(const char* folder);

}  // namespace rasterproc::os
