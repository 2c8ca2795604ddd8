// The device memory of a sweep: the planes of each slot, and the workspace that all slots share.
#pragma once

#include <memory>
#include <vector>

#include "device/driver/opencl.hpp"
#include "schedule/frame.hpp"
#include "schedule/schedule.hpp"

namespace rasterproc {

using Events = std::vector<cl::Event>;

/// Makes all device memory, and throws if that would exceed the bill.
class Allocator {
 public:
  Allocator(cl::Context context, std::uint64_t billed_bytes)
      : context_(std::move(context)), billed_bytes_(billed_bytes) {}

  cl::Buffer buffer(cl_mem_flags flags, std::size_t bytes);
  /// An image of floats, with one channel or four.
  cl::Image2D image(cl_mem_flags flags, Size size, cl_channel_order channels = CL_R);

  [[nodiscard]] std::uint64_t allocated_bytes() const { return allocated_bytes_; }

 private:
  void charge(std::uint64_t bytes);

  cl::Context context_;
  std::uint64_t billed_bytes_;
  std::uint64_t allocated_bytes_ = 0;
};

/// The input and output planes of one slot, and how their cells travel between host and device.
///
/// Host pointers are to a frame's first cell, with the frame's pitch. Transfers are enqueued, not
/// waited for. The queues must be idle when this is destroyed.
class Planes {
 public:
  virtual ~Planes() = default;

  /// A plane's device memory. The inputs are numbered first, and then the outputs.
  [[nodiscard]] virtual const cl::Memory& on_device(std::size_t plane) const = 0;
  /// An input's host memory, which is valid at first and again once a download has finished.
  [[nodiscard]] virtual void* input(std::size_t index) const = 0;
  /// An output's host memory, which is valid from the end of a download until an input is written.
  [[nodiscard]] virtual void* output(std::size_t index) const = 0;

  virtual Events upload(const cl::CommandQueue& queue, std::int64_t rows) = 0;
  /// `area` is the part of the frame that is wanted.
  virtual Events download(const cl::CommandQueue& queue, const Rect& area, const Events& after) = 0;
};

/// Planes that are `mapped` are buffers in shared memory, which the host fills and reads in place.
/// The others, for images or a device with its own memory, are copied through pinned host memory.
std::unique_ptr<Planes> make_planes(bool mapped, const Schedule& schedule, Size frame,
                                    Allocator& allocator, const cl::CommandQueue& queue);

/// The intermediate planes and the tables. Kernels run one at a time, so all slots share them.
class Workspace {
 public:
  /// The schedule must outlive the workspace. Tables with contents are written through `queue`.
  Workspace(bool is_mapped, const Schedule& schedule, const Frame& frame, Allocator& allocator,
            const cl::CommandQueue& queue);

  /// Any plane of the schedule, for the tile that is in `own`.
  [[nodiscard]] const cl::Memory& plane(std::size_t number, const Planes& own) const;
  [[nodiscard]] const cl::Memory& table(std::size_t number) const { return tables_[number]; }
  [[nodiscard]] const cl::Buffer& scratch() const { return scratch_; }

 private:
  const Schedule& schedule_;
  std::vector<cl::Memory> intermediates_;
  std::vector<cl::Memory> tables_;
  cl::Buffer scratch_;  ///< Null if no pass needs any.
};

}  // namespace rasterproc
