#pragma once

#include "job_dataset.hpp"

namespace rasterproc::gdal {

GDALDataType data_type_of(PixelType type);

class JobBand final : public GDALRasterBand {
 public:
  JobBand(JobDataset& dataset, int number, BandInfo info);

  double GetNoDataValue(int* has_one) override;
  std::int64_t GetNoDataValueAsInt64(int* has_one) override;
  std::uint64_t GetNoDataValueAsUInt64(int* has_one) override;
  const char* GetUnitType() override { return info_.unit.c_str(); }
  GDALColorInterp GetColorInterpretation() override;
  GDALColorTable* GetColorTable() override;
  char** GetCategoryNames() override { return labels_.List(); }
  int GetMaskFlags() override;
  GDALRasterBand* GetMaskBand() override;
  int GetOverviewCount() override { return static_cast<int>(dataset_.overviews().size()); }
  GDALRasterBand* GetOverview(int index) override;

 protected:
  CPLErr IReadBlock(int column, int row, void* block) override;
  CPLErr IRasterIO(GDALRWFlag way, int x, int y, int width, int height, void* buffer,
                   int buffer_width, int buffer_height, GDALDataType type, GSpacing cell_bytes,
                   GSpacing row_bytes, GDALRasterIOExtraArg* extra) override;

 private:
  template <typename Number>
  Number nodata_as(int* has_one) const;
  [[nodiscard]] bool has_mask() const {
    return dataset_.mask() != nullptr && dataset_.mask() != this;
  }
  bool read_block(int column, int row, void* block);
  bool read(const Rect& window, void* buffer, GDALDataType type, GSpacing cell_bytes,
            GSpacing row_bytes);

  JobDataset& dataset_;
  int number_;
  BandInfo info_;
  GDALColorTable colours_;
  CPLStringList labels_;
};

}  // namespace rasterproc::gdal
