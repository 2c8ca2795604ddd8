// What a file's name stands for.

#include <algorithm>
#include <regex>

#include "os/files.hpp"
#include "os/windows/win32.hpp"

namespace rasterproc::os {
namespace {

std::wstring full_path(const Location& path) {
  const std::wstring name = to_utf16(path.text());
  return text_from([&](wchar_t* into, DWORD room) {
    return GetFullPathNameW(name.c_str(), room, into, nullptr);
  });
}

std::wstring final_path(HANDLE file) {
  return text_from(
      [&](wchar_t* into, DWORD room) { return GetFinalPathNameByHandleW(file, into, room, 0); });
}

/// A service such as OneDrive downloads a file when it is first read, which counts as a change.
void fetch_if_in_the_cloud(const Location& path) {
  constexpr DWORD is_elsewhere = 0x400000;  // FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS
  const DWORD attributes = GetFileAttributesW(native_path(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & is_elsewhere) == 0) return;
  const OwnedHandle file = open_existing(path, GENERIC_READ);
  std::vector<std::byte> bytes(1 << 20);
  for (DWORD count = 1; file && count > 0;)
    ReadFile(file.get(), bytes.data(), 1 << 20, &count, nullptr);
}

std::wregex expression_for(const std::wstring& pattern) {
  std::wstring text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const wchar_t c = pattern[at];
    const std::size_t end = c == L'[' ? pattern.find(L']', at + 2) : std::wstring::npos;
    if (c == L'*' || c == L'?') {
      text += c == L'*' ? L".*" : L".";
    } else if (end != std::wstring::npos) {
      text += pattern[at + 1] == L'!' ? L"[^" + pattern.substr(at + 2, end - at - 1)
                                      : pattern.substr(at, end - at + 1);
      at = end;
    } else {
      if (std::wstring_view(L"\\^$.|+()[]{}").find(c) != std::wstring_view::npos) text += L'\\';
      text += c;
    }
  }
  return std::wregex(text);
}

}  // namespace

// A file's path needs the prefix \\?\ from 260 characters on, and a folder's from 248.
std::filesystem::path native_path(const Location& path) {
  constexpr std::size_t longest_plain = 247;
  const std::wstring full = path.is_local() ? full_path(path) : L"";
  if (full.size() <= longest_plain || full.starts_with(LR"(\\?\)")) return path.path();
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

Location real_path(const Location& path) {
  if (!path.is_local()) return path;
  Location whole = std::filesystem::path(full_path(path));
  if (const OwnedHandle file = open_existing(whole, 0)) {
    // Some drives, such as those of cloud services, do not tell it.
    const std::wstring name = final_path(file.get());
    return name.empty() ? whole : Location(std::filesystem::path(name));
  }
  if (whole.parent_path() == whole || whole.parent_path() == "/") return whole;
  return real_path(whole.parent_path()) / whole.filename();
}

std::string folded(const std::string& name) {
  std::wstring wide = to_utf16(name);
  CharLowerBuffW(wide.data(), static_cast<DWORD>(wide.size()));
  return to_utf8(wide);
}

bool fits_pattern(const std::string& name, const std::string& pattern) {
  if (name.starts_with('.') && !pattern.starts_with('.')) return false;
  try {
    return std::regex_match(to_utf16(folded(name)), expression_for(to_utf16(folded(pattern))));
  } catch (const std::regex_error&) {  // such as a range that runs backwards
    return false;
  }
}

std::string change_stamp(const Location& path) {
  fetch_if_in_the_cloud(path);
  const OwnedHandle file = open_existing(path, FILE_READ_ATTRIBUTES);
  FILE_BASIC_INFO times{};
  FILE_STANDARD_INFO size{};
  if (!file || !GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times) ||
      !GetFileInformationByHandleEx(file.get(), FileStandardInfo, &size, sizeof size))
    return {};
  // A copy keeps the time of the last write, but not that of the last change.
  return fmt::format("{} {} {}", size.EndOfFile.QuadPart, times.LastWriteTime.QuadPart,
                     times.ChangeTime.QuadPart);
}

std::optional<FileId> file_id(const Location& path) {
  const OwnedHandle file = open_existing(path, FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION about{};
  if (!file || !GetFileInformationByHandle(file.get(), &about)) return std::nullopt;
  const std::uint64_t index = std::uint64_t{about.nFileIndexHigh} << 32 | about.nFileIndexLow;
  // Some network drives give every file the index 0.
  return FileId{about.dwVolumeSerialNumber,
                index != 0 ? index : std::hash<std::string>()(folded(real_path(path).text()))};
}

}  // namespace rasterproc::os
