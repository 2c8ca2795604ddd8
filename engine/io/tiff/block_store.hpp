#pragma once

#include <functional>

#include "core/job_context.hpp"
#include "io/publish/journal.hpp"
#include "io/tiff/block_encoder.hpp"

namespace rasterproc {

/// A file to which the encoded blocks of a TIFF are appended, and the journal that vouches for
/// them.
class BlockStore {
 public:
  /// Blocks go from `start` on, and their extents into `images`, which must outlive this.
  BlockStore(const std::filesystem::path& path, std::uint64_t start, TiffImages& images,
             Journal& journal);

  /// Before any append: takes over those blocks of an earlier run that are in the file unharmed.
  void restore(std::span<const Journal::Entry> entries, JobContext& context);
  [[nodiscard]] const BlockSet& restored(int level) const {
    return restored_[static_cast<std::size_t>(level)];
  }
  /// Decodes a block that was restored.
  void read(const Raster& raster, int level, std::int64_t index, std::byte* block) const;

  void append(const EncodedBlock& block);

  [[nodiscard]] os::File& file() { return file_; }
  [[nodiscard]] std::uint64_t end() const { return end_; }

 private:
  [[nodiscard]] bool is_unharmed(const Journal::Entry& entry, std::uint64_t start,
                                 std::uint64_t file_bytes) const;
  void take_in(const Journal::Entry& entry);

  os::File file_;
  std::uint64_t end_;
  TiffImages& images_;
  Journal& journal_;
  std::vector<BlockSet> restored_;
};

}  // namespace rasterproc
