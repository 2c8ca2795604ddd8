#include "io/mosaic/warped_source.hpp"

#include <gdal_alg.h>
#include <gdal_vrt.h>
#include <gdalwarper.h>

#include <algorithm>
#include <cmath>

#include "core/pool.hpp"
#include "io/gdal/georeference.hpp"
#include "io/gdal/projection.hpp"
#include "io/mosaic/mosaic_source.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

using Transformer = std::unique_ptr<void, decltype(&GDALDestroyTransformer)>;

/// From the columns and rows of one grid to those of another.
Transformer transformer_between(Grid from, const Grid& to, const std::string& name) {
  const GdalMessages messages;
  if (from.transform && crs_agree(from.crs, to.crs)) from.crs = to.crs;
  Transformer result(
      GDALCreateGenImgProjTransformer2(dataset_on(from).get(), dataset_on(to).get(), nullptr),
      GDALDestroyTransformer);
  if (!result) messages.check(false, ErrorKind::input, "reproject", name);
  return result;
}

GDALResampleAlg algorithm_of(Resampling resampling) {
  constexpr std::array algorithms{GRA_NearestNeighbour, GRA_Bilinear, GRA_Cubic, GRA_Average,
                                  GRA_Mode};
  return algorithms.at(static_cast<std::size_t>(resampling));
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
        scale_(magnification(from_->raster().grid, to, name_)),
        cache_(cache),
        key_(key) {}

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return from_->most_readers(); }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return 0; }  // the cache counts them

  // The whole block is warped whatever is needed, so that the warper's rounding is always the same.
  void read(const Rect& cells, const Rect& /*needed*/, std::byte* block) override {
    std::unique_ptr<Warper> warper = warpers_.take([this] { return make_warper(); });
    GeoTransform transform =
        cropped({cells.size(), raster_.grid.transform}, cells).transform.value();
    GDALSetGenImgProjTransformerDstGeoTransform(warper->transformer.get(), transform.data());
    for (std::size_t band = 0; band < raster_.bands.size(); ++band) {
      const GdalMessages messages;
      warper->band = band;
      const bool is_done = warp(*warper, plane_in(raster_, band, block, cells));
      if (warper->failure) std::rethrow_exception(warper->failure);
      if (!is_done) messages.check(false, ErrorKind::input, "resample", name_);
    }
    warpers_.give_back(std::move(warper));
  }

 private:
  /// One thread's objects of GDAL.
  struct Warper {
    WarpedSource& owner;
    Transformer transformer;
    Dataset source;  ///< Its one band reads the `band` of the owner's `from_`.
    std::size_t band = 0;
    std::exception_ptr failure{};
  };

  [[nodiscard]] GDALDataType type() const { return gdal_type(raster_.bands[0].type); }

  std::unique_ptr<Warper> make_warper() {
    const Grid& from = from_->raster().grid;
    std::unique_ptr<Warper> warper(
        new Warper{*this, transformer_between(from, raster_.grid, name_), dataset_on({from.size})});
    GDALAddBand(warper->source.get(), type(), nullptr);
    VRTAddFuncSource(GDALGetRasterBand(warper->source.get(), 1), supply, warper.get(),
                     VRT_NODATA_UNSET);
    return warper;
  }

  static CPLErr supply(void* data, int x, int y, int width, int height, void* values) {
    Warper& warper = *static_cast<Warper*>(data);
    WarpedSource& self = warper.owner;
    const Precision precision =
        self.type() == GDT_Float32 ? Precision::float32 : Precision::float64;
    const PlaneView plane{values, precision, {x, y, width, height}, width};
    try {
      fill_plane(plane, NAN);
      self.cache_.for_each_block(self.key_, *self.from_, plane.cells,
                                 [&](const Rect& cells, const std::byte* block) {
                                   unpack(self.from_->raster(), warper.band, block, cells, plane);
                                 });
      return CE_None;
    } catch (...) {
      warper.failure = std::current_exception();
      return CE_Failure;
    }
  }

  [[nodiscard]] bool warp(const Warper& warper, const PlaneView& into) const {
    const auto width = static_cast<int>(into.cells.width);
    const auto height = static_cast<int>(into.cells.height);
    fill_plane(into, NAN);
    const Dataset target(
        GDALCreate(GDALGetDriverByName("MEM"), "", width, height, 0, type(), nullptr));
    CPLStringList layout;
    layout.SetNameValue("DATAPOINTER", fmt::format("{}", into.data).c_str());
    layout.SetNameValue(
        "LINEOFFSET", std::to_string(into.pitch_cells * GDALGetDataTypeSizeBytes(type())).c_str());
    GDALAddBand(target.get(), type(), layout.List());

    const std::unique_ptr<GDALWarpOptions, decltype(&GDALDestroyWarpOptions)> options(
        GDALCreateWarpOptions(), GDALDestroyWarpOptions);
    options->hSrcDS = warper.source.get();
    options->hDstDS = target.get();
    options->pfnTransformer = GDALGenImgProjTransform;
    options->pTransformerArg = warper.transformer.get();
    options->eResampleAlg = algorithm_of(resampling_);
    options->eWorkingDataType = type();
    options->dfWarpMemoryLimit = warping_bytes;
    GDALWarpInitDefaultBandMapping(options.get(), 1);
    GDALWarpInitSrcNoDataReal(options.get(), NAN);
    GDALWarpInitDstNoDataReal(options.get(), NAN);
    // Left to itself, the warper would take the scale from each window's own shape.
    for (const auto& [key, value] : {std::pair("XSCALE", fmt::format("{}", scale_[0])),
                                     {"YSCALE", fmt::format("{}", scale_[1])},
                                     {"INIT_DEST", "NO_DATA"},
                                     {"NUM_THREADS", "1"},
                                     {"ERROR_OUT_IF_EMPTY_SOURCE_WINDOW", "FALSE"}})
      options->papszWarpOptions = CSLSetNameValue(options->papszWarpOptions, key, value.c_str());
    GDALWarpOperation operation;
    return operation.Initialize(options.get()) == CE_None &&
           operation.ChunkAndWarpImage(0, 0, width, height) == CE_None;
  }

  std::shared_ptr<BlockSource> from_;
  Raster raster_;
  Resampling resampling_;
  std::string name_;
  std::array<double, 2> scale_;
  PartCache& cache_;
  PartCache::Key key_;
  Pool<std::unique_ptr<Warper>> warpers_;
};

