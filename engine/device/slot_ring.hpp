#pragma once

#include <memory>

#include "device/context.hpp"
#include "device/device.hpp"

namespace rasterproc {

/// See Device::allocate.
std::unique_ptr<Slots> make_slot_ring(std::shared_ptr<Context> context, const Schedule& schedule,
                                      const Workload& work, const Budget& budget,
                                      DeviceUsage& usage);

}  // namespace rasterproc
