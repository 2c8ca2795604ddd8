#include "device/slots/workspace.hpp"

#include "core/pixel_type.hpp"

namespace rasterproc {

Workspace::Workspace(const Schedule& schedule, Size frame, Allocator& allocator,
                     const cl::CommandQueue& queue)
    : schedule_(schedule) {
  const std::size_t plane_bytes =
      static_cast<std::size_t>(frame.area()) * size_of(schedule.precision);
  while (intermediates_.size() < schedule.intermediates) {
    if (schedule.storage == Storage::image) {
      intermediates_.push_back(allocator.image(CL_MEM_READ_WRITE, frame));
    } else {
      intermediates_.push_back(allocator.buffer(CL_MEM_READ_WRITE, plane_bytes));
    }
  }
  for (const Table& table : schedule.tables) {
    const auto rows = static_cast<std::size_t>(table.per_row ? frame.height : 1);
    tables_.push_back(allocator.buffer(CL_MEM_READ_WRITE, table.bytes * rows));
    if (table.contents.empty()) continue;
    queue.enqueueWriteBuffer(tables_.back(), CL_TRUE, 0, table.contents.size(),
                             table.contents.data());
  }
}

const cl::Memory& Workspace::plane(std::size_t number, const Planes& own) const {
  if (number < schedule_.inputs) return own.on_device(number);
  const std::size_t after_inputs = number - schedule_.inputs;
  return after_inputs < intermediates_.size() ? intermediates_[after_inputs]
                                              : own.on_device(number - intermediates_.size());
}

}  // namespace rasterproc
