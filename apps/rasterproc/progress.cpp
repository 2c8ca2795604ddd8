#include "progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

#include "rasterproc/process.hpp"

namespace rasterproc::cli {
namespace {

std::string clock_time(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(seconds));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

std::string progress_line(const Progress& progress, double seconds, int columns) {
  const auto done = static_cast<double>(progress.done_cells);
  const double share = done / static_cast<double>(progress.total_cells);
  std::string figures = fmt::format("{:3.0f}%", std::floor(100 * share));
  if (done > 0 && seconds > 0) {
    const double rate = done / seconds / 1e6;
    figures += fmt::format("  {:.{}f} Mcell/s  {} left", rate, rate < 10 ? 2 : 0,
                           clock_time(seconds / share - seconds));
  }
  constexpr int room_for_figures = 40;
  const int width = std::min(columns - room_for_figures, 40);
  if (width < 10) return figures.substr(0, static_cast<std::size_t>(columns - 1));
  const std::string filled(static_cast<std::size_t>(share * width), '#');
  return fmt::format("[{:.<{}}] {}", filled, width, figures);
}

Console::~Console() { erase_bar(); }

void Console::say(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  std::cerr << line + "\n";
}

void Console::show(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (!started_) started_ = now;
  if (now - drawn_ < std::chrono::milliseconds(100) && progress.done_cells < progress.total_cells)
    return;
  drawn_ = now;
  const std::optional<int> columns = terminal_columns();
  if (!columns) return;
  const std::string line =
      progress_line(progress, std::chrono::duration<double>(now - *started_).count(), *columns);
  std::cerr << fmt::format("\r{:{}}", line, std::max(bar_length_, line.size()));
  bar_length_ = line.size();
}

void Console::erase_bar() {
  if (bar_length_ > 0) std::cerr << "\r" + std::string(std::exchange(bar_length_, 0), ' ') + "\r";
}

}  // namespace rasterproc::cli
