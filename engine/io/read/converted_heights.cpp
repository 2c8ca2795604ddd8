#include "io/read/converted_heights.hpp"

#include <algorithm>
#include <cmath>

#include "core/pixel_type.hpp"
#include "core/pool.hpp"
#include "core/text.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/heights.hpp"
#include "io/mosaic/mosaic_source.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

/// A height becomes `value * factor - zero level * level_factor`: see DatumShift::zero_levels.
struct HeightConversion {
  std::vector<std::optional<double>> factors{};  ///< For each band, if it holds heights.
  double level_factor = 0;                       ///< 0 if both have the same datum.
  Crs from{};
};

/// The metres in a unit of a band's values, if they are heights.
std::optional<double> metres_per_height(const Band& band, const HeightSystem& system) {
  if (band.kind != ValueKind::quantity ||
      std::ranges::count(picture_channels, band.colour_meaning) > 0)
    return std::nullopt;
  if (trimmed(band.unit).empty() || band.unit == system.unit) return system.unit_metres;
  return metres_per_unit(band.unit);
}

class ConvertedHeights final : public BlockSource {
 public:
  ConvertedHeights(std::shared_ptr<BlockSource> source, const Grid& grid,
                   HeightConversion conversion, std::string name)
      : source_(std::move(source)),
        raster_(source_->raster()),
        conversion_(std::move(conversion)),
        name_(std::move(name)) {
    raster_.grid = grid;
    raster_.bands = real_bands(raster_.bands);
    if (conversion_.level_factor != 0) shifts_.give_back(take_shift());  // refuses before any work
  }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return source_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override {
    return source_->codec_bytes() + source_->raster().block_bytes();
  }
  [[nodiscard]] bool is_empty(const Rect& cells) const override { return source_->is_empty(cells); }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    std::vector<std::byte> stored(source_->raster().block_bytes());
    source_->read(cells, needed, stored.data());
    std::vector<PlaneView> planes;
    for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
      planes.push_back(plane_in(raster_, band, block, cells).only(needed));
      unpack(source_->raster(), band, stored.data(), cells, planes.back());
    }
    std::unique_ptr<DatumShift> shift = conversion_.level_factor != 0 ? take_shift() : nullptr;
    constexpr std::int64_t batch = 1024;
    for (std::int64_t y = needed.y; y < needed.bottom(); ++y) {
      for (std::int64_t x = needed.x; x < needed.right(); x += batch)
        convert({x, y, std::min(batch, needed.right() - x), 1}, shift.get(), planes);
    }
    if (shift) shifts_.give_back(std::move(shift));
  }

 private:
  std::unique_ptr<DatumShift> take_shift() {
    return shifts_.take(
        [this] { return std::make_unique<DatumShift>(conversion_.from, raster_.grid.crs, name_); });
  }

  void convert(const Rect& row, const DatumShift* shift,
               const std::vector<PlaneView>& planes) const {
    std::vector<Position> places;
    std::vector<double> levels(static_cast<std::size_t>(row.width));
    if (shift != nullptr) {
      for (std::int64_t x = row.x; x < row.right(); ++x) {
        places.push_back(map_position(raster_.grid.transform.value(), static_cast<double>(x) + 0.5,
                                      static_cast<double>(row.y) + 0.5));
      }
      levels = shift->zero_levels(places);
    }
    for (std::size_t band = 0; band < planes.size(); ++band) {
      const std::optional<double> factor = conversion_.factors[band];
      if (!factor) continue;
      with_type(planes[band].precision, [&]<typename Real>(Real) {
        Real* values = planes[band].at<Real>(row.x, row.y);
        for (std::size_t i = 0; i < levels.size(); ++i) {
          if (std::isnan(values[i])) continue;
          if (shift != nullptr && std::isnan(levels[i])) shift->refuse(places[i]);
          values[i] = static_cast<Real>(values[i] * *factor - levels[i] * conversion_.level_factor);
        }
      });
    }
  }

  std::shared_ptr<BlockSource> source_;
  Raster raster_;
  HeightConversion conversion_;
  std::string name_;
  Pool<std::unique_ptr<DatumShift>> shifts_;
};

/// A mosaic is converted as one, so those of its files that name a vertical CRS must agree.
void check_one_height_system(const OpenedInput& input, const Crs& first) {
  if (!input.set) return;
  const std::optional<HeightSystem> heights = height_system_of(first);
  for (const Crs& other : input.set->systems()) {
    const std::optional<HeightSystem> own = height_system_of(other);
    if (!own || own == heights) continue;
    fail(ErrorKind::input,
         "the files of {} have their heights in {}, so they make no mosaic; bring each kind to one "
         "CRS first, with `--dst-crs`",
         input.name, contrast(first, other));
  }
}

}  // namespace

void convert_heights(OpenedInput& input, const Raster& own, const Grid& grid) {
  const Crs& crs = own.grid.crs;
  if (crs.wkt == grid.crs.wkt && !input.set) return;
  const std::optional<HeightSystem> to = height_system_of(grid.crs);
  if (!to) return;
  check_one_height_system(input, crs);
  const std::optional<HeightSystem> from = height_system_of(crs);
  if (!from || crs.wkt == grid.crs.wkt) return;

  const double per_metre = (from->is_depth == to->is_depth ? 1 : -1) / to->unit_metres;
  const bool is_shifted = !from->datum.empty() && !to->datum.empty() && from->datum != to->datum;
  HeightConversion conversion{.level_factor = is_shifted ? from->unit_metres * per_metre : 0,
                              .from = crs};
  for (std::size_t i = 0; i < own.bands.size(); ++i) {
    std::optional<double>& factor = conversion.factors.emplace_back();
    const std::optional<double> metres = metres_per_height(own.bands[i], *from);
    if (!metres) continue;
    Band& band = input.raster.bands[i];
    band.unit = to->unit;
    if (!is_shifted && *metres == to->unit_metres && per_metre > 0) continue;
    factor = *metres * per_metre;
    band.type = fits_float(band.type) ? PixelType::float32 : PixelType::float64;
    band.scale = 1;
    band.offset = 0;
  }
  if (std::ranges::none_of(conversion.factors, [](const auto& each) { return each.has_value(); }))
    return;
  if (is_shifted && !grid.transform) {
    fail(ErrorKind::input,
         "{} has no geotransform, so its heights cannot be converted between {}; give `--dst-crs`",
         input.name, contrast(crs, grid.crs));
  }
  input.converted = [grid, conversion, name = input.name](std::shared_ptr<BlockSource> source) {
    return std::make_shared<ConvertedHeights>(std::move(source), grid, conversion, name);
  };
  input.source = input.converted(input.source);
  input.raster.grid.crs = grid.crs;
}

}  // namespace rasterproc
