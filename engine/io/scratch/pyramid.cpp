#include "io/scratch/pyramid.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/bytes.hpp"
#include "core/pixel_type.hpp"
#include "raster/edges.hpp"

namespace rasterproc {
namespace {

constexpr std::size_t block_level = 9;  // a block is one cell of this level
static_assert(Pyramid::block_size.width == 1 << block_level);

/// The cells of the next level that hold some of `cells`, which lie within the raster.
Rect halved(const Rect& cells) {
  return {cells.x / 2, cells.y / 2, divide_up(cells.right(), 2) - cells.x / 2,
          divide_up(cells.bottom(), 2) - cells.y / 2};
}

std::uint64_t as_offset(std::int64_t count) { return static_cast<std::uint64_t>(count); }

/// Fills in the tops that follow a level's cells in its table. Each is the highest cell that a
/// CPU's run of 16 columns can read within four cells of its square. Only `rows` of the area have
/// values.
template <typename Real>
void fill_tops(const TileTable::Area& area, int level, std::pair<std::int64_t, std::int64_t> rows,
               Real* cells) {
  constexpr std::int64_t side = TileTable::Area::top_side;
  constexpr Real none = -std::numeric_limits<Real>::infinity();
  const auto raise = [](Real* tops, const Real* values, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) tops[i] = values[i] > tops[i] ? values[i] : tops[i];
  };
  const auto [width, height] = area.tops();
  const std::int64_t columns_after = 3 + std::max(0, 3 - level);
  Real* const tops = cells + area.cells.area();
  std::fill_n(tops, width * height, none);
  std::vector<Real> columns(static_cast<std::size_t>((width + 1 + columns_after) * side));
  std::vector<Real> across(static_cast<std::size_t>(width));
  for (std::int64_t square = 0; square < height; ++square) {
    std::ranges::fill(columns, none);
    for (std::int64_t y = std::max(rows.first, square * side);
         y < std::min(rows.second, (square + 1) * side); ++y)
      raise(columns.data() + side, cells + y * area.cells.width, area.cells.width);
    for (const Real* first = columns.data(); Real & top : across) {
      top = std::reduce(first, first + (1 + columns_after) * side, none,
                        [](Real a, Real b) { return std::max(a, b); });
      first += side;
    }
    for (std::int64_t y = std::max<std::int64_t>(square - 2, 0); y < std::min(square + 2, height);
         ++y)
      raise(tops + y * width, across.data(), width);
  }
}

}  // namespace

struct Pyramid::Total {
  double sum = 0;
  double count = 0;

  double highest = NAN;

  Total operator+(const Total& other) const {
    return {sum + other.sum, count + other.count,
            highest > other.highest || other.count == 0 ? highest : other.highest};
  }
};

/// The totals of a rectangle of one level. Each is the sum of four of the level below, in a fixed
/// order, so its bits do not depend on the rectangle.
struct Pyramid::Sums {
  /// `below(x, y)` gives the totals of the cells `from`, whose corner is even, counted from there.
  static Sums above(const Rect& from, const auto& below) {
    Sums sums{halved(from), {}};
    sums.totals.reserve(static_cast<std::size_t>(sums.cells.area()));
    const auto at = [&](std::int64_t x, std::int64_t y) {
      return x < from.width && y < from.height ? below(x, y) : Total{};
    };
    for (std::int64_t y = 0; y < from.height; y += 2) {
      for (std::int64_t x = 0; x < from.width; x += 2)
        sums.totals.push_back((at(x, y) + at(x + 1, y)) + (at(x, y + 1) + at(x + 1, y + 1)));
    }
    return sums;
  }

  [[nodiscard]] const Total& at(std::int64_t x, std::int64_t y) const {
    return totals[static_cast<std::size_t>(y * cells.width + x)];
  }
  [[nodiscard]] Sums next() const {
    return above(cells, [this](std::int64_t x, std::int64_t y) { return at(x, y); });
  }

  Rect cells;
  std::vector<Total> totals;
};

std::vector<Pyramid::Stored> Pyramid::stored_for(const Request& request) {
  constexpr Halo to_interpolate{1, 1};
  std::vector<Stored> levels;
  Rect all = whole(request.raster);
  Rect centre = request.centre;
  for (const Halo halo : request.halos) {
    all = halved(all);
    centre = halved(centre);
    levels.push_back({all.size(), cells_to_read(centre, halo + to_interpolate, all.size(),
                                                request.period > 0 ? all.width : 0)});
  }
  return levels;
}

