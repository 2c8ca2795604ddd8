#include "device/slots/planes.hpp"

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "core/pixel_type.hpp"
#include "os/system.hpp"

namespace rasterproc {
namespace {

std::size_t unsigned_size(std::int64_t count) { return static_cast<std::size_t>(count); }

cl_mem_flags access_for(const Schedule& schedule, std::size_t plane) {
  if (plane < schedule.inputs) return CL_MEM_READ_ONLY;
  const auto reads_it = [&](const Pass& pass) {
    return std::ranges::count(pass.reads, plane + schedule.intermediates) > 0;
  };
  return std::ranges::any_of(schedule.passes, reads_it) ? CL_MEM_READ_WRITE : CL_MEM_WRITE_ONLY;
}

/// A buffer in host memory that the device can reach, which the host uses while it is mapped.
class HostBuffer {
 public:
  HostBuffer(Allocator& allocator, cl_mem_flags access, std::size_t bytes, cl::CommandQueue queue)
      : buffer_(allocator.buffer(access | CL_MEM_ALLOC_HOST_PTR, bytes)),
        bytes_(bytes),
        queue_(std::move(queue)) {}
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;

  ~HostBuffer() {
    if (mapped_ == nullptr) return;
    // The C functions do not throw, and on a dead device there is nothing more to be done.
    clEnqueueUnmapMemObject(queue_(), buffer_(), mapped_, 0, nullptr, nullptr);
    clFinish(queue_());
  }

  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }
  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(mapped_); }

  cl::Event map(const cl::CommandQueue& queue, cl_map_flags flags, const Events& after = {}) {
    cl::Event done;
    mapped_ = queue.enqueueMapBuffer(buffer_, CL_FALSE, flags, 0, bytes_, &after, &done);
    return done;
  }

  cl::Event unmap(const cl::CommandQueue& queue) {
    cl::Event done;
    queue.enqueueUnmapMemObject(buffer_, std::exchange(mapped_, nullptr), nullptr, &done);
    return done;
  }

 private:
  cl::Buffer buffer_;
  std::size_t bytes_;
  cl::CommandQueue queue_;
  void* mapped_ = nullptr;
};

/// A buffer in the host's memory. A wide kernel reads many rows at once, each on a page of its own.
cl::Buffer in_huge_pages(Allocator& allocator, std::size_t bytes, const cl::CommandQueue& queue) {
  HostBuffer buffer(allocator, CL_MEM_READ_WRITE, bytes, queue);
  buffer.map(queue, CL_MAP_WRITE_INVALIDATE_REGION).wait();
  os::prefer_huge_pages({buffer.data(), bytes});
  return buffer.buffer();
}

class MappedPlanes final : public Planes {
 public:
  MappedPlanes(const Schedule& schedule, Size frame, Allocator& allocator,
               const cl::CommandQueue& queue)
      : inputs_(schedule.inputs) {
    const std::size_t bytes = unsigned_size(frame.area()) * size_of(schedule.precision);
    for (std::size_t i = 0; i < schedule.inputs + schedule.outputs; ++i) {
      planes_.emplace_back(allocator, access_for(schedule, i), bytes, queue);
      planes_.back().map(queue, CL_MAP_WRITE_INVALIDATE_REGION).wait();
      os::prefer_huge_pages({planes_.back().data(), bytes});
      if (i >= inputs_) planes_.back().unmap(queue).wait();
    }
  }

  [[nodiscard]] const cl::Memory& on_device(std::size_t plane) const override {
    return planes_[plane].buffer();
  }
  [[nodiscard]] void* input(std::size_t index) const override { return planes_[index].data(); }
  [[nodiscard]] void* output(std::size_t index) const override {
    return planes_[inputs_ + index].data();
  }

  Events upload(const cl::CommandQueue& queue, std::int64_t /*rows*/) override {
    Events done;
    for (HostBuffer& plane : planes_) {
      if (plane.data() != nullptr) done.push_back(plane.unmap(queue));
    }
    return done;
  }

  Events download(const cl::CommandQueue& queue, const Rect& /*area*/,
                  const Events& after) override {
    Events done;
    for (std::size_t i = 0; i < planes_.size(); ++i) {
      done.push_back(
          planes_[i].map(queue, i < inputs_ ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, after));
    }
    return done;
  }

 private:
  std::size_t inputs_;
  std::deque<HostBuffer> planes_;
};

class StagedPlanes final : public Planes {
 public:
  StagedPlanes(const Schedule& schedule, Size frame, Allocator& allocator,
               const cl::CommandQueue& queue)
      : inputs_(schedule.inputs),
        outputs_(schedule.outputs),
        width_(unsigned_size(frame.width)),
        row_bytes_(width_ * size_of(schedule.precision)) {
    const std::size_t bytes = row_bytes_ * unsigned_size(frame.height);
    for (std::size_t i = 0; i < schedule.inputs + schedule.outputs; ++i) {
      if ((i < inputs_ ? schedule.input_storage : schedule.storage) == Storage::image) {
        images_.push_back(allocator.image(access_for(schedule, i), frame));
      } else {
        buffers_.push_back(allocator.buffer(access_for(schedule, i), bytes));
      }
    }
    // Staging stays mapped, because a driver copies by DMA from a pointer into its pinned memory.
    // An output comes back into the staging of an input, which has been uploaded by then.
    for (std::size_t i = 0; i < std::max(inputs_, outputs_); ++i) {
      staging_.emplace_back(allocator, CL_MEM_READ_WRITE, bytes, queue);
      staging_.back().map(queue, CL_MAP_WRITE_INVALIDATE_REGION).wait();
    }
  }

