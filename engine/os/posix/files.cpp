#include "os/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/bytes.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "rasterproc/process.hpp"

namespace rasterproc {
namespace os {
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

struct ProcessLimits {
  std::uint64_t memory_bytes = 0;
  std::uint64_t processors = std::numeric_limits<std::uint64_t>::max();
};

ProcessLimits read_process_limits() {
  ProcessLimits most{machine_memory_bytes()};
  for (const fs::path& folder : cgroup_folders()) {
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

using SignalAction = struct sigaction;

struct Handlers {
  std::mutex mutex;
  int guards = 0;
  std::array<SignalAction, 32> hosts{};  ///< By signal; no driver takes a real-time one.
  std::optional<SignalAction> drivers_for_division;
} handlers;

/// The action for a signal, if a driver has put it in place of the host's. The host itself may set
/// a handler at any moment, so it is not enough that it has changed.
std::optional<SignalAction> driver_handler_for(std::size_t signal) {
  SignalAction action{};
  sigaction(static_cast<int>(signal), nullptr, &action);
  Dl_info code{};
  if (handlers.guards > 0 && action.sa_handler != handlers.hosts[signal].sa_handler &&
      dladdr(reinterpret_cast<void*>(action.sa_handler), &code) != 0) {
    const std::string library = lower_case(fs::path(code.dli_fname).filename().string());
    for (const char* mark : {"llvm", "clang", "pocl", "opencl", "intelocl"}) {
      if (library.starts_with("lib") && library.find(mark) != std::string::npos) return action;
    }
  }
  handlers.hosts[signal] = action;
  return std::nullopt;
}

}  // namespace

SignalGuard::SignalGuard() {
  const std::scoped_lock lock(handlers.mutex);
  for (std::size_t signal = 1; signal < handlers.hosts.size(); ++signal) driver_handler_for(signal);
  if (handlers.guards++ == 0 && handlers.drivers_for_division)
    sigaction(SIGFPE, &*handlers.drivers_for_division, nullptr);
}

SignalGuard::~SignalGuard() {
  const std::scoped_lock lock(handlers.mutex);
  for (std::size_t signal = 1; signal < handlers.hosts.size(); ++signal) {
    const std::optional<SignalAction> replacement = driver_handler_for(signal);
    if (!replacement || (signal == SIGFPE && handlers.guards > 1)) continue;
    if (signal == SIGFPE && !handlers.drivers_for_division)
      handlers.drivers_for_division = replacement;
    sigaction(static_cast<int>(signal), &handlers.hosts[signal], nullptr);
  }
  --handlers.guards;
}

std::uint64_t available_memory_bytes() { return recent_process_limits().memory_bytes; }

std::optional<std::uint64_t> free_bytes_in_cgroup(const fs::path& folder) {
  std::error_code absent;
  const bool is_first_version = fs::exists(folder / "memory.limit_in_bytes", absent);
  const auto limit =
      numbers_in(folder / (is_first_version ? "memory.limit_in_bytes" : "memory.max"));
  if (limit.empty()) return std::nullopt;
  const auto usage =
      numbers_in(folder / (is_first_version ? "memory.usage_in_bytes" : "memory.current"));
  std::uint64_t used = usage.empty() ? 0 : usage[0];
  std::ifstream statistics(folder / "memory.stat");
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

void refuse_if_forked() {
  static const pid_t first_user = getpid();
  if (getpid() == first_user) return;
  fail(ErrorKind::device,
       "this process was forked from one that had started OpenCL, whose threads it lacks; spawn it "
       "instead, or fork before the first job");
}

void prefer_huge_pages([[maybe_unused]] std::span<std::byte> memory) {
#ifdef __linux__
  void* start = memory.data();
  std::size_t bytes = memory.size();
  constexpr std::size_t huge_page_bytes = 2 << 20;
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr)
    madvise(start, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
#endif
}

std::uint64_t thread_stack_bytes() {
  pthread_attr_t attributes;
  std::size_t bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

std::string change_stamp(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  // A program can set the modification time back, but not the status change time.
  return fmt::format("{} {}.{} {}.{}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::optional<FileId> file_id(const fs::path& path) {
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
  // Network file systems lack the flag, so there the check and the rename are two steps.
  if (struct stat status{}; lstat(to.c_str(), &status) == 0) {
    return std::make_error_code(std::errc::file_exists);
  }
  return std::rename(from.c_str(), to.c_str()) == 0 ? std::error_code() : last_error();
}

std::error_code exchange(const fs::path& a, const fs::path& b) {
  if (renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0) return {};
  if (errno != EINVAL && errno != ENOSYS) return last_error();
  const fs::path aside = a.string() + ".aside";
  if (std::rename(b.c_str(), aside.c_str()) != 0) return last_error();
  const std::error_code error = rename_new(a, b);
  std::ignore = rename_new(aside, error ? b : a);
  return error;
}

bool is_held_by_sticky_folder(const fs::path& path) {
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

File::File(const fs::path& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0);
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

MappedFile::MappedFile(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  const auto size = static_cast<std::size_t>(lseek(descriptor, 0, SEEK_END));
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
  if (start != MAP_FAILED) bytes_ = {static_cast<std::byte*>(start), size};
  close(descriptor);
}

// The space is taken now, since a full disk would otherwise end the process when a page is touched.
MappedFile::MappedFile(const fs::path& path, std::uint64_t bytes) {
  const int descriptor =
      open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  check(descriptor >= 0);
  unlink(path.c_str());
  int error = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
  void* start = error == 0 ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                           : nullptr;
  if (start == MAP_FAILED) error = errno;
  close(descriptor);
  throw_if({error, std::generic_category()});
  bytes_ = {static_cast<std::byte*>(start), bytes};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

void MappedFile::release_pages() const { madvise(bytes_.data(), bytes_.size(), MADV_DONTNEED); }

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

void limit_cpu_device_threads(std::optional<int> threads) {
  const int count =
      std::min(threads.value_or(os::available_processors()), os::available_processors());
  if (count >= static_cast<int>(std::thread::hardware_concurrency())) return;
  // PoCL reads the first variable before its version 4, and the second since.
  for (const char* variable : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has started yet
    setenv(variable, std::to_string(std::max(count, 1)).c_str(), threads ? 1 : 0);
  }
}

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

std::optional<int> terminal_columns() {
  if (isatty(STDERR_FILENO) == 0) return std::nullopt;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace rasterproc
