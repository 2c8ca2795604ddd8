#include "os/files.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

#include "os/posix/calls.hpp"

namespace rasterproc::os {

std::string folded(const std::string& name) { return name; }

std::string change_times(const struct stat& status) {
  return fmt::format("{}.{} {}.{}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

int rename_at_once(const char* from, const char* to, Renaming how) {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to,
                   how == Renaming::exchange ? RENAME_EXCHANGE : RENAME_NOREPLACE);
}

void copy_access_list(const char* from, const char* to) {
  constexpr const char* access_list = "system.posix_acl_access";
  std::vector<char> list(1 << 16);  // the most that an attribute holds
  if (const ssize_t bytes = getxattr(from, access_list, list.data(), list.size()); bytes > 0) {
    setxattr(to, access_list, list.data(), static_cast<std::size_t>(bytes), 0);
  } else {
    removexattr(to, access_list);
  }
}

int allocate(int descriptor, std::uint64_t offset, std::uint64_t bytes) {
  return fallocate(descriptor, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                   static_cast<off_t>(bytes));
}

void start_writing(int descriptor, std::uint64_t offset, std::uint64_t bytes) {
  sync_file_range(descriptor, static_cast<off_t>(offset), static_cast<off_t>(bytes),
                  SYNC_FILE_RANGE_WRITE);
}

int flush_to_disk(int descriptor) { return fsync(descriptor); }

bool forbids_programs(const char* folder) {
  struct statvfs disk {};
  return statvfs(folder, &disk) == 0 && (disk.f_flag & ST_NOEXEC) != 0;
}

}  // namespace rasterproc::os
