#include "raster/overviews.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/pixel_type.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

/// A block of one level, and the block of the next overview that it shrinks into.
struct Halving {
  const Raster& raster;
  const std::byte* from;
  Rect from_cells;
  std::byte* to;
  Rect to_cells;

  /// The cells of the overview that come from the `from` block.
  [[nodiscard]] Rect quarter() const {
    return intersection({from_cells.x / 2, from_cells.y / 2, divide_up(from_cells.width, 2),
                         divide_up(from_cells.height, 2)},
                        to_cells);
  }
};

template <typename Real>
void average_rows(const Real* upper, const Real* lower, std::int64_t count, Real* row) {
  // Values are divided before they are added, so that a sum of the largest ones is finite.
  const auto share = [](Real value) { return std::isnan(value) ? 0 : value / 4; };
  const auto weight = [](Real value) { return std::isnan(value) ? 0 : Real{0.25}; };
  for (std::int64_t x = 0; x < count; ++x) {
    const auto sum = [&](auto of) {
      return (of(upper[2 * x]) + of(upper[2 * x + 1])) + (of(lower[2 * x]) + of(lower[2 * x + 1]));
    };
    row[x] = sum(share) / sum(weight);
  }
}

void average(const Halving& halving, std::size_t band, Precision precision) {
  const Rect quarter = halving.quarter();
  const std::int64_t width = 2 * quarter.width;
  // A mean that lands on the nodata value is moved off it, whatever guards the cells have.
  Raster unguarded;
  unguarded.block = halving.raster.block;
  unguarded.bands.emplace_back(halving.raster.bands[band]).guards = {};
  std::byte* into = halving.to + halving.raster.values_offset(band);
  with_type(precision, [&]<typename Real>(Real) {
    std::vector<Real> pair(static_cast<std::size_t>(2 * width));
    std::vector<Real> row(static_cast<std::size_t>(quarter.width));
    for (std::int64_t y = quarter.y; y < quarter.bottom(); ++y) {
      const Rect below{2 * quarter.x, 2 * y, width, 2};
      if (intersection(below, halving.from_cells) != below) {
        std::ranges::fill(pair, std::numeric_limits<Real>::quiet_NaN());
      }
      unpack(halving.raster, band, halving.from, halving.from_cells,
             {pair.data(), precision, below, width});
      average_rows(pair.data(), pair.data() + width, quarter.width, row.data());
      pack({row.data(), precision, {quarter.x, y, quarter.width, 1}, quarter.width}, unguarded, 0,
           into, halving.to_cells);
    }
  });
}

/// Resamples by nearest neighbour the values or the mask at `offset` in the blocks.
void pick(const Halving& halving, std::size_t offset, PixelType type) {
  const Rect quarter = moved(halving.quarter(), -halving.to_cells.x, -halving.to_cells.y);
  const std::int64_t pitch = halving.raster.block.width;
  with_type(type, [&]<typename Stored>(Stored) {
    const auto* from = reinterpret_cast<const Stored*>(halving.from + offset);
    Stored* to = reinterpret_cast<Stored*>(halving.to + offset) + quarter.y * pitch + quarter.x;
    for (std::int64_t y = 0; y < quarter.height; ++y) {
      for (std::int64_t x = 0; x < quarter.width; ++x)
        to[y * pitch + x] = from[2 * (y * pitch + x)];
    }
  });
}

/// Averages a picture's colours by their alpha, or what is transparent would darken its edges.
void blend(const Halving& halving) {
  const Raster& raster = halving.raster;
  const Rect quarter = moved(halving.quarter(), -halving.to_cells.x, -halving.to_cells.y);
  const std::int64_t pitch = raster.block.width;
  const auto step = static_cast<std::int64_t>(raster.values_offset(1));
  const auto* from = reinterpret_cast<const std::uint8_t*>(halving.from);
  auto* to = reinterpret_cast<std::uint8_t*>(halving.to) + quarter.y * pitch + quarter.x;
  for (std::int64_t y = 0; y < quarter.height; ++y) {
    const std::int64_t down = 2 * y + 1 < halving.from_cells.height ? pitch : 0;
    for (std::int64_t x = 0; x < quarter.width; ++x) {
      const std::int64_t right = 2 * x + 1 < halving.from_cells.width ? 1 : 0;
      std::array<int, 4> sums{};
      for (const std::int64_t offset : {std::int64_t{0}, right, down, down + right}) {
        const std::uint8_t* cell = from + 2 * (y * pitch + x) + offset;
        const int alpha = cell[3 * step];
        sums = {sums[0] + alpha * cell[0], sums[1] + alpha * cell[step],
                sums[2] + alpha * cell[2 * step], sums[3] + alpha};
      }
      std::uint8_t* cell = to + y * pitch + x;
      for (std::size_t band = 0; band < 3; ++band, cell += step)
        *cell = static_cast<std::uint8_t>((sums.at(band) + sums[3] / 2) / std::max(sums[3], 1));
      *cell = static_cast<std::uint8_t>((sums[3] + 2) / 4);
    }
  }
}

void halve(const Halving& halving, Resampling resampling) {
  if (resampling == Resampling::average && halving.raster.is_picture()) return blend(halving);
  for (std::size_t band = 0; band < halving.raster.bands.size(); ++band) {
    const Band& band_info = halving.raster.bands[band];
    if (resampling == Resampling::average) {
      average(halving, band, fits_float(band_info.type) ? Precision::float32 : Precision::float64);
      continue;
    }
    pick(halving, halving.raster.values_offset(band), band_info.type);
    if (band_info.has_mask) pick(halving, halving.raster.mask_offset(band), PixelType::uint8);
  }
}

}  // namespace

Size overview_size(Size raster, int level) {
  const std::int64_t factor = std::int64_t{1} << level;
  const auto side = [factor](std::int64_t cells) {
    return std::max<std::int64_t>(1, (cells + factor / 2) / factor);
  };
  return {side(raster.width), side(raster.height)};
}

bool reaches_overview(Size raster, int level, const Rect& cells) {
  const Size above = overview_size(raster, level + 1);
  return cells.x / 2 < above.width && cells.y / 2 < above.height;
}

Overviews::Overviews(Raster raster, Resampling resampling)
    : raster_(std::move(raster)), resampling_(resampling), pool_(raster_.block_bytes()) {}

std::optional<Overviews::Block> Overviews::add(int level, const Rect& cells,
                                               const std::byte* block) {
  if (!reaches_overview(raster_.grid.size, level, cells)) return std::nullopt;
  const BlockGrid above(whole(overview_size(raster_.grid.size, level + 1)), raster_.block);
  const std::int64_t index = above.index_at({cells.x / 2, cells.y / 2});

  std::unique_lock lock(mutex_);
  const auto [found, is_new] = unfinished_.try_emplace({level, index});
  Unfinished& target = found->second;
  if (is_new)
    target.memory = above[index].size() == raster_.block ? pool_.take() : pool_.take_zeroed();
  lock.unlock();

  const Halving halving{raster_, block, cells, target.memory.get(), above[index]};
  halve(halving, resampling_);

  lock.lock();
  target.cells_done += halving.quarter().area();
  if (target.cells_done < above[index].area()) return std::nullopt;
  return Block{above[index], std::move(unfinished_.extract(found).mapped().memory)};
}

}  // namespace rasterproc
