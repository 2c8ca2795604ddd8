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

/// What the library throws. `what()` names the cause and, if there is one, the remedy.
class RASTERPROC_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

/// The output error of a job whose output another job is writing. It may succeed later.
class RASTERPROC_API OutputInUse : public Error {
 public:
  explicit OutputInUse(const std::string& message) : Error(ErrorKind::output, message) {}
};

}  // namespace rasterproc
