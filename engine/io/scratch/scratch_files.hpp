// What all temporary files share.
#pragma once

#include <random>

#include "core/fail.hpp"
#include "core/location.hpp"

namespace rasterproc {

inline std::string unused_name() {
  std::random_device random;
  return fmt::format("rasterproc-{:x}{:x}", random(), random());
}

/// Runs `work`, and has any failure name the folder.
auto in_scratch_folder(const Location& folder, const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(ErrorKind::output,
         "cannot hold temporary data in {}: {}; `--temp-dir` chooses another folder", folder,
         error.what());
  }
}

}  // namespace rasterproc
