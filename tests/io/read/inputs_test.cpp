#include <cmath>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class InputFiles : public JobTest {
 protected:
  static Job copy_of(const std::string& path) {
    return job_with({{path}}, {{pixel_kernel("//! halo 1", "return a(0, 0);")}});
  }
  static Job difference_of(const std::string& first, const std::string& second) {
    return job_with({{first}, {second}},
                    {{pixel_kernel("//! input b\n//! halo 0", "return a(0, 0) - b(0, 0);")}});
  }

  const Cells levels{{700, 600}, [](std::int64_t x, std::int64_t y) {
                       return (x * y) % 97 == 5 ? missing
                                                : static_cast<double>((x * 7 + y * 3) % 100);
                     }};
};

TEST_F(InputFiles, ReadsEveryPixelType) {
  for (const char* type : {"Byte", "UInt16", "Int16", "UInt32", "Int32", "Float32", "Float64"}) {
    EXPECT_TRUE(agree(run(copy_of(write_raster("in.tif", {levels}, {.type = type, .nodata = 120}))),
                      levels))
        << type;
  }
  for (const char* type : {"Int64", "UInt64"}) {
    EXPECT_TRUE(
        agree(run(copy_of(gdal_translate("in.tif", "wide.tif", {"-ot", type, "-a_nodata", "120"}))),
              levels))
        << type;
  }
}

TEST_F(InputFiles, ReadsEveryLayoutAndFormat) {
  write_raster("in.tif", {levels}, {.type = "Int16", .nodata = -1});
  const std::vector<std::vector<std::string>> layouts{
      {"-co", "TILED=YES", "-co", "BLOCKXSIZE=16", "-co", "BLOCKYSIZE=48"},
      {"-co", "TILED=YES", "-co", "COMPRESS=LZW", "-co", "ENDIANNESS=BIG"},
      {"-co", "BLOCKYSIZE=7", "-co", "COMPRESS=DEFLATE", "-b", "1", "-b", "1"},
      {"-co", "BLOCKYSIZE=600", "-co", "COMPRESS=DEFLATE"},
      {"-of", "HFA"},
      {"-of", "AAIGrid"},
      {"-of", "VRT"}};
  for (const auto& layout : layouts) {
    const char* extension = layout[0] == "-of" ? ".dat" : ".tif";
    Job job = copy_of(
        gdal_translate("in.tif", "copy" + std::to_string(listing().size()) + extension, layout));
    job.resources.tile = {300, 250};
    EXPECT_TRUE(agree(run(job), levels)) << layout[1];
  }
}

TEST_F(InputFiles, ReadsNetcdf) {
  if (!has_netcdf()) GTEST_SKIP() << "GDAL has no netCDF driver";
  write_raster("in.tif", {levels}, {.type = "Int16", .nodata = -1});
  Job job = copy_of(gdal_translate("in.tif", "copy.nc", {"-of", "netCDF"}));
  job.resources.tile = {300, 250};
  EXPECT_TRUE(agree(run(job), levels));
}

TEST_F(InputFiles, ReadsFromAZipArchive) {
  write_raster("in.tif", {terrain(levels.size), levels}, {.nodata = -1});
  EXPECT_TRUE(
      agree(run(copy_of(gdal_translate("in.tif", "/vsizip/a.zip/b.asc", {"-b", "2"}))), levels));
}

TEST_F(InputFiles, ReadsOneNetcdfVariableOfSeveral) {
  if (!has_netcdf()) GTEST_SKIP() << "GDAL has no netCDF driver";
  write_raster("in.tif", {terrain(levels.size), levels}, {.nodata = -1});
  gdal_translate("in.tif", "two.nc");
  EXPECT_FAILS(input, "give one of these as the input:\n  NETCDF:\"two.nc\":Band1",
               run(copy_of("two.nc")));
  EXPECT_TRUE(agree(run(copy_of("NETCDF:two.nc:Band2")), levels));
  std::filesystem::resize_file("two.nc", std::filesystem::file_size("two.nc") - 4);
  EXPECT_FAILS(input, "it is cut short", run(copy_of("NETCDF:two.nc:Band2")));
}

