// What a map canvas does while it pans: a 256 x 256 window of terrain in memory, at a new place
// each time. Prints the device, and milliseconds: the first call, and then the median and the 99th
// percentile of the rest.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <vector>

#include "rasterproc/rasterproc.hpp"

namespace {

void pan(const std::string& kernel, const std::string& device) {
  namespace rp = rasterproc;
  constexpr std::int64_t side = 4096;
  constexpr std::int64_t window = 256;
  std::vector<float> terrain;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x)
      terrain.push_back(static_cast<float>(500 + 90 * std::sin(x / 70.0) * std::cos(y / 50.0)));
  }
  std::vector<float> result(window * window);

  rp::Engine engine(device);
  const rp::Step step{rp::Kernel::find(kernel)};
  const rp::Array dem{{terrain.data(), {side, side}},
                      {{{500'000, 2, 0, 5'000'000, 0, -2}}, "EPSG:32632"}};
  std::vector<double> times;
  std::string name;
  for (std::int64_t call = 0; call <= 1000; ++call) {
    const auto start = std::chrono::steady_clock::now();
    name = engine
               .run({.inputs = {{dem}},
                     .chains = {{{step}, {rp::View(result.data(), {window, window})}}},
                     .window = rp::Rect{call * 37 % (side - window), call * 3, window, window}})
               .plan.device.name;
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::sort(times.begin() + 1, times.end());
  std::cout << name << "\n" << times[0] << " " << times[500] << " " << times[990] << "\n";
}

}  // namespace

int main(int count, char** arguments) {
  try {
    pan(count > 1 ? arguments[1] : "slope", count > 2 ? arguments[2] : "auto");
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
