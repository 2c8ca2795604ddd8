#include "os/files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <tuple>
#include <vector>

#include "core/fail.hpp"

namespace rasterproc::os {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

void check(bool succeeded) {
  if (!succeeded) throw_if(last_error());
}

/// Calls pread or pwrite until it has moved every byte.
void transfer(const auto& call, int descriptor, std::uint64_t offset, auto bytes) {
  while (!bytes.empty()) {
    const ssize_t moved = call(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (moved == 0) fail(ErrorKind::output, "the file ends too soon");
    if (moved < 0 && errno == EINTR) continue;
    check(moved > 0);
    bytes = bytes.subspan(static_cast<std::size_t>(moved));
    offset += static_cast<std::uint64_t>(moved);
  }
}

}  // namespace

std::string change_stamp(const Location& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  // A program can set the modification time back, but not the status change time.
  return fmt::format("{} {}.{} {}.{}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::optional<FileId> file_id(const Location& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

bool fits_pattern(const std::string& name, const std::string& pattern) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

std::uint64_t most_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

std::error_code sync(const Location& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return last_error();
  // EINVAL is a file system's way to say that it has nothing to sync.
  const auto error = fsync(descriptor) == 0 || errno == EINVAL ? std::error_code() : last_error();
  close(descriptor);
  return error;
}

std::error_code rename_new(const Location& from, const Location& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return {};
  if (errno != EINVAL && errno != ENOSYS) return last_error();
  // Network file systems lack the flag, so there the check and the rename are two steps.
  if (struct stat status{}; lstat(to.c_str(), &status) == 0) {
    return std::make_error_code(std::errc::file_exists);
  }
  return std::rename(from.c_str(), to.c_str()) == 0 ? std::error_code() : last_error();
}

std::error_code exchange(const Location& a, const Location& b) {
  if (renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0) return {};
  if (errno != EINVAL && errno != ENOSYS) return last_error();
  const Location aside = a.with_suffix(".aside");
  if (std::rename(b.c_str(), aside.c_str()) != 0) return last_error();
  const std::error_code error = rename_new(a, b);
  std::ignore = rename_new(aside, error ? b : a);
  return error;
}

void copy_permissions(const Location& from, const Location& to) {
  struct stat old {};
  struct stat made {};
  if (stat(from.c_str(), &old) != 0 || stat(to.c_str(), &made) != 0 ||
      (old.st_mode & S_IFMT) != (made.st_mode & S_IFMT))
    return;
  // Only root may give a file away, but any member may give it to a group.
  const bool has_group = chown(to.c_str(), old.st_uid, old.st_gid) == 0 ||
                         chown(to.c_str(), made.st_uid, old.st_gid) == 0;

  constexpr const char* access_list = "system.posix_acl_access";
  std::vector<char> list(1 << 16);  // the most that an attribute holds
  if (const ssize_t bytes = getxattr(from.c_str(), access_list, list.data(), list.size());
      bytes > 0) {
    setxattr(to.c_str(), access_list, list.data(), static_cast<std::size_t>(bytes), 0);
  } else {
    removexattr(to.c_str(), access_list);
  }

  mode_t mode = old.st_mode & (S_ISDIR(old.st_mode) ? 07777U : 0777U);
  // Another group than the old file's gets no more than everyone had.
  if (!has_group) mode &= ~070U | (mode << 3U);
  chmod(to.c_str(), mode);
}

bool is_held_by_sticky_folder(const Location& path) {
  struct stat file {};
  struct stat folder {};
  const uid_t user = geteuid();
  return user != 0 && lstat(path.c_str(), &file) == 0 &&
         stat(fs::absolute(path).parent_path().c_str(), &folder) == 0 &&
         (folder.st_mode & S_ISVTX) != 0 && file.st_uid != user && folder.st_uid != user;
}

void throw_if(std::error_code error) {
  if (error) fail(ErrorKind::output, "{}", error.message());
}

File::File(int descriptor) : descriptor_(descriptor) { check(descriptor_ >= 0); }

File::File(const Location& path) : File(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {}

File File::temporary(const Location& folder) {
  std::string name = (folder / "rasterproc-XXXXXX").text();
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(name.c_str());
  return File(descriptor);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t File::size() const {
  struct stat status {};
  check(fstat(descriptor_, &status) == 0);
  return static_cast<std::uint64_t>(status.st_size);
}

void File::resize(std::uint64_t bytes) const {
  check(ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0);
}

void File::read(std::uint64_t offset, std::span<std::byte> into) const {
  transfer(pread, descriptor_, offset, into);
}

void File::write(std::uint64_t offset, std::span<const std::byte> data) const {
  transfer(pwrite, descriptor_, offset, data);
#ifdef __linux__
  if (writes_through_ && !data.empty())
    sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(data.size()),
                    SYNC_FILE_RANGE_WRITE);
#endif
}

void File::reserve([[maybe_unused]] std::uint64_t offset,
                   [[maybe_unused]] std::uint64_t bytes) const {
#ifdef __linux__
  std::ignore = fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                          static_cast<off_t>(bytes));
#endif
}

void File::close() { check(::close(std::exchange(descriptor_, -1)) == 0 || errno == EINTR); }

MappedFile::MappedFile(const Location& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  const auto size = static_cast<std::size_t>(lseek(descriptor, 0, SEEK_END));
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
  if (start != MAP_FAILED) bytes_ = {static_cast<std::byte*>(start), size};
  close(descriptor);
}

// The space is taken now, since a full disk would otherwise end the process when a page is touched.
MappedFile::MappedFile(const Location& folder, std::uint64_t bytes) {
  const File file = File::temporary(folder);
  throw_if(
      {posix_fallocate(file.descriptor_, 0, static_cast<off_t>(bytes)), std::generic_category()});
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor_, 0);
  check(start != MAP_FAILED);
  bytes_ = {static_cast<std::byte*>(start), bytes};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

void MappedFile::release_pages() const { madvise(bytes_.data(), bytes_.size(), MADV_DONTNEED); }

FolderLock::FolderLock(const Location& folder)
    : folder_(folder.resolved()),
      descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) {
  if (descriptor_ < 0) return;
  // Any other failure means a file system without locks, which is no reason not to write to it.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return;
  struct stat locked {};
  struct stat named {};
  held_ = fstat(descriptor_, &locked) == 0 && stat(folder.c_str(), &named) == 0 &&
          locked.st_ino == named.st_ino;
}

void FolderLock::remove_folder() const {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace rasterproc::os
