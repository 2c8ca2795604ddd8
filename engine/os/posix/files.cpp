#include "os/files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "core/fail.hpp"
#include "os/posix/calls.hpp"

namespace rasterproc::os {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

bool is_unsupported(int error) { return error == EINVAL || error == ENOSYS || error == ENOTSUP; }

int descriptor_of(Handle handle) { return static_cast<int>(handle); }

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
  return fmt::format("{} {}", status.st_size, change_times(status));
}

std::optional<FileId> file_id(const Location& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

std::filesystem::path native_path(const Location& path) { return path.path(); }

Location real_path(const Location& path) {
  std::error_code unknown;
  return fs::weakly_canonical(fs::absolute(path, unknown), unknown);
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
  const auto error =
      flush_to_disk(descriptor) == 0 || errno == EINVAL ? std::error_code() : last_error();
  close(descriptor);
  return error;
}

std::error_code rename_new(const Location& from, const Location& to) {
  if (rename_at_once(from.c_str(), to.c_str(), Renaming::to_new_name) == 0) return {};
  if (!is_unsupported(errno)) return last_error();
  // Network file systems lack the flag, so there the check and the rename are two steps.
  if (struct stat status{}; lstat(to.c_str(), &status) == 0) {
    return std::make_error_code(std::errc::file_exists);
  }
  return rename_over(from, to);
}

std::error_code rename_over(const Location& from, const Location& to) {
  return std::rename(from.c_str(), to.c_str()) == 0 ? std::error_code() : last_error();
}

std::error_code exchange(const Location& a, const Location& b) {
  if (rename_at_once(a.c_str(), b.c_str(), Renaming::exchange) == 0) return {};
  if (!is_unsupported(errno)) return last_error();
  return exchange_in_steps(a, b);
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
  copy_access_list(from.c_str(), to.c_str());

  unsigned mode = old.st_mode & (S_ISDIR(old.st_mode) ? 07777U : 0777U);
  // Another group than the old file's gets no more than everyone had.
  if (!has_group) mode &= ~070U | (mode << 3U);
  chmod(to.c_str(), static_cast<mode_t>(mode));
}

std::error_code shut_out_others(const Location& path) {
  std::error_code error;
  fs::permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                  error);
  return error;
}

// A folder such as /tmp is sticky.
std::optional<std::string> why_not_replaceable(const Location& path) {
  struct stat file {};
  struct stat folder {};
  const uid_t user = geteuid();
  const bool is_held = user != 0 && lstat(path.c_str(), &file) == 0 &&
                       stat(fs::absolute(path).parent_path().c_str(), &folder) == 0 &&
                       (folder.st_mode & S_ISVTX) != 0 && file.st_uid != user &&
                       folder.st_uid != user;
  return is_held ? std::optional("in this folder only its owner may replace it") : std::nullopt;
}

File::File(Handle handle) : handle_(handle) { check(handle_ >= 0); }

File::File(const Location& path) : File(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {}

File File::temporary(const Location& folder) {
  std::string name = (folder / "rasterproc-XXXXXX").text();
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(name.c_str());
  return File(descriptor);
}

File::~File() {
  if (handle_ >= 0) ::close(descriptor_of(handle_));
}

std::uint64_t File::size() const {
  struct stat status {};
  check(fstat(descriptor_of(handle_), &status) == 0);
  return static_cast<std::uint64_t>(status.st_size);
}

void File::resize(std::uint64_t bytes) const {
  check(ftruncate(descriptor_of(handle_), static_cast<off_t>(bytes)) == 0);
}

void File::read(std::uint64_t offset, std::span<std::byte> into) const {
  transfer(pread, descriptor_of(handle_), offset, into);
}

void File::write(std::uint64_t offset, std::span<const std::byte> data) const {
  transfer(pwrite, descriptor_of(handle_), offset, data);
  if (writes_through_ && !data.empty()) start_writing(descriptor_of(handle_), offset, data.size());
}

void File::reserve(std::uint64_t offset, std::uint64_t bytes) const {
  allocate(descriptor_of(handle_), offset, bytes);
}

void File::close() {
  check(::close(descriptor_of(std::exchange(handle_, -1))) == 0 || errno == EINTR);
}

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
  check(allocate(descriptor_of(file.handle_), 0, bytes) == 0 || is_unsupported(errno));
  file.resize(bytes);
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_of(file.handle_), 0);
  check(start != MAP_FAILED);
  bytes_ = {static_cast<std::byte*>(start), bytes};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

void MappedFile::release_pages() const { madvise(bytes_.data(), bytes_.size(), MADV_DONTNEED); }

FolderLock::FolderLock(const Location& folder)
    : folder_(folder.resolved()),
      handle_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) {
  if (handle_ < 0) return;
  // Any other failure means a file system without locks, which is no reason not to write to it.
  if (flock(descriptor_of(handle_), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return;
  struct stat locked {};
  struct stat named {};
  held_ = fstat(descriptor_of(handle_), &locked) == 0 && stat(folder.c_str(), &named) == 0 &&
          locked.st_ino == named.st_ino;
}

FolderLock::~FolderLock() {
  if (handle_ >= 0) close(descriptor_of(handle_));
}

}  // namespace rasterproc::os