std::uint64_t Pyramid::bytes_for(const Request& request) {
  std::int64_t cells = 0;
  for (const Stored& level : stored_for(request)) cells += level.cells.area();
  return as_offset(cells) * size_of(request.precision);
}

// The region is made of whole cells of the top level, and so of every level.
Rect Pyramid::region_for(const Request& request) {
  Rect region = request.centre;
  for (const Stored& level : stored_for(request)) region = enclosing(halved(region), level.cells);
  const std::size_t top = request.halos.size();
  region = {region.x << top, region.y << top, region.width << top, region.height << top};
  return intersection(region, whole(request.raster));
}

Pyramid::Pyramid(Request request, std::unique_ptr<ScratchFile> file, JobContext& context)
    : request_(std::move(request)),
      levels_(stored_for(request_)),
      raster_{{region_for(request_).size()}, {{real_type(request_.precision), NAN}}, block_size},
      restored_({region_for(request_), raster_.block}),
      file_(std::move(file)) {
  std::uint64_t end = as_offset(restored_.grid().count()) * sizeof(Total);
  for (Stored& level : levels_)
    level.offset =
        std::exchange(end, end + as_offset(level.cells.area()) * size_of(request_.precision));
  file_->resize(end);
  for (const Journal::Entry& entry : file_->take_entries(restored_.grid().count())) {
    context.check_stop();
    if (checksum_of(entry.block) == entry.checksum) restored_.insert(entry.block);
  }
}

BlockSink::Write Pyramid::encode(const Rect& cells, std::byte* block) {
  const BlockGrid& grid = restored_.grid();
  const Rect own = moved(cells, grid.region().x, grid.region().y);
  Sums sums = with_type(request_.precision, [&]<typename Real>(Real) {
    return Sums::above(
        own, [values = reinterpret_cast<const Real*>(block)](std::int64_t x, std::int64_t y) {
          const Real value = values[y * block_size.width + x];
          return std::isnan(value) ? Total{} : Total{value, 1, value};
        });
  });
  std::uint32_t sum = 0;
  for (std::size_t level = 1;; ++level, sums = sums.next()) {
    sum = store(level, sums, sum);
    if (level == std::min(levels_.size(), block_level)) break;
  }
  const std::int64_t index = grid.index_at({own.x, own.y});
  const std::span total = std::as_bytes(std::span(sums.totals).first(1));
  file_->write(as_offset(index) * sizeof(Total), total);
  file_->record({0, index, 0, checksum(total, sum), {}});
  return [] {};
}

std::uint32_t Pyramid::checksum_of(std::int64_t block) const {
  std::uint32_t sum = 0;
  const auto add = [&](std::uint64_t offset, std::uint64_t count) {
    Buffer bytes(count);
    file_->read(offset, bytes);
    sum = checksum(bytes, sum);
  };
  Rect cells = restored_.grid()[block];
  for (const Stored& level : std::span(levels_).first(std::min(levels_.size(), block_level))) {
    cells = halved(cells);
    const Rect common = intersection(cells, level.cells);
    for (std::int64_t y = common.y; y < common.bottom() && !common.empty(); ++y)
      add(offset_of(level, {common.x, y}), as_offset(common.width) * size_of(request_.precision));
  }
  add(as_offset(block) * sizeof(Total), sizeof(Total));
  return sum;
}

std::vector<Location> Pyramid::finish(int /*threads*/) {
  if (levels_.size() <= block_level) return {};
  const BlockGrid& grid = restored_.grid();
  Sums sums{grid.region(), std::vector<Total>(static_cast<std::size_t>(grid.count()))};
  for (std::size_t level = 0; level < block_level; ++level) sums.cells = halved(sums.cells);
  file_->read(0, std::as_writable_bytes(std::span(sums.totals)));
  for (std::size_t level = block_level + 1; level <= levels_.size(); ++level)
    std::ignore = store(level, sums = sums.next());
  return {};
}

std::uint64_t Pyramid::offset_of(const Stored& level, Point cell) const {
  const std::int64_t before = (cell.y - level.cells.y) * level.cells.width + cell.x - level.cells.x;
  return level.offset + as_offset(before) * size_of(request_.precision);
}

