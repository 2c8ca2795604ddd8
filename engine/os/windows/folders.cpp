#include "os/folders.hpp"

#include <regex>

#include "os/files.hpp"
#include "os/windows/win32.hpp"

namespace rasterproc::os {

std::vector<Location> entries(const Location& folder, std::error_code& error) {
  std::vector<Location> found;
  WIN32_FIND_DATAW entry{};
  HANDLE search = FindFirstFileExW(native_path(folder / "*").c_str(), FindExInfoBasic, &entry,
                                   FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
  error = search == INVALID_HANDLE_VALUE ? last_error() : std::error_code();
  if (error) return found;
  do {
    if (const std::string name = to_utf8(entry.cFileName); name != "." && name != "..")
      found.push_back(folder / name);
  } while (FindNextFileW(search, &entry));
  if (GetLastError() != ERROR_NO_MORE_FILES) error = last_error();
  FindClose(search);
  return found;
}

std::optional<std::string> why_not_a_name(const std::string& name) {
  if (const std::size_t at = name.find_first_of(R"(<>:"|?*)"); at != std::string::npos)
    return fmt::format("Windows allows no {} in a name", name[at]);
  static const std::regex device(R"((con|prn|aux|nul|com\d|lpt\d)(\..*)?)", std::regex::icase);
  if (std::smatch match; std::regex_match(name, match, device))
    return fmt::format("Windows keeps the name {} for a device", match.str(1));
  return std::nullopt;
}

// A folder that OneDrive keeps is a reparse point too, but not one that stands for another name.
bool is_real_folder(const Location& path) {
  WIN32_FIND_DATAW entry{};
  HANDLE search = FindFirstFileW(native_path(path).c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return false;
  FindClose(search);
  const bool is_link = (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                       IsReparseTagNameSurrogate(entry.dwReserved0);
  return (entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 && !is_link;
}

std::error_code remove_all(const Location& path) {
  const std::filesystem::path name = native_path(path);
  const DWORD attributes = GetFileAttributesW(name.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return {};
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) == 0)
    return patiently([&] { return DeleteFileW(name.c_str()); });
  if (is_real_folder(path)) {
    for (const Location& entry : entries(path)) remove_all(entry);
  }
  return patiently([&] { return RemoveDirectoryW(name.c_str()); });
}

}  // namespace rasterproc::os
