#include <dlfcn.h>

#include <array>
#include <csignal>
#include <mutex>

#include "core/text.hpp"
#include "os/system.hpp"

namespace rasterproc::os {
namespace {

using SignalAction = struct sigaction;

struct Handlers {
  std::mutex mutex;
  int guards = 0;
  std::array<SignalAction, 32> hosts{};  ///< By signal; no driver takes a real-time one.
  std::optional<SignalAction> drivers_for_division;
} handlers;

/// The action for a signal, if a driver has put it in place of the host's. The host itself may set
/// a handler at any moment, so it is not enough that it has changed.
std::optional<SignalAction> driver_handler_for(std::size_t signal) {
  SignalAction action{};
  sigaction(static_cast<int>(signal), nullptr, &action);
  Dl_info code{};
  if (handlers.guards > 0 && action.sa_handler != handlers.hosts[signal].sa_handler &&
      dladdr(reinterpret_cast<void*>(action.sa_handler), &code) != 0) {
    const std::string library = lower_case(Location(code.dli_fname).filename());
    for (const char* mark : {"llvm", "clang", "pocl", "opencl", "intelocl"}) {
      if (library.starts_with("lib") && library.find(mark) != std::string::npos) return action;
    }
  }
  handlers.hosts[signal] = action;
  return std::nullopt;
}

}  // namespace

SignalGuard::SignalGuard() {
  const std::scoped_lock lock(handlers.mutex);
  for (std::size_t signal = 1; signal < handlers.hosts.size(); ++signal) driver_handler_for(signal);
  if (handlers.guards++ == 0 && handlers.drivers_for_division)
    sigaction(SIGFPE, &*handlers.drivers_for_division, nullptr);
}

SignalGuard::~SignalGuard() {
  const std::scoped_lock lock(handlers.mutex);
  for (std::size_t signal = 1; signal < handlers.hosts.size(); ++signal) {
    const std::optional<SignalAction> replacement = driver_handler_for(signal);
    if (!replacement || (signal == SIGFPE && handlers.guards > 1)) continue;
    if (signal == SIGFPE && !handlers.drivers_for_division)
      handlers.drivers_for_division = replacement;
    sigaction(static_cast<int>(signal), &handlers.hosts[signal], nullptr);
  }
  --handlers.guards;
}

}  // namespace rasterproc::os
