// The memory, processors and stacks that the process may use.

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <algorithm>
#include <chrono>
#include <fstream>
#include <limits>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/bytes.hpp"
#include "os/linux/cgroups.hpp"
#include "os/system.hpp"
#include "rasterproc/process.hpp"

namespace rasterproc {
namespace os {
namespace {

/// The positive numbers that a file begins with. A cgroup writes "max" or -1 for no limit.
std::vector<std::uint64_t> numbers_in(const Location& path) {
  std::ifstream file(path.path());
  std::vector<std::uint64_t> numbers;
  for (std::int64_t number = 0; file >> number && number > 0;) {
    numbers.push_back(static_cast<std::uint64_t>(number));
  }
  return numbers;
}

/// The process's cgroups of both versions, and their ancestors: a limit on any of them applies.
std::vector<Location> cgroup_folders() {
  std::vector<Location> folders;
  std::ifstream file("/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    folders.push_back(Location("/sys/fs/cgroup") / controllers);
    for (const Location part : Location(path).path().relative_path()) {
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

struct ProcessLimits {
  std::uint64_t memory_bytes = 0;
  std::uint64_t processors = std::numeric_limits<std::uint64_t>::max();
};

ProcessLimits read_process_limits() {
  ProcessLimits most{machine_memory_bytes()};
  for (const Location& folder : cgroup_folders()) {
    if (const auto free = free_bytes_in_cgroup(folder))
      most.memory_bytes = std::min(most.memory_bytes, *free);
    std::vector<std::uint64_t> quota_and_period;
    for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
      for (const auto number : numbers_in(folder / name)) quota_and_period.push_back(number);
    }
    if (quota_and_period.size() == 2) {
      most.processors =
          std::min(most.processors, (quota_and_period[0] - 1) / quota_and_period[1] + 1);
    }
  }
  return most;
}

/// The limits are cached for a second, because reading them takes as long as a small job.
ProcessLimits recent_process_limits() {
  static std::mutex mutex;
  static std::chrono::steady_clock::time_point expiry;
  static ProcessLimits limits;
  const std::scoped_lock lock(mutex);
  if (const auto now = std::chrono::steady_clock::now(); now >= expiry) {
    limits = read_process_limits();
    expiry = now + std::chrono::seconds(1);
  }
  return limits;
}

}  // namespace

std::uint64_t available_memory_bytes() { return recent_process_limits().memory_bytes; }

std::optional<std::uint64_t> free_bytes_in_cgroup(const Location& folder) {
  std::error_code absent;
  const bool is_first_version = std::filesystem::exists(folder / "memory.limit_in_bytes", absent);
  const auto limit =
      numbers_in(folder / (is_first_version ? "memory.limit_in_bytes" : "memory.max"));
  if (limit.empty()) return std::nullopt;
  const auto usage =
      numbers_in(folder / (is_first_version ? "memory.usage_in_bytes" : "memory.current"));
  std::uint64_t used = usage.empty() ? 0 : usage[0];
  std::ifstream statistics((folder / "memory.stat").path());
  const std::string scope = is_first_version ? "total_" : "";
  std::uint64_t bytes = 0;
  for (std::string name; statistics >> name >> bytes;) {
    if (name == scope + "active_file" || name == scope + "inactive_file")
      used -= std::min(used, bytes);
  }
  return limit[0] - std::min(limit[0], used);
}

int available_processors() {
  cpu_set_t allowed;
  const std::uint64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                  ? static_cast<std::uint64_t>(CPU_COUNT(&allowed))
                                  : std::thread::hardware_concurrency();
  return std::max(1, static_cast<int>(std::min(count, recent_process_limits().processors)));
}

void prefer_huge_pages(std::span<std::byte> memory) {
  void* start = memory.data();
  std::size_t bytes = memory.size();
  constexpr std::size_t huge_page_bytes = 2 << 20;
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr)
    madvise(start, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
}

void return_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace os

void enlarge_thread_stacks() {
  constexpr std::size_t stack_bytes = 256 * mib;
  rlimit addresses{};
  const bool may_reserve =
      sizeof(void*) == 8 && getrlimit(RLIMIT_AS, &addresses) == 0 &&
      addresses.rlim_cur == RLIM_INFINITY &&
      os::numbers_in("/proc/sys/vm/overcommit_memory") != std::vector<std::uint64_t>{2};
  if (!may_reserve || os::thread_stack_bytes() >= stack_bytes) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

}  // namespace rasterproc
