#include "io/mosaic/warped_source.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/pool.hpp"
#include "io/gdal/transformer.hpp"
#include "io/mosaic/mosaic_source.hpp"
#include "raster/values.hpp"
#include "resample/outlines.hpp"
#include "resample/resampler.hpp"

namespace rasterproc {
namespace {

using Magnification = std::array<double, 2>;

SourcePlane plane_of_source(Grid from, const Grid& to) {
  if (from.crs.wkt.empty()) from.crs = to.crs;
  return {from, turn_along_x(from.crs)};
}

/// Takes the columns and rows of a target to the plane of its source. For one thread at a time.
struct WayToSource {
  void operator()(std::span<Position> positions) const {
    for (Position& position : positions)
      position[0] = std::clamp(position[0], columns[0], columns[1]);
    std::vector<Position> asked;
    if (most_astray) asked.assign(positions.begin(), positions.end());
    transformer.to_source(positions);
    std::vector<Position> back(positions.begin(), positions.begin() + std::ssize(asked));
    transformer.to_target(back);
    for (std::size_t i = 0; i < back.size(); ++i) {
      if (std::hypot(back[i][0] - asked[i][0], back[i][1] - asked[i][1]) > most_astray)
        positions[i] = {NAN, NAN};
    }
    for (Position& position : positions) position[0] = plane.on_plane(position[0]);
  }

