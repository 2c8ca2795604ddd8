#include "io/mosaic/window_resampler.hpp"

#include <gdal_vrt.h>
#include <gdalwarper.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/rect.hpp"
#include "io/gdal/georeference.hpp"

namespace rasterproc {
namespace {

GDALResampleAlg algorithm_of(Resampling resampling) {
  constexpr std::array algorithms{GRA_NearestNeighbour, GRA_Bilinear, GRA_Cubic, GRA_Average,
                                  GRA_Mode};
  return algorithms.at(static_cast<std::size_t>(resampling));
}

/// A filter is widened for a target whose cells are larger than the source's.
Halo filter_reach(Resampling resampling, std::array<double, 2> scale) {
  double radius = 0;
  if (resampling == Resampling::bilinear) radius = 1;
  if (resampling == Resampling::cubic) radius = 2;
  const auto along = [&](double factor) {
    return static_cast<int>(std::ceil(radius / std::clamp(factor, 1e-7, 1.0))) + 2;
  };
  return {along(scale[0]), along(scale[1])};
}

}  // namespace

WindowResampler::WindowResampler(const SourcePlane& plane, PixelType type, Resampling resampling,
                                 std::array<double, 2> scale, std::string name)
    : plane_(plane),
      type_(type),
      reach_(filter_reach(resampling, scale)),
      name_(std::move(name)),
      source_(dataset_on({{std::numeric_limits<int>::max(), plane.size().height}})),
      operation_(std::make_unique<GDALWarpOperation>()) {
  const GdalMessages messages;
  GDALAddBand(source_.get(), gdal_type(type), nullptr);
  VRTAddFuncSource(GDALGetRasterBand(source_.get(), 1), supply, this, VRT_NODATA_UNSET);

  const std::unique_ptr<GDALWarpOptions, decltype(&GDALDestroyWarpOptions)> options(
      GDALCreateWarpOptions(), GDALDestroyWarpOptions);
  options->hSrcDS = source_.get();
  options->pfnTransformer = look_up;
  options->pTransformerArg = this;
  options->eResampleAlg = algorithm_of(resampling);
  options->eWorkingDataType = gdal_type(type);
  GDALWarpInitDefaultBandMapping(options.get(), 1);
  GDALWarpInitSrcNoDataReal(options.get(), NAN);
  GDALWarpInitDstNoDataReal(options.get(), NAN);
  // Left to itself, the warper would take the scale from each window's own shape.
  for (const auto& [key, value] : {std::pair("XSCALE", fmt::format("{}", scale[0])),
                                   {"YSCALE", fmt::format("{}", scale[1])},
                                   {"NUM_THREADS", "1"}})
    options->papszWarpOptions = CSLSetNameValue(options->papszWarpOptions, key, value.c_str());
  if (operation_->Initialize(options.get()) != CE_None)
    messages.check(false, ErrorKind::input, "resample", name_);
}

WindowResampler::~WindowResampler() = default;

int WindowResampler::look_up(void* data, int is_to_source, int count, double* x, double* y,
                             double* /*z*/, int* is_placed) {
  const WindowResampler& self = *static_cast<WindowResampler*>(data);
  // GDAL goes the other way only to learn if the window's corners have a place.
  std::fill_n(is_placed, count, is_to_source != 0 ? FALSE : TRUE);
  if (is_to_source == 0 || self.footprints_ == nullptr) return TRUE;
  const Footprints& footprints = *self.footprints_;
  const Rect& cells = self.window_.cells;
  const double fraction = footprints.are_boxes ? 0 : 0.5;
  const double last_x = static_cast<double>(cells.width) - 2 * fraction;
  const double last_y = static_cast<double>(cells.height) - 2 * fraction;
  for (int i = 0; i < count; ++i) {
    const double column = x[i] - fraction;
    const double row = y[i] - fraction;
    if (!(column >= 0 && column <= last_x && row >= 0 && row <= last_y)) continue;
    const Point point{static_cast<std::int64_t>(column), static_cast<std::int64_t>(row)};
    if (static_cast<double>(point.x) != column || static_cast<double>(point.y) != row) continue;
    const Position position = footprints.start(cells.x + point.x, cells.y + point.y);
    if (std::isnan(position[0])) continue;
    x[i] = self.plane_.beside(position[0], self.window_.column) + static_cast<double>(self.shift_);
    y[i] = position[1];
    is_placed[i] = TRUE;
  }
  return TRUE;
}

CPLErr WindowResampler::supply(void* data, int x, int y, int width, int height, void* values) {
  WindowResampler& self = *static_cast<WindowResampler*>(data);
  const Precision precision =
      self.type_ == PixelType::float32 ? Precision::float32 : Precision::float64;
  try {
    (*self.read_)({values, precision, {x - self.shift_, y, width, height}, width});
    return CE_None;
  } catch (...) {
    self.failure_ = std::current_exception();
    return CE_Failure;
  }
}

void WindowResampler::resample(const Footprints& footprints, const SourceWindow& window,
                               const Read& read, const PlaneView& into) {
  footprints_ = &footprints;
  window_ = window;
  read_ = &read;
  // In a window that begins at column 0, GDAL takes a box that is nearly as wide for one that
  // goes the other way round the globe.
  const std::int64_t least = footprints.are_boxes ? 1 : 0;
  const bool is_in_place = window.source.x >= least && window.source.x < plane_.size().width;
  shift_ = is_in_place ? 0 : least - window.source.x;

  const Rect& cells = window.cells;
  const Rect source = moved(window.source, shift_, 0);
  const auto narrow = [](std::int64_t number) { return static_cast<int>(number); };
  with_type(into.precision, [&]<typename Real>(Real) {
    std::vector<Real> values(static_cast<std::size_t>(cells.area()),
                             std::numeric_limits<Real>::quiet_NaN());
    const GdalMessages messages;
    const CPLErr result = operation_->WarpRegionToBuffer(
        0, 0, narrow(cells.width), narrow(cells.height), values.data(), gdal_type(type_),
        narrow(source.x), narrow(source.y), narrow(source.width), narrow(source.height));
    if (failure_) std::rethrow_exception(failure_);
    if (result != CE_None) messages.check(false, ErrorKind::input, "resample", name_);
    auto value = values.begin();
    for (std::int64_t y = cells.y; y < cells.bottom(); ++y) {
      Real* row = into.at<Real>(into.cells.x, into.cells.y + y);
      for (std::int64_t x = cells.x; x < cells.right(); ++x, ++value) {
        if (footprints.is_used[footprints.index_of(x, y)] != 0) row[x] = *value;
      }
    }
  });
}

}  // namespace rasterproc
