// Windows' headers, and its forms of text, errors and handles.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "core/location.hpp"

namespace rasterproc::os {

inline std::wstring to_utf16(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<std::size_t>(
      MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

inline std::string to_utf8(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                          static_cast<int>(text.size()), nullptr, nullptr)));
  return text;
}

/// The text from a call that takes a buffer and its size, and returns the length that it wrote, or
/// else the size that it needs. Empty if it fails.
std::wstring text_from(const auto& call) {
  std::wstring text(MAX_PATH, L'\0');
  for (std::size_t room = 0; text.size() > room;) {
    room = text.size();
    text.resize(call(text.data(), static_cast<DWORD>(room)));
  }
  return text;
}

/// The error of this thread's last call. Its message is in UTF-8, which the standard category's is
/// not.
std::error_code last_error();

/// Repeats a call for up to a second while the file is in use. Virus scanners and the search index
/// open every new file for a moment, and a deleted file may stay until they close it.
std::error_code patiently(const auto& call) {
  for (DWORD milliseconds = 1; !call(); milliseconds *= 2) {
    const std::error_code error = last_error();
    const bool is_in_use = error.value() == ERROR_SHARING_VIOLATION ||
                           error.value() == ERROR_ACCESS_DENIED ||
                           error.value() == ERROR_DIR_NOT_EMPTY;
    if (!is_in_use || milliseconds > 512) return error;
    Sleep(milliseconds);
  }
  return {};
}

struct CloseKernelObject {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
/// Null if it could not be opened.
using OwnedHandle = std::unique_ptr<void, CloseKernelObject>;

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

/// Opens a file or a folder that is there.
OwnedHandle open_existing(const Location& path, DWORD access, DWORD sharing = share_all);

}  // namespace rasterproc::os
