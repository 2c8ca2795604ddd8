#include "raster/views.hpp"

#include <cstring>
#include <utility>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

/// The half-open range of addresses that a view spans, ignoring strides that `period` divides.
std::pair<std::int64_t, std::int64_t> extent_of(const ConstView& view, std::int64_t period = 0) {
  auto first = static_cast<std::int64_t>(reinterpret_cast<std::intptr_t>(view.data));
  std::int64_t end = first + static_cast<std::int64_t>(size_of(view.type));
  for (const auto& [count, step] :
       {std::pair(view.size.width, view.cell_bytes), {view.size.height, view.row_bytes}}) {
    if (period == 0 || step % period != 0) (step < 0 ? first : end) += (count - 1) * step;
  }
  return {first, end};
}

/// Whether two views use disjoint bytes within each `period` bytes of memory.
bool are_disjoint_modulo(const ConstView& a, const ConstView& b, std::int64_t period) {
  if (period == 0) return false;
  const auto [a_first, a_end] = extent_of(a, period);
  const auto [b_first, b_end] = extent_of(b, period);
  const std::int64_t gap = modulo(b_first - a_first, period);
  return gap >= a_end - a_first && gap + b_end - b_first <= period;
}

/// Whether the views alternate cell by cell, as two bands of one image do, whatever pads its rows.
bool are_interleaved(const ConstView& a, const ConstView& b) {
  const std::int64_t gap =
      std::abs(reinterpret_cast<std::intptr_t>(a.data) - reinterpret_cast<std::intptr_t>(b.data));
  const auto cell = static_cast<std::int64_t>(std::max(size_of(a.type), size_of(b.type)));
  return a.row_bytes == b.row_bytes && a.cell_bytes == b.cell_bytes && gap >= cell &&
         gap + cell <= std::abs(a.cell_bytes) &&
         std::abs(a.row_bytes) >= std::max(a.size.width, b.size.width) * std::abs(a.cell_bytes);
}

View layer_in(const Raster& raster, PixelType type, std::byte* layer) {
  const auto cell_bytes = static_cast<std::int64_t>(size_of(type));
  return {layer, type, raster.block, raster.block.width * cell_bytes, cell_bytes};
}

}  // namespace

void check_view(const ConstView& view, std::string_view what, bool may_repeat) {
  if (whole(view.size).empty())
    fail(ErrorKind::usage, "{} has no cells: it is {} x {}", what, view.size.width,
         view.size.height);
  if (view.data == nullptr) fail(ErrorKind::usage, "{} is a null pointer", what);
  std::array axes{std::pair(std::abs(view.cell_bytes), view.size.width),
                  std::pair(std::abs(view.row_bytes), view.size.height)};
  std::ranges::sort(axes);
  auto spanned = static_cast<std::int64_t>(size_of(view.type));
  for (const auto& [step, count] : axes) {
    if (count == 1 || (step == 0 && may_repeat)) continue;
    if (step < spanned)
      fail(ErrorKind::usage,
           "the cells of {} overlap; its strides are too short, at {} and {} bytes", what,
           view.cell_bytes, view.row_bytes);
    spanned += (count - 1) * step;
  }
}

bool overlap(const ConstView& a, const ConstView& b) {
  return extent_of(a).first < extent_of(b).second && extent_of(b).first < extent_of(a).second &&
         !are_disjoint_modulo(a, b, std::abs(a.row_bytes)) &&
         !are_disjoint_modulo(a, b, std::abs(a.cell_bytes)) && !are_interleaved(a, b);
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

void read_bands(const BlockSource::BandReader& reader, const Raster& raster, const Rect& cells,
                const Rect& needed, std::byte* block) {
  const Rect in_block = moved(needed, -cells.x, -cells.y);
  for (std::size_t band = 0; band < raster.bands.size(); ++band) {
    const View values = part_of(values_in(raster, band, block), in_block);
    reader(band, needed, values,
           raster.bands[band].has_mask ? part_of(mask_in(raster, band, block), in_block) : values);
  }
}

void fill_cells(const View& view, const NoData& value) {
  with_type(view.type, [&]<typename T>(T) {
    const T cell = std::visit([](auto number) { return static_cast<T>(number); }, value);
    copy_cells({&cell, view.type, view.size, 0, 0}, view);
  });
}

}  // namespace rasterproc
