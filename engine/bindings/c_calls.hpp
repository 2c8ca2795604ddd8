// What the functions of the C API share: checks of their arguments, and statuses for exceptions.

#pragma once

#include <memory>
#include <string>

#include "rasterproc/rasterproc.h"
#include "rasterproc/rasterproc.hpp"

struct rasterproc_table {  // NOLINT(readability-identifier-naming): the name is C's
  std::shared_ptr<rasterproc::FeatureTable> rows;
};

namespace rasterproc::c {

inline thread_local std::string last_message;

inline rasterproc_status failed(rasterproc_status status, const char* message) noexcept {
  try {
    last_message = message;
  } catch (const std::bad_alloc&) {
    last_message.clear();
  }
  return status;
}

/// The one place where exceptions become statuses.
rasterproc_status guarded(const auto& action) noexcept {
  static_assert(static_cast<int>(ErrorKind::cancelled) + 1 == RASTERPROC_CANCELLED);
  try {
    const ScopedSpelling spelling(Spelling::c);
    action();
    return RASTERPROC_OK;
  } catch (const Error& error) {
    return failed(static_cast<rasterproc_status>(static_cast<int>(error.kind()) + 1), error.what());
  } catch (const std::bad_alloc&) {
    return failed(RASTERPROC_OTHER, "the host is out of memory");
  } catch (const std::exception& error) {
    return failed(RASTERPROC_OTHER, error.what());
  } catch (...) {
    return failed(RASTERPROC_OTHER, "a callback has thrown an exception");
  }
}

[[noreturn]] inline void refuse_call(const std::string& why) { throw Error(ErrorKind::usage, why); }

template <typename Pointer>
Pointer given(Pointer pointer, const char* name) {
  if (pointer == nullptr) refuse_call(std::string("the argument '") + name + "' is NULL");
  return pointer;
}

inline const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

template <typename Handle>
rasterproc_status create(Handle** handle, const auto& make) {
  return guarded([&] {
    *given(handle, "handle") = nullptr;
    *handle = new Handle{make()};
  });
}

}  // namespace rasterproc::c
