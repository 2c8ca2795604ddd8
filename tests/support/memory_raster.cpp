#include "support/memory_raster.hpp"

#include <cstring>

namespace rasterproc::test {
namespace {

std::size_t bytes_of(std::int64_t cells) {
  return static_cast<std::size_t>(cells) * sizeof(double);
}

}  // namespace

MemoryRaster::MemoryRaster(Cells cells, Size block, int most_readers, std::optional<Size> part)
    : cells_(std::move(cells)),
      raster_{{cells_.size}, {{.type = PixelType::float64, .nodata = missing}}, block, part},
      most_readers_(most_readers) {}

void MemoryRaster::read(const Rect& cells, const Rect& /*needed*/, std::byte* block) {
  ++transfers_;
  for (std::int64_t row = 0; row < cells.height; ++row) {
    std::memcpy(block + bytes_of(row * raster_.block.width),
                cells_.values.data() + (cells.y + row) * cells_.size.width + cells.x,
                bytes_of(cells.width));
  }
}

BlockSink::Write MemoryRaster::encode(const Rect& cells, std::byte* block) {
  ++transfers_;
  return [this, cells, block] {
    for (std::int64_t row = 0; row < cells.height; ++row) {
      std::memcpy(cells_.values.data() + (cells.y + row) * cells_.size.width + cells.x,
                  block + bytes_of(row * raster_.block.width), bytes_of(cells.width));
    }
  };
}

}  // namespace rasterproc::test
