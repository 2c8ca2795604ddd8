#pragma once

#include <stdexcept>
#include <string>

#include "rasterproc/export.h"

namespace rasterproc {

enum class ErrorKind {
  usage,      ///< The request itself is wrong: an unknown name, a value out of range.
  kernel,     ///< A mistake in a kernel's header or code.
  input,      ///< An input cannot be opened, read or combined with the others.
  output,     ///< The output cannot be written.
  budget,     ///< No tile fits the limits.
  exhausted,  ///< The device ran out of memory or resources while it worked.
  device,     ///< There is no suitable device, or it failed in another way.
  cancelled,  ///< The caller asked the job to stop.
};

/// The library's only exception type. `what()` names the cause and, if there is one, the remedy.
class RASTERPROC_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace rasterproc
