#include <cmath>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Doubts : public JobTest {
 protected:
  std::string warnings_of(const Job& job) {
    run(job);
    return join(report.warnings, "\n");
  }

  static Cells with_one(double value) {
    return surface({90, 70},
                   [=](double x, double y) { return x == 71 && y == 50 ? value : x - y; });
  }

  const Kernel copy = Kernel::from_expression("A");
};

TEST_F(Doubts, OfAValueThatLooksLikeNodataComeOnceAndNameTheWayOut) {
  for (const auto& [value, text] : {std::pair(-9999.0, "-9999"),
                                    {-3.4e38, "-3.4e+38"},
                                    {3.4028234663852886e38, "3.4028235e+38"},
                                    {-32768, "-32768"}}) {
    Job job = job_for(copy, with_one(value));
    job.resources.tile = {16, 16};
    EXPECT_TRUE(contains(warnings_of(job), std::string("in.tif holds the value ") + text +
                                               ", which looks like nodata"));
    EXPECT_EQ(report.warnings.size(), 1U);
    job.inputs[0].nodata = parse_nodata(text);
    EXPECT_EQ(warnings_of(job), "");
    EXPECT_TRUE(std::isnan(read_raster("out.tif").at(71, 50)));
  }
  EXPECT_TRUE(
      contains(warnings_of(job_for(copy, with_one(-9999),
                                   {.type = "Int16", .nodata = 5, .scale = -0.1, .offset = 7})),
               "--src-nodata -9999"));
}

TEST_F(Doubts, AreNotRaisedByDepthsOrByCellsThatAreMarked) {
  EXPECT_EQ(warnings_of(job_for(copy, with_one(-10'994))), "");
  EXPECT_EQ(warnings_of(job_for(copy, with_one(-9999), {.nodata = -9999})), "");
}

TEST_F(Doubts, OfWebMercatorComeOnlyIfGroundDistancesMatter) {
  Job job =
      slope_of(with_one(0), {.transform = {{0, 10, 0, 8'400'000, 0, -10}}, .crs = "EPSG:3857"});
  EXPECT_TRUE(contains(warnings_of(job),
                       "Web Mercator are not those on the ground, but here 2.00 times as long"));
  step_of(job) = {Kernel::find("focal"), {{"radius", "10m"}}};
  EXPECT_TRUE(contains(warnings_of(job), "Web Mercator"));
  step_of(job).parameters = {};
  EXPECT_EQ(warnings_of(job), "");
}

TEST_F(Doubts, OfDegreesWithoutACrsAndOfGapsWithoutNodataNameTheWayOut) {
  EXPECT_TRUE(contains(
      warnings_of(slope_of(with_one(0), {.transform = {{10, 0.001, 0, 50, 0, -0.001}}, .crs = ""})),
      "-a_srs EPSG:4326"));
  const Names parts{
      write_raster("a.tif", {with_one(0)}),
      write_raster("b.tif", {with_one(0)}, {.transform = {{500'100, 1, 0, 5e6, 0, -1}}})};
  EXPECT_TRUE(contains(warnings_of(job_with({{gdalbuildvrt("all.vrt", parts)}}, {{copy}})),
                       "the gaps read as 0"));
  EXPECT_TRUE(contains(warnings_of(job_for(copy, with_one(65'535), {.type = "UInt16"})),
                       "--src-nodata 65535"));
}

TEST_F(Doubts, OfMetadataThatCannotBeReadNameTheFile) {
  const Job job = job_for(copy, with_one(0));
  write_text("in.tif.msk", "II*");
  write_text("in.tif.aux.xml", "<PAMDataset><PAMRasterBand band=");
  EXPECT_TRUE(contains(warnings_of(job), "in.tif.msk cannot be read as a mask"));
  EXPECT_TRUE(contains(join(report.warnings), "in.tif.aux.xml is damaged"));

  // Its first directory now leads to one that lies past the end, as a mask's would that was cut
  // off.
  std::string bytes = read_text(write_raster("cut.tif", {with_one(0)}));
  const auto number = [&](std::size_t at) {
    return static_cast<std::uint8_t>(bytes[at]) +
           std::size_t{256} * static_cast<std::uint8_t>(bytes[at + 1]);
  };
  bytes.replace(number(4) + 2 + 12 * number(number(4)), 3, "zzz");
  EXPECT_TRUE(contains(warnings_of(job_with({{write_text("cut.tif", bytes)}}, {{copy}})),
                       "cut.tif is damaged or cut short, and may have lost its mask"));
}

TEST_F(Doubts, OfSignedBytesComeIfAMosaicHidesTheirSign) {
  Job job = job_for(copy, with_one(0));
  output_of(job) = {.to = "signed.tif", .type = PixelType::int8};
  run(job);
  const std::string mosaic = write_text("all.vrt", R"(<VRTDataset rasterXSize="9" rasterYSize="9">
      <VRTRasterBand dataType="Byte"><SimpleSource><SourceFilename>signed.tif</SourceFilename>
      <SrcRect xOff="0" yOff="0" xSize="9" ySize="9"/><DstRect xOff="0" yOff="0" xSize="9" ySize="9"/>
      </SimpleSource></VRTRasterBand></VRTDataset>)");
  EXPECT_TRUE(
      contains(warnings_of(job_with({{mosaic}}, {{copy}})), "those of signed.tif are signed"));
}

TEST_F(Doubts, OfAPaletteComeUnlessTheKernelKeepsClasses) {
  run(job_for(Kernel::find("geomorphons"), with_one(0)));
  std::filesystem::rename("out.tif", "classes.tif");
  EXPECT_TRUE(contains(warnings_of(job_with({{"classes.tif"}}, {{Kernel::find("focal")}})),
                       "classes.tif has a palette"));
  EXPECT_EQ(warnings_of(job_with({{"classes.tif"}}, {{Kernel::find("focal"), {{"stat", "mode"}}}})),
            "");
}

}  // namespace
}  // namespace rasterproc::test
