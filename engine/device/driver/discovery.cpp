#include "device/driver/discovery.hpp"

#include <algorithm>
#include <tuple>

#include "core/default_rounding.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/driver/installation.hpp"
#include "device/driver/quirks.hpp"
#include "os/system.hpp"

namespace rasterproc {
namespace {

/// Some drivers pad their strings with blanks or zeros.
std::string clean(const std::string& text) {
  return std::string(trimmed(text.substr(0, text.find('\0'))));
}

std::string why_unusable(const cl::Device& device) {
  const std::string version = clean(device.getInfo<CL_DEVICE_VERSION>());
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
    return fmt::format("it has {}, and rasterproc needs OpenCL 1.2 or later",
                       version.substr(0, 10));
  }
  if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE)
    return "its driver says it is not available";
  if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE)
    return "its driver has no compiler";
  if (device.getInfo<CL_DEVICE_NAME>().find("FPGA Emulation") != std::string::npos)
    return "it only emulates an FPGA";
  return {};
}

/// The answer to a query that an extension defines, if the device has that extension.
template <typename Value>
std::optional<Value> ask(const cl::Device& device, std::string_view extension,
                         cl_device_info what) {
  Value value{};
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find(extension) == std::string::npos ||
      clGetDeviceInfo(device(), what, sizeof value, &value, nullptr) != CL_SUCCESS) {
    return std::nullopt;
  }
  return value;
}

void ask_gpu_vendor(const cl::Device& device, DeviceLimits& limits) {
  const std::string vendor = lower_case(limits.info.vendor);
  limits.info.may_have_watchdog = true;
  if (vendor.starts_with("nvidia")) {
    const auto query = [&](cl_device_info what) {
      return ask<cl_uint>(device, "cl_nv_device_attribute_query", what);
    };
    limits.vendor = Vendor::nvidia;
    limits.compute_capability =
        static_cast<int>(10 * query(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).value_or(0) +
                         query(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV).value_or(0));
    limits.info.may_have_watchdog = query(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0U;
  } else if (vendor.starts_with("advanced micro") || vendor.starts_with("amd")) {
    limits.vendor = Vendor::amd;
    // AMD answers in KiB: all the free memory, and its largest piece.
    if (const auto free = ask<std::array<std::size_t, 2>>(device, "cl_amd_device_attribute_query",
                                                          CL_DEVICE_GLOBAL_FREE_MEMORY_AMD)) {
      limits.free_bytes = free->front() * kib;
    }
  } else if (vendor.starts_with("intel")) {
    const auto query = [&](cl_device_info what) {
      return ask<cl_uint>(device, "cl_intel_device_attribute_query", what);
    };
    limits.vendor = Vendor::intel;
    limits.threads_per_unit = query(CL_DEVICE_NUM_THREADS_PER_EU_INTEL).value_or(0);
    limits.units_sharing_local_memory =
        std::max(1U, query(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL).value_or(8));
  } else if (limits.info.name.starts_with("Mali-T")) {
    limits.vendor = Vendor::mali_midgard;
  }
}

DeviceLimits limits_of(const cl::Platform& platform, const cl::Device& device) {
  const auto count = [](std::size_t value) { return static_cast<std::int64_t>(value); };
  DeviceLimits limits;
  DeviceInfo& info = limits.info;
  const bool is_cpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
  info.name = clean(device.getInfo<CL_DEVICE_NAME>());
  info.type = is_cpu ? DeviceType::cpu : DeviceType::gpu;
  info.vendor = clean(device.getInfo<CL_DEVICE_VENDOR>());
  info.platform = clean(platform.getInfo<CL_PLATFORM_NAME>());
  info.driver = clean(device.getInfo<CL_DRIVER_VERSION>());
  info.unusable = why_unusable(device);
  if (info.unusable.empty()) info.unusable = missing_prerequisite(info);
  info.memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  info.largest_allocation_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info.largest_work_group = count(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
  if (!info.unusable.empty()) return limits;

  info.shares_host_memory = is_cpu || device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE;
  if (device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE) {
    info.largest_image = {count(device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>()),
                          count(device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>())};
    info.most_read_images = device.getInfo<CL_DEVICE_MAX_READ_IMAGE_ARGS>();
    info.most_written_images = device.getInfo<CL_DEVICE_MAX_WRITE_IMAGE_ARGS>();
  }
  info.has_double = device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos;
  const std::vector<std::size_t> sides = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  limits.largest_group_sides = {count(sides.at(0)), count(sides.at(1))};
  limits.address_bits = static_cast<int>(device.getInfo<CL_DEVICE_ADDRESS_BITS>());
  const std::uint64_t argument_bytes = device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>();
  if (argument_bytes != kib || !quirks_of(info).understates_argument_room)
    limits.most_argument_bytes = argument_bytes;
  info.local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  if (is_cpu) {
    limits.stack_bytes = os::thread_stack_bytes();
  } else {
    ask_gpu_vendor(device, limits);
  }
  return limits;
}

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

std::vector<DeviceInfo> infos_of(const std::vector<FoundDevice>& found) {
  std::vector<DeviceInfo> devices;
  devices.reserve(found.size());
  for (const FoundDevice& device : found) devices.push_back(device.limits.info);
  return devices;
}

}  // namespace

std::vector<FoundDevice> find_devices() {
  os::refuse_if_forked();
  // PoCL, while it starts on one thread, tells another that it has no devices.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  if (!prepare_for_drivers()) return {};
  const os::SignalGuard signals;
  const DefaultRounding rounding;  // a CPU driver's threads inherit it

  std::vector<FoundDevice> found;
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {  // the loader's answer when there is no driver
    return found;
  }
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        found.push_back({device, limits_of(platform, device)});
        found.back().limits.info.index = static_cast<int>(found.size()) - 1;
      }
    } catch (const cl::Error&) {  // a driver whose hardware has gone must not hide the others
      continue;
    }
  }
  return found;
}

FoundDevice find_device(std::string_view wanted) {
  const std::vector<FoundDevice> found = find_devices();
  return found[static_cast<std::size_t>(select_device(infos_of(found), wanted).index)];
}

std::vector<DeviceInfo> list_devices() { return infos_of(find_devices()); }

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
