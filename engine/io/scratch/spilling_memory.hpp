#pragma once

#include <cstdlib>
#include <list>
#include <memory>
#include <vector>

#include "core/location.hpp"
#include "os/files.hpp"

namespace rasterproc {

/// Hands out zeroed memory that lasts as long as it does: from the heap up to an allowance, and
/// beyond that from temporary files.
class SpillingMemory {
 public:
  SpillingMemory(std::uint64_t allowance_bytes, Location folder)
      : allowance_bytes_(allowance_bytes), folder_(std::move(folder)) {}

  void* take(std::uint64_t bytes);

  /// Leaves to the operating system what has been touched of the files. Any thread may call it.
  void release_pages() const {
    for (const os::MappedFile& file : files_) file.release_pages();
  }

 private:
  std::uint64_t allowance_bytes_;
  Location folder_;
  std::vector<std::unique_ptr<void, decltype(&std::free)>> heap_;
  std::list<os::MappedFile> files_;
};

}  // namespace rasterproc