TEST_F(InputFiles, GapsInAMosaicAreMissing) {
  const auto part = [&](const std::string& name, std::int64_t x) {
    return write_raster(name, {levels.part({x, 0, 200, 600})},
                        {.transform = {{static_cast<double>(x), 1, 0, 0, 0, -1}}, .nodata = -1});
  };
  const Job job = copy_of(gdalbuildvrt("all.vrt", {part("west.tif", 0), part("east.tif", 500)}));
  EXPECT_TRUE(agree(run(job), {levels.size, [&](auto x, auto y) {
                                 return x < 200 || x >= 500 ? levels.at(x, y) : missing;
                               }}));
  std::filesystem::remove("east.tif");
  EXPECT_FAILS(input, "east.tif", run(job));
}

TEST_F(InputFiles, AlphaAndNodataBothMaskCells) {
  write_raster("in.tif", {{{3, 1}, {1, 2, 3}}, {{3, 1}, {0, 255, 9}}},
               {.type = "Byte", .nodata = 2, .creation = {"ALPHA=YES"}});
  Job job = copy_of("in.tif");
  EXPECT_TRUE(agree(run(job), {{3, 1}, {missing, missing, 3}}));
  job.inputs[0].nodata = 3;
  EXPECT_TRUE(agree(run(job), {{3, 1}, {missing, 2, missing}}));
}

TEST_F(InputFiles, SignedBytesKeepTheirSign) {
  Job job = copy_of(write_raster("in.tif", {{{2, 1}, {-100, 100}}}));
  output_of(job) = {.to = "signed.tif", .type = PixelType::int8};
  run(job);
  EXPECT_TRUE(agree(run(copy_of("signed.tif")), {{2, 1}, {-100, 100}}));
}

TEST_F(InputFiles, RefusesInputsOnDifferentGrids) {
  write_raster("a.tif", {{{2, 1}, {5, 7}}});
  EXPECT_TRUE(agree(
      run(difference_of("a.tif", write_raster("b.tif", {{{2, 1}, {1, 2}}}, {.type = "Byte"}))),
      {{2, 1}, {4, 5}}));
  EXPECT_FAILS(input, "a.tif and b.tif are not on the same grid: their sizes",
               run(difference_of("a.tif", write_raster("b.tif", {levels}))));
  EXPECT_FAILS(input, "their CRSs are 'WGS 84 / UTM zone 32N' and 'WGS 84 / UTM zone 33N'",
               run(difference_of(
                   "a.tif", write_raster("b.tif", {{{2, 1}, {1, 2}}}, {.crs = "EPSG:32633"}))));
}

TEST_F(InputFiles, CrsComparisonIgnoresAxisOrderButNotTheDatum) {
  for (const char* crs : {"EPSG:3035", "EPSG:2193", "EPSG:31467", "+proj=sinu +R=6371007.181",
                          "+proj=laea +lat_0=45 +ellps=GRS80"}) {
    write_raster("a.tif", {{{2, 1}, {5, 7}}}, {.crs = crs});
    for (const char* copy : {"b.asc", "b.img"})
      EXPECT_TRUE(
          agree(run(difference_of("a.tif", gdal_translate("a.tif", copy))), {{2, 1}, {0, 0}}))
          << crs;
  }
  const auto in = [](const std::string& name, const std::string& crs) {
    return write_raster(name, {{{2, 1}, {5, 7}}}, {.crs = crs});
  };
  EXPECT_NO_THROW(run(difference_of(in("a.tif", "EPSG:4326"), in("b.tif", "EPSG:4979"))));
  EXPECT_FAILS(input, "their CRSs are 'GDA94 / MGA zone 55' and 'GDA2020 / MGA zone 55'",
               run(difference_of(in("a.tif", "EPSG:28355"), in("b.tif", "EPSG:7855"))));
  EXPECT_FAILS(
      input, "+lon_0=8",
      run(difference_of(in("a.tif", "+proj=tmerc +lon_0=7"), in("b.tif", "+proj=tmerc +lon_0=8"))));
}

TEST_F(InputFiles, AxesInDegreesNeedNoCrs) {
  const std::array<double, 6> degrees{10, 0.001, 0, 50, 0, -0.001};
  const Cells wanted = run(slope_of(levels, {.transform = degrees, .crs = "EPSG:4326"}));
  Job job = slope_of(levels, {.transform = degrees, .crs = ""});
  job.inputs[0].from = gdal_translate(
      "in.tif", "cf.tif", {"-mo", "lat#units=degrees_north", "-mo", "lon#units=degree_E"});
  EXPECT_TRUE(agree(run(job), wanted, 1e-4));
  EXPECT_EQ(report.warnings, Names{});

  run(copy_of("cf.tif"));
  std::filesystem::rename("out.tif", "copy.tif");
  job.inputs[0].from = "copy.tif";
  EXPECT_TRUE(agree(run(job), wanted, 1e-4));
}

