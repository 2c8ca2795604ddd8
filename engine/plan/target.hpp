// The choice of storage and precision, which all kernels of a job share.
#pragma once

#include "core/job_context.hpp"
#include "kernel/codegen/generate.hpp"
#include "plan/graph.hpp"
#include "rasterproc/device.hpp"

namespace rasterproc {

/// The job's precision on a device that supports double precision.
Precision preferred_precision(const Graph& graph, const Resources& resources);

Target choose_target(const Graph& graph, const Resources& resources, const DeviceInfo& device,
                     JobContext& context);

}  // namespace rasterproc
