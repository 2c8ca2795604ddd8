// The program's text is UTF-8, which std::filesystem does not assume on Windows.
#pragma once

#include <filesystem>
#include <string>

namespace rasterproc::cli {

inline std::filesystem::path path_of(const std::string& text) {
  return std::u8string(text.begin(), text.end());
}

inline std::string text_of(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

}  // namespace rasterproc::cli
