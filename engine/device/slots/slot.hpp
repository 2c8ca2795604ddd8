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

/// The ground size of each row of a slot's frame.
class CellSizeTable {
 public:
  CellSizeTable(Allocator& allocator, Precision precision, std::int64_t rows);

  [[nodiscard]] std::span<CellSize> rows() { return wanted_; }
  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }
  /// Uploads the table if it has changed, which on a projected grid happens only once.
  void upload(const cl::CommandQueue& queue, Events& done);

 private:
  Precision precision_;
  std::vector<CellSize> wanted_;
  std::vector<CellSize> sent_;
  std::vector<std::byte> packed_;
  cl::Buffer buffer_;
};

/// Where kernels with bounds checks note how far they have read beyond their halos.
class ReachRecord {
 public:
  ReachRecord(Allocator& allocator, std::size_t kernels);

  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }
  void clear(const cl::CommandQueue& queue, Events& done);
  void download(const cl::CommandQueue& queue, const Events& after, Events& done);
  /// How far a kernel read, or 0 on an axis where it kept within its halo. Valid after download.
  [[nodiscard]] Halo reach(std::size_t kernel) const {
    return {reach_[2 * kernel], reach_[2 * kernel + 1]};
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return reach_.size() * sizeof(cl_int); }

  std::vector<cl_int> reach_;
  cl::Buffer buffer_;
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

/// A slot's TileTable, on the host and on the device.
struct CarriedTable {  // NOLINT(bugprone-exception-escape): cl::Buffer's assignment is not noexcept
  Buffer filled;
  cl::Buffer buffer;
};

/// The memory for one tile, and the commands that are under way on it.
struct Slot {
  std::unique_ptr<Planes> planes;
  CellSizeTable cell_sizes;
  std::optional<ReachRecord> reach{};
  std::map<std::size_t, CarriedTable> tables{};  ///< By their numbers in the schedule.
  Rect tile{};
  WorkMap work{};
  Events uploads{};
  Events launches{};
  Events downloads{};
};

}  // namespace rasterproc
