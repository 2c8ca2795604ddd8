#pragma once

#include <atomic>
#include <shared_mutex>

#include "core/job_context.hpp"
#include "io/scratch/scratch_file.hpp"
#include "io/scratch/store_memory.hpp"
#include "raster/raster.hpp"
#include "raster/typed_plane.hpp"

namespace rasterproc {

/// One band of a whole raster, in blocks. They are held in memory while there is room, and are
/// otherwise compressed into a temporary file.
///
/// Any thread may write a block that no other is using, or read one that no other is writing. The
/// cells of a block that has never been written are missing.
class Store final : public BlockSource, public Destination {
 public:
  struct Shape {
    Size size;
    Size block;
    /// That in which a sweep reads it. Its missing cells are as in a TypedPlane.
    PixelType type = PixelType::float32;
    /// Whether there is one more column, which repeats the first. It is read but not written.
    bool repeats_column = false;

    [[nodiscard]] Raster raster() const;
    /// The most that its file can take, if no block is written twice.
    [[nodiscard]] std::uint64_t most_bytes() const;
  };

  /// Takes up those of the file's blocks that are intact. While `is_durable`, what a sweep writes
  /// is saved at once.
  Store(const Shape& shape, std::unique_ptr<ScratchFile> file, StoreMemory& memory,
        JobContext& context, std::function<bool()> is_durable = {});
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() override;

  [[nodiscard]] const BlockGrid& blocks() const { return blocks_; }
  /// The smaller type of real that holds every value that has been written.
  [[nodiscard]] PixelType real_type() const;

  /// Calls `visit` with each block's part of those cells, in whatever type the block is held.
  void visit(const Rect& cells, const std::function<void(const TypedPlane&)>& visit) const;
  /// `into` is of reals, or of the type that was written.
  void read(const TypedPlane& into) const;
  /// The same for cells that may lie outside the raster, and are then missing. If it `wraps`, its
  /// columns repeat without end.
  void read_around(const TypedPlane& into, bool wraps) const;
  /// The cells are those of whole blocks. A later run takes them up only after save().
  void write(const TypedPlane& cells);

  [[nodiscard]] bool has_spilled() const { return end_ > 0; }
  /// Puts every block that has been written into the file and its journal.
  void save(int threads);
  /// Moves the blocks from memory to the file.
  void spill(int threads);

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override;
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 2 * raster_.block_bytes(); }
  void read(const Rect& cells, const Rect& needed, std::byte* block) override;
  [[nodiscard]] bool encodes() const override { return true; }
  Write encode(const Rect& cells, std::byte* block) override;
  /// The blocks that have been written, in this run too.
  [[nodiscard]] BlockSet restored() const override;

 private:
  struct Block {
    std::byte* memory = nullptr;  ///< Null if it is not held in memory.
    std::uint64_t offset = 0;
    std::uint32_t file_bytes = 0;  ///< 0 if it is not in the file.
    std::uint32_t checksum = 0;
    PixelType type = PixelType::uint8;  ///< The narrowest that holds its values.
    bool is_in_journal = false;

    [[nodiscard]] bool is_written() const { return memory != nullptr || file_bytes > 0; }
  };

  [[nodiscard]] TypedPlane plane_of(std::size_t index, void* memory) const;
  std::byte* take_memory(std::size_t bytes);
  void write_block(std::size_t index, const TypedPlane& cells);
  void write_to_file(std::size_t index, const std::byte* values);
  void read_from_file(std::size_t index, std::byte* values) const;
  void save_block(std::size_t index);

  Shape shape_;
  Raster raster_;
  BlockGrid blocks_;
  std::unique_ptr<ScratchFile> file_;
  std::function<bool()> is_durable_;
  std::vector<Block> held_;  ///< One for each block.
  std::atomic<std::uint64_t> end_ = 0;

  StoreMemory& memory_;
  mutable std::shared_mutex spilling_;  ///< Is shared by all who use a block's memory.
  std::mutex chunks_mutex_;
  std::vector<StoreMemory::Chunk> chunks_;
  std::span<std::byte> unused_;  ///< The rest of the last chunk.
};

}  // namespace rasterproc
