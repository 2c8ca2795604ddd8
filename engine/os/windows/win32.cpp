#include "os/windows/win32.hpp"

#include <array>

#include "core/text.hpp"
#include "os/files.hpp"

namespace rasterproc::os {
namespace {

class Win32Errors final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "win32"; }

  [[nodiscard]] std::string message(int code) const override {
    std::array<wchar_t, 512> text{};
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                   static_cast<DWORD>(code), 0, text.data(), static_cast<DWORD>(text.size()),
                   nullptr);
    const std::string sentence = to_utf8(text.data());
    return sentence.empty() ? fmt::format("Windows error {}", code)
                            : sentence.substr(0, sentence.find_last_not_of(". \r\n") + 1);
  }

  [[nodiscard]] std::error_condition default_error_condition(int code) const noexcept override {
    return std::system_category().default_error_condition(code);
  }
};

}  // namespace

std::error_code last_error() {
  const DWORD code = GetLastError();
  static const Win32Errors category;
  return {static_cast<int>(code), category};
}

OwnedHandle open_existing(const Location& path, DWORD access, DWORD sharing) {
  HANDLE handle = CreateFileW(native_path(path).c_str(), access, sharing, nullptr, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return OwnedHandle(handle != INVALID_HANDLE_VALUE ? handle : nullptr);
}

}  // namespace rasterproc::os
