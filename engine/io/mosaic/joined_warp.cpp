#include "io/mosaic/joined_warp.hpp"

#include <algorithm>
#include <cmath>

#include "io/gdal/globe.hpp"
#include "io/mosaic/warped_source.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

/// The most cells by which a raster is continued. It bounds the memory for a block.
constexpr std::int64_t farthest_continuation = 64;

/// Gives each missing cell of a line that is within `reach` of a valid one the value of the line
/// through that and a cell as far behind it. The line's cells are `step` apart in memory.
void continue_line(double* cells, std::int64_t count, std::int64_t step, std::int64_t reach) {
  std::vector<double> given(static_cast<std::size_t>(count));
  for (std::int64_t i = 0; i < count; ++i) given[static_cast<std::size_t>(i)] = cells[i * step];
  const auto at = [&](std::int64_t i) {
    return i < 0 || i >= count ? std::nan("") : given[static_cast<std::size_t>(i)];
  };
  for (std::int64_t edge = 0; edge < count; ++edge) {
    if (std::isnan(at(edge))) continue;
    for (const std::int64_t way : {-1, 1}) {
      if (!std::isnan(at(edge + way)) || std::isnan(at(edge - way))) continue;
      std::int64_t behind = 0;
      for (std::int64_t ahead = 1; ahead <= reach; ++ahead) {
        const std::int64_t cell = edge + way * ahead;
        // The far half of a gap is continued from its other side.
        if (cell < 0 || cell >= count || !std::isnan(at(cell)) ||
            !std::isnan(at(cell + way * (ahead - 1))))
          break;
        if (!std::isnan(at(edge - way * (behind + 1)))) ++behind;
        const double rise = (at(edge) - at(edge - way * behind)) / static_cast<double>(behind);
        cells[cell * step] = at(edge) + rise * static_cast<double>(ahead);
      }
    }
  }
}

/// A raster that is continued by `reach` cells past its valid ones, and is as much larger all
/// round.
class ContinuedSource final : public BlockSource {
 public:
  ContinuedSource(std::shared_ptr<BlockSource> from, std::int64_t reach, PartCache& cache,
                  PartCache::Key key)
      : from_(std::move(from)),
        raster_{
            cropped(from_->raster().grid, grown(whole(from_->raster().grid.size), {reach, reach})),
            from_->raster().bands, warped_block},
        reach_(reach),
        cache_(cache),
        key_(key) {}

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return from_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }
  [[nodiscard]] bool is_empty(const Rect& cells) const override {
    return from_->is_empty(surroundings(cells));
  }

  void read(const Rect& cells, const Rect& /*needed*/, std::byte* block) override {
    const Rect around = surroundings(cells);
    const Rect own = moved(cells, -reach_, -reach_);
    std::vector<double> values(static_cast<std::size_t>(around.area()));
    const PlaneView plane{values.data(), Precision::float64, around, around.width};
    const Raster as_block{{around.size()}, {Band{PixelType::float64}}, around.size()};
    for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
      cache_.read_plane(key_, *from_, band, plane);
      for (std::int64_t y = around.y; y < around.bottom(); ++y)
        continue_line(plane.at<double>(around.x, y), around.width, 1, reach_);
      for (std::int64_t x = own.x; x < own.right(); ++x)
        continue_line(plane.at<double>(x, around.y), around.height, around.width, reach_);
      unpack(as_block, 0, reinterpret_cast<const std::byte*>(values.data()), around,
             plane_in(raster_, band, block, own));
    }
  }

 private:
  /// The cells of `from_` on which those of this raster depend.
  [[nodiscard]] Rect surroundings(const Rect& cells) const {
    return grown(moved(cells, -reach_, -reach_), {2 * reach_, 2 * reach_});
  }

  std::shared_ptr<BlockSource> from_;
  Raster raster_;
  std::int64_t reach_;
  PartCache& cache_;
  PartCache::Key key_;
};

/// The cells of one source where another, of the same layout of reals, is valid.
class TrimmedSource final : public BlockSource {
 public:
  TrimmedSource(std::unique_ptr<BlockSource> values, std::unique_ptr<BlockSource> footprint)
      : values_(std::move(values)), footprint_(std::move(footprint)) {}

  [[nodiscard]] const Raster& raster() const override { return values_->raster(); }
  [[nodiscard]] int most_readers() const override { return values_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    std::vector<std::byte> footprint(raster().block_bytes());
    values_->read(cells, needed, block);
    footprint_->read(cells, needed, footprint.data());
    for (std::size_t band = 0; band < raster().bands.size(); ++band) {
      const PlaneView values = plane_in(raster(), band, block, cells);
      const PlaneView valid = plane_in(raster(), band, footprint.data(), cells);
      with_type(values.precision, [&]<typename Real>(Real) {
        for (std::int64_t y = needed.y; y < needed.bottom(); ++y) {
          const Real* kept = valid.at<Real>(needed.x, y);
          Real* row = values.at<Real>(needed.x, y);
          std::transform(kept, kept + needed.width, row, row,
                         [](Real mark, Real value) { return std::isnan(mark) ? mark : value; });
        }
      });
    }
  }

 private:
  std::unique_ptr<BlockSource> values_;
  std::unique_ptr<BlockSource> footprint_;
};

}  // namespace

PartCache::Open joined_warp(const std::shared_ptr<BlockSource>& from, const Grid& to,
                            Resampling resampling, const std::string& name, PartCache& cache,
                            const NewKey& new_key) {
  const Grid& own = from->raster().grid;
  const PartCache::Key key = new_key(from->raster());
  const bool interpolates = resampling == Resampling::bilinear || resampling == Resampling::cubic;
  if (!interpolates || columns_round_the_globe(own) > 0)
    return [=, &cache] { return warped_source(from, to, resampling, name, cache, key); };

  const double radius = (resampling == Resampling::cubic ? 2 : 1) /
                        std::min(1.0, std::ranges::min(magnification(own, to, name)));
  const auto continued = std::make_shared<ContinuedSource>(
      from, std::llround(std::min<double>(std::ceil(radius) + 1, farthest_continuation)), cache,
      key);
  const PartCache::Key continued_key = new_key(continued->raster());
  return [=, &cache] {
    return std::make_shared<TrimmedSource>(
        warped_source(continued, to, resampling, name, cache, continued_key),
        warped_source(from, to, Resampling::nearest, name, cache, key));
  };
}

std::uint64_t joining_bytes(std::size_t bands) {
  const Rect read =
      grown(whole(warped_block), {2 * farthest_continuation, 2 * farthest_continuation});
  return sizeof(double) * (static_cast<std::uint64_t>(read.area()) +
                           2 * bands * static_cast<std::uint64_t>(warped_block.area()));
}

}  // namespace rasterproc
