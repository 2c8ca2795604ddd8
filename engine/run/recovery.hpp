#pragma once

#include "core/job_context.hpp"
#include "rasterproc/error.hpp"
#include "run/sweep_record.hpp"

namespace rasterproc {

/// What a phase does each time the device runs out of memory, or is reset.
class Recovery {
 public:
  /// The arguments must outlive it.
  Recovery(Device& device, JobContext& context, SweepRecord& record)
      : device_(device), context_(context), record_(record) {}

  /// Whether another try may get past the error.
  [[nodiscard]] bool may_help(const Error& error) const;

  /// Readies the device for another try. Returns the share of its spare memory that the next plan
  /// may keep, or nothing if it is time to give up. `has_advanced` says whether the try that failed
  /// did any lasting work.
  std::optional<double> after(const Error& error, bool has_advanced);

 private:
  Device& device_;
  JobContext& context_;
  SweepRecord& record_;
  std::size_t failures_in_a_row_ = 0;
  int resets_ = 0;
};

}  // namespace rasterproc
