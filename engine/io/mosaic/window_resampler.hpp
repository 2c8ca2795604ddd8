#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/gdal/gdal.hpp"
#include "raster/source_window.hpp"
#include "raster/values.hpp"

class GDALWarpOperation;

namespace rasterproc {

/// Resamples with the arithmetic of GDAL's warper, at positions and from a window that it is given.
/// For one thread at a time.
class WindowResampler {
 public:
  /// Fills a plane with those cells of the SourcePlane.
  using Read = std::function<void(const PlaneView&)>;

  /// `scale` is how many of the target's cells one of the source is wide and high. Messages call
  /// the source `name`.
  WindowResampler(const SourcePlane& plane, PixelType type, Resampling resampling,
                  std::array<double, 2> scale, std::string name);
  WindowResampler(const WindowResampler&) = delete;
  WindowResampler& operator=(const WindowResampler&) = delete;
  ~WindowResampler();

  /// How many cells beyond a footprint it may read.
  [[nodiscard]] Halo reach() const { return reach_; }

  /// Sets the window's used cells in `into`, which has all the cells of the footprints.
  void resample(const Footprints& footprints, const SourceWindow& window, const Read& read,
                const PlaneView& into);

 private:
  static int look_up(void* data, int is_to_source, int count, double* x, double* y, double* z,
                     int* is_placed);
  static CPLErr supply(void* data, int x, int y, int width, int height, void* values);

  const SourcePlane& plane_;
  PixelType type_;
  Halo reach_;
  std::string name_;
  Dataset source_;  ///< Its one band calls supply().
  std::unique_ptr<GDALWarpOperation> operation_;

  // What GDAL's callbacks need of the current call of resample().
  const Footprints* footprints_ = nullptr;
  SourceWindow window_{};
  std::int64_t shift_ = 0;  ///< From a column of the plane to that of `source_`.
  const Read* read_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace rasterproc
