#include "device/driver/selection.hpp"

#include <algorithm>
#include <tuple>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

bool matches(const DeviceInfo& device, const std::string& wanted) {
  if (wanted == "auto") return true;
  if (wanted == "gpu" || wanted == "cpu") return wanted == to_string(device.type);
  // A longer number is part of a name, as in "4090".
  if (wanted.size() <= 2 && std::ranges::all_of(wanted, is_digit)) {
    return wanted == std::to_string(device.index);
  }
  const std::string names = lower_case(device.name + '\n' + device.vendor + '\n' + device.platform);
  return names.find(wanted) != std::string::npos;
}

/// Ranks a device. Memory counts before compute units, whose meaning differs between vendors.
auto preference(const DeviceInfo& device) {
  return std::tuple(device.unusable.empty(), device.type == DeviceType::gpu,
                    !device.shares_host_memory, device.memory_bytes, device.compute_units);
}

}  // namespace

std::string_view to_string(DeviceType type) { return type == DeviceType::gpu ? "gpu" : "cpu"; }

DeviceInfo choose_device(const std::string& wanted) {
  return select_device(list_devices(), wanted);
}

const DeviceInfo& select_device(const std::vector<DeviceInfo>& devices, std::string_view wanted) {
  if (devices.empty()) fail(ErrorKind::device, "there is no OpenCL device. {}", driver_advice());
  const std::string pattern = lower_case(wanted);
  const DeviceInfo* best = nullptr;
  std::string listing;
  for (const DeviceInfo& device : devices) {
    if (matches(device, pattern) && (best == nullptr || preference(device) > preference(*best)))
      best = &device;
    listing += fmt::format("\n  {}: {} ({})", device.index, device.name, to_string(device.type));
  }
  if (best == nullptr) {
    const bool is_a_kind = pattern == "gpu" || pattern == "cpu";
    fail(ErrorKind::device, "no OpenCL device matches '{}'. There are:{}{}", wanted, listing,
         is_a_kind ? "\n" + driver_advice() : "");
  }
  if (!best->unusable.empty()) {
    fail(ErrorKind::device, "{} cannot be used: {}", best->name, best->unusable);
  }
  return *best;
}

}  // namespace rasterproc
