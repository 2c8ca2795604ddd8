#include <gdal_version.h>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "support/jobs.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

class OutputFiles : public JobTest {
 protected:
  const Cells ground = terrain({700, 530}, 0.01);
  Job job = job_for(pixel_kernel("//! halo 0", "return a(0, 0);"), ground);
};

TEST_F(OutputFiles, WritesATiledGeoTiffOnTheInputsGridByDefault) {
  job.inputs[0].from = gdal_translate("in.tif", "point.tif", {"-mo", "AREA_OR_POINT=Point"});
  job.window = {10, 20, 600, 500};
  EXPECT_TRUE(agree(run(job), ground.part(*job.window)));
  const std::string info = gdalinfo("out.tif");
  for (const char* fact :
       {"Driver: GTiff", "Block=512x512 Type=Float32", "NoData Value=-9999", "ID[\"EPSG\",32632]",
        "Origin = (500010.000000000000000,4999980.0000", "AREA_OR_POINT=Point"}) {
    EXPECT_TRUE(contains(info, fact));
  }
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tif", "point.tif"}));
}

TEST_F(OutputFiles, KeepsControlPoints) {
  job.inputs[0].from = gdal_translate(
      "in.tif", "gcp.tif",
      {"-a_srs", "EPSG:4326", "-gcp", "1", "2", "10", "50", "-gcp", "9", "9", "11", "51"});
  run(job);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "(1,2) -> (10,50,0)"));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "GCP Projection = \nGEOGCRS[\"WGS 84\""));
}

TEST_F(OutputFiles, WritesOtherFormatsAndLayouts) {
  job.resources.tile = {300, 200};
  for (const auto& [output, fact] : std::vector<std::pair<Output, std::string>>{
           {{"a.img"}, "Driver: HFA"},
           {{"b.asc"}, "b.prj"},
           {{.to = "b64.asc", .type = PixelType::float64}, "Driver: AAIGrid"},
           {{"c.tif", "cog"}, "LAYOUT=COG"},
           {{"d.TIFF", "", {"compress=zstd", "PREDICTOR=3"}}, "COMPRESSION=ZSTD"},
           {{"e.tif", "", {"TILED=NO", "COMPRESS=DEFLATE", "NUM_THREADS=2"}}, "Block=700x16"},
           {{"f", "", {"BLOCKXSIZE=128", "BLOCKYSIZE=64"}}, "Block=128x64"},
           {{.to = "g.tif", .mask = true}, "Mask Flags: PER_DATASET"}}) {
    output_of(job) = output;
    EXPECT_TRUE(agree(run(job), ground, 1e-9)) << output.name();
    EXPECT_TRUE(contains(gdalinfo(output.name()), fact));
  }
}

TEST_F(OutputFiles, APngOrZarrOfManyBlocksHoldsWhatAGeoTiffDoes) {
  const Cells dem = terrain({1100, 1030}, 0.001);
  write_raster("in.tif", {dem});
  const auto expect_same = [&](const std::string& words, const std::string& name, int band) {
    ASSERT_EQ(shell("rasterproc --overwrite in.tif " + words +
                    " out.tif && rasterproc --overwrite in.tif " + words + " out." + name),
              0)
        << err;
    EXPECT_TRUE(same_bits(read_raster("out." + name, band), read_raster("out.tif", band))) << words;
    EXPECT_EQ(geotransform_of("out." + name), geotransform_of("out.tif")) << words;
  };
  expect_same("--kernel hillshade", "png", 1);
  expect_same("--calc 'A * 20' --ot UInt16", "png", 1);
  expect_same("--kernel color_relief", "png", 2);
  expect_same("--kernel geomorphons --radius 3", "png", 1);
  EXPECT_TRUE(contains(gdalinfo("out.png"), "Color Table"));
  expect_same("--kernel slope", "zarr", 1);
  expect_same("--kernel hillshade", "zarr", 1);
}

TEST_F(OutputFiles, WritesBlocksThatAreEntirelyMissing) {
  step_of(job).kernel = pixel_kernel("//! halo 0", "return NAN;");
  run(job);
  EXPECT_GE(std::filesystem::file_size("out.tif"), 4U << 20);
}

TEST_F(OutputFiles, KeepsTheKernelsNodataIfTheTypeHoldsIt) {
  for (const auto& [type, nodata] : {std::pair(PixelType::int16, "-9999"),
                                     {PixelType::uint16, "65535"},
                                     {PixelType::uint64, "18446744073709551615"}}) {
    output_of(job).type = type;
    EXPECT_TRUE(agree(run(job), ground, 0.5));
    EXPECT_TRUE(contains(gdalinfo("out.tif"), std::string("NoData Value=") + nodata));
  }
}

