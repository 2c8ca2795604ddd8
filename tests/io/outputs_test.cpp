#include <gdal_version.h>

#include <algorithm>
#include <atomic>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Outputs : public JobTest {
 protected:
  const Cells ground = terrain({700, 530}, 0.01);
  Job job = job_for(pixel_kernel("//! halo 0", "return a(0, 0);"), ground);
};

TEST_F(Outputs, AreTiledGeoTiffsOnTheInputsGrid) {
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

TEST_F(Outputs, KeepControlPoints) {
  job.inputs[0].from = gdal_translate(
      "in.tif", "gcp.tif",
      {"-a_srs", "EPSG:4326", "-gcp", "1", "2", "10", "50", "-gcp", "9", "9", "11", "51"});
  run(job);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "(1,2) -> (10,50,0)"));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "GCP Projection = \nGEOGCRS[\"WGS 84\""));
}

TEST_F(Outputs, ComeInAnyFormatAndLayout) {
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

TEST_F(Outputs, HoldEveryBlockEvenIfItIsAllMissing) {
  step_of(job).kernel = pixel_kernel("//! halo 0", "return NAN;");
  run(job);
  EXPECT_GE(std::filesystem::file_size("out.tif"), 4U << 20);
}

TEST_F(Outputs, KeepTheKernelsNodataIfTheirTypeHoldsIt) {
  for (const auto& [type, nodata] : {std::pair(PixelType::int16, "-9999"),
                                     {PixelType::uint16, "65535"},
                                     {PixelType::uint64, "18446744073709551615"}}) {
    output_of(job).type = type;
    EXPECT_TRUE(agree(run(job), ground, 0.5));
    EXPECT_TRUE(contains(gdalinfo("out.tif"), std::string("NoData Value=") + nodata));
  }
}

TEST_F(Outputs, ThatMakeNoSenseAreExplained) {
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
  if (has_netcdf()) {
    EXPECT_FAILS(usage, "netCDF files cannot hold a mask", write({.to = "out.nc", .mask = true}));
  }
  EXPECT_FAILS(output, "there is no folder nowhere", write({"nowhere/out.tif"}));
  EXPECT_FAILS(output, "File name too long", write({std::string(300, 'n') + ".tif"}));
  EXPECT_EQ(listing(), Names{"in.tif"});
  write({"out.tif", "", {"COMPRES=LZW"}});
  EXPECT_TRUE(contains(report.warnings.at(0), "COMPRES"));
}

TEST_F(Outputs, TakeEvery64BitNodataValue) {
  output_of(job) = {
      .to = "out.tif", .type = PixelType::int64, .nodata = parse_nodata("-9223372036854775807")};
  EXPECT_TRUE(agree(run(job), ground, 0.5));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "NoData Value=-9223372036854775807"));
}

TEST_F(Outputs, OfSignedBytesAreNeverCopiedAsUnsigned) {
  if (GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 7, 0)) GTEST_SKIP() << "this GDAL has Int8";
  output_of(job) = {.to = "out.asc", .type = PixelType::int8};
  EXPECT_FAILS(usage, "this GDAL writes Int8 only to GTiff and COG files", run(job));
}

TEST_F(Outputs, ThatAreHeightsKeepTheirUnit) {
  job = job_for(pixel_kernel("//! output top real unit_of a\n//! halo 0", "return 0;"), ground,
                {.unit = "ft"});
  step_of(job).outputs = {"top"};
  run(job);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Unit Type: ft"));
}

TEST_F(Outputs, RecordWhatMadeThem) {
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

TEST_F(Outputs, RecordWeightsAndNotTheNameOfTheirFile) {
  step_of(job) = {Kernel::find("convolve"),
                  {{"weights", write_text("w.txt", "1 1/4 0\n0,2,0\n-1 0 0")}}};
  run(job);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "--param 'weights=1 0.25 0; 0 2 0; -1 0 0'"));
}

