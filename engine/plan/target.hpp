#pragma once

#include <optional>

#include "core/fail.hpp"
#include "kernel/codegen/generate.hpp"
#include "rasterproc/device.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// Settles storage and precision, which all `kernels` of a job share. `wide_type` is an input's
/// type that single precision would round.
Target choose_target(const DeviceInfo& device, const std::vector<const KernelFile*>& kernels,
                     const Resources& resources, std::optional<PixelType> wide_type,
                     const Warn& warn);

}  // namespace rasterproc
