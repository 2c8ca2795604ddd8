#pragma once

// OpenCL's headers, and the translation of its errors into ours. Only device/ may include this.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

namespace rasterproc {

/// A status as text, such as "CL_OUT_OF_RESOURCES (-5)".
std::string status_name(cl_int status);

/// Throws a device or an exhaustion error for a failed call. `message` is the driver's, if any.
[[noreturn]] void fail_in_opencl(std::string_view device, std::string_view call, cl_int status,
                                 std::string_view message = {});

/// Waits for a command, and returns its start and end in nanoseconds of the device's clock. If it
/// failed, throws its status as a cl::Error of `what`.
std::pair<cl_ulong, cl_ulong> wait_for(const cl::Event& event, const char* what);

/// The messages that a driver sends to a context. Some report a shortage of memory nowhere else.
class DriverMessages {
 public:
  /// The context's callback. `self` points to the DriverMessages.
  static void CL_CALLBACK receive(const char* text, const void* details, std::size_t size,
                                  void* self);

 private:
  friend class ErrorTranslator;

  struct Message {
    std::uint64_t number = 0;
    std::string text;
  };

  std::mutex mutex_;
  Message latest_;
  Message latest_shortage_;
};

/// Translates the errors of one job's OpenCL calls. A driver message does not say whose command it
/// is about, so every job that is under way sees it.
class ErrorTranslator {
 public:
  ErrorTranslator(DriverMessages& messages, std::string device)
      : messages_(messages), device_(std::move(device)) {
    take_message();
  }

  /// Runs `action`, and throws an Error if OpenCL fails or a driver message reports a shortage.
  void operator()(const std::function<void()>& action);

  /// Returns the latest unseen message, preferring one about a shortage. Empty if there is none.
  std::string take_message();

 private:
  DriverMessages& messages_;
  std::string device_;
  std::uint64_t seen_ = 0;
};

}  // namespace rasterproc
