#include "raster/raster.hpp"

#include <algorithm>
#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

/// The size of a block's layers, rounded up so that the next layer is aligned for any type.
std::size_t layer_bytes(Size block, std::size_t cell_bytes) {
  return static_cast<std::size_t>(round_up(block.area(), sizeof(double))) * cell_bytes;
}

}  // namespace

std::vector<int> numbers_of(const std::vector<BandRequest>& bands) {
  std::vector<int> numbers(bands.size());
  std::ranges::transform(bands, numbers.begin(), &BandRequest::number);
  return numbers;
}

bool Raster::has_alike_bands() const {
  return std::ranges::all_of(bands, [this](const Band& band) {
    return band.type == bands[0].type && band.has_mask == bands[0].has_mask;
  });
}

bool Raster::is_picture() const {
  return std::ranges::equal(bands, picture_channels, {}, &Band::colour_meaning) &&
         !bands[0].nodata && !bands[0].has_mask && bands[0].type == PixelType::uint8;
}

std::size_t Raster::values_offset(std::size_t band) const {
  std::size_t cell_bytes = 0;
  for (std::size_t earlier = 0; earlier < band; ++earlier) {
    cell_bytes += size_of(bands[earlier].type) + (bands[earlier].has_mask ? 1 : 0);
  }
  return layer_bytes(block, cell_bytes);
}

std::size_t Raster::mask_offset(std::size_t band) const {
  return values_offset(band) + layer_bytes(block, size_of(bands[band].type));
}

}  // namespace rasterproc
