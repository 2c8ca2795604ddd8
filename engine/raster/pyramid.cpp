#include "raster/pyramid.hpp"

#include <cmath>
#include <cstring>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "raster/edges.hpp"

namespace rasterproc {
namespace {

constexpr std::size_t block_level = 9;  // a block is one cell of this level
constexpr std::int64_t pyramid_block_side = 1 << block_level;
constexpr double seconds_between_saves = 10;

/// The cells of the next level that hold some of `cells`, which lie within the raster.
Rect halved(const Rect& cells) {
  return {cells.x / 2, cells.y / 2, divide_up(cells.right(), 2) - cells.x / 2,
          divide_up(cells.bottom(), 2) - cells.y / 2};
}

std::uint64_t as_offset(std::int64_t count) { return static_cast<std::uint64_t>(count); }

}  // namespace

struct Pyramid::Total {
  double sum = 0;
  double count = 0;

  Total operator+(const Total& other) const { return {sum + other.sum, count + other.count}; }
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

Pyramid::Pyramid(Request request, Location path, bool resumes)
    : request_(std::move(request)),
      levels_(stored_for(request_)),
      finished_([this] {
        // The region is made of whole cells of the top level, and so of every level.
        Rect region = request_.centre;
        for (const Stored& level : levels_) region = enclosing(halved(region), level.cells);
        const std::size_t top = levels_.size();
        region = {region.x << top, region.y << top, region.width << top, region.height << top};
        return BlockGrid(intersection(region, whole(request_.raster)),
                         {pyramid_block_side, pyramid_block_side});
      }()),
      raster_{{region().size()},
              {{request_.precision == Precision::float32 ? PixelType::float32 : PixelType::float64,
                NAN}},
              {pyramid_block_side, pyramid_block_side}},
      path_(std::move(path)),
      file_(path_),
      is_written_(static_cast<std::size_t>(finished_.grid().count())) {
  std::uint64_t end = is_written_.size() * (1 + sizeof(Total));
  for (Stored& level : levels_)
    level.offset =
        std::exchange(end, end + as_offset(level.cells.area()) * size_of(request_.precision));
  if (!resumes || file_.size() != end) file_.resize(0);
  file_.resize(end);
  file_.read(0, is_written_);
  for (std::int64_t block = 0; block < std::ssize(is_written_); ++block) {
    if (is_written_[static_cast<std::size_t>(block)] != std::byte{0}) finished_.insert(block);
  }
}

Pyramid::~Pyramid() {
  if (!is_kept_) make_anonymous();
}

void Pyramid::make_anonymous() const {
  std::error_code absent;
  std::filesystem::remove(path_, absent);
}

BlockSink::Write Pyramid::encode(const Rect& cells, std::byte* block) {
  const Rect own = moved(cells, region().x, region().y);
  Sums sums = with_type(request_.precision, [&]<typename Real>(Real) {
    return Sums::above(
        own, [values = reinterpret_cast<const Real*>(block)](std::int64_t x, std::int64_t y) {
          const Real value = values[y * pyramid_block_side + x];
          return std::isnan(value) ? Total{} : Total{value, 1};
        });
  });
  for (std::size_t level = 1;; ++level, sums = sums.next()) {
    store(level, sums);
    if (level == std::min(levels_.size(), block_level)) break;
  }
  const auto index = static_cast<std::size_t>(finished_.grid().touching(own)[0]);
  file_.write(is_written_.size() + index * sizeof(Total),
              std::as_bytes(std::span(sums.totals).first(1)));
  return [this, index] {
    is_written_[index] = std::byte{1};
    if (since_saved_.seconds() > seconds_between_saves) save();
  };
}

void Pyramid::finish() {
  if (levels_.size() <= block_level) return;
  Sums sums{region(), std::vector<Total>(is_written_.size())};
  for (std::size_t level = 0; level < block_level; ++level) sums.cells = halved(sums.cells);
  file_.read(is_written_.size(), std::as_writable_bytes(std::span(sums.totals)));
  for (std::size_t level = block_level + 1; level <= levels_.size(); ++level)
    store(level, sums = sums.next());
}

void Pyramid::store(std::size_t level, const Sums& sums) const {
  const Stored& to = levels_[level - 1];
  const Rect common = intersection(sums.cells, to.cells);
  with_type(request_.precision, [&]<typename Real>(Real) {
    std::vector<Real> means(static_cast<std::size_t>(common.width));
    for (std::int64_t y = common.y; y < common.bottom(); ++y) {
      const Total* total = &sums.at(common.x - sums.cells.x, y - sums.cells.y);
      std::transform(total, total + common.width, means.begin(),
                     [](const Total& each) { return static_cast<Real>(each.sum / each.count); });
      file_.write(to.offset + as_offset((y - to.cells.y) * to.cells.width + common.x - to.cells.x) *
                                  sizeof(Real),
                  std::as_bytes(std::span(means)));
    }
  });
}

// A block is marked only when its cells are on the disk, so the file is right even after a power
// cut.
void Pyramid::save() {
  if (!os::sync(path_)) file_.write(0, is_written_);
  since_saved_ = {};
}

void Pyramid::keep() {
  is_kept_ = true;
  save();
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
      file_.read(
          from.offset + as_offset((y - from.cells.y) * from.cells.width + common.x - from.cells.x) *
                            sizeof(Real),
          std::as_writable_bytes(part));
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
    for (std::int64_t y = std::max<std::int64_t>(cells.y, -1);
         y < std::min(cells.bottom(), levels_[i].level.height + 1); ++y) {
      if (read_row(levels_[i], y, cells,
                   table.data() + (start + (y - cells.y) * cells.width) * real_bytes))
        has_gaps = 1;
    }
    const Halo halo = request_.halos[i];
    const std::array numbers{start, cells.width, cells.x, cells.y, halo.x, halo.y, has_gaps};
    std::ranges::transform(numbers, head.emplace_back().begin(),
                           [](std::int64_t number) { return static_cast<std::int32_t>(number); });
  }
  std::memcpy(table.data(), head.data(), head.size() * sizeof head[0]);
}

}  // namespace rasterproc
