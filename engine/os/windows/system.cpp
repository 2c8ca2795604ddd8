// The machine's memory, processors, folders and libraries.

#include "os/system.hpp"

#include <malloc.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <mutex>

#include "core/text.hpp"
#include "os/windows/win32.hpp"

// bcrypt.h needs windows.h before it.
#include <bcrypt.h>

namespace rasterproc::os {

// Windows refuses memory that it cannot back with its page file, however much is free.
std::uint64_t available_memory_bytes() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return std::min(status.ullAvailPhys, status.ullAvailPageFile);
}

int available_processors() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  // A mask holds only 64 processors.
  return allowed != all ? std::popcount(allowed)
                        : static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

// Large pages need a privilege that users do not have.
void prefer_huge_pages(std::span<std::byte> /*memory*/) {}

void return_free_memory() { _heapmin(); }

// The program's header gives the size of every thread's stack.
std::uint64_t thread_stack_bytes() {
  const auto* image = reinterpret_cast<const std::byte*>(GetModuleHandleW(nullptr));
  const auto* start = reinterpret_cast<const IMAGE_DOS_HEADER*>(image);
  return reinterpret_cast<const IMAGE_NT_HEADERS*>(image + start->e_lfanew)
      ->OptionalHeader.SizeOfStackReserve;
}

void refuse_if_forked() {}

Location temporary_folder() {
  return std::filesystem::path(
             text_from([](wchar_t* into, DWORD room) { return GetTempPathW(room, into); }))
      .parent_path();
}

std::optional<Location> cache_folder() {
  const std::string folder = variable("LOCALAPPDATA");
  return folder.empty() ? std::nullopt : std::optional<Location>(folder);
}

std::string variable(const char* name) {
  return to_utf8(text_from([&](wchar_t* into, DWORD room) {
    return GetEnvironmentVariableW(to_utf16(name).c_str(), into, room);
  }));
}

void set_variable(const char* name, const std::string& value) {
  _wputenv_s(to_utf16(name).c_str(), to_utf16(value).c_str());
}

std::vector<Location> folders_in_variable(const char* name) {
  const std::vector folders = split(variable(name), ';');
  return {folders.begin(), folders.end()};
}

std::array<unsigned char, 32> sha256(std::string_view text) {
  std::array<unsigned char, 32> hash{};
  BCRYPT_ALG_HANDLE algorithm = nullptr;
  const bool is_made =
      BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA256_ALGORITHM, nullptr, 0) == 0 &&
      BCryptHash(algorithm, nullptr, 0, reinterpret_cast<PUCHAR>(const_cast<char*>(text.data())),
                 static_cast<ULONG>(text.size()), hash.data(),
                 static_cast<ULONG>(hash.size())) == 0;
  BCryptCloseAlgorithmProvider(algorithm, 0);
  if (!is_made) throw std::bad_alloc();
  return hash;
}

// The library stays loaded, since a driver may not survive being unloaded.
std::optional<std::string> why_not_loadable(const std::string& library) {
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);  // or Windows would show a dialog
  // Neither the working folder nor the PATH is searched.
  const DWORD beside = Location(library).is_relative() ? 0 : LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
  const bool is_loaded = LoadLibraryExW(to_utf16(library).c_str(), nullptr,
                                        LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | beside) != nullptr;
  const std::error_code error = last_error();
  SetThreadErrorMode(mode, nullptr);
  return is_loaded ? std::nullopt : std::optional(error.message());
}

Location folder_holding(const void* address) {
  HMODULE library = nullptr;
  if (!GetModuleHandleExW(
          GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
          static_cast<const wchar_t*>(address), &library))
    return {};
  std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
  name.resize(GetModuleFileNameW(library, name.data(), static_cast<DWORD>(name.size())));
  return Location(std::filesystem::path(name)).parent_path();
}

bool lacks_linker() { return false; }

bool can_hold_programs(const Location& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return !error;
}

// Each user has a temporary folder of their own.
std::optional<Location> private_temporary_folder() {
  Location folder = temporary_folder() / "rasterproc";
  return can_hold_programs(folder) ? std::optional(folder) : std::nullopt;
}

namespace {

std::mutex guards_mutex;
int guards = 0;
LPTOP_LEVEL_EXCEPTION_FILTER hosts_filter = nullptr;

}  // namespace

// The LLVM in Intel's runtime takes the handler of crashes.
SignalGuard::SignalGuard() {
  const std::scoped_lock lock(guards_mutex);
  if (guards++ == 0) hosts_filter = SetUnhandledExceptionFilter(nullptr);
  SetUnhandledExceptionFilter(hosts_filter);
}

SignalGuard::~SignalGuard() {
  const std::scoped_lock lock(guards_mutex);
  --guards;
  SetUnhandledExceptionFilter(hosts_filter);
}

}  // namespace rasterproc::os
