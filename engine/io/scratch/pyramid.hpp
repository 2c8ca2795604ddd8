#pragma once

#include "core/job_context.hpp"
#include "io/scratch/scratch_file.hpp"
#include "raster/raster.hpp"
#include "schedule/tile_table.hpp"

namespace rasterproc {

/// The coarser levels of one band round a part of the raster, in a file. Level k holds the mean of
/// the valid cells in squares of 2^k, counted from the raster's corner.
///
/// It is a sink for the cells of region_for() its request. Once it has them all, it fills
/// TileTables.
class Pyramid final : public Destination {
 public:
  struct Request {
    Size raster;
    Rect centre;  ///< The cells from which the levels are read.
    std::vector<Halo> halos;
    std::int64_t period = 0;  ///< The columns in which the raster goes round the globe, or 0.
    Precision precision = Precision::float32;
    bool are_peaks = false;  ///< Whether a level holds the highest of those cells instead.
  };

  /// The size of the levels in the file.
  static std::uint64_t bytes_for(const Request& request);

  static Rect region_for(const Request& request);
  /// It takes that region in blocks of this size.
  static constexpr Size block_size{512, 512};

  /// Takes up those of the file's blocks that are intact.
  Pyramid(Request request, std::unique_ptr<ScratchFile> file, JobContext& context);

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] bool encodes() const override { return true; }
  Write encode(const Rect& cells, std::byte* block) override;
  [[nodiscard]] BlockSet restored() const override { return restored_; }
  /// Makes the levels whose cells are larger than a block.
  std::vector<Location> finish(int threads) override;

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
  [[nodiscard]] std::uint64_t offset_of(const Stored& level, Point cell) const;
  /// Returns the checksum `so_far`, continued over what is written.
  [[nodiscard]] std::uint32_t store(std::size_t level, const Sums& sums,
                                    std::uint32_t so_far = 0) const;
  /// The checksum of all that the file holds for a block, in the order of encode().
  [[nodiscard]] std::uint32_t checksum_of(std::int64_t block) const;
  /// Returns whether any stored cell among those is missing.
  bool read_row(const Stored& from, std::int64_t row, const Rect& wanted, std::byte* into) const;

  Request request_;
  std::vector<Stored> levels_;
  Raster raster_;
  BlockSet restored_;
  std::unique_ptr<ScratchFile> file_;  ///< It holds each block's Total, and then the levels.
};

}  // namespace rasterproc
