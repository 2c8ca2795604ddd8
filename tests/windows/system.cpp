#include "support/system.hpp"

#include <algorithm>
#include <stdexcept>

#include "os/windows/win32.hpp"

namespace rasterproc::test {
namespace {

os::OwnedHandle inheritable_file(const wchar_t* name) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  return os::OwnedHandle(
      CreateFileW(name, GENERIC_WRITE, os::share_all, &inherited, CREATE_ALWAYS, 0, nullptr));
}

/// Turns sh's single quotes into double ones.
std::string for_windows(const std::string& command) {
  std::string line;
  bool is_quoted = false;
  for (const char c : command) {
    if (!is_quoted && std::string_view(";&|<>$").find(c) != std::string_view::npos)
      throw std::runtime_error("this needs a shell: " + command);
    is_quoted = is_quoted != (c == '\'');
    line += c == '\'' ? "\"" : c == '"' && is_quoted ? "\\\"" : std::string(1, c);
  }
  return line;
}

int run_command(const std::string& command, HANDLE out, HANDLE err) {
  if (!command.starts_with("rasterproc "))
    throw std::runtime_error("this needs a shell: " + command);
  STARTUPINFOW start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdOutput = out;
  start.hStdError = err;
  PROCESS_INFORMATION child{};
  // The program lies beside the tests', where Windows looks first.
  if (!CreateProcessW(nullptr, os::to_utf16(for_windows(command)).data(), nullptr, nullptr, TRUE, 0,
                      nullptr, nullptr, &start, &child))
    throw std::system_error(os::last_error());
  const os::OwnedHandle process(child.hProcess);
  CloseHandle(child.hThread);
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(process.get(), &status);
  return static_cast<int>(status);
}

}  // namespace

int run_script(const std::string& script) {
  const os::OwnedHandle out = inheritable_file(L".out");
  const os::OwnedHandle err = inheritable_file(L".err");
  constexpr std::string_view next = " && ";
  int status = 0;
  for (std::size_t start = 0; status == 0 && start < script.size();) {
    const std::size_t end = std::min(script.find(next, start), script.size());
    status = run_command(script.substr(start, end - start), out.get(), err.get());
    start = end + next.size();
  }
  return status;
}

void* opencl_function(const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"OpenCL.dll"), name));
}

}  // namespace rasterproc::test
