#pragma once

#include <cfenv>

namespace rasterproc {

/// While it lives, this thread rounds to nearest and traps nothing, whatever the host has set. So
/// do the threads that it starts, and the tasks that it gives to TBB.
class DefaultRounding {
 public:
  DefaultRounding() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultRounding(const DefaultRounding&) = delete;
  DefaultRounding& operator=(const DefaultRounding&) = delete;
  ~DefaultRounding() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace rasterproc
