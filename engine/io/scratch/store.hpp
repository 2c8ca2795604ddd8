#pragma once

#include <atomic>

#include "core/job_context.hpp"
#include "io/scratch/scratch_file.hpp"
#include "raster/raster.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// One band of a whole raster, in compressed blocks in a temporary file. Any thread may write a
/// block, once, or read cells that have been written.
class Store final : public BlockSource, public Destination {
 public:
  struct Shape {
    Size size;
    Size block;
    Precision precision = Precision::float32;
    /// Whether there is one more column, which repeats the first. It is read but not written.
    bool repeats_column = false;

    [[nodiscard]] Raster raster() const;
    /// The most that its file can take.
    [[nodiscard]] std::uint64_t most_bytes() const;
  };

  /// Takes up those of the file's blocks that are intact.
  Store(const Shape& shape, std::unique_ptr<ScratchFile> file, JobContext& context);

  [[nodiscard]] const BlockGrid& blocks() const { return blocks_; }
  void read(const PlaneView& into) const;
  /// `cells` are those of one block.
  void write(const PlaneView& cells);

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override;
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 2 * raster_.block_bytes(); }
  void read(const Rect& cells, const Rect& needed, std::byte* block) override;
  [[nodiscard]] bool encodes() const override { return true; }
  Write encode(const Rect& cells, std::byte* block) override;
  [[nodiscard]] BlockSet restored() const override { return restored_; }

 private:
  /// A block is stored in the narrowest type that holds all its values.
  struct Entry {
    std::uint64_t offset = 0;
    std::uint32_t bytes = 0;
    PixelType type = PixelType::uint8;
  };

  void read_block(std::int64_t block, const PlaneView& into) const;

  Shape shape_;
  Raster raster_;
  BlockGrid blocks_;
  BlockSet restored_;
  std::unique_ptr<ScratchFile> file_;
  std::vector<Entry> entries_;  ///< One for each block.
  std::atomic<std::uint64_t> end_ = 0;
};

}  // namespace rasterproc
