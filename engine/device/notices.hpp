#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include "device/opencl.hpp"

namespace rasterproc {

/// What a driver says to a context's callback. Some mention a shortage of memory nowhere else.
class Notices {
 public:
  /// The callback, whose last argument is a Notices.
  static void CL_CALLBACK receive(const char* text, const void* details, std::size_t size,
                                  void* self);

 private:
  friend class Caller;

  struct Notice {
    std::uint64_t number = 0;
    std::string text;
  };

  std::mutex mutex_;
  Notice latest_;
  Notice latest_shortage_;
};

/// Makes one job's calls to OpenCL. A notice does not say whose command it is about, so every job
/// that is under way hears each.
class Caller {
 public:
  Caller(Notices& notices, std::string device) : notices_(notices), device_(std::move(device)) {
    take_notice();
  }

  /// Runs `action`, and turns an error of OpenCL, or a notice of a shortage, into one of ours.
  void operator()(const std::function<void()>& action);

  /// Of those that are new, the latest of a shortage, or else the latest, or else nothing.
  std::string take_notice();

 private:
  Notices& notices_;
  std::string device_;
  std::uint64_t heard_ = 0;
};

}  // namespace rasterproc
