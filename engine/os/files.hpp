// Files, as far as std::filesystem has nothing for what is needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>

#include "core/location.hpp"

namespace rasterproc::os {

/// A file's size and the times at which it was last changed, as text. Empty if it is not there.
std::string change_stamp(const Location& path);

/// What tells a file from all others, whichever of its names is used. Nothing if it is not there.
using FileId = std::pair<std::uint64_t, std::uint64_t>;
std::optional<FileId> file_id(const Location& path);

/// The path by which the system's calls reach a file, however long its name is.
std::filesystem::path native_path(const Location& path);

/// The absolute path, with links followed as far as it exists. Empty if that cannot be told.
Location real_path(const Location& path);

/// A name in the form in which it equals all others that the system takes for the same: in lower
/// case, where file systems usually ignore case.
std::string folded(const std::string& name);

/// Whether a file's name fits a shell's pattern, such as "*.tif". A hidden file fits no wildcard.
bool fits_pattern(const std::string& name, const std::string& pattern);

/// How many files the process may have open at once.
std::uint64_t most_open_files();

/// Returns once a file's data, or a folder's entries, are on the disk.
[[nodiscard]] std::error_code sync(const Location& path);

/// Renames, but fails with `file_exists` rather than replace anything.
[[nodiscard]] std::error_code rename_new(const Location& from, const Location& to);

/// Renames in one step, and replaces a file of that name.
[[nodiscard]] std::error_code rename_over(const Location& from, const Location& to);

/// Gives each of two files or folders the other's name: in one step, if the file system can.
[[nodiscard]] std::error_code exchange(const Location& a, const Location& b);
[[nodiscard]] std::error_code exchange_in_steps(const Location& a, const Location& b);

/// Gives `to` the permissions, access list, group and owner of `from`, as far as the file system
/// and this user's rights allow. Does nothing unless both are files, or both are folders.
void copy_permissions(const Location& from, const Location& to);

/// Leaves a file or a folder to its owner alone.
[[nodiscard]] std::error_code shut_out_others(const Location& path);

/// Why the system would refuse to replace a file that is there, if that can be told beforehand.
std::optional<std::string> why_not_replaceable(const Location& path);

/// Throws an output error with the code's message, unless the code means success.
void throw_if(std::error_code error);

/// A file descriptor, or a HANDLE. On every system -1 is none.
using Handle = std::intptr_t;

/// A file that any thread may read or write at any offset. A failure is an output error that
/// gives the reason, and leaves it to the caller to name the file.
class File {
 public:
  /// Creates the file if it is not there.
  explicit File(const Location& path);
  /// Makes a file in `folder` that goes when it is closed, or when the process ends in any way.
  static File temporary(const Location& folder);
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
  friend class MappedFile;
  explicit File(Handle handle);

  Handle handle_;
  bool writes_through_ = false;
};

/// A file that is read as memory.
class MappedFile {
 public:
  explicit MappedFile(const Location& path);
  /// Maps a File::temporary() of that many zeros, which may be written. Throws as File does.
  MappedFile(const Location& folder, std::uint64_t bytes);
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
  explicit FolderLock(const Location& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// False if another job holds the lock, or has removed the folder meanwhile.
  [[nodiscard]] bool held() const { return held_; }
  /// Removes the folder and all in it, in such a way that no other job can take it meanwhile.
  void remove_folder() const;

 private:
  Location folder_;  ///< Absolute, in case the host changes its working folder.
  Handle handle_;
  bool held_ = false;
};

}  // namespace rasterproc::os
