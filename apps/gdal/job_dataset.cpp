#include "job_dataset.hpp"

#include <utility>

#include "job_band.hpp"
#include "rasterproc/options.hpp"

namespace rasterproc::gdal {

JobDataset::JobDataset(PreparedJob job, int overview)
    : job_(std::move(job)), overview_(overview), info_(job_.outputs(overview).at(0)) {
  nRasterXSize = static_cast<int>(info_.size.width);
  nRasterYSize = static_cast<int>(info_.size.height);
  if (!info_.georeference.crs.empty()) crs_.importFromWkt(info_.georeference.crs.c_str());
  crs_.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);

  const bool has_mask = !info_.bands[0].nodata && info_.bands.back().description == "mask";
  int number = 0;
  for (const BandInfo& info : info_.bands) {
    auto band = std::make_unique<JobBand>(*this, ++number, info);
    if (has_mask && &info == &info_.bands.back()) {
      mask_ = std::move(band);
    } else {
      SetBand(number, band.release());
    }
  }
}

void JobDataset::offer_overviews() {
  for (int level = 1; level <= job_.overviews(); ++level)
    overviews_.push_back(std::make_unique<JobDataset>(job_, level));
  if (!overviews_.empty())
    GDALMajorObject::SetMetadataItem(
        "OVERVIEWS", "computed from the inputs at each scale, not shrunk from the result");
}

JobDataset::~JobDataset() = default;

#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 12, 0)
CPLErr JobDataset::GetGeoTransform(GDALGeoTransform& transform) const {
#else
CPLErr JobDataset::GetGeoTransform(double* transform) {
#endif
  const GeoTransform own = info_.georeference.transform.value_or(GeoTransform{0, 1, 0, 0, 0, 1});
  for (int i = 0; i < 6; ++i) transform[i] = own.at(static_cast<std::size_t>(i));
  return info_.georeference.transform ? CE_None : CE_Failure;
}

const OGRSpatialReference* JobDataset::GetSpatialRef() const {
  return crs_.IsEmpty() ? nullptr : &crs_;
}

void JobDataset::compute(const Rect& window) {
  computed_.clear();
  std::vector<std::vector<std::byte>> bands;
  std::vector<View> views;
  for (const BandInfo& band : info_.bands) {
    const std::int64_t cell_bytes = GDALGetDataTypeSizeBytes(data_type_of(band.type));
    bands.emplace_back(static_cast<std::size_t>(window.area() * cell_bytes));
    views.emplace_back(bands.back().data(), band.type, window.size(), window.width * cell_bytes,
                       cell_bytes);
  }
  const ScopedSpelling as_in_the_file(Spelling::command_line);
  job_.read(window, views, overview_);
  computed_ = std::move(bands);
  window_ = window;
}

std::optional<std::vector<std::byte>> JobDataset::take(int band, const Rect& window) {
  const auto index = static_cast<std::size_t>(band - 1);
  try {
    if (computed_.empty() || window != window_ || computed_[index].empty()) compute(window);
  } catch (const std::exception& error) {
    CPLError(CE_Failure, CPLE_AppDefined, "rasterproc: %s", error.what());
    return std::nullopt;
  }
  pass_on_warnings();
  return std::exchange(computed_[index], {});
}

void JobDataset::pass_on_warnings() const {
  for (const std::string& warning : job_.take_warnings())
    CPLError(CE_Warning, CPLE_AppDefined, "rasterproc: %s", warning.c_str());
}

}  // namespace rasterproc::gdal