  GridTransformer transformer;
  const SourcePlane& plane;
  bool may_jump = false;  ///< See Lattice::may_jump.
  /// Beyond the outline of a map such as the sinusoidal, PROJ gives a place from the map's other
  /// side. So a place is dropped unless it leads back to within this many of the target's cells.
  std::optional<double> most_astray{};
  Position columns{-HUGE_VAL, HUGE_VAL};  ///< The target's columns are clamped to this range.
};

/// See WayToSource::most_astray. A map that repeats along x has no outline, and needs no such test.
std::optional<double> most_cells_astray(const Grid& from, const Grid& to) {
  if (!from.transform || !is_reprojected(from, to) || turn_along_x(to.crs)) return std::nullopt;
  constexpr double metres = 50'000;  // more than any rough inverse or change of datum is out by
  const GeoTransform& t = to.transform.value();
  return metres / to.crs.unit / std::min(std::hypot(t[1], t[4]), std::hypot(t[2], t[5]));
}

/// The columns in the middle of a grid that make one turn of the globe, if it is wider than that.
Position columns_of_one_turn(const Grid& grid) {
  const auto width = static_cast<double>(grid.size.width);
  const double turn =
      turn_along_x(grid.crs).value_or(HUGE_VAL) / std::abs(grid.transform.value()[1]);
  if (width < turn + 1e-6) return {-HUGE_VAL, HUGE_VAL};
  return {(width - turn) / 2, (width + turn) / 2};
}

/// The magnification at a cell of the target, if that lies on the source. It is from a step along
/// each of the target's axes, so that turning a grid does not change it.
std::optional<Magnification> magnification_at(const WayToSource& way, Position cell) {
  std::array at{cell, Position{cell[0] + 1, cell[1]}, Position{cell[0], cell[1] + 1}};
  way(at);
  if (!way.plane.holds(at[0]) || std::isnan(at[1][0] + at[2][0])) return std::nullopt;
  if (way.may_jump) {
    for (Position& position : at) position[0] = way.plane.beside(position[0], at[0][0]);
  }
  // Rounded, so that cells which are just twice as large are not taken for a little more.
  const auto along = [&](std::size_t axis) {
    const double cells = std::hypot(at[1][axis] - at[0][axis], at[2][axis] - at[0][axis]);
    return static_cast<double>(static_cast<float>(1 / cells));
  };
  return Magnification{along(0), along(1)};
}

/// The median over those of some evenly spread cells of the target that lie on the source.
std::optional<Magnification> median_magnification(const WayToSource& way, Size target) {
  constexpr int count = 8;
  std::vector<Magnification> found;
  for (int row = 0; row < count; ++row) {
    for (int column = 0; column < count; ++column) {
      const Position cell{(column + 0.5) / count * static_cast<double>(target.width),
                          (row + 0.5) / count * static_cast<double>(target.height)};
      if (const auto own = magnification_at(way, cell)) found.push_back(*own);
    }
  }
  if (found.empty()) return std::nullopt;
  const auto along = [&](std::size_t axis) {
    std::ranges::sort(found, {}, [axis](const Magnification& each) { return each[axis]; });
    return found[found.size() / 2][axis];
  };
  return Magnification{along(0), along(1)};
}

Magnification usual_magnification(const WayToSource& way, Size target) {
  const auto middle_of = [](Size size) {
    return Position{static_cast<double>(size.width) / 2, static_cast<double>(size.height) / 2};
  };
  std::optional<Magnification> middle = magnification_at(way, middle_of(target));
  if (!middle) {
    std::array<Position, 1> cell{middle_of(way.plane.size())};
    way.transformer.to_target(cell);
    if (!std::isnan(cell[0][0])) middle = magnification_at(way, cell[0]);
  }
  const std::optional<Magnification> median = median_magnification(way, target);
  if (!middle || !median) return middle.value_or(median.value_or(Magnification{1, 1}));
  // At a pole one cell spans all longitudes, and a filter that wide would blur the whole map.
  const bool is_odd = 3 * (*middle)[0] < (*median)[0] || 3 * (*middle)[1] < (*median)[1];
  return is_odd ? *median : *middle;
}

class WarpedSource final : public BlockSource {
 public:
  WarpedSource(std::shared_ptr<BlockSource> from, const Grid& to, Resampling resampling,
               std::string name, PartCache& cache, PartCache::Key key)
      : from_(std::move(from)),
        raster_{to, real_bands(from_->raster().bands),
                intersection(whole(warped_block), whole(to.size)).size()},
        resampling_(resampling),
        name_(std::move(name)),
        plane_(plane_of_source(from_->raster().grid, to)),
        is_reprojected_(is_reprojected(from_->raster().grid, to)),
        most_astray_(most_cells_astray(from_->raster().grid, to)),
        columns_(resampling == Resampling::sum ? columns_of_one_turn(to)
                                               : Position{-HUGE_VAL, HUGE_VAL}),
        scale_(usual_magnification(make_way(), to.size)),
        cache_(cache),
        key_(key) {}

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return from_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }  // the cache counts them

  // The lattices are those of the whole block, whatever is needed of it.
  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    for (std::size_t band = 0; band < raster_.bands.size(); ++band)
      fill_plane(plane_in(raster_, band, block, cells).only(needed), NAN);
    std::unique_ptr<WayToSource> way =
        ways_.take([this] { return std::make_unique<WayToSource>(make_way()); });
    way->transformer.move_target(
        cropped({cells.size(), raster_.grid.transform}, cells).transform.value());
    const auto [left, top] = std::pair(static_cast<double>(cells.x), static_cast<double>(cells.y));
    way->columns = {columns_[0] - left, columns_[1] - left};
    const Position origin = cell_position(raster_.grid.transform.value(), {0, 0});
    const ToLimb to_limb{std::cref(*way), {origin[0] - left, origin[1] - top}, !most_astray_};
    const ToSource to_source = resampling_ == Resampling::sum ? to_limb : to_limb.exact;
    const bool has_corners = takes_outlines(resampling_);
    const double usual_cells = 4 * std::hypot(1 / scale_[0], 1 / scale_[1]) + 2;
    for (Lattice& lattice :
         lattices_of(whole(cells.size()), has_corners, is_reprojected_, plane_, to_source)) {
      if (intersection(moved(lattice.cells, cells.x, cells.y), needed).empty()) continue;
      if (resampling_ == Resampling::sum) {
        for (const Quadrangles& parts : split_bent_cells(lattice, usual_cells, plane_, to_limb))
          add_sums(parts, moved(lattice.cells, cells.x, cells.y), cells, needed, block);
      } else if (has_corners) {
        if (const auto centres = take_broken_cells(lattice, usual_cells, plane_, to_source))
          resample(*centres, Resampling::nearest, cells, block);
      }
      resample(lattice, resampling_, cells, block);
    }
    ways_.give_back(std::move(way));
  }

