// What is installed, and where programs may be kept.

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/text.hpp"
#include "os/drivers.hpp"
#include "os/posix/calls.hpp"
#include "os/system.hpp"

namespace rasterproc::os {

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): see set_variable
  return value != nullptr ? value : "";
}

void set_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): the caller sees to that
}

std::vector<Location> folders_in_variable(const char* name) {
  const std::vector folders = split(variable(name), ':');
  return {folders.begin(), folders.end()};
}

Location temporary_folder() {
  const std::string named = variable("TMPDIR");
  return named.empty() ? "/tmp" : named;
}

std::optional<Location> cache_folder() {
  if (const std::string folder = variable("XDG_CACHE_HOME"); folder.starts_with('/')) return folder;
  if (const std::string home = variable("HOME"); home.starts_with('/'))
    return Location(home) / ".cache";
  return std::nullopt;
}

// The library stays loaded, since a driver may not survive being unloaded.
std::optional<std::string> why_not_loadable(const std::string& library) {
  if (dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr) return std::nullopt;
  return dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own message
}

Location folder_holding(const void* address) {
  Dl_info library{};
  if (dladdr(address, &library) == 0) return {};
  return Location(library.dli_fname).lexically_normal().parent_path();
}

bool has_opencl() { return true; }

bool lacks_linker() {
  return std::ranges::none_of(folders_in_variable("PATH"), [](const Location& folder) {
    return access((folder / "ld").c_str(), X_OK) == 0;
  });
}

bool can_hold_programs(const Location& folder) {
  std::error_code checked_below;
  std::filesystem::create_directories(folder, checked_below);
  struct statvfs disk {};
  return access(folder.c_str(), W_OK | X_OK) == 0 && statvfs((folder / "").c_str(), &disk) == 0 &&
         !forbids_programs(folder.c_str()) && (disk.f_blocks == 0 || disk.f_bavail > 0);
}

std::optional<Location> private_temporary_folder() {
  for (const std::string& parent :
       {variable("TMPDIR"), variable("XDG_RUNTIME_DIR"), std::string("/tmp"),
        std::string("/var/tmp"), std::string("/dev/shm")}) {
    if (!parent.starts_with('/')) continue;
    const std::string folder = fmt::format("{}/rasterproc-{}", parent, geteuid());
    mkdir(folder.c_str(), S_IRWXU);
    // What is in the folder gets run, so another user must not have made it.
    struct stat status {};
    const bool is_private = lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                            status.st_uid == geteuid() &&
                            (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
    if (is_private && can_hold_programs(folder)) return folder;
  }
  return std::nullopt;
}

}  // namespace rasterproc::os
