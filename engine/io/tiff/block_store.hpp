#pragma once

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "io/publish/journal.hpp"
#include "io/tiff/block_encoder.hpp"

namespace rasterproc {

/// The file to which a TIFF's encoded blocks are appended, with a journal entry for each.
class BlockStore {
 public:
  /// Blocks are stored from `start` on. `images` receives their extents, and must outlive this.
  BlockStore(const Location& path, std::uint64_t start, TiffImages& images, Journal& journal);

  /// Adopts the blocks of an earlier run whose checksums still match. Call it before any append.
  void restore(std::span<const Journal::Entry> entries, JobContext& context);
  [[nodiscard]] const BlockSet& restored(int level) const {
    return restored_[static_cast<std::size_t>(level)];
  }
  /// Decodes a block that was restored.
  void read(const Raster& raster, int level, std::int64_t index, std::byte* block) const;

  /// Takes the disk space for that many bytes of blocks, a step at a time as they come.
  void expect(std::uint64_t bytes) { expected_end_ = end_ + bytes; }
  void append(const EncodedBlock& block);

  [[nodiscard]] os::File& file() { return file_; }
  [[nodiscard]] std::uint64_t end() const { return end_; }

 private:
  [[nodiscard]] bool is_intact(const Journal::Entry& entry, std::uint64_t start,
                               std::uint64_t file_bytes) const;
  void record_extents(const Journal::Entry& entry);

  os::File file_;
  std::uint64_t end_;
  std::uint64_t expected_end_ = 0;
  std::uint64_t reserved_end_ = 0;
  TiffImages& images_;
  Journal& journal_;
  std::vector<BlockSet> restored_;
};

}  // namespace rasterproc
