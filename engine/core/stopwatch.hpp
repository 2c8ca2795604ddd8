#pragma once

#include <atomic>
#include <chrono>

namespace rasterproc {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

/// The time spent on one kind of work, summed over threads.
class BusyTime {
 public:
  template <typename Work>
  auto add(const Work& work) {
    const Timed timed{seconds_};
    return work();
  }

  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  struct Timed {
    ~Timed() { total += watch.seconds(); }

    std::atomic<double>& total;
    Stopwatch watch{};
  };

  std::atomic<double> seconds_ = 0;
};

}  // namespace rasterproc