TEST_F(OutputFiles, ExplainsInvalidOutputOptions) {
  const auto write = [this](const Output& output) {
    output_of(job) = output;
    run(job);
  };
  EXPECT_FAILS(usage, "goes with the extension of out.what", write({"out.what"}));
  EXPECT_FAILS(usage, "'GTif' is not a format that can be written; did you mean 'GTiff'?",
               write({"out.tif", "GTif"}));
  EXPECT_FAILS(usage, "PNG files cannot hold Float32; choose one of Byte, UInt16 with Output::type",
               write({"out.png"}));
  EXPECT_FAILS(usage, "'out/' is not the name of a file", write({"out/"}));
  EXPECT_FAILS(usage, "Output::creation_options takes KEY=VALUE", write({"out.tif", "", {"LZW"}}));
  EXPECT_FAILS(usage, "BLOCKXSIZE: 0 is not a possible block size",
               write({"out.tif", "", {"BLOCKXSIZE=0"}}));
  EXPECT_FAILS(output, "cannot create out.tif", write({"out.tif", "", {"BLOCKXSIZE=100"}}));
  EXPECT_FAILS(usage, "Output::nodata: uint8 cannot hold -1",
               write({.to = "out.tif", .type = PixelType::uint8, .nodata = -1}));
  EXPECT_FAILS(usage, "a nodata value or a mask, not both",
               write({.to = "out.tif", .nodata = 0, .mask = true}));
  EXPECT_FAILS(usage, "(APPEND_SUBDATASET) is not possible",
               write({"out.gpkg", "", {"APPEND_SUBDATASET=YES"}}));
  EXPECT_FAILS(output, "there is no folder nowhere", write({"nowhere/out.tif"}));
  EXPECT_EQ(listing(), Names{"in.tif"});
  write({"out.tif", "", {"COMPRES=LZW"}});
  EXPECT_TRUE(contains(report.warnings.at(0), "COMPRES"));
}

TEST_F(OutputFiles, RefusesAMaskInNetcdf) {
  if (!has_netcdf()) GTEST_SKIP() << "GDAL has no netCDF driver";
  output_of(job) = {.to = "out.nc", .mask = true};
  EXPECT_FAILS(usage, "netCDF files cannot hold a mask", run(job));
  EXPECT_EQ(listing(), Names{"in.tif"});
}

TEST_F(OutputFiles, KeepsA64BitNodataValueExactly) {
  output_of(job) = {
      .to = "out.tif", .type = PixelType::int64, .nodata = parse_nodata("-9223372036854775807")};
  EXPECT_TRUE(agree(run(job), ground, 0.5));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "NoData Value=-9223372036854775807"));
}

TEST_F(OutputFiles, RefusesInt8WhereGdalWouldWriteItUnsigned) {
  if (GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 7, 0)) GTEST_SKIP() << "this GDAL has Int8";
  output_of(job) = {.to = "out.asc", .type = PixelType::int8};
  EXPECT_FAILS(usage, "this GDAL writes Int8 only to GTiff and COG files", run(job));
}

TEST_F(OutputFiles, HeightsKeepTheInputsUnit) {
  job = job_for(pixel_kernel("//! output top real unit_of a\n//! halo 0", "return 0;"), ground,
                {.unit = "ft"});
  step_of(job).outputs = {"top"};
  run(job);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Unit Type: ft"));
}

TEST_F(OutputFiles, RecordsTheStepsAndReleaseInMetadata) {
  job.chains[0].steps = {{Kernel::from_expression("A * 2")},
                         {Kernel::find("slope"), {{"unit", "percent"}}}};
  run(job);
  for (const char* fact :
       {"RASTERPROC_STEPS=--calc 'A * 2' --kernel slope --param algorithm=horn --param "
        "compute_edges=false --param unit=percent --param z_factor=1\n",
        "TIFFTAG_SOFTWARE=rasterproc 0.", "Description = slope", "Unit Type: percent"}) {
    EXPECT_TRUE(contains(gdalinfo("out.tif"), fact));
  }
}