/// The magnification at a cell of the target, if that lies on the source. It is from a step along
/// each of the target's axes, so that turning a grid does not change it.
std::optional<std::array<double, 2>> magnification_at(void* transformer, Position cell,
                                                      Size source) {
  std::array x{cell[0], cell[0] + 1, cell[0]};
  std::array y{cell[1], cell[1], cell[1] + 1};
  std::array<double, 3> z{};
  std::array<int, 3> is_placed{};
  GDALGenImgProjTransform(transformer, TRUE, 3, x.data(), y.data(), z.data(), is_placed.data());
  const bool is_on_source = x[0] >= 0 && y[0] >= 0 && x[0] <= static_cast<double>(source.width) &&
                            y[0] <= static_cast<double>(source.height);
  if (std::ranges::count(is_placed, 0) > 0 || !is_on_source) return std::nullopt;
  // Rounded, so that cells which are just twice as large are not taken for a little more.
  const auto inverse = [](double cells) {
    return static_cast<double>(static_cast<float>(1 / cells));
  };
  return std::array{inverse(std::hypot(x[1] - x[0], x[2] - x[0])),
                    inverse(std::hypot(y[1] - y[0], y[2] - y[0]))};
}

}  // namespace

std::array<double, 2> magnification(const Grid& from, const Grid& to, const std::string& name) {
  const Transformer transformer = transformer_between(from, to, name);
  const GdalMessages ignored;
  const auto middle = [](Size size) {
    return Position{static_cast<double>(size.width) / 2, static_cast<double>(size.height) / 2};
  };
  if (const auto found = magnification_at(transformer.get(), middle(to.size), from.size))
    return *found;
  Position cell = middle(from.size);
  double z = 0;
  int is_placed = 0;
  GDALGenImgProjTransform(transformer.get(), FALSE, 1, cell.data(), &cell[1], &z, &is_placed);
  return magnification_at(transformer.get(), cell, from.size).value_or(std::array{1.0, 1.0});
}

std::unique_ptr<BlockSource> warped_source(std::shared_ptr<BlockSource> from, const Grid& to,
                                           Resampling resampling, const std::string& name,
                                           PartCache& cache, PartCache::Key key) {
  return std::make_unique<WarpedSource>(std::move(from), to, resampling, name, cache, key);
}

}  // namespace rasterproc
