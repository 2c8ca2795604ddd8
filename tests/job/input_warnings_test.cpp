#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class InputWarnings : public JobTest {
 protected:
  std::string warnings_of(const Job& job) {
    run(job);
    return join(report.warnings, "\n");
  }

  static Cells ramp_with_cell(double value) {
    return surface({90, 70},
                   [=](double x, double y) { return x == 71 && y == 50 ? value : x - y; });
  }

  const Kernel copy = Kernel::from_expression("A");
};

TEST_F(InputWarnings, SaysOnceThatAnUndeclaredVoidIsMissing) {
  for (const auto& [value, text] : {std::pair(-9999.0, "-9999"),
                                    {-3.4e38, "-3.4e+38"},
                                    {-9999.9, "-9999.9"},
                                    {-32768, "-32768"}}) {
    Job job = job_for(copy, ramp_with_cell(value));
    job.resources.tile = {16, 16};
    EXPECT_TRUE(
        contains(warnings_of(job), fmt::format("its cells of {} are taken for missing", text)));
    EXPECT_EQ(report.warnings.size(), 1);
    EXPECT_TRUE(std::isnan(read_raster("out.tif").at(71, 50)));
    set_option(job.inputs[0], "src-nodata", "none");
    EXPECT_EQ(warnings_of(job), "");
    EXPECT_EQ(read_raster("out.tif").at(71, 50), static_cast<float>(value));
  }
  EXPECT_TRUE(
      contains(warnings_of(job_for(copy, ramp_with_cell(-9999),
                                   {.type = "Int16", .nodata = 5, .scale = -0.1, .offset = 7})),
               "Input::nodata (-9999)"));
}

TEST_F(InputWarnings, WarnsOfTypeLimitsAndHeedsOtherNodataInMetadata) {
  const auto warnings_for = [this](double value, const RasterOptions& options) {
    return warnings_of(job_for(copy, ramp_with_cell(value), options));
  };
  EXPECT_TRUE(contains(warnings_for(1e20, {}), "Input::nodata (1e+20)"));
  EXPECT_TRUE(contains(warnings_for(2147483647, {.type = "Int32"}), "Input::nodata (2147483647)"));
  EXPECT_TRUE(contains(warnings_for(4294967295, {.type = "UInt32"}), "Input::nodata (4294967295)"));
  EXPECT_EQ(warnings_for(-99.9F, {.type = "Float64", .nodata = -99.9}), "");
  EXPECT_TRUE(std::isnan(read_raster("out.tif").at(71, 50)));
  EXPECT_EQ(warnings_for(-99.9, {.type = "Float64", .nodata = -99.9}), "");

  EXPECT_EQ(warnings_for(-999, {.nodata = 1e20}), "");
  write_text("in.tif.aux.xml", R"(<PAMDataset><PAMRasterBand band="1"><Metadata>
      <MDI key="missing_value">-999</MDI></Metadata></PAMRasterBand></PAMDataset>)");
  EXPECT_TRUE(std::isnan(run(job_with({{"in.tif"}}, {{copy}})).at(71, 50)));
}

TEST_F(InputWarnings, WarnsOfANodataOptionThatTheTypeCannotHold) {
  Job job = job_for(copy, ramp_with_cell(0), {.type = "Byte"});
  job.inputs[0].nodata = -9999.0;
  EXPECT_TRUE(
      contains(warnings_of(job), "Input::nodata (-9999) marks no cell, since uint8 cannot"));
  job.inputs[0].nodata = missing;
  EXPECT_EQ(warnings_of(job), "");
}