TEST_F(OutputFiles, RecordsNoFoldersName) {
  std::filesystem::create_directory("client");
  const std::string kernel =
      write_text("client/k.cl", read_text(RASTERPROC_SOURCE_DIR "/kernels/slope.cl"));
  job.chains[0].steps = {
      {Kernel::find(kernel)},
      {Kernel::find("reclassify"), {{"table", write_text("client/t.csv", "0,90,1")}}},
      {Kernel::find("color_relief"), {{"ramp", write_text("client/r.txt", "0 0 0 0\n2 9 9 9")}}}};
  run(job);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "--param table=t.csv"));
  EXPECT_FALSE(contains(read_text("out.tif"), "client"));

  job.chains[0].steps.resize(1, job.chains[0].steps[0]);
  std::vector<Output> outputs{{"client/a.dat", "ENVI"}, {"client/b.pix"}};
  if (has_netcdf()) outputs.push_back({"client/c.nc"});
  for (const Output& output : outputs) {
    output_of(job) = output;
    run(job);
  }
  for (const std::filesystem::path& file : std::filesystem::directory_iterator("client"))
    EXPECT_EQ(read_text(file.string()).find("client"), std::string::npos) << file;
}

TEST_F(OutputFiles, RecordsWeightsInsteadOfTheirFileName) {
  step_of(job) = {Kernel::find("convolve"),
                  {{"weights", write_text("w.txt", "1 1/4 0\n0,2,0\n-1 0 0")}}};
  run(job);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "--param 'weights=1 0.25 0; 0 2 0; -1 0 0'"));
}

TEST_F(OutputFiles, RefusesAFormatThatCannotHoldTheGridBeforeComputing) {
  bool begun = false;
  const auto write = [&](const std::array<double, 6>& transform, const std::string& path) {
    write_raster("in.tif", {ground.part({0, 0, 30, 20})}, {.transform = transform});
    output_of(job).to = path;
    engine.run(job, {.on_progress = [&](const Progress&) { begun = true; }});
  };
  EXPECT_FAILS(usage, "AAIGrid files cannot hold this grid",
               write({5e5, 8, 6, 4e6, 6, -8}, "turned.asc"));
  EXPECT_FAILS(usage, "EHdr files cannot hold this grid",
               write({5e5, 9, 0, 4e6, 0, 9}, "south_up.bil"));
  EXPECT_FAILS(usage, "RST files cannot hold this grid",
               write({5e5, 9, 0, 4e6, 0, 9}, "south_up.rst"));
  EXPECT_FAILS(output, "cannot write south_up.gpkg",
               write({5e5, 9, 0, 4e6, 0, 9}, "south_up.gpkg"));
  EXPECT_FALSE(begun);
  EXPECT_NO_THROW(write({5e5, 9, 0, 4e6, 0, 9}, "turned_over.asc"));
  EXPECT_TRUE(begun);
}

TEST_F(OutputFiles, HandlesDriversWithTheirOwnFileNaming) {
  job.window = {0, 0, 40, 30};
  const auto write = [this](const Output& output) {
    output_of(job) = output;
    report = engine.run(job);
    return report.warnings.empty() ? "" : report.warnings.back();
  };
  write({.to = "out.kmz",
         .format = "KMLSUPEROVERLAY",
         .type = PixelType::uint8,
         .nodata = 0.0,
         .clamp = true});
  EXPECT_TRUE(contains(read_text("out.kmz"), "doc.kml"));
  write({"out.hfz", "HF2", {"COMPRESS=YES"}});
  EXPECT_EQ(read_raster("out.hfz").size, job.window->size());
  EXPECT_EQ(write({"out.asc"}), "");
  EXPECT_FAILS(usage, "the ILWIS driver writes no file called out.dat",
               write({.to = "out.dat", .format = "ILWIS", .type = PixelType::int16}));
}

TEST_F(OutputFiles, WarnsIfTheFormatDropsGeoreferencing) {
  job.window = {0, 0, 40, 30};
  const auto warnings_of = [this](const Output& output) {
    output_of(job) = output;
    return join(engine.run(job).warnings);
  };
  EXPECT_TRUE(contains(warnings_of({"out.xyz"}), "the XYZ driver has not kept the CRS"));
  job.inputs[0].from = gdal_translate("in.tif", "gcp.tif",
                                      {"-gcp", "1", "2", "10", "50", "-gcp", "9", "9", "11", "51"});
  EXPECT_TRUE(contains(warnings_of({"gcp.xyz"}), "has not kept the control points"));
  job.inputs[0].from = write_raster("in.tif", {ground}, {.crs = "EPSG:3035"});
  EXPECT_EQ(warnings_of({"out.asc"}), "");
}

}  // namespace
}  // namespace rasterproc::test
