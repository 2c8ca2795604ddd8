#pragma once

#include <map>
#include <memory>

#include "core/bytes.hpp"
#include "core/job_context.hpp"
#include "io/scratch/scratch_file.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// Takes blocks in any order, and hands their cells on as whole rows from the top down. What is
/// made of those thus cannot depend on the tiles.
///
/// Blocks wait in memory up to an allowance, and beyond that in a temporary file.
class RowStream : public Destination {
 public:
  /// The raster's bands are reals.
  RowStream(Raster raster, std::uint64_t allowance_bytes, Location folder, JobContext& context);

  [[nodiscard]] const Raster& raster() const final { return raster_; }
  Write encode(const Rect& cells, std::byte* block) final;
  [[nodiscard]] BlockSet restored() const override { return BlockSet(blocks_); }

 protected:
  /// Is given a few rows of one band, from row `first` on. Each band gets them before any gets the
  /// next few. Of several bands, it is given one row at a time.
  virtual void take_rows(std::size_t band, std::int64_t first, std::span<const double> cells) = 0;

 private:
  /// A block in memory or, if that is empty, its place in the file.
  struct Waiting {
    Buffer bytes;
    std::uint64_t offset = 0;
  };

  void hold(std::int64_t index, const std::byte* block);
  void hand_on_block_row();
  void copy_rows(std::int64_t index, std::size_t band, const Rect& rows);

  Raster raster_;
  BlockGrid blocks_;
  std::uint64_t room_bytes_;
  Location folder_;
  JobContext& context_;
  std::map<std::int64_t, Waiting> waiting_;
  std::int64_t first_waited_for_ = 0;  ///< The first block of the row that is handed on next.
  std::int64_t first_absent_ = 0;
  std::vector<Buffer> spare_buffers_;
  std::unique_ptr<ScratchFile> file_;
  std::uint64_t file_bytes_ = 0;
  std::vector<std::uint64_t> spare_offsets_;
  std::vector<double> rows_;
  Buffer read_back_;
};

}  // namespace rasterproc
