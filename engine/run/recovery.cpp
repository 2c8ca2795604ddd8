#include "run/recovery.hpp"
#include "core/fail.hpp"

#include <array>
#include <thread>

namespace rasterproc {

// Windows stops a machine whose display is reset over five times in a minute.
bool Recovery::may_help(const Error& error) const {
  constexpr int most_resets = 3;
  return error.kind() == ErrorKind::exhausted ||
         (dynamic_cast<const DeviceLost*>(&error) != nullptr &&
          device_.limits().info.may_have_watchdog && resets_ < most_resets);
}

std::optional<double> Recovery::after(const Error& error, bool has_advanced) {
  constexpr std::array shares_to_try{0.5, 0.5, 0.5, 0.25, 0.25, 0.25, 0.0};
  constexpr int most_failures = 32;
  failures_in_a_row_ = has_advanced ? 1 : failures_in_a_row_ + 1;
  if (failures_in_a_row_ > shares_to_try.size() || ++record_.replans > most_failures)
    return std::nullopt;
  if (record_.replans == 1) context_.warn("{}; trying again with less memory", error.what());
  if (error.kind() != ErrorKind::exhausted) {
    device_.restart();
    std::this_thread::sleep_for(std::chrono::seconds(++resets_));  // while the driver starts again
  }
  // OpenCL does not promise that a context survives this. If one retry fails, it may not have.
  if (failures_in_a_row_ > 1) device_.restart();
  // What another program has taken, it may soon give back. A reset, which some drivers report as a
  // shortage, takes seconds.
  const std::chrono::milliseconds pause(device_.limits().info.may_have_watchdog ? 200 : 30);
  std::this_thread::sleep_for(pause * (failures_in_a_row_ - 1));
  return shares_to_try.at(failures_in_a_row_ - 1);
}

}  // namespace rasterproc
