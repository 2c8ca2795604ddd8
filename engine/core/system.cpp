#include "core/system.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "core/bytes.hpp"
#include "rasterproc/process.hpp"

namespace rasterproc {
namespace os {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// The positive numbers that a file begins with. A cgroup writes "max" or -1 for no limit.
std::vector<std::uint64_t> numbers_in(const fs::path& path) {
  std::ifstream file(path);
  std::vector<std::uint64_t> numbers;
  for (std::int64_t number = 0; file >> number && number > 0;) {
    numbers.push_back(static_cast<std::uint64_t>(number));
  }
  return numbers;
}

/// The process's cgroups of both versions, and their ancestors: a limit on any of them applies.
std::vector<fs::path> cgroup_folders() {
  std::vector<fs::path> folders;
  std::ifstream file("/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    folders.push_back(fs::path("/sys/fs/cgroup") / controllers);
    for (const fs::path& part : fs::path(path).relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

std::uint64_t machine_memory_bytes() {
  std::ifstream file("/proc/meminfo");
  std::uint64_t amount = 0;
  for (std::string word; file >> word;) {
    if (word == "MemAvailable:" && file >> amount) return amount * kib;
  }
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

}  // namespace

std::uint64_t available_memory_bytes() {
  std::uint64_t bytes = machine_memory_bytes();
  for (const fs::path& folder : cgroup_folders()) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      for (const std::uint64_t limit : numbers_in(folder / name)) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

int available_processors() {
  std::uint64_t count = std::thread::hardware_concurrency();
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    count = static_cast<std::uint64_t>(CPU_COUNT(&allowed));
  }
  for (const fs::path& folder : cgroup_folders()) {
    std::vector<std::uint64_t> quota_and_period;
    for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
      for (const auto number : numbers_in(folder / name)) quota_and_period.push_back(number);
    }
    if (quota_and_period.size() == 2) {
      count = std::min(count, (quota_and_period[0] - 1) / quota_and_period[1] + 1);
    }
  }
  return std::max(1, static_cast<int>(count));
}

std::uint64_t thread_stack_bytes() {
  pthread_attr_t attributes;
  std::size_t bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

std::optional<fs::path> cache_folder() {
  const auto absolute_path_in = [](const char* variable) -> std::optional<fs::path> {
    const char* value = secure_getenv(variable);
    if (value == nullptr || *value != '/') return std::nullopt;
    return value;
  };
  if (auto folder = absolute_path_in("XDG_CACHE_HOME")) return folder;
  if (const auto home = absolute_path_in("HOME")) return *home / ".cache";
  return std::nullopt;
}

std::error_code sync(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return last_error();
  // EINVAL is a file system's way to say that it has nothing to sync.
  const auto error = fsync(descriptor) == 0 || errno == EINVAL ? std::error_code() : last_error();
  close(descriptor);
  return error;
}

std::error_code rename_new(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return {};
  if (errno != EINVAL && errno != ENOSYS) return last_error();
  // Network file systems lack the flag, which leaves a look before the leap.
  if (struct stat status{}; lstat(to.c_str(), &status) == 0) {
    return std::make_error_code(std::errc::file_exists);
  }
  return std::rename(from.c_str(), to.c_str()) == 0 ? std::error_code() : last_error();
}

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) {
  if (descriptor_ < 0) return;
  // Any other failure means a file system without locks, which is no reason not to write to it.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return;
  struct stat locked {};
  struct stat named {};
  held_ = fstat(descriptor_, &locked) == 0 && stat(folder.c_str(), &named) == 0 &&
          locked.st_ino == named.st_ino;
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace os

std::optional<int> terminal_columns() {
  if (isatty(STDERR_FILENO) == 0) return std::nullopt;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace rasterproc