 private:
  [[nodiscard]] WayToSource make_way() const {
    return {{from_->raster().grid, raster_.grid, name_}, plane_, is_reprojected_, most_astray_};
  }

  void resample(const Lattice& lattice, Resampling method, const Rect& cells, std::byte* block) {
    for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
      cache_.resampler.resample(
          {plane_, lattice, method, scale_, [&](const PlaneView& into) { read_source(band, into); },
           plane_in(raster_, band, block, cells).only(moved(lattice.cells, cells.x, cells.y))});
    }
  }

  /// Adds the sum of each part to its cell, which is counted from the first of `owners`.
  void add_sums(const Quadrangles& parts, const Rect& owners, const Rect& cells, const Rect& needed,
                std::byte* block) {
    const Rect& row = parts.corners.cells;
    for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
      const PlaneView into = plane_in(raster_, band, block, cells);
      with_type(into.precision, [&]<typename Real>(Real) {
        std::vector<Real> sums(static_cast<std::size_t>(row.width), NAN);
        cache_.resampler.resample({plane_,
                                   parts.corners,
                                   Resampling::sum,
                                   scale_,
                                   [&](const PlaneView& window) { read_source(band, window); },
                                   {sums.data(), into.precision, row, row.width}});
        std::map<Real*, double> totals;
        for (std::size_t i = 0; i < parts.roles.size(); ++i) {
          const auto [cell, sign] = parts.roles[i];
          const Rect own{owners.x + cell.x, owners.y + cell.y, 1, 1};
          if (!std::isnan(sums[2 * i]) && !intersection(own, needed).empty())
            totals[into.at<Real>(own.x, own.y)] += sign * double{sums[2 * i]};
        }
        for (const auto& [cell, total] : totals)
          *cell = static_cast<Real>(total + (std::isnan(*cell) ? 0 : *cell));
      });
    }
  }

  void read_source(std::size_t band, const PlaneView& window) {
    fill_plane(window, NAN);
    plane_.for_each_part(window.cells, [&](const Rect& part, std::int64_t shift) {
      PlaneView into = window.only(moved(part, shift, 0));
      into.cells = part;
      cache_.for_each_block(key_, *from_, part, [&](const Rect& cells, const std::byte* block) {
        unpack(from_->raster(), band, block, cells, into);
      });
    });
  }

  std::shared_ptr<BlockSource> from_;
  Raster raster_;
  Resampling resampling_;
  std::string name_;
  SourcePlane plane_;
  bool is_reprojected_;
  std::optional<double> most_astray_;
  Position columns_;  ///< A sum takes nothing beyond them, or it would count that ground twice.
  Magnification scale_;
  PartCache& cache_;
  PartCache::Key key_;
  Pool<std::unique_ptr<WayToSource>> ways_;
};

}  // namespace

std::array<double, 2> magnification(const Grid& from, const Grid& to, const std::string& name) {
  const SourcePlane plane = plane_of_source(from, to);
  return usual_magnification({{from, to, name}, plane, is_reprojected(from, to)}, to.size);
}

std::unique_ptr<BlockSource> warped_source(std::shared_ptr<BlockSource> from, const Grid& to,
                                           Resampling resampling, const std::string& name,
                                           PartCache& cache, PartCache::Key key) {
  return std::make_unique<WarpedSource>(std::move(from), to, resampling, name, cache, key);
}

}  // namespace rasterproc
