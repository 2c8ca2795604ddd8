// Putting a file in another's place, and who may read it there.

#include "os/files.hpp"
#include "os/folders.hpp"
#include "os/windows/win32.hpp"

// aclapi.h needs windows.h before it.
#include <aclapi.h>

namespace rasterproc::os {
namespace {

std::error_code move_file(const Location& from, const Location& to, DWORD flags) {
  return patiently(
      [&] { return MoveFileExW(native_path(from).c_str(), native_path(to).c_str(), flags); });
}

DWORD set_access_list(const Location& path, ACL* list, bool inherits) {
  std::wstring name = native_path(path);
  return SetNamedSecurityInfoW(
      name.data(), SE_FILE_OBJECT,
      DACL_SECURITY_INFORMATION |
          (inherits ? UNPROTECTED_DACL_SECURITY_INFORMATION : PROTECTED_DACL_SECURITY_INFORMATION),
      nullptr, nullptr, list, nullptr);
}

}  // namespace

// NTFS journals a folder's entries.
std::error_code sync(const Location& path) {
  if (std::error_code absent; std::filesystem::is_directory(path, absent)) return {};
  return patiently([&] {
    const OwnedHandle file = open_existing(path, GENERIC_WRITE);
    return file && FlushFileBuffers(file.get());
  });
}

std::error_code rename_new(const Location& from, const Location& to) {
  return move_file(from, to, 0);
}

std::error_code rename_over(const Location& from, const Location& to) {
  return move_file(from, to, MOVEFILE_REPLACE_EXISTING);
}

std::error_code exchange(const Location& a, const Location& b) { return exchange_in_steps(a, b); }

void copy_permissions(const Location& from, const Location& to) {
  std::error_code absent;
  if (std::filesystem::status(from, absent).type() != std::filesystem::status(to, absent).type())
    return;
  ACL* list = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (GetNamedSecurityInfoW(native_path(from).c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION,
                            nullptr, nullptr, &list, nullptr, &descriptor) != ERROR_SUCCESS)
    return;
  SECURITY_DESCRIPTOR_CONTROL control = 0;
  DWORD revision = 0;
  GetSecurityDescriptorControl(descriptor, &control, &revision);
  if (list != nullptr) set_access_list(to, list, (control & SE_DACL_PROTECTED) == 0);
  LocalFree(descriptor);
}

std::error_code shut_out_others(const Location& path) {
  std::wstring user = L"CURRENT_USER";
  EXPLICIT_ACCESS_W access{};
  BuildExplicitAccessWithNameW(&access, user.data(), FILE_ALL_ACCESS, SET_ACCESS,
                               SUB_CONTAINERS_AND_OBJECTS_INHERIT);
  ACL* list = nullptr;
  DWORD status = SetEntriesInAclW(1, &access, nullptr, &list);
  if (status == ERROR_SUCCESS) status = set_access_list(path, list, false);
  LocalFree(list);
  SetLastError(status);
  return status == ERROR_SUCCESS ? std::error_code() : last_error();
}

std::optional<std::string> why_not_replaceable(const Location& path) {
  const DWORD attributes = GetFileAttributesW(native_path(path).c_str());
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    for (const Location& inside : entries(path)) {
      if (auto reason = why_not_replaceable(inside)) return reason;
    }
    return std::nullopt;
  }
  if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) return "it is read-only";
  const std::error_code error =
      patiently([&] { return open_existing(path, DELETE, 0) != nullptr; });
  if (error.value() == ERROR_SHARING_VIOLATION)
    return "another program has it open; close it there, or choose another name";
  return error ? std::optional(error.message()) : std::nullopt;
}

}  // namespace rasterproc::os
