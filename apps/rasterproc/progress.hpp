#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>

#include "rasterproc/engine.hpp"

namespace rasterproc::cli {

/// Formats "[#####.....]  50%  412 Mcell/s  1:05 left" in fewer than `columns` characters.
std::string progress_line(const Progress& progress, double seconds, int columns);

/// Standard error: messages, and beneath them a progress bar if it is a terminal.
class Console {
 public:
  Console() = default;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  void say(const std::string& line);
  void show(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();

  std::mutex mutex_;
  std::optional<Clock::time_point> started_;
  Clock::time_point drawn_;
  std::size_t bar_length_ = 0;
};

}  // namespace rasterproc::cli
