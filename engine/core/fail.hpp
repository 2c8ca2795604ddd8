#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <utility>

#include "rasterproc/error.hpp"

namespace rasterproc {

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `action`. An error from it is thrown again as `kind`, with "context: " in front.
template <typename Action>
auto in_context(ErrorKind kind, std::string_view context, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(kind, "{}: {}", context, error.what());
  }
}

/// Where to send what the user should know but need not stop for.
using Warn = std::function<void(const std::string&)>;

}  // namespace rasterproc
