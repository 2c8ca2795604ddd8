// An output appears whole or not at all, and never replaces an input.
#include <algorithm>
#include <atomic>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Publishing : public JobTest {
 protected:
  static void expect_untouched(const Names& names) {
    EXPECT_EQ(read_text("out.tif"), "precious");
    EXPECT_EQ(listing(), names);
  }

  const Cells ground = terrain({700, 530}, 0.01);
  Job job = job_for(pixel_kernel("//! halo 0", "return a(0, 0);"), ground);
};

TEST_F(Publishing, ReplacesAnExistingOutputOnlyWithOverwrite) {
  write_text("out.tif", "precious");
  write_text("out.tif.ovr", "stale");
  EXPECT_FAILS(output, "out.tif exists; give Output::overwrite", engine.run(job));
  expect_untouched({"in.tif", "out.tif", "out.tif.ovr"});
  EXPECT_TRUE(agree(run(job), ground));
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tif"}));
}

TEST_F(Publishing, AReplacedFileKeepsItsPermissions) {
  namespace fs = std::filesystem;
  step_of(job) = {Kernel::find("geomorphons")};
  job.window = {0, 0, 30, 30};
  for (const fs::perms wanted : {fs::perms{0600}, fs::perms{0664}, fs::perms{0444}}) {
    fs::permissions(write_text("out.tif", "old"), wanted);
    fs::remove("out.tif.aux.xml");
    run(job);
    EXPECT_EQ(fs::status("out.tif").permissions(), wanted);
    EXPECT_EQ(fs::status("out.tif.aux.xml").permissions(), wanted);
  }
}

TEST_F(Publishing, KeepsAFileThatAppearsDuringTheJob) {
  EXPECT_FAILS(
      output, "out.tif exists",
      engine.run(job, {.on_plan = [](const Plan&) { write_text("out.tif", "precious"); }}));
  expect_untouched({"in.tif", "out.tif"});
}

TEST_F(Publishing, NeverReplacesAnInput) {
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

TEST_F(Publishing, NeverReplacesAKernelOrWeightsFile) {
  step_of(job) = {
      Kernel::find(write_text("k.cl", read_text(RASTERPROC_SOURCE_DIR "/kernels/convolve.cl"))),
      {{"weights", write_text("w.txt", "1")}}};
  for (const char* path : {"k.cl", "w.txt"}) {
    output_of(job) = {path, "GTiff"};
    EXPECT_FAILS(usage, "is an input", run(job));
  }
}

TEST_F(Publishing, NeverReplacesAFileThatAnInputRefersTo) {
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
}

TEST_F(Publishing, NeverReplacesAPartOfWhatAnOptionNames) {
  job.grid.like = gdalbuildvrt("like.vrt", {gdal_translate("in.tif", "part.tif")});
  output_of(job).to = "part.tif";
  EXPECT_FAILS(usage, "is an input", run(job));
  EXPECT_TRUE(reads_file(job, "./part.tif"));
  EXPECT_FALSE(reads_file(job, write_text("notes.txt", "unread")));
}

TEST_F(Publishing, NeverReplacesANetcdfFileThatAVrtReads) {
  if (!has_netcdf()) GTEST_SKIP() << "GDAL has no netCDF driver";
  std::filesystem::create_directory("sub");
  gdal_translate("in.tif", "sub/t.nc");
  write_text(
      "sub/t.vrt",
      R"(<VRTDataset rasterXSize="9" rasterYSize="9"><VRTRasterBand dataType="Float32"><SimpleSource>
      <SourceFilename relativeToVRT="1">NETCDF:"t.nc":Band1</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>)");
  job.inputs[0].from = "sub/t.vrt";
  output_of(job) = {"sub/t.nc"};
  EXPECT_FAILS(usage, "is an input", run(job));
}

TEST_F(Publishing, KeepsAPossiblySharedSidecarAndWarns) {
  output_of(job).to = "out.asc";
  run(job);
  EXPECT_TRUE(report.warnings.empty());
  write_text("out.shp", "which may need out.prj");
  write_raster("in.tif", {ground}, {.crs = ""});
  run(job);
  EXPECT_TRUE(std::filesystem::exists("out.prj"));
  EXPECT_TRUE(contains(report.warnings.at(0), "out.prj was there before, and GDAL will read it"));
}

TEST_F(Publishing, RefusesAnExistingSidecarBeforeComputing) {
  const Callbacks no_work{.on_progress = [](const Progress&) { ADD_FAILURE(); }};
  write_text("out.hdr", "precious");
  write_text("out.tfw", "precious");
  output_of(job) = {"out.bil", "EHdr"};
  EXPECT_FAILS(output, "out.hdr exists; give Output::overwrite", engine.run(job, no_work));
  output_of(job) = {"out.tif", "", {"TFW=YES"}};
  EXPECT_FAILS(output, "out.tfw exists; give Output::overwrite", engine.run(job, no_work));
  EXPECT_EQ(listing(), (Names{"in.tif", "out.hdr", "out.tfw"}));
}

TEST_F(Publishing, AZarrStoreIsReplacedWholeUnlessItHoldsAnInput) {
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

TEST_F(Publishing, KeepsAnInputThatIsInThePartialFolder) {
  std::filesystem::create_directory("out.tif.rasterproc-partial");
  job.inputs[0].from = write_raster("out.tif.rasterproc-partial/saved.tif", {ground});
  EXPECT_FAILS(usage, "is in the folder where out.tif is made", run(job));
  EXPECT_TRUE(agree(read_raster(job.inputs[0].name()), ground));
}

TEST_F(Publishing, ATruncatedInputLeavesTheEarlierOutput) {
  write_text("out.tif", "precious");
  std::filesystem::resize_file("in.tif", std::filesystem::file_size("in.tif") - 5000);
  EXPECT_FAILS(input, "cannot read in.tif", run(job));
  expect_untouched({"in.tif", "out.tif"});
}

TEST_F(Publishing, ACancelledJobLeavesTheEarlierOutput) {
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

TEST_F(Publishing, TheOutputAppearsOnlyAfterTheLastBlock) {
  std::vector<std::int64_t> done;
  job.resources.tile = {256, 256};
  engine.run(job, {.on_progress = [&](const Progress& progress) {
               EXPECT_FALSE(std::filesystem::exists("out.tif"));
               done.push_back(progress.done_cells);
             }});
  EXPECT_TRUE(std::ranges::is_sorted(done));
  EXPECT_EQ(done.back(), ground.size.area());
}

TEST_F(Publishing, RefusesASecondWriterButIgnoresAKilledJobsFiles) {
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
