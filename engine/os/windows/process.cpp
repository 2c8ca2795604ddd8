// The process's arguments, console and end.

#include "rasterproc/process.hpp"

#include <fcntl.h>
#include <io.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "os/system.hpp"
#include "os/windows/win32.hpp"

// shellapi.h needs windows.h before it.
#include <shellapi.h>

namespace rasterproc {
namespace {

std::atomic<int> requests_to_stop = 0;
std::string crash_message;

BOOL WINAPI on_console_event(DWORD event) {
  const bool is_heeded = ++requests_to_stop < 3;
  // When its window is closed, a process ends as soon as this returns, or else after five seconds.
  if (event == CTRL_CLOSE_EVENT) Sleep(INFINITE);
  return is_heeded;
}

LONG WINAPI on_crash(EXCEPTION_POINTERS* /*details*/) {
  static std::once_flag once;
  std::call_once(once, [] {
    std::fputs(crash_message.c_str(), stderr);
    std::fflush(stderr);
  });
  return EXCEPTION_EXECUTE_HANDLER;
}

const UINT shells_code_page = GetConsoleOutputCP();

void restore_console() { SetConsoleOutputCP(shells_code_page); }

}  // namespace

std::vector<std::string> start_program(int /*count*/, char** /*arguments*/) {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // A console garbles a character whose bytes come one by one. std::cerr flushes after each text.
  std::setvbuf(stderr, nullptr, _IOFBF, 4096);
  SetConsoleOutputCP(CP_UTF8);
  std::atexit(restore_console);
  SetErrorMode(SEM_FAILCRITICALERRORS);  // a driver that does not load must not open a dialog

  int count = 0;
  wchar_t** arguments = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int i = 1; i < count; ++i) {
    std::wstring_view word = arguments[i];
    // cmd passes on the single quotes that other shells take away.
    if (word.starts_with(L'\'') && word.find(L'\'', 1) == word.size() - 1)
      word = word.substr(1, word.size() - 2);
    words.push_back(os::to_utf8(word));
  }
  LocalFree(arguments);
  return words;
}

// A program without a console gets no Ctrl-C, so its parent may name an event to set instead.
void heed_stop_requests() {
  SetConsoleCtrlHandler(on_console_event, TRUE);
  const std::wstring name = os::to_utf16(os::variable("RASTERPROC_STOP_EVENT"));
  HANDLE event = name.empty() ? nullptr : OpenEventW(SYNCHRONIZE, FALSE, name.c_str());
  if (event == nullptr) return;
  HANDLE waiting = nullptr;
  RegisterWaitForSingleObject(
      &waiting, event, [](void*, BOOLEAN) { ++requests_to_stop; }, nullptr, INFINITE,
      WT_EXECUTEONLYONCE);
}

int stop_request() { return requests_to_stop > 0 ? SIGINT : 0; }

// Even _Exit would let each library tidy up, a stalled driver too.
void end_program(int status) {
  restore_console();
  TerminateProcess(GetCurrentProcess(), static_cast<UINT>(status));
  std::_Exit(status);
}

void say_in_a_crash(std::string message) {
  crash_message = std::move(message);
  SetUnhandledExceptionFilter(on_crash);
}

void enlarge_thread_stacks() {}

std::optional<int> terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO console{};
  if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &console)) return std::nullopt;
  return console.srWindow.Right - console.srWindow.Left + 1;
}

}  // namespace rasterproc