  [[nodiscard]] const cl::Memory& on_device(std::size_t plane) const override {
    if (plane < images_.size()) return images_[plane];
    return buffers_[plane - images_.size()];
  }
  [[nodiscard]] void* input(std::size_t index) const override { return staging_[index].data(); }
  [[nodiscard]] void* output(std::size_t index) const override { return staging_[index].data(); }

  Events upload(const cl::CommandQueue& queue, std::int64_t rows) override {
    Events done(inputs_);
    for (std::size_t i = 0; i < inputs_; ++i) {
      if (images_.empty()) {
        queue.enqueueWriteBuffer(buffers_[i], CL_FALSE, 0, unsigned_size(rows) * row_bytes_,
                                 input(i), nullptr, &done[i]);
      } else {
        queue.enqueueWriteImage(images_[i], CL_FALSE, {0, 0, 0}, {width_, unsigned_size(rows), 1},
                                row_bytes_, 0, input(i), nullptr, &done[i]);
      }
    }
    return done;
  }

  /// Downloads whole rows, because they are contiguous in memory.
  Events download(const cl::CommandQueue& queue, const Rect& area, const Events& after) override {
    const std::size_t top = unsigned_size(area.y);
    const std::size_t rows = unsigned_size(area.height);
    Events done(outputs_);
    for (std::size_t i = 0; i < outputs_; ++i) {
      const std::size_t plane = inputs_ + i;
      std::byte* into = staging_[i].data() + top * row_bytes_;
      if (plane >= images_.size()) {
        queue.enqueueReadBuffer(buffers_[plane - images_.size()], CL_FALSE, top * row_bytes_,
                                rows * row_bytes_, into, &after, &done[i]);
      } else {
        queue.enqueueReadImage(images_[plane], CL_FALSE, {0, top, 0}, {width_, rows, 1}, row_bytes_,
                               0, into, &after, &done[i]);
      }
    }
    return done;
  }

 private:
  std::size_t inputs_;
  std::size_t outputs_;
  std::size_t width_;
  std::size_t row_bytes_;
  std::vector<cl::Image2D> images_;  ///< The planes that are images come first.
  std::vector<cl::Buffer> buffers_;
  std::deque<HostBuffer> staging_;
};

}  // namespace

cl::Buffer Allocator::buffer(cl_mem_flags flags, std::size_t bytes) {
  charge(bytes);
  return {context_, flags, bytes};
}

cl::Image2D Allocator::image(cl_mem_flags flags, Size size, cl_channel_order channels) {
  charge(unsigned_size(size.area()) * sizeof(float) * (channels == CL_RGBA ? 4 : 1));
  return {
      context_, flags, {channels, CL_FLOAT}, unsigned_size(size.width), unsigned_size(size.height)};
}

void Allocator::charge(std::uint64_t bytes) {
  allocated_bytes_ += bytes;
  if (allocated_bytes_ > billed_bytes_)
    throw std::logic_error("an allocation is missing from the bill");
}

std::unique_ptr<Planes> make_planes(bool mapped, const Schedule& schedule, Size frame,
                                    Allocator& allocator, const cl::CommandQueue& queue) {
  if (mapped) return std::make_unique<MappedPlanes>(schedule, frame, allocator, queue);
  return std::make_unique<StagedPlanes>(schedule, frame, allocator, queue);
}

Workspace::Workspace(bool is_mapped, const Schedule& schedule, const Frame& frame,
                     Allocator& allocator, const cl::CommandQueue& queue)
    : schedule_(schedule) {
  const std::size_t plane_bytes = unsigned_size(frame.size.area()) * size_of(schedule.precision);
  while (intermediates_.size() < schedule.intermediates) {
    if (schedule.storage == Storage::image) {
      intermediates_.push_back(allocator.image(CL_MEM_READ_WRITE, frame.size));
    } else if (is_mapped) {
      intermediates_.push_back(in_huge_pages(allocator, plane_bytes, queue));
    } else {
      intermediates_.push_back(allocator.buffer(CL_MEM_READ_WRITE, plane_bytes));
    }
  }
  if (frame.scratch_bytes > 0) scratch_ = allocator.buffer(CL_MEM_READ_WRITE, frame.scratch_bytes);
  for (const Table& table : schedule.tables) {
    if (table.of_tile) {
      tables_.emplace_back();
      continue;
    }
    if (table.shape == Table::Shape::rgba_image) {
      tables_.push_back(allocator.image(CL_MEM_READ_WRITE, frame.size, CL_RGBA));
      continue;
    }
    const std::size_t bytes = table.bytes * unsigned_size(table.repeats(frame.size));
    const cl::Buffer buffer = allocator.buffer(CL_MEM_READ_WRITE, bytes);
    tables_.push_back(buffer);
    // No pass writes the frame's padding, which a plain kernel may yet use as an index.
    if (table.shape == Table::Shape::per_cell)
      queue.enqueueFillBuffer(buffer, cl_uchar{0}, 0, bytes);
    if (!table.contents.empty())
      queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, table.contents.size(), table.contents.data());
  }
}

const cl::Memory& Workspace::plane(std::size_t number, const Planes& own) const {
  if (number < schedule_.inputs) return own.on_device(number);
  const std::size_t after_inputs = number - schedule_.inputs;
  return after_inputs < intermediates_.size() ? intermediates_[after_inputs]
                                              : own.on_device(number - intermediates_.size());
}

}  // namespace rasterproc
