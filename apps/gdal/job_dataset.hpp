#pragma once

#include <gdal_priv.h>

#include <memory>
#include <optional>
#include <vector>

#include "rasterproc/prepared.hpp"

namespace rasterproc::gdal {

/// A prepared job, or one of its overviews, as a dataset of GDAL.
class JobDataset final : public GDALDataset {
 public:
  explicit JobDataset(PreparedJob job, int overview = 0);
  ~JobDataset() override;

#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 12, 0)
  CPLErr GetGeoTransform(GDALGeoTransform& transform) const override;
#else
  CPLErr GetGeoTransform(double* transform) override;
#endif
  [[nodiscard]] const OGRSpatialReference* GetSpatialRef() const override;

  /// The cells of a band in a window. The job computes all bands at once, so they are kept until
  /// the last has been taken. Bands count from 1, and a mask comes after them. Reports a failure to
  /// GDAL, and then gives nothing.
  std::optional<std::vector<std::byte>> take(int band, const Rect& window);

  void offer_overviews();

  [[nodiscard]] GDALRasterBand* mask() const { return mask_.get(); }
  [[nodiscard]] const std::vector<std::unique_ptr<JobDataset>>& overviews() const {
    return overviews_;
  }

  /// Reports the job's new warnings to GDAL.
  void pass_on_warnings() const;

 private:
  void compute(const Rect& window);

  PreparedJob job_;
  int overview_;
  RasterInfo info_;
  OGRSpatialReference crs_;
  std::unique_ptr<GDALRasterBand> mask_;
  std::vector<std::unique_ptr<JobDataset>> overviews_;
  Rect window_;
  std::vector<std::vector<std::byte>> computed_;  ///< For each band. One that is taken is empty.
};

}  // namespace rasterproc::gdal
