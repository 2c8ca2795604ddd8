#pragma once

// What every use of OpenCL needs. For this folder alone: it includes OpenCL's headers.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

namespace rasterproc {

/// "CL_OUT_OF_RESOURCES (-5)"
std::string status_name(cl_int status);

/// `notice` is what the driver had to say besides, if anything.
[[noreturn]] void fail_in_opencl(std::string_view device, std::string_view call, cl_int status,
                                 std::string_view message = {});

/// Returns when the command started and ended, in nanoseconds of the device's clock. If it failed,
/// throws its status as a cl::Error of `what`.
std::pair<cl_ulong, cl_ulong> wait_for(const cl::Event& event, const char* what);

/// Runs `action`, and turns an error of OpenCL into one of ours.
template <typename Action>
auto calling_opencl(std::string_view device, const Action& action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    fail_in_opencl(device, error.what(), error.err());
  }
}

/// What a driver says to a context's callback. Some mention a shortage of memory nowhere else.
class DriverMessages {
 public:
  /// The callback, whose last argument is a Notices.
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

/// Makes one job's calls to OpenCL. A notice does not say whose command it is about, so every job
/// that is under way hears each.
class ErrorTranslator {
 public:
  ErrorTranslator(DriverMessages& messages, std::string device)
      : messages_(messages), device_(std::move(device)) {
    take_message();
  }

  /// Runs `action`, and turns an error of OpenCL, or a notice of a shortage, into one of ours.
  void operator()(const std::function<void()>& action);

  /// Of those that are new, the latest of a shortage, or else the latest, or else nothing.
  std::string take_message();

 private:
  DriverMessages& messages_;
  std::string device_;
  std::uint64_t seen_ = 0;
};

}  // namespace rasterproc
