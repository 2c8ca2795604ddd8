#include "os/files.hpp"

#include <copyfile.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <unistd.h>

#include <cstdio>

#include "core/text.hpp"
#include "os/posix/calls.hpp"

namespace rasterproc::os {

std::string folded(const std::string& name) { return lower_case(name); }

std::string change_times(const struct stat& status) {
  return fmt::format("{}.{} {}.{}", status.st_mtimespec.tv_sec, status.st_mtimespec.tv_nsec,
                     status.st_ctimespec.tv_sec, status.st_ctimespec.tv_nsec);
}

int rename_at_once(const char* from, const char* to, Renaming how) {
  return renamex_np(from, to, how == Renaming::exchange ? RENAME_SWAP : RENAME_EXCL);
}

void copy_access_list(const char* from, const char* to) {
  copyfile(from, to, nullptr, COPYFILE_ACL);
}

// macOS allocates only from the end of what a file has.
int allocate(int descriptor, std::uint64_t /*offset*/, std::uint64_t bytes) {
  fstore_t space{F_ALLOCATEALL, F_PEOFPOSMODE, 0, static_cast<off_t>(bytes), 0};
  return fcntl(descriptor, F_PREALLOCATE, &space);
}

void start_writing(int /*descriptor*/, std::uint64_t /*offset*/, std::uint64_t /*bytes*/) {}

// A network file system has only the plain fsync.
int flush_to_disk(int descriptor) {
  return fcntl(descriptor, F_FULLFSYNC) == 0 ? 0 : fsync(descriptor);
}

bool forbids_programs(const char* folder) {
  struct statfs disk {};
  return statfs(folder, &disk) == 0 && (disk.f_flags & MNT_NOEXEC) != 0;
}

}  // namespace rasterproc::os
