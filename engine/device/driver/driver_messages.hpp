#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include "device/driver/opencl.hpp"

namespace rasterproc {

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
  std::uint64_t heard_ = 0;
};

}  // namespace rasterproc
