// A slot, which holds one tile on its way through the device, and the small tables that it carries.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/slots/planes.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// A small array on the host, and its copy on the device. A transfer adds its event to `done`.
template <typename T>
struct MirroredArray {  // NOLINT(bugprone-exception-escape): cl::Buffer's assignment may throw
  MirroredArray(Allocator& allocator, cl_mem_flags access, std::size_t count)
      : host(count), buffer(allocator.buffer(access, count * sizeof(T))) {}

  void upload(const cl::CommandQueue& queue, Events& done) const {
    queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, host.size() * sizeof(T), host.data(), nullptr,
                             &done.emplace_back());
  }
  void download(const cl::CommandQueue& queue, const Events& after, Events& done) {
    queue.enqueueReadBuffer(buffer, CL_FALSE, 0, host.size() * sizeof(T), host.data(), &after,
                            &done.emplace_back());
  }

  std::vector<T> host;
  cl::Buffer buffer;
};

/// The ground size of each row of a slot's frame.
class CellSizeTable {
 public:
  CellSizeTable(Allocator& allocator, Precision precision, std::int64_t rows);

  [[nodiscard]] std::span<CellSize> rows() { return wanted_; }
  [[nodiscard]] const cl::Buffer& buffer() const { return packed_.buffer; }
  /// Uploads the table if it has changed, which on a projected grid happens only once.
  void upload(const cl::CommandQueue& queue, Events& done);

 private:
  Precision precision_;
  std::vector<CellSize> wanted_;
  std::vector<CellSize> sent_;
  MirroredArray<std::byte> packed_;
};

/// A coarse picture of where a frame has cells that are not missing, for the LaunchPacer.
class WorkMap {
 public:
  void sample(const PlaneView& plane);
  /// About how many cells in an area of the frame are not missing.
  [[nodiscard]] std::int64_t count(const Rect& area) const;

 private:
  static constexpr Size step{64, 8};

  Size samples_;
  std::vector<char> present_;
};

/// The memory for one tile, and the commands that are under way on it.
struct Slot {
  std::unique_ptr<Planes> planes;
  CellSizeTable cell_sizes;
  /// For each kernel with bounds checks, how far it has read in x and in y. It is 0 on an axis
  /// where the kernel kept within its halo.
  std::optional<MirroredArray<cl_int>> reach{};
  std::map<std::size_t, MirroredArray<std::byte>> tables{};  ///< The TileTables, by table number.
  Rect tile{};
  WorkMap work{};
  Events uploads{};
  Events launches{};
  Events downloads{};
};

}  // namespace rasterproc
