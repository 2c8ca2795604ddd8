#pragma once

#include "core/pool.hpp"
#include "io/tiff/images.hpp"

namespace rasterproc {

/// A block as the file will hold it: the bytes of each of its pieces (see TiffImages).
struct EncodedBlock {
  int level = 0;
  std::int64_t index = 0;
  std::vector<std::span<const std::byte>> pieces{};  ///< An empty one is left out of the file.
  std::vector<Buffer> owned{};  ///< Storage for pieces that do not view the block.
  std::uint32_t checksum = 0;
};

/// Encodes the blocks of one TIFF, on any number of threads.
class BlockEncoder {
 public:
  /// `raster` and `images` must outlive the encoder.
  BlockEncoder(const Raster& raster, const TiffImages& images, bool omits_missing);
  ~BlockEncoder();

  /// At level 0 the result may point into `block`, which must then outlive it.
  EncodedBlock encode(int level, const Rect& cells, const std::byte* block);

 private:
  class PieceEncoder;
  struct Encoders;

  void encode_pieces(const std::byte* block, Size stored, EncodedBlock& result);
  [[nodiscard]] bool is_missing(const std::byte* block, Size cells) const;

  const Raster& raster_;
  const TiffImages& images_;
  bool omits_missing_;
  Buffer missing_row_;  ///< An all-missing row, to compare a block's rows with.
  std::once_flag missing_block_seen_;
  EncodedBlock missing_block_;  ///< An all-missing block is compressed only once.
  Pool<std::unique_ptr<Encoders>> encoders_;
};

}  // namespace rasterproc