TEST_F(InputFiles, NetcdfFromGdalWithoutACrsIsNotTakenForDegrees) {
  if (!has_netcdf()) GTEST_SKIP() << "GDAL has no netCDF driver";
  Job job = slope_of(levels, {.transform = {{10, 0.1, 0, 70, 0, -0.1}}, .crs = ""});
  const Cells wanted = run(job);
  job.inputs[0].from = gdal_translate("in.tif", "local.nc");
  EXPECT_TRUE(agree(run(job), wanted, 1e-4));
}

TEST_F(InputFiles, AxesInKilometresNeedNoCrs) {
  const Cells wanted = run(slope_of(levels, {.transform = {{0, 100, 0, 9000, 0, -100}}}));
  Job job = slope_of(levels, {.transform = {{1, 0.1, 0, 9, 0, -0.1}}, .crs = ""});
  job.inputs[0].from =
      gdal_translate("in.tif", "cf.tif", {"-mo", "x#units=km", "-mo", "y#units=km"});
  EXPECT_TRUE(agree(run(job), wanted, 1e-4));
  EXPECT_EQ(report.warnings, Names{});
}

TEST_F(InputFiles, ExplainsWhyAnInputCannotBeUsed) {
  EXPECT_FAILS(input, "cannot open absent.tif: No such file", run(copy_of("absent.tif")));
  EXPECT_FAILS(input, "cannot open notes.txt", run(copy_of(write_text("notes.txt", "hello"))));
  EXPECT_FAILS(input, "has no raster bands", run(copy_of(write_empty_raster("none.pix"))));
  EXPECT_FAILS(input, "holds complex numbers (CInt16)",
               run(copy_of(write_raster("c.tif", {levels}, {.type = "CInt16"}))));
  write_raster("two.tif", {levels, levels});

  Job job = copy_of("two.tif");
  job.inputs[0].band = 3;
  EXPECT_FAILS(usage, "there is no band 3 in two.tif, which has 2 bands", run(job));
  job.inputs = {{.from = "two.tif", .open_options = {"FAST"}}};
  EXPECT_FAILS(usage, "Input::open_options takes KEY=VALUE, not 'FAST'", run(job));
  job.inputs = {{"two.tif"}, {"two.tif"}};
  EXPECT_FAILS(usage, "takes 1 input (a), not 2", run(job));
}

TEST_F(InputFiles, WarnsOfADegenerateGeotransform) {
  write_text("flat.vrt",
             R"(<VRTDataset rasterXSize="2" rasterYSize="1"><GeoTransform>5,0,0,5,0,0</GeoTransform>
      <VRTRasterBand dataType="Byte"/></VRTDataset>)");
  EXPECT_TRUE(agree(run(copy_of("flat.vrt")), {{2, 1}, {0, 0}}));
  EXPECT_TRUE(contains(report.warnings.at(0), "flat.vrt: the geotransform gives cells no area"));
}

TEST_F(InputFiles, RefusesAnInvalidWindowThreadCountOrTile) {
  Job job = copy_of(write_raster("in.tif", {levels}));
  job.window = {600, 0, 101, 5};
  EXPECT_FAILS(usage, "Job::window (600,0,101,5) is not a part of the raster, which is 700 x 600",
               run(job));
  job.resources.threads = 0;
  EXPECT_FAILS(usage, "Resources::threads must be at least 1", run(job));
  job.resources.tile = {0, 5};
  EXPECT_FAILS(usage, "Resources::tile must be at least 1x1", run(job));
}

TEST_F(InputFiles, AFloatAlphaMasksOnlyWhereItIsZero) {
  write_raster("in.tif", {{{2, 1}, {1, 2}}, {{2, 1}, {0, 0.4}}}, {.creation = {"ALPHA=YES"}});
  EXPECT_TRUE(agree(run(copy_of("in.tif")), {{2, 1}, {missing, 2}}));
}

TEST_F(InputFiles, RefusesATruncatedJpeg) {
  gdal_translate(write_raster("in.tif", {levels}, {.type = "Byte"}), "cut.jpg");
  std::filesystem::resize_file("cut.jpg", std::filesystem::file_size("cut.jpg") / 2);
  EXPECT_FAILS(input, "Premature end of JPEG file", run(copy_of("cut.jpg")));
}

}  // namespace
}  // namespace rasterproc::test
