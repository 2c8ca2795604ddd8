#pragma once

#include <atomic>

#include "raster/raster.hpp"
#include "support/cells.hpp"

namespace rasterproc::test {

/// One band of doubles in blocks of any size, which counts its reads and writes.
class MemoryRaster final : public BlockSource, public BlockSink {
 public:
  MemoryRaster(Cells cells, Size block, int most_readers = 64, std::optional<Size> part = {});

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return most_readers_; }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }
  void read(const Rect& cells, const Rect& needed, std::byte* block) override;

  Write encode(const Rect& cells, std::byte* block) override;

  [[nodiscard]] const Cells& cells() const { return cells_; }
  /// How many blocks have been read or written.
  [[nodiscard]] std::int64_t transfers() const { return transfers_; }

 private:
  Cells cells_;
  Raster raster_;
  int most_readers_;
  std::atomic<std::int64_t> transfers_ = 0;
};

}  // namespace rasterproc::test
