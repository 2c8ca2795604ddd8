#include "io/mosaic/warped_source.hpp"

#include <algorithm>
#include <cmath>

#include "core/pool.hpp"
#include "io/gdal/transformer.hpp"
#include "io/mosaic/mosaic_source.hpp"
#include "io/mosaic/window_resampler.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

using Magnification = std::array<double, 2>;

/// The cells whose footprints are held at once. Those and their values take under 3 MiB.
constexpr Size warped_patch{256, 256};
constexpr std::uint64_t source_window_bytes = warping_bytes - 3 * mib;

SourcePlane plane_of_source(Grid from, const Grid& to) {
  if (from.crs.wkt.empty()) from.crs = to.crs;
  return {from, turn_along_x(from.crs)};
}

/// Takes the columns and rows of a target to the plane of its source. For one thread at a time.
struct WayToSource {
  void operator()(std::span<Position> positions) const {
    transformer.to_source(positions);
    for (Position& position : positions) position[0] = plane.on_plane(position[0]);
  }

  GridTransformer transformer;
  const SourcePlane& plane;
  bool may_jump = false;  ///< See Footprints::may_jump.
};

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
        scale_(usual_magnification(make_way(), to.size)),
        cache_(cache),
        key_(key) {}

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return from_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }  // the cache counts them

  // The whole block is warped whatever is needed, so that the warper's rounding is always the same.
  void read(const Rect& cells, const Rect& /*needed*/, std::byte* block) override {
    std::unique_ptr<Warper> warper = warpers_.take([this] { return make_warper(); });
    warper->way.transformer.move_target(
        cropped({cells.size(), raster_.grid.transform}, cells).transform.value());
    const BlockGrid patches(whole(cells.size()), warped_patch);
    for (std::int64_t index = 0; index < patches.count(); ++index) {
      const Rect patch = patches[index];
      std::vector<PlaneView> planes;
      for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
        planes.push_back(
            plane_in(raster_, band, block, cells).only(moved(patch, cells.x, cells.y)));
        fill_plane(planes.back(), NAN);
      }
      warp(*warper, patch, planes);
    }
    warpers_.give_back(std::move(warper));
  }

 private:
  /// One thread's objects of GDAL.
  struct Warper {
    WayToSource way;
    WindowResampler resampler;
    WindowResampler nearest;  ///< For the cells whose boxes are broken.
  };

  [[nodiscard]] WayToSource make_way() const {
    return {{from_->raster().grid, raster_.grid, name_}, plane_, is_reprojected_};
  }

  [[nodiscard]] std::unique_ptr<Warper> make_warper() const {
    const PixelType type = raster_.bands[0].type;
    // NOLINTNEXTLINE(modernize-make-unique): its members cannot be moved
    return std::unique_ptr<Warper>(new Warper{make_way(),
                                              {plane_, type, resampling_, scale_, name_},
                                              {plane_, type, Resampling::nearest, scale_, name_}});
  }

  /// Resamples a patch of the block that the warper's target has been moved to.
  void warp(Warper& warper, const Rect& patch, const std::vector<PlaneView>& planes) {
    const ToSource to_source = std::cref(warper.way);
    const bool are_boxes = resampling_ == Resampling::average || resampling_ == Resampling::mode;
    Footprints footprints = footprints_of(patch, are_boxes, is_reprojected_, plane_, to_source);
    if (are_boxes && is_reprojected_) {
      const double usual_cells = 4 * std::hypot(1 / scale_[0], 1 / scale_[1]) + 2;
      if (const auto centres = take_broken_boxes(footprints, patch, usual_cells, plane_, to_source))
        resample(warper.nearest, *centres, planes);
    }
    resample(warper.resampler, footprints, planes);
  }

  void resample(WindowResampler& resampler, const Footprints& footprints,
                const std::vector<PlaneView>& planes) {
    // A cell of the window has a value, and a bit in each of GDAL's masks.
    const std::uint64_t cell_bits = (planes[0].precision == Precision::float32 ? 32 : 64) + 2;
    const auto most_cells = static_cast<std::int64_t>(source_window_bytes * 8 / cell_bits);
    for (const SourceWindow& window :
         source_windows(footprints, plane_, resampler.reach(), most_cells)) {
      for (std::size_t band = 0; band < planes.size(); ++band) {
        resampler.resample(
            footprints, window, [&](const PlaneView& into) { read_source(band, into); },
            planes[band]);
      }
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
  Magnification scale_;
  PartCache& cache_;
  PartCache::Key key_;
  Pool<std::unique_ptr<Warper>> warpers_;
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
