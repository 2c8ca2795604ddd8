#include "raster/views.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/rect.hpp"

namespace rasterproc {
namespace {

/// The addresses of the first byte and of the one after the last.
std::pair<std::intptr_t, std::intptr_t> extent_of(const ConstView& view) {
  const auto start = reinterpret_cast<std::intptr_t>(view.data);
  const std::int64_t across = (view.size.width - 1) * view.cell_bytes;
  const std::int64_t down = (view.size.height - 1) * view.row_bytes;
  constexpr std::int64_t none = 0;
  return {start + std::min(across, none) + std::min(down, none),
          start + std::max(across, none) + std::max(down, none) +
              static_cast<std::int64_t>(size_of(view.type))};
}

View layer_in(const Raster& raster, PixelType type, std::byte* layer) {
  const auto cell_bytes = static_cast<std::int64_t>(size_of(type));
  return {layer, type, raster.block, raster.block.width * cell_bytes, cell_bytes};
}

}  // namespace

void check_view(const ConstView& view, std::string_view what) {
  if (whole(view.size).empty())
    fail(ErrorKind::usage, "{} has no cells: it is {} x {}", what, view.size.width,
         view.size.height);
  if (view.data == nullptr) fail(ErrorKind::usage, "{} is a null pointer", what);
}

bool overlap(const ConstView& a, const ConstView& b) {
  return extent_of(a).first < extent_of(b).second && extent_of(b).first < extent_of(a).second;
}

void copy_cells(const ConstView& from, const View& to) {
  with_type(from.type, [&]<typename Cell>(Cell) {
    const bool are_packed = from.cell_bytes == sizeof(Cell) && to.cell_bytes == sizeof(Cell);
    for (std::int64_t y = 0; y < from.size.height; ++y) {
      if (are_packed) {
        std::memcpy(to.address(0, y), from.address(0, y),
                    static_cast<std::size_t>(from.size.width) * sizeof(Cell));
        continue;
      }
      for (std::int64_t x = 0; x < from.size.width; ++x)
        std::memcpy(to.address(x, y), from.address(x, y), sizeof(Cell));
    }
  });
}

View values_in(const Raster& raster, std::size_t band, std::byte* block) {
  return layer_in(raster, raster.bands[band].type, block + raster.values_offset(band));
}

View mask_in(const Raster& raster, std::size_t band, std::byte* block) {
  return layer_in(raster, PixelType::uint8, block + raster.mask_offset(band));
}

}  // namespace rasterproc
