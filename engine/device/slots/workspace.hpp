#pragma once

#include <vector>

#include "device/slots/planes.hpp"

namespace rasterproc {

/// The device memory that never meets the host. Kernels run one at a time, so all slots share it.
class Workspace {
 public:
  /// The schedule must outlive it. Tables that have contents are written through `queue`.
  Workspace(const Schedule& schedule, Size frame, Allocator& allocator,
            const cl::CommandQueue& queue);

  /// Any plane of the schedule, for the tile that is in `own`.
  [[nodiscard]] const cl::Memory& plane(std::size_t number, const Planes& own) const;
  [[nodiscard]] const cl::Buffer& table(std::size_t number) const { return tables_[number]; }

 private:
  const Schedule& schedule_;
  std::vector<cl::Memory> intermediates_;
  std::vector<cl::Buffer> tables_;
};

}  // namespace rasterproc
