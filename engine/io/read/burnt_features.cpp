#include "io/read/burnt_features.hpp"

#include <algorithm>
#include <limits>

#include "core/bytes.hpp"
#include "core/pixel_type.hpp"
#include "shapes/burning.hpp"

namespace rasterproc {
namespace {

/// The narrowest band that holds a field's values, and has room for missing cells.
Band band_for_values(const std::deque<double>& values) {
  const auto all_fit = [&](const auto& fits) {
    return std::ranges::all_of(values,
                               [&](double value) { return std::isnan(value) || fits(value); });
  };
  for (const auto& [type, nodata] :
       {std::pair(PixelType::int16, -0x1p15), {PixelType::int32, -0x1p31}}) {
    if (all_fit([most = -nodata](double value) {
          return value == std::round(value) && std::abs(value) < most;
        }))
      return {type, nodata};
  }
  const bool are_floats = all_fit(
      [](double value) { return std::abs(value) < 1e38 && static_cast<float>(value) == value; });
  return {are_floats ? PixelType::float32 : PixelType::float64, std::nan("")};
}

class BurntSource final : public BlockSource {
 public:
  BurntSource(Features& features, const Grid& grid, const Location& folder, JobContext& context)
      : index_(whole(grid.size), folder),
        rule_(features.name().is_all_touched ? Burning::touched : Burning::as_gdal) {
    const std::string& field = features.name().field;
    features.place(grid, {}, context, [&](const Features::Placed& placed) {
      index_.add(placed.number, placed.shape);
      if (!field.empty()) values_.push_back(placed.field);
    });
    index_.finish();
    Band band = field.empty() ? Band{.type = PixelType::uint8, .kind = ValueKind::classes}
                              : band_for_values(values_);
    band.description = field;
    raster_ = {grid, {band}, intersection({0, 0, 512, 512}, whole(grid.size)).size()};
  }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return std::numeric_limits<int>::max(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return mib; }
  [[nodiscard]] std::uint64_t held_bytes() const override {
    return index_.bytes() + values_.size() * sizeof(double);
  }

  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    const Band& band = raster_.bands[0];
    const double background = band.nodata ? as_double(*band.nodata) : 0;
    with_type(band.type, [&]<typename Stored>(Stored) {
      auto* values = reinterpret_cast<Stored*>(block);
      std::fill_n(values, raster_.block.area(), static_cast<Stored>(background));
      index_.find(needed, [&](ShapeIndex::Parts parts) {
        const double own = values_.empty() ? 1 : values_[parts[0]->shape];
        const RunVisitor fill =
            [&, value = static_cast<Stored>(std::isnan(own) ? background : own)](const Rect& run) {
              std::fill_n(values + (run.y - cells.y) * raster_.block.width + run.x - cells.x,
                          run.width, value);
            };
        for (const ShapeIndex::Part* part : parts) burn(index_, *part, needed, rule_, fill);
      });
    });
  }

 private:
  ShapeIndex index_;
  Burning rule_;
  std::deque<double> values_;  ///< Each feature's, if a field is burnt.
  Raster raster_;
};

}  // namespace

bool is_only_features(const std::string& name) {
  try {
    return !Location(name).is_stream() && names_features(name, {});
  } catch (const Error&) {
    return false;  // what has been said of it as a raster stands
  }
}

OpenedInput open_features(const Input& input, const NamedFeatures& tables) {
  const std::string name = input.name();
  if (input.band > 1)
    fail(ErrorKind::usage,
         "{} holds features, which have no bands; for an attribute, add '|field=NAME'", name);
  const auto features = std::make_shared<Features>(name, tables);
  return {.name = name,
          .raster = {{.size = {}, .crs = features->layout().crs}, {Band{}}, {}},
          .is_path = !tables.contains(features->name().path),
          .files = DatasetFiles(features->files(), true),
          .features = features};
}

void burn_on_grid(OpenedInput& input, const Grid& grid, const Location& folder,
                  JobContext& context) {
  input.origin = input.source =
      std::make_shared<BurntSource>(*input.features, grid, folder, context);
  input.raster = input.source->raster();
}

}  // namespace rasterproc
