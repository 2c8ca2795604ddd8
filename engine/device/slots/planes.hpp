#pragma once

#include <memory>
#include <vector>

#include "device/driver/opencl.hpp"
#include "schedule/frame.hpp"
#include "schedule/schedule.hpp"

namespace rasterproc {

using Events = std::vector<cl::Event>;

/// The only maker of device memory, so that none is made that the bill does not cover.
class Allocator {
 public:
  Allocator(cl::Context context, std::uint64_t billed_bytes)
      : context_(std::move(context)), billed_bytes_(billed_bytes) {}

  cl::Buffer buffer(cl_mem_flags flags, std::size_t bytes);
  cl::Image2D image(cl_mem_flags flags, Size size);  ///< Of single floats.

  [[nodiscard]] std::uint64_t drawn_bytes() const { return drawn_bytes_; }

 private:
  void draw(std::uint64_t bytes);

  cl::Context context_;
  std::uint64_t billed_bytes_;
  std::uint64_t drawn_bytes_ = 0;
};

/// The input and output planes of one slot, and how their cells travel between host and device.
///
/// Host pointers are to a frame's first cell, with the frame's pitch. Transfers are enqueued, not
/// waited for. The queues must be idle when this is destroyed.
class Planes {
 public:
  virtual ~Planes() = default;

  /// The inputs, and then the outputs.
  [[nodiscard]] virtual const cl::Memory& on_device(std::size_t plane) const = 0;
  /// Valid at first, and again once a download has finished.
  [[nodiscard]] virtual void* input(std::size_t index) const = 0;
  /// Valid once a download has finished, until an input is written to.
  [[nodiscard]] virtual void* output(std::size_t index) const = 0;

  virtual Events upload(const cl::CommandQueue& queue, std::int64_t rows) = 0;
  /// `area` is the part of the frame that is wanted.
  virtual Events download(const cl::CommandQueue& queue, const Rect& area, const Events& after) = 0;
};

/// For a device with memory of its own, and for images: copied through pinned host memory.
std::unique_ptr<Planes> make_staged_planes(const Schedule& schedule, Size frame,
                                           Allocator& allocator, const cl::CommandQueue& queue);
/// For buffers in memory that the host shares: filled and read in place.
std::unique_ptr<Planes> make_mapped_planes(const Schedule& schedule, Size frame,
                                           Allocator& allocator, const cl::CommandQueue& queue);

}  // namespace rasterproc