TEST_F(InputWarnings, DoesNotWarnOfOceanDepthsOrDeclaredNodata) {
  EXPECT_EQ(warnings_of(job_for(copy, ramp_with_cell(-10'994))), "");
  EXPECT_EQ(warnings_of(job_for(copy, ramp_with_cell(-9999), {.nodata = -9999})), "");
}

TEST_F(InputWarnings, WarnsOfAKernelThatCannotFollowTheTrueGround) {
  const Kernel own =
      pixel_kernel("//! param reach distance = 1\n//! halo 0", "return a(0, 0) / cell_size.x;");
  const auto warnings_at = [&](const std::string& crs, double x, double y) {
    return warnings_of(
        job_for(own, ramp_with_cell(0), {.transform = {{x, 10, 0, y, 0, -10}}, .crs = crs}));
  };
  EXPECT_TRUE(contains(warnings_at("+proj=eqc +R=6e6", 0, 6e6 * std::numbers::pi / 3),
                       "are 1.00 to 2.00 times"));
  EXPECT_TRUE(
      contains(warnings_at("+proj=cea +R=6e6", 0, 3e6 * std::sqrt(3)), "are 0.50 to 2.00 times"));
  EXPECT_TRUE(contains(warnings_at("+proj=sinu +R=6e6", 5e6, 5e6), "distances in the CRS"));
  EXPECT_TRUE(contains(warnings_at("EPSG:3413", 0, 0), "are 0.97 to 0.97 times"));
  EXPECT_EQ(warnings_at("EPSG:3857", 0, 0), "");
  EXPECT_EQ(warnings_at("EPSG:2263", 1e6, 2e5), "");  // in feet
  EXPECT_EQ(warnings_at("EPSG:5513", 1.1e6, 7e5), "");
}

TEST_F(InputWarnings, WarnsOfDegreesWithoutACrsAndGapsWithoutNodata) {
  EXPECT_TRUE(
      contains(warnings_of(slope_of(ramp_with_cell(0),
                                    {.transform = {{10, 0.001, 0, 50, 0, -0.001}}, .crs = ""})),
               "Input::crs (EPSG:4326)"));
  const Names parts{
      write_raster("a.tif", {ramp_with_cell(0)}),
      write_raster("b.tif", {ramp_with_cell(0)}, {.transform = {{500'100, 1, 0, 5e6, 0, -1}}})};
  EXPECT_TRUE(contains(warnings_of(job_with({{gdalbuildvrt("all.vrt", parts)}}, {{copy}})),
                       "the gaps read as 0"));
  EXPECT_TRUE(contains(warnings_of(job_for(copy, ramp_with_cell(65'535), {.type = "UInt16"})),
                       "Input::nodata (65535)"));
}

TEST_F(InputWarnings, WarnsOfDegreesOnCoarseGridsButNotOnPixelGrids) {
  const auto warnings_for = [this](const std::array<double, 6>& transform, const std::string& crs) {
    return warnings_of(slope_of(ramp_with_cell(0), {.transform = transform, .crs = crs}));
  };
  EXPECT_TRUE(contains(warnings_for({-101.25, 2.5, 0, 91.25, 0, -2.5}, ""), "may be degrees"));
  EXPECT_TRUE(
      contains(warnings_for({10, 0.01, 0, 50, 0, -0.01}, R"(LOCAL_CS["unnamed",UNIT["metre",1]])"),
               "may be degrees"));
  EXPECT_EQ(warnings_for({10, 0.01, 0, 50, 0, -0.01}, R"(LOCAL_CS["Trench",UNIT["metre",1]])"), "");
  EXPECT_EQ(warnings_for({0, 1, 0, 70, 0, -1}, ""), "");
}

TEST_F(InputWarnings, WarnsIfOnlyGeolocationArraysOrRpcsPlaceTheCells) {
  for (const auto& [domain, words] :
       {std::pair("GEOLOCATION", "arrays of coordinates"), {"RPC", "RPCs"}}) {
    write_text("swath.vrt", fmt::format(R"(<VRTDataset rasterXSize="9" rasterYSize="9">
        <Metadata domain="{}"><MDI key="LINE_OFF">0</MDI></Metadata>
        <VRTRasterBand dataType="Byte"/></VRTDataset>)",
                                        domain));
    EXPECT_TRUE(contains(warnings_of(job_with({{"swath.vrt"}}, {{Kernel::find("slope")}})),
                         fmt::format("swath.vrt has only {}, so its cells count as 1 x 1", words)));
  }
}

TEST_F(InputWarnings, WarnsOfGapsInNestedStackedAndWarpedMosaics) {
  const auto part = [](const std::string& name, double x, double y) {
    return write_raster(name, {ramp_with_cell(0)},
                        {.transform = {{5e5 + x, 1, 0, 5e6 - y, 0, -1}}});
  };
  const auto warnings_for = [this](const Input& input) {
    return warnings_of(job_with({input}, {{copy}}));
  };
  const Names diagonal{part("a.tif", 0, 0), part("d.tif", 20, 20)};
  EXPECT_TRUE(contains(warnings_for({gdalbuildvrt("inner.vrt", diagonal)}), "inner.vrt has gaps"));
  EXPECT_TRUE(
      contains(warnings_for({gdalbuildvrt("outer.vrt", {"inner.vrt"})}), "inner.vrt has gaps"));
  EXPECT_TRUE(
      contains(warnings_for({.from = "inner.vrt", .nodata = -9999.0}), "inner.vrt has gaps"));
  EXPECT_EQ(warnings_for({.from = "outer.vrt", .nodata = 0.0}), "");
  EXPECT_EQ(warnings_for({gdalbuildvrt("marked.vrt", diagonal, {"-vrtnodata", "-500"})}), "");
  EXPECT_EQ(warnings_for({gdalbuildvrt(
                "full.vrt", {"d.tif", part("b.tif", 20, 0), part("c.tif", 0, 20), "a.tif"})}),
            "");

  gdalbuildvrt("stack.vrt", {"full.vrt", "a.tif"}, {"-separate"});
  EXPECT_EQ(warnings_for({"stack.vrt"}), "");
  EXPECT_TRUE(contains(warnings_for({.from = "stack.vrt", .band = 2}), "stack.vrt has gaps"));
  EXPECT_TRUE(contains(
      warnings_for({gdalwarp("a.tif", "warped.vrt", {"-of", "VRT", "-t_srs", "EPSG:4326"})}),
      "warped.vrt is warped and has no nodata value"));
  const auto warped_from = [&](const std::string& west) {
    return warnings_for({gdalwarp("a.tif", west + ".vrt",
                                  {"-of", "VRT", "-te", west, "4999990", "500050", "4999999"})});
  };
  EXPECT_TRUE(contains(warped_from("499990"), "is warped and has no nodata value"));
  EXPECT_EQ(warped_from("500020"), "");
}

TEST_F(InputWarnings, WarnsIfAMosaicHasLostItsPartsUnit) {
  const Job job = job_with({{write_text("all.vrt", R"(<VRTDataset rasterXSize="90" rasterYSize="70">
      <SRS>EPSG:32632</SRS><VRTRasterBand dataType="Float32"><SimpleSource>
      <SourceFilename>a.tif</SourceFilename><SrcRect xOff="0" yOff="0" xSize="90" ySize="70"/>
      <DstRect xOff="0" yOff="0" xSize="90" ySize="70"/></SimpleSource></VRTRasterBand></VRTDataset>)")}},
                           {{copy}});
  write_raster("a.tif", {ramp_with_cell(0)}, {.unit = "m"});
  EXPECT_EQ(warnings_of(job), "");
  write_raster("a.tif", {ramp_with_cell(0)}, {.unit = "ft"});
  EXPECT_TRUE(contains(warnings_of(job), "gdal_edit.py -units 'ft'"));
}

TEST_F(InputWarnings, ListsThePagesOfAMultiPageTiff) {
  write_raster("pages.tif", {ramp_with_cell(0)});
  write_raster("pages.tif", {ramp_with_cell(1)}, {.creation = {"APPEND_SUBDATASET=YES"}});
  EXPECT_TRUE(
      contains(warnings_of(job_with({{"pages.tif"}}, {{copy}})), "\n  GTIFF_DIR:2:pages.tif"));
  EXPECT_EQ(warnings_of(job_with({{"GTIFF_DIR:1:pages.tif"}}, {{copy}})), "");
}

TEST_F(InputWarnings, NamesAnUnreadableMaskOrAuxFile) {
  const Job job = job_for(copy, ramp_with_cell(0));
  write_text("in.tif.msk", "II*");
  write_text("in.tif.aux.xml", "<PAMDataset><PAMRasterBand band=");
  EXPECT_TRUE(contains(warnings_of(job), "in.tif.msk cannot be read as a mask"));
  EXPECT_TRUE(contains(join(report.warnings), "in.tif.aux.xml is damaged"));

  // Its first directory now leads to one that lies past the end, as a mask's would that was cut
  // off.
  std::string bytes = read_text(write_raster("cut.tif", {ramp_with_cell(0)}));
  const auto number = [&](std::size_t at) {
    return static_cast<std::uint8_t>(bytes[at]) +
           std::size_t{256} * static_cast<std::uint8_t>(bytes[at + 1]);
  };
  bytes.replace(number(4) + 2 + 12 * number(number(4)), 3, "zzz");
  EXPECT_TRUE(contains(warnings_of(job_with({{write_text("cut.tif", bytes)}}, {{copy}})),
                       "cut.tif is damaged or cut short, and may have lost its mask"));
}

TEST_F(InputWarnings, WarnsOfAPaletteUnlessTheKernelKeepsClasses) {
  run(job_for(Kernel::find("geomorphons"), ramp_with_cell(0)));
  std::filesystem::rename("out.tif", "classes.tif");
  EXPECT_TRUE(contains(warnings_of(job_with({{"classes.tif"}}, {{Kernel::find("focal")}})),
                       "classes.tif has a palette"));
  EXPECT_EQ(warnings_of(job_with({{"classes.tif"}}, {{Kernel::find("focal"), {{"stat", "mode"}}}})),
            "");
}

}  // namespace
}  // namespace rasterproc::test
