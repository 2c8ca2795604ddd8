// Files that are open, mapped or locked.

#include <algorithm>
#include <random>

#include "core/bytes.hpp"
#include "core/fail.hpp"
#include "os/files.hpp"
#include "os/windows/win32.hpp"

namespace rasterproc::os {
namespace {

// NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a number
HANDLE native(Handle handle) { return reinterpret_cast<HANDLE>(handle); }

Handle create_file(const Location& path, DWORD sharing, DWORD disposition, DWORD flags) {
  return reinterpret_cast<Handle>(CreateFileW(native_path(path).c_str(),
                                              GENERIC_READ | GENERIC_WRITE, sharing, nullptr,
                                              disposition, flags, nullptr));
}

void check(bool succeeded) {
  if (!succeeded) throw_if(last_error());
}

/// Calls ReadFile or WriteFile until it has moved every byte.
void transfer(const auto& call, Handle file, std::uint64_t offset, auto bytes) {
  while (!bytes.empty()) {
    OVERLAPPED at{};
    at.Offset = static_cast<DWORD>(offset);
    at.OffsetHigh = static_cast<DWORD>(offset >> 32);
    // A share may refuse a larger piece.
    const auto piece = static_cast<DWORD>(std::min<std::uint64_t>(bytes.size(), 16 * mib));
    DWORD moved = 0;
    check(call(native(file), bytes.data(), piece, &moved, &at) ||
          GetLastError() == ERROR_HANDLE_EOF);
    if (moved == 0) fail(ErrorKind::output, "the file ends too soon");
    bytes = bytes.subspan(moved);
    offset += moved;
  }
}

/// Empty if it fails. The view keeps the file open.
std::span<std::byte> view_of(HANDLE file, DWORD protection, DWORD access) {
  LARGE_INTEGER size{};
  const OwnedHandle mapping(CreateFileMappingW(file, nullptr, protection, 0, 0, nullptr));
  void* start = mapping && GetFileSizeEx(file, &size)
                    ? MapViewOfFile(mapping.get(), access, 0, 0, 0)
                    : nullptr;
  if (start == nullptr) return {};
  return {static_cast<std::byte*>(start), static_cast<std::size_t>(size.QuadPart)};
}

}  // namespace

// Windows sets no limit on open handles, so this is only a generous figure.
std::uint64_t most_open_files() { return 8192; }

File::File(Handle handle) : handle_(handle) { check(handle_ != -1); }

File::File(const Location& path)
    : File(create_file(path, share_all, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL)) {}

File File::temporary(const Location& folder) {
  std::random_device random;
  return File(create_file(folder / fmt::format(".rasterproc-{:08x}{:08x}", random(), random()),
                          share_all, CREATE_NEW,
                          FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE));
}

File::~File() {
  if (handle_ != -1) CloseHandle(native(handle_));
}

std::uint64_t File::size() const {
  LARGE_INTEGER bytes{};
  check(GetFileSizeEx(native(handle_), &bytes));
  return static_cast<std::uint64_t>(bytes.QuadPart);
}

void File::resize(std::uint64_t bytes) const {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(bytes);
  check(SetFileInformationByHandle(native(handle_), FileEndOfFileInfo, &end, sizeof end));
}

void File::read(std::uint64_t offset, std::span<std::byte> into) const {
  transfer(ReadFile, handle_, offset, into);
}

void File::write(std::uint64_t offset, std::span<const std::byte> data) const {
  transfer(WriteFile, handle_, offset, data);
}

// To set a file's allocation would cut it short if another thread had meanwhile written further.
void File::reserve(std::uint64_t /*offset*/, std::uint64_t /*bytes*/) const {}

void File::close() { check(CloseHandle(native(std::exchange(handle_, -1)))); }

MappedFile::MappedFile(const Location& path) {
  if (const OwnedHandle file = open_existing(path, GENERIC_READ))
    bytes_ = view_of(file.get(), PAGE_READONLY, FILE_MAP_READ);
}

MappedFile::MappedFile(const Location& folder, std::uint64_t bytes) {
  const File file = File::temporary(folder);
  file.resize(bytes);  // which takes the space
  bytes_ = view_of(native(file.handle_), PAGE_READWRITE, FILE_MAP_WRITE);
  check(!bytes_.empty());
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
}

// To unlock pages that are not locked takes them out of the working set.
void MappedFile::release_pages() const { VirtualUnlock(bytes_.data(), bytes_.size()); }

// A folder cannot be locked, so the lock is a hidden file beside it, which goes with its handle.
FolderLock::FolderLock(const Location& folder) : folder_(folder.resolved()), handle_(-1) {
  const Location lock = folder_.parent_path() / ("." + folder_.filename() + ".lock");
  const std::error_code error = patiently([&] {
    handle_ = create_file(lock, 0, OPEN_ALWAYS, FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE);
    return handle_ != -1 || GetLastError() == ERROR_SHARING_VIOLATION;
  });
  if (error) {
    RemoveDirectoryW(native_path(folder_).c_str());  // if it is empty
    fail(ErrorKind::output, "cannot write in {}: {}", folder_.parent_path(), error.message());
  }
  held_ = handle_ != -1 && file_id(folder_);
}

FolderLock::~FolderLock() {
  if (handle_ != -1) CloseHandle(native(handle_));
}

}  // namespace rasterproc::os
