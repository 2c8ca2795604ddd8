#pragma once

#include <map>
#include <memory>

#include "device/device.hpp"
#include "io/scratch/store.hpp"

namespace rasterproc {

/// The results of a job's operations on the whole raster, which later sweeps read like inputs.
struct StoredValues {
  /// Leaves the finished results of a job with `resume` for its next run. Returns whether there are
  /// any.
  bool keep() {
    bool has_any = false;
    for (const auto& [value, store] : stores) {
      store->keep();
      has_any = has_any || store->is_sealed();
    }
    return has_any;
  }

  std::map<std::size_t, std::unique_ptr<Store>> stores;  ///< By value.
  bool is_complete = false;
  DeviceUsage usage;  ///< By the sweeps that have stored their operands.
};

}  // namespace rasterproc