TEST_F(Outputs, ThatWouldLieInTheWrongPlaceAreRefusedBeforeTheWork) {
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

TEST_F(Outputs, InFormatsWithWaysOfTheirOwnAreWrittenOrSayWhatIsWrong) {
  job.window = {0, 0, 40, 30};
  const auto write = [this](const Output& output) {
    output_of(job) = output;
    report = engine.run(job);
    return report.warnings.empty() ? "" : report.warnings.back();
  };
  write({.to = "out.kmz", .format = "KMLSUPEROVERLAY", .type = PixelType::uint8});
  EXPECT_TRUE(contains(read_text("out.kmz"), "doc.kml"));
  write({"out.hfz", "HF2", {"COMPRESS=YES"}});
  EXPECT_EQ(read_raster("out.hfz").size, job.window->size());
  EXPECT_EQ(write({"out.asc"}), "");
  EXPECT_FAILS(usage, "the ILWIS driver writes no file called out.dat",
               write({.to = "out.dat", .format = "ILWIS", .type = PixelType::int16}));
}

TEST_F(Outputs, InAFormatThatDropsTheirPlaceSaySo) {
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

class AllOrNothing : public Outputs {
 protected:
  static void expect_untouched(const Names& names) {
    EXPECT_EQ(read_text("out.tif"), "precious");
    EXPECT_EQ(listing(), names);
  }
};

TEST_F(AllOrNothing, AnExistingOutputIsReplacedOnlyIfAsked) {
  write_text("out.tif", "precious");
  write_text("out.tif.ovr", "stale");
  EXPECT_FAILS(output, "out.tif exists; give Output::overwrite", engine.run(job));
  expect_untouched({"in.tif", "out.tif", "out.tif.ovr"});
  EXPECT_TRUE(agree(run(job), ground));
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tif"}));
}

TEST_F(AllOrNothing, NorIsOneThatAppearsMeanwhile) {
  EXPECT_FAILS(
      output, "out.tif exists",
      engine.run(job, {.on_plan = [](const Plan&) { write_text("out.tif", "precious"); }}));
  expect_untouched({"in.tif", "out.tif"});
}

TEST_F(AllOrNothing, AnInputIsNeverTheOutput) {
  const std::string before = read_text("in.tif");
  std::filesystem::create_directory_symlink(".", "here");
  output_of(job).to = "here/in.tif";
  EXPECT_FAILS(usage, "here/in.tif is an input", run(job));
  job.inputs[0].from = gdalbuildvrt("outer.vrt", {gdalbuildvrt("inner.vrt", {"in.tif"})});
  EXPECT_FAILS(usage, "is an input, or a part of one", run(job));
  EXPECT_EQ(read_text("in.tif"), before);

  job.inputs[0].from = gdal_translate("in.tif", "dem.dat", {"-of", "ENVI"});
  output_of(job).to = "dem.bil";
  EXPECT_FAILS(usage, "dem.hdr is an input", run(job));
  output_of(job).to = "here";
  EXPECT_FAILS(output, "it is a folder or a device", run(job));
}

TEST_F(AllOrNothing, NorIsAKernelOrItsWeights) {
  step_of(job) = {
      Kernel::find(write_text("k.cl", read_text(RASTERPROC_SOURCE_DIR "/kernels/convolve.cl"))),
      {{"weights", write_text("w.txt", "1")}}};
  for (const char* path : {"k.cl", "w.txt"}) {
    output_of(job) = {path, "GTiff"};
    EXPECT_FAILS(usage, "is an input", run(job));
  }
}

TEST_F(AllOrNothing, NorIsAFileThatAnInputOnlyMentions) {
  const auto refuses = [this](const std::string& input, const Output& output) {
    job.inputs[0].from = input;
    output_of(job) = output;
    return fails(ErrorKind::usage, "is an input", [this] { run(job); });
  };
  std::filesystem::create_directory("sub");
  EXPECT_TRUE(refuses(gdalbuildvrt("q.vrt", {gdal_translate("in.tif", "q.bil", {"-of", "EHdr"})}),
                      {"q.flt", "EHdr"}));
  EXPECT_TRUE(refuses("/vsisubfile/0,in.tif", {"in.tif"}));
  EXPECT_TRUE(
      refuses(gdal_translate("in.tif", "/vsizip/sub/a.zip/dem.asc"), {"sub/a.zip", "GTiff"}));
  if (!has_netcdf()) GTEST_SKIP() << "the rest needs GDAL's netCDF driver";
  gdal_translate("in.tif", "sub/t.nc");
  write_text(
      "sub/t.vrt",
      R"(<VRTDataset rasterXSize="9" rasterYSize="9"><VRTRasterBand dataType="Float32"><SimpleSource>
      <SourceFilename relativeToVRT="1">NETCDF:"t.nc":Band1</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>)");
  EXPECT_TRUE(refuses("sub/t.vrt", {"sub/t.nc"}));
}

TEST_F(AllOrNothing, ASideCarThatMayBeSharedStaysWithAWarning) {
  output_of(job).to = "out.asc";
  run(job);
  EXPECT_TRUE(report.warnings.empty());
  write_raster("in.tif", {ground}, {.crs = ""});
  run(job);
  EXPECT_TRUE(std::filesystem::exists("out.prj"));
  EXPECT_TRUE(contains(report.warnings.at(0), "out.prj was there before, and GDAL will read it"));
}

TEST_F(AllOrNothing, ASideCarThatIsInTheWayIsFoundBeforeTheWork) {
  const Callbacks no_work{.on_progress = [](const Progress&) { ADD_FAILURE(); }};
  write_text("out.hdr", "precious");
  write_text("out.tfw", "precious");
  output_of(job) = {"out.bil", "EHdr"};
  EXPECT_FAILS(output, "out.hdr exists; give Output::overwrite", engine.run(job, no_work));
  output_of(job) = {"out.tif", "", {"TFW=YES"}};
  EXPECT_FAILS(output, "out.tfw exists; give Output::overwrite", engine.run(job, no_work));
  EXPECT_EQ(listing(), (Names{"in.tif", "out.hdr", "out.tfw"}));
}

TEST_F(AllOrNothing, AZarrStoreIsReplacedWholeUnlessItHoldsAnInput) {
  output_of(job).to = "out.zarr";
  engine.run(job);
  EXPECT_FAILS(output, "out.zarr exists; give Output::overwrite", engine.run(job));
  output_of(job).overwrite = true;
  job.inputs[0].from = write_raster("out.zarr/inside.tif", {ground});
  EXPECT_FAILS(usage, "out.zarr is an input", engine.run(job));

  EXPECT_FAILS(usage, "is an input",
               run({{{"out.zarr"}}, {{job.chains[0].steps, {"out.zarr/inside.tif"}}}}));
  job.inputs[0].from = "in.tif";
  job.window = {5, 5, 40, 30};
  Job nested = job;
  output_of(nested).preview = "out.zarr/p.png";
  EXPECT_FAILS(usage, "one lies within the other", engine.run(nested));
  engine.run(job);
  EXPECT_TRUE(agree(read_raster("out.zarr"), ground.part(*job.window)));
  EXPECT_FALSE(std::filesystem::exists("out.zarr/inside.tif"));
  EXPECT_EQ(listing(), (Names{"in.tif", "out.zarr"}));
}

TEST_F(AllOrNothing, AnInputAmongAKilledJobsLeftOversIsKept) {
  std::filesystem::create_directory("out.tif.rasterproc-partial");
  job.inputs[0].from = write_raster("out.tif.rasterproc-partial/saved.tif", {ground});
  EXPECT_FAILS(usage, "is in the folder where out.tif is made", run(job));
  EXPECT_TRUE(agree(read_raster(job.inputs[0].name()), ground));
}

TEST_F(AllOrNothing, AnInputThatIsCutShortLeavesTheEarlierOutput) {
  write_text("out.tif", "precious");
  std::filesystem::resize_file("in.tif", std::filesystem::file_size("in.tif") - 5000);
  EXPECT_FAILS(input, "cannot read in.tif", run(job));
  expect_untouched({"in.tif", "out.tif"});
}

TEST_F(AllOrNothing, SoDoesAJobThatIsStopped) {
  write_text("out.tif", "precious");
  output_of(job).overwrite = true;
  job.resources.tile = {128, 128};
  std::atomic<bool> begun = false;
  EXPECT_FAILS(
      cancelled, "stopped; out.tif was not written",
      engine.run(job,
                 {.on_progress = [&](const Progress& progress) { begun = progress.done_cells > 0; },
                  .should_stop = [&] { return begun.load(); }}));
  expect_untouched({"in.tif", "out.tif"});
}

TEST_F(AllOrNothing, TheOutputAppearsOnlyAfterTheLastBlock) {
  std::vector<std::int64_t> done;
  job.resources.tile = {256, 256};
  engine.run(job, {.on_progress = [&](const Progress& progress) {
               EXPECT_FALSE(std::filesystem::exists("out.tif"));
               done.push_back(progress.done_cells);
             }});
  EXPECT_TRUE(std::ranges::is_sorted(done));
  EXPECT_EQ(done.back(), ground.size.area());
}

TEST_F(AllOrNothing, TwoJobsCannotWriteOneOutputButAKilledOneIsNoObstacle) {
  std::filesystem::create_directories("out.tif.rasterproc-partial/files");
  write_text("out.tif.rasterproc-partial/files/out.tif.msk", "left over");
  engine.run(job, {.on_plan = [this](const Plan&) {
               EXPECT_FAILS(output, "another job is writing out.tif", Engine().run(job));
             }});
  EXPECT_TRUE(agree(read_raster("out.tif"), ground));
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tif"}));
}

}  // namespace
}  // namespace rasterproc::test
