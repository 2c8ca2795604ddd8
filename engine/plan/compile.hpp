#pragma once

#include "device/device.hpp"
#include "plan/scheduler.hpp"

namespace rasterproc {

/// Builds each pass on the device, and chooses its work-group from what the driver then says of it.
/// A kernel that does not compile is a kernel error, with the log in the user's terms.
std::vector<PassShape> compile_passes(const ScheduledGraph& scheduled, const Target& target,
                                      Device& device, JobContext& context);

}  // namespace rasterproc
