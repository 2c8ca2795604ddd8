// Which files a raster is made of.

#include "io/gdal/dataset_files.hpp"

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class DatasetFileListing : public JobTest {};

TEST_F(DatasetFileListing, IncludesTheSidecarsOfMosaicParts) {
  write_raster("part.tif", {terrain({8, 8})}, {.creation = {"PROFILE=BASELINE", "TFW=YES"}});
  std::filesystem::remove("part.tif.aux.xml");
  const DatasetFiles files({gdalbuildvrt("all.vrt", {"part.tif"})});
  EXPECT_TRUE(files.contains("part.tfw"));
  EXPECT_FALSE(files.contains(write_text("part_slope.tif", "another")));
}

TEST_F(DatasetFileListing, DetectsChangedAuxSettingsButIgnoresLayoutAndStatistics) {
  const auto settings = [](const std::string& inside) {
    return settings_in_aux(write_text("a.aux.xml", R"(<PAMDataset><PAMRasterBand band="1">)" +
                                                       inside + "</PAMRasterBand></PAMDataset>"));
  };
  const std::string zero = settings("<NoDataValue>0</NoDataValue>");
  EXPECT_NE(settings("<NoDataValue>1</NoDataValue>"), zero);
  EXPECT_EQ(settings("\r\n  <NoDataValue>0</NoDataValue>\r\n  <Metadata><MDI "
                     "key=\"STATISTICS_MEAN\">3</MDI></Metadata>"),
            zero);
}

}  // namespace
}  // namespace rasterproc::test
