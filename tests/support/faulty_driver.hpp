#pragma once

#include <functional>
#include <string>

namespace rasterproc::test {

/// While a FaultyDriver lives, the OpenCL driver misbehaves as told. The test program defines some
/// of OpenCL's functions itself, which ask here first and then call the real ones.
struct FaultyDriver {
  FaultyDriver();
  FaultyDriver(const FaultyDriver&) = delete;
  FaultyDriver& operator=(const FaultyDriver&) = delete;
  ~FaultyDriver();

  /// Calls the latest context's callback.
  void notify(const std::string& text) const;

  /// Each hook gives the status of one OpenCL call. 0 lets the call through.
  std::function<int()> on_context = [] { return 0; };
  std::function<int()> on_buffer = [] { return 0; };
  std::function<int()> on_launch = [] { return 0; };
  std::function<int()> on_wait = [] { return 0; };  ///< Gives the command's final status.

  /// If set, the next query of the device's type answers "GPU".
  bool poses_as_gpu = false;
  std::size_t argument_bytes = 0;  ///< Replaces the room for a kernel's arguments, unless 0.
  std::string version;             ///< Replaces the device's OpenCL version, unless empty.
  int contexts = 0;                ///< How many contexts have been made.
  std::function<void(const char*)> callback;
};

}  // namespace rasterproc::test
