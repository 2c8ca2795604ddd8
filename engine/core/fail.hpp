#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "core/urls.hpp"
#include "rasterproc/error.hpp"

namespace rasterproc {

/// Throws an Error. The text names an option as the command line does, between backquotes, as in
/// `--overwrite` or `--ot Int16`; api/spelling.hpp respells it for the caller. URLs lose their
/// secrets.
template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, without_secrets(fmt::format(format, std::forward<Args>(args)...)));
}

/// An input has changed while it was read. What was computed may be a mixture, so none is kept.
class InputChanged : public Error {
 public:
  explicit InputChanged(std::string_view name)
      : Error(ErrorKind::input, fmt::format("{} has changed while it was read; run the job again",
                                            without_secrets(name))) {}
};

/// The device has stopped answering, as it does after the system has reset a display's driver.
class DeviceLost : public Error {
 public:
  explicit DeviceLost(const std::string& message) : Error(ErrorKind::device, message) {}
};

/// Runs `action`. An error from it is thrown again as `kind`, with "prefix: " in front, unless it
/// is a cancellation.
template <typename Action>
auto with_error_prefix(ErrorKind kind, std::string_view prefix, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::cancelled) throw;
    fail(kind, "{}: {}", prefix, error.what());
  }
}

}  // namespace rasterproc
