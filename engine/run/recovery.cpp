#include "run/recovery.hpp"

#include <array>
#include <thread>

namespace rasterproc {

std::optional<double> Recovery::after(const Error& error, bool has_advanced) {
  constexpr std::array shares_to_try{0.5, 0.5, 0.5, 0.25, 0.25, 0.25, 0.0};
  constexpr int most_failures = 32;
  failures_in_a_row_ = has_advanced ? 1 : failures_in_a_row_ + 1;
  if (failures_in_a_row_ > shares_to_try.size() || ++record_.replans > most_failures)
    return std::nullopt;
  if (record_.replans == 1) context_.warn("{}; trying again with less memory", error.what());
  // OpenCL does not promise that a context survives this. If one retry fails, it may not have.
  if (failures_in_a_row_ > 1) device_.restart();
  // What another program has taken, it may soon give back.
  std::this_thread::sleep_for(std::chrono::milliseconds(30) * (failures_in_a_row_ - 1));
  return shares_to_try.at(failures_in_a_row_ - 1);
}

}  // namespace rasterproc
