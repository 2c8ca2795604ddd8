#pragma once

#include <functional>
#include <string>

namespace rasterproc::test {

/// While one lives, the OpenCL driver misbehaves as told. The test program defines some of OpenCL's
/// functions itself, which ask here first and then call the real ones.
struct FaultyDriver {
  FaultyDriver();
  FaultyDriver(const FaultyDriver&) = delete;
  FaultyDriver& operator=(const FaultyDriver&) = delete;
  ~FaultyDriver();

  /// Calls the latest context's callback.
  void notify(const std::string& text) const;

  /// Each gives the status for one call. 0 lets the call through.
  std::function<int()> on_context = [] { return 0; };
  std::function<int()> on_buffer = [] { return 0; };
  std::function<int()> on_launch = [] { return 0; };
  std::function<int()> on_wait = [] {
    return 0;
  };  ///< What the command is said to have ended with.

  /// The next time that it is asked, the device says that it is a GPU.
  bool poses_as_gpu = false;
  std::string version;  ///< Instead of the device's, unless empty.
  int contexts = 0;     ///< How many have been made.
  std::function<void(const char*)> callback;
};

}  // namespace rasterproc::test