std::uint32_t Pyramid::store(std::size_t level, const Sums& sums, std::uint32_t so_far) const {
  const Stored& to = levels_[level - 1];
  const Rect common = intersection(sums.cells, to.cells);
  with_type(request_.precision, [&]<typename Real>(Real) {
    std::vector<Real> means(static_cast<std::size_t>(common.width));
    const std::span bytes = std::as_bytes(std::span(means));
    for (std::int64_t y = common.y; y < common.bottom(); ++y) {
      const Total* total = &sums.at(common.x - sums.cells.x, y - sums.cells.y);
      std::transform(total, total + common.width, means.begin(), [this](const Total& each) {
        return static_cast<Real>(request_.are_peaks ? each.highest : each.sum / each.count);
      });
      file_->write(offset_of(to, {common.x, y}), bytes);
      so_far = checksum(bytes, so_far);
    }
  });
  return so_far;
}

/// Outside the level a cell is the nearest one, or the one across the globe's seam, so that a point
/// near the edge can be interpolated. A cell that is not stored is missing.
bool Pyramid::read_row(const Stored& from, std::int64_t row, const Rect& wanted,
                       std::byte* into) const {
  const std::int64_t y = std::clamp<std::int64_t>(row, 0, from.level.height - 1);
  bool has_gaps = false;
  with_type(request_.precision, [&]<typename Real>(Real) {
    const std::span values(reinterpret_cast<Real*>(into), static_cast<std::size_t>(wanted.width));
    std::ranges::fill(values, NAN);
    const auto read = [&](const Rect& cells, std::int64_t shift) {
      const Rect common =
          intersection(intersection(cells, from.cells), {wanted.x - shift, y, wanted.width, 1});
      if (common.empty()) return;
      const std::span part = values.subspan(static_cast<std::size_t>(common.x + shift - wanted.x),
                                            static_cast<std::size_t>(common.width));
      file_->read(offset_of(from, {common.x, y}), std::as_writable_bytes(part));
      has_gaps =
          has_gaps || std::ranges::any_of(part, [](Real value) { return std::isnan(value); });
    };
    const std::int64_t width = from.level.width;
    for (const auto& [cells, shift] :
         pieces_of({wanted.x, y, wanted.width, 1}, from.level, request_.period > 0 ? width : 0))
      read(cells, shift);
    if (request_.period > 0) return;
    read({0, y, 1, 1}, -1);
    read({width - 1, y, 1, 1}, 1);
  });
  return has_gaps;
}

void Pyramid::fill(const Rect& frame, std::span<std::byte> table) const {
  const std::vector<TileTable::Area> areas = TileTable{request_.halos}.areas(frame);
  const auto real_bytes = static_cast<std::int64_t>(size_of(request_.precision));
  std::vector<std::array<std::int32_t, 8>> head{{static_cast<std::int32_t>(areas.size())}};
  for (std::size_t i = 0; i < areas.size(); ++i) {
    const auto& [cells, start] = areas[i];
    std::int64_t has_gaps = 0;
    // A kernel reads no row that is further outside than the first.
    const std::int64_t top = std::max<std::int64_t>(cells.y, -1);
    const std::int64_t bottom = std::min(cells.bottom(), levels_[i].level.height + 1);
    for (std::int64_t y = top; y < bottom; ++y) {
      if (read_row(levels_[i], y, cells,
                   table.data() + (start + (y - cells.y) * cells.width) * real_bytes))
        has_gaps = 1;
    }
    with_type(request_.precision, [&, &area = areas[i]]<typename Real>(Real) {
      fill_tops(area, static_cast<int>(i) + 1, {top - area.cells.y, bottom - area.cells.y},
                reinterpret_cast<Real*>(table.data()) + area.start);
    });
    const Halo halo = request_.halos[i];
    const std::array numbers{start,  cells.width, cells.x,  cells.y,
                             halo.x, halo.y,      has_gaps, cells.height};
    std::ranges::transform(numbers, head.emplace_back().begin(),
                           [](std::int64_t number) { return static_cast<std::int32_t>(number); });
  }
  std::memcpy(table.data(), head.data(), head.size() * sizeof head[0]);
}

}  // namespace rasterproc
