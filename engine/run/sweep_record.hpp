#pragma once

#include "device/device.hpp"
#include "pipeline/pipeline.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc {

/// What adds up over sweeps, whether they finish or fail.
struct SweepRecord {
  DeviceUsage usage{};
  SweepTotals totals{};
  int replans = 0;

  [[nodiscard]] Outcome outcome() const;
};

void operator+=(Outcome& total, const Outcome& more);

}  // namespace rasterproc
