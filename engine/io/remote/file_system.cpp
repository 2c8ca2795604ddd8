#include "io/remote/file_system.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>

#include "core/location.hpp"
#include "io/remote/remote_files.hpp"

namespace rasterproc {
namespace {

struct Mounts {
  std::mutex mutex;
  std::map<std::string, std::weak_ptr<RemoteFiles>, std::less<>> by_number;
  std::uint64_t count = 0;
};

/// Calls `action` with the files, and gives `otherwise` if they are gone or it throws.
template <typename Result>
Result without_throwing(const std::weak_ptr<RemoteFiles>& weak, Result otherwise,
                        const auto& action) {
  const std::shared_ptr<RemoteFiles> files = weak.lock();
  try {
    return files ? action(*files) : otherwise;
  } catch (...) {
    files->keep_current_exception();
    return otherwise;
  }
}

/// A name as GDAL passes it to the callbacks: a mount's number, and then the remote file's name.
struct Route {
  Route(void* data, std::string_view name) {
    const std::size_t slash = std::min(name.find('/'), name.size());
    Mounts& mounts = *static_cast<Mounts*>(data);
    const std::scoped_lock lock(mounts.mutex);
    const auto found = mounts.by_number.find(name.substr(0, slash));
    url = name.substr(slash);
    // Drivers look into the folders above a file, which at last are not on the server.
    if (found == mounts.by_number.end() || Location(url).network_prefix() != 0U) return;
    const std::shared_ptr<RemoteFiles> mounted = found->second.lock();
    if (mounted && mounted->may_ask_for(url)) files = mounted;
  }

  std::weak_ptr<RemoteFiles> files;
  std::string url;
};

struct OpenRemoteFile {
  Route route;
  VirtualFile file;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
  bool has_ended = false;
};

OpenRemoteFile& remote_file(void* handle) { return *static_cast<OpenRemoteFile*>(handle); }

int stat_remote(void* mounts, const char* name, VSIStatBufL* result, int flags) {
  const Route route(mounts, name);
  return without_throwing(route.files, -1, [&](RemoteFiles& files) {
    const std::optional<VSIStatBufL> status = files.stat(route.url, flags);
    if (status) *result = *status;
    return status ? 0 : -1;
  });
}

char** list_remote(void* mounts, const char* name, int most_files) {
  const Route route(mounts, name);
  return without_throwing<char**>(route.files, nullptr, [&](RemoteFiles& files) {
    return files.list(route.url, most_files).release();
  });
}

void* open_remote(void* mounts, const char* name, const char* access) {
  if (std::strpbrk(access, "wa+") != nullptr) return nullptr;
  const Route route(mounts, name);
  void* handle = without_throwing<void*>(route.files, nullptr, [&](RemoteFiles& files) -> void* {
    VirtualFile file = files.open(route.url);
    if (!file) return nullptr;
    const std::uint64_t size = VSIFTellL(file.get());
    return new OpenRemoteFile{route, std::move(file), size};
  });
  if (handle == nullptr) errno = ENOENT;
  return handle;
}

int seek_remote(void* handle, vsi_l_offset offset, int whence) {
  OpenRemoteFile& open = remote_file(handle);
  if (whence != SEEK_SET) offset += whence == SEEK_CUR ? open.offset : open.size;
  open.offset = offset;
  open.has_ended = false;
  return 0;
}

std::size_t read_remote(void* handle, void* into, std::size_t each, std::size_t count) {
  OpenRemoteFile& open = remote_file(handle);
  const std::size_t bytes =
      std::min<std::uint64_t>(each * count, open.size - std::min(open.size, open.offset));
  open.has_ended = bytes < each * count;
  if (bytes == 0) return 0;
  return without_throwing<std::size_t>(open.route.files, 0, [&](RemoteFiles& files) {
    files.read(open.route.url, open.file, open.offset, {static_cast<std::byte*>(into), bytes});
    open.offset += bytes;
    return bytes / each;
  });
}

// GDAL's TIFF driver joins the ranges of neighbouring blocks only if this callback is set.
int read_remote_ranges(void* handle, int ranges, void** into, const vsi_l_offset* offsets,
                       const std::size_t* sizes) {
  for (int i = 0; i < ranges; ++i) {
    seek_remote(handle, offsets[i], SEEK_SET);
    if (read_remote(handle, into[i], 1, sizes[i]) != sizes[i]) return -1;
  }
  return 0;
}

void install_handler(const std::string& prefix, Mounts& mounts) {
  VSIFilesystemPluginCallbacksStruct* callbacks = VSIAllocFilesystemPluginCallbacksStruct();
  callbacks->pUserData = &mounts;
  callbacks->stat = stat_remote;
  callbacks->read_dir = list_remote;
  callbacks->open = open_remote;
  callbacks->seek = seek_remote;
  callbacks->read = read_remote;
  callbacks->read_multi_range = read_remote_ranges;
  callbacks->tell = [](void* handle) -> vsi_l_offset { return remote_file(handle).offset; };
  callbacks->eof = [](void* handle) { return remote_file(handle).has_ended ? 1 : 0; };
  callbacks->close = [](void* handle) {
    delete &remote_file(handle);
    return 0;
  };
  VSIInstallPluginHandler(prefix.c_str(), callbacks);
  VSIFreeFilesystemPluginCallbacksStruct(callbacks);
}

}  // namespace

std::string mount(const std::weak_ptr<RemoteFiles>& files) {
  static Mounts mounts;
  // With the address in it, two copies of the library in one process do not collide.
  static const std::string prefix = fmt::format("/vsirasterproc{}/", static_cast<void*>(&mounts));
  const std::scoped_lock lock(mounts.mutex);
  if (mounts.count == 0) install_handler(prefix, mounts);
  std::erase_if(mounts.by_number, [](const auto& entry) { return entry.second.expired(); });
  return prefix + mounts.by_number.emplace(std::to_string(++mounts.count), files).first->first;
}

}  // namespace rasterproc
