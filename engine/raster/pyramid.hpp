#pragma once

#include <optional>

#include "core/bytes.hpp"
#include "core/location.hpp"
#include "core/stopwatch.hpp"
#include "os/files.hpp"
#include "raster/raster.hpp"
#include "schedule/tile_table.hpp"

namespace rasterproc {

/// The coarser levels of one band round a part of the raster, in a file. Level k holds the mean of
/// the valid cells in squares of 2^k, counted from the raster's corner.
///
/// It is a sink for the cells of its region(). Once it has them all, it fills TileTables.
class Pyramid final : public BlockSink {
 public:
  struct Request {
    Size raster;
    Rect centre;  ///< The cells from which the levels are read.
    std::vector<Halo> halos;
    std::int64_t period = 0;  ///< The columns in which the raster goes round the globe, or 0.
    Precision precision = Precision::float32;
  };

  /// The size of the levels in the file.
  static std::uint64_t bytes_for(const Request& request);

  /// If it `resumes`, it takes up what an earlier one has saved in the file.
  Pyramid(Request request, Location path, bool resumes);
  Pyramid(const Pyramid&) = delete;
  Pyramid& operator=(const Pyramid&) = delete;
  /// Removes the file, unless it is kept.
  ~Pyramid() override;

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] Location folder() const { return path_.parent_path(); }
  [[nodiscard]] const Rect& region() const { return finished_.grid().region(); }
  [[nodiscard]] BlockSet& finished() { return finished_; }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] bool encodes() const override { return true; }
  Write encode(const Rect& cells, std::byte* block) override;
  /// Makes the levels whose cells are larger than a block. Call it when all blocks are finished.
  void finish();

  /// Leaves the file, with all that is finished, for a later run.
  void keep();
  /// Removes the file's name at once, so that not even a crash leaves it behind.
  void make_anonymous() const;

  void fill(const Rect& frame, std::span<std::byte> table) const;

 private:
  /// The cells of a level that are stored, row by row from `offset`.
  struct Stored {
    Size level;
    Rect cells;
    std::uint64_t offset = 0;
  };
  struct Total;
  struct Sums;

  static std::vector<Stored> stored_for(const Request& request);
  void store(std::size_t level, const Sums& sums) const;
  /// Returns whether any stored cell among those is missing.
  bool read_row(const Stored& from, std::int64_t row, const Rect& wanted, std::byte* into) const;
  void save();

  Request request_;
  std::vector<Stored> levels_;
  BlockSet finished_;
  Raster raster_;
  Location path_;
  /// It holds a byte for each block that is saved, each block's sum and count, and the levels.
  os::File file_;
  Buffer is_written_;  ///< For each block.
  Stopwatch since_saved_;
  bool is_kept_ = false;
};

}  // namespace rasterproc
