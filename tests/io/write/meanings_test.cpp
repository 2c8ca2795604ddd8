// What bands and classes mean survives a job.

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "kernel/expression/calc.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class BandMeanings : public JobTest {
 protected:
  /// What gdalinfo says of the result of an expression on every band of `input`.
  std::string of_all_bands(const std::string& input, const Output& output) {
    engine.run({{{input, Input::all_bands}}, {{{{Kernel::from_expression("A + 1")}}, output}}});
    return gdalinfo(output.name());
  }

  const Cells classes =
      surface({40, 30}, [](double x, double y) { return std::fmod(x + y, 2) * 8 + 1; });
};

TEST_F(BandMeanings, AllBandsKeepTheirColours) {
  write_raster("rgbn.tif", {classes, classes, classes, classes},
               {.type = "UInt16", .creation = {"PHOTOMETRIC=RGB"}});
  const std::string info = of_all_bands("rgbn.tif", {"a.tif"});
  for (const char* meaning : {"=Red", "=Green", "=Blue", "=Undefined"})
    EXPECT_TRUE(contains(info, meaning));

  write_raster("three.tif", {classes, classes, classes});
  EXPECT_FALSE(
      contains(of_all_bands("three.tif", {.to = "b.tif", .type = PixelType::uint8}), "=Red"));
}

TEST_F(BandMeanings, AllBandsKeepTheirMetadataAndTimeAxisButNotTheirStatistics) {
  write_raster("in.tif", {classes, classes},
               {.transform = {{10, 0.5, 0, 50, 0, -0.5}}, .crs = "EPSG:4326"});
  const auto band = [](int number, int day) {
    return fmt::format(R"(<PAMRasterBand band="{}"><Metadata><MDI key="NETCDF_VARNAME">tas</MDI>
        <MDI key="NETCDF_DIM_time">{}</MDI><MDI key="STATISTICS_MEAN">5</MDI></Metadata></PAMRasterBand>)",
                       number, day);
  };
  write_text("in.tif.aux.xml", R"(<PAMDataset><Metadata><MDI key="NETCDF_DIM_EXTRA">{time}</MDI>
      <MDI key="NETCDF_DIM_time_DEF">{2,6}</MDI><MDI key="NETCDF_DIM_time_VALUES">{10,41}</MDI>
      <MDI key="time#units">days since 2000-01-01</MDI></Metadata>)" +
                                   band(1, 10) + band(2, 41) + "</PAMDataset>");
  for (const char* output : {"out.tif", has_netcdf() ? "out.nc" : "out.img"}) {
    const std::string info = of_all_bands("in.tif", {output});
    EXPECT_TRUE(contains(info, "NETCDF_DIM_time=41")) << output;
    EXPECT_TRUE(contains(info, "time#units=days since 2000-01-01")) << output;
    EXPECT_FALSE(contains(info, "STATISTICS_MEAN=5")) << output;
  }
}

TEST_F(BandMeanings, AResultThatKeepsClassesKeepsTheirNamesAndAttributes) {
  Job job = job_for(Kernel::find("focal"), classes, {.type = "Byte"});
  write_text("in.tif.aux.xml", R"(<PAMDataset><PAMRasterBand band="1">
      <CategoryNames><Category/><Category>wood &amp; scrub</Category></CategoryNames>
      <GDALRasterAttributeTable><FieldDefn index="0"><Name>owner</Name><Type>2</Type><Usage>0</Usage></FieldDefn>
      <Row index="0"><F>parish</F></Row></GDALRasterAttributeTable></PAMRasterBand></PAMDataset>)");
  const auto keeps_them = [&](const Step& step) {
    step_of(job) = step;
    run(job);
    const std::string info = gdalinfo("out.tif");
    return contains(info, "1: wood & scrub") && contains(info, "<F>parish</F>");
  };
  EXPECT_TRUE(keeps_them({Kernel::find("focal"), {{"stat", "mode"}}}));
  EXPECT_TRUE(keeps_them({Kernel::from_expression("A == 9 ? nan : A")}));
  EXPECT_FALSE(keeps_them({Kernel::from_expression("A + 1")}));
  EXPECT_FALSE(keeps_them({Kernel::find("focal")}));
}

TEST_F(BandMeanings, OverviewsOfClassesInventNone) {
  Job job = job_for(Kernel::from_expression("A > 5 ? 9 : 1"), classes);
  output_of(job) = {"out.tif", "COG", {"BLOCKSIZE=16"}};
  run(job);
  const std::vector<double> values = read_overview("out.tif", 1).values;
  EXPECT_EQ(std::set(values.begin(), values.end()), std::set{1.0});
}

TEST(ClassFlows, FollowTruthValuesWholeLiteralsAndPassedInputs) {
  for (const char* text : {"A > 1", "(A > 1) + 2 * (B < 0)", "isnan(A) ? nan : -3", "!A"})
    EXPECT_TRUE(translate_calc(text).flows[0].makes_classes) << text;
  for (const char* text : {"A", "A > 1 ? 0.5 : 1", "(A > 1) / 2", "(A > 1) * A", "A > 0 ? A : B"})
    EXPECT_FALSE(translate_calc(text).flows[0].makes_classes) << text;
  EXPECT_EQ(translate_calc("A > 0 ? B : 0").flows[0].passed_input, 1U);
  EXPECT_EQ(translate_calc("A > 0 ? A : B").flows[0].passed_input, std::nullopt);
}

TEST_F(BandMeanings, LabelsSurviveFormatsWithoutCategoryNames) {
  write_raster("in.tif", {classes}, {.type = "Byte", .nodata = 0});
  write_text("in.tif.aux.xml", R"(<PAMDataset><PAMRasterBand band="1"><CategoryNames>
      <Category></Category><Category>pH=7, 50% wet</Category></CategoryNames></PAMRasterBand></PAMDataset>)");
  const std::vector<Step> keeping{{Kernel::from_expression("A > 0 ? A : nan")}};
  Names paths{"a.gpkg", "b.bil", "c.sdat"};
  if (has_netcdf()) paths.emplace_back("d.nc");
  for (const std::string& path : paths) {
    engine.run({{{"in.tif"}}, {{keeping, {path}}}});
    run(job_with({{path}}, keeping));
    EXPECT_TRUE(contains(gdalinfo("out.tif"), "1: pH=7, 50% wet")) << path;
  }
}

TEST_F(BandMeanings, APaletteSurvivesFormatsThatHaveNone) {
  write_raster("in.tif", {terrain({30, 20})});
  const std::vector<Step> landforms{{Kernel::find("geomorphons"), {{"radius", 3}}}};
  Names paths{"X.zarr"};  // which is also what GDAL calls an axis
  if (has_netcdf()) paths.emplace_back("a.nc");
  run(job_with({{"in.tif"}}, landforms));
  const auto palette = [] {
    const std::string info = gdalinfo("out.tif");
    return info.substr(info.find("Color Table"), 300);
  };
  const std::string wanted = palette();
  for (const std::string& path : paths) {
    engine.run({{{"in.tif"}}, {{landforms, {path}}}});
    run(job_with({{path}}, {}));
    EXPECT_EQ(palette(), wanted) << path;
  }
}

}  // namespace
}  // namespace rasterproc::test
