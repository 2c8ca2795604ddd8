#pragma once

// Tries a device: every built-in kernel, in each storage and precision, against known answers.

#include <algorithm>
#include <string>
#include <vector>

#include "rasterproc/device.hpp"
#include "rasterproc/export.h"
#include "rasterproc/types.hpp"

namespace rasterproc {

struct SelfTestResult {
  std::string kernel;
  std::string arguments;  ///< As "NAME=VALUE", with blanks between.
  Storage storage = Storage::buffer;
  Precision precision = Precision::float32;
  std::string fault{};  ///< What is wrong. Empty if nothing is.
};

struct SelfTest {
  DeviceInfo device;
  std::vector<SelfTestResult> results{};
  std::vector<std::string> warnings{};

  [[nodiscard]] bool passed() const {
    return std::ranges::all_of(results,
                               [](const SelfTestResult& each) { return each.fault.empty(); });
  }
};

/// `device` is as for Engine, but no other device ever stands in for it. Throws if there is none.
RASTERPROC_API SelfTest self_test(const std::string& device = "auto");

RASTERPROC_API std::string to_json(const SelfTest& test);

}  // namespace rasterproc
