#pragma once

#include <cfenv>

namespace rasterproc {

/// Sets the default floating-point environment (round to nearest, no traps) for its lifetime.
/// Threads and TBB tasks that this thread starts meanwhile inherit it.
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
