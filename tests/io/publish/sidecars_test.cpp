// How writing an output treats sidecar files and other datasets in its folder.

#include "io/publish/atomic_output.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Sidecars : public JobTest {
 protected:
  void replace(const std::string& path, const std::string& format = "") {
    output_of(job) = {.to = path, .format = format, .overwrite = true};
    report = engine.run(job);
  }

  void expect_early_refusal(const std::string& path, const std::string& saying) {
    const Names before = listing();
    output_of(job) = {.to = path, .overwrite = true};
    EXPECT_FAILS(output, saying,
                 engine.run(job, {.on_progress = [](const Progress&) { ADD_FAILURE(); }}));
    EXPECT_EQ(listing(), before);
  }

  const Cells ground = terrain({70, 50});
  Job job = job_for(Kernel::from_expression("A"), ground);
};

TEST_F(Sidecars, NeverOverwritesAnotherDatasetsHeader) {
  gdal_translate("in.tif", "k.dat", {"-of", "ENVI", "-ot", "Int16"});
  expect_early_refusal("k.bil",
                       "its k.hdr would take the place of k.hdr, which is a part of k.dat");
  std::filesystem::rename("k.hdr", "k.HDR");
  expect_early_refusal("k.bil", "k.HDR, which is a part of k.dat");
  EXPECT_TRUE(agree(read_raster("k.dat"), ground, 0.5));

  std::filesystem::rename("k.HDR", "k.hdr");
  write_text("k.txt", std::string(20'000, 'n'));  // which the ENVI driver would open too
  replace("k.dat", "ENVI");
  EXPECT_TRUE(agree(read_raster("k.dat"), ground));
}

TEST_F(Sidecars, SharesAPrjFileOnlyIfTheCrsIsTheSame) {
  write_vectors("area.shp", "ESRI Shapefile", "EPSG:4326");
  expect_early_refusal("area.asc", "area.prj, which is a part of area.");
  write_vectors("same.shp", "ESRI Shapefile", "EPSG:32632");
  replace("same.asc");
  EXPECT_TRUE(agree(read_raster("same.asc"), ground, 1e-9));

  job.inputs[0].from = "same.asc";
  output_of(job) = {"same.bil"};
  EXPECT_EQ(engine.run(job).warnings, Names{});
  job.inputs[0].from = write_raster("in.tif", {ground}, {.crs = "EPSG:32633"});
  expect_early_refusal("same.asc", "same.prj, which is a part of same.bil");
}

TEST_F(Sidecars, RemovesStaleStatisticsAndOverviews) {
  replace("out.bil");
  write_text("out.stx", "1 0 1 0.5 0.1\n");
  gdaladdo("out.bil", "NEAREST");
  std::filesystem::rename("out.bil.ovr", "out.bil.OVR");
  replace("out.bil");
  EXPECT_FALSE(std::filesystem::exists("out.stx"));
  EXPECT_FALSE(std::filesystem::exists("out.bil.OVR"));
  EXPECT_EQ(report.warnings, Names{});
}

TEST_F(Sidecars, OldSqliteLogsNeverApplyToANewGeoPackage) {
  for (const std::string log : {"out.gpkg-wal", "out.gpkg-journal"}) {
    write_text(log, "changes");
    expect_early_refusal("out.gpkg", "the changes in " + log + " would corrupt it");
    write_text(log, "");
  }
  write_text("out.gpkg-shm", "index");
  replace("out.gpkg");
  replace("out.gpkg");
  for (const char* log : {"out.gpkg-wal", "out.gpkg-journal", "out.gpkg-shm"})
    EXPECT_FALSE(std::filesystem::exists(log)) << log;
  EXPECT_TRUE(agree(read_raster("out.gpkg"), ground));
}

TEST_F(Sidecars, RefusesToReplaceAGeoPackageWithOtherLayers) {
  write_vectors("project.gpkg", "GPKG", "EPSG:32632");
  expect_early_refusal("project.gpkg", "its layer 'wells' would be lost");
  gdal_translate("in.tif", "two.gpkg");
  gdal_translate("in.tif", "two.gpkg",
                 {"-co", "APPEND_SUBDATASET=YES", "-co", "RASTER_TABLE=more"});
  expect_early_refusal("two.gpkg", "its several rasters would be lost");
}

TEST_F(Sidecars, TheLabelsOfADeletedOutputAreReplacedUnasked) {
  job.chains[0].steps = {{Kernel::find("geomorphons")}};
  output_of(job) = {.to = "forms.tif"};
  write_text("forms.tif.aux.xml", "<PAMDataset/>");
  EXPECT_TRUE(engine.run(job).warnings.empty());
  EXPECT_TRUE(contains(read_text("forms.tif.aux.xml"), "ridge"));
}

TEST_F(Sidecars, ThoseOfADeletedOutputDoNotPassToItsSuccessor) {
  const std::vector<Step> copying = job.chains[0].steps;
  for (const std::string path : {"a.tif", "b.bil"}) {
    job.chains[0] = {{{Kernel::find("geomorphons")}}, {path}};
    engine.run(job);
    gdaladdo(path, "NEAREST");
    std::filesystem::remove(path);
    job.chains[0] = {copying, {.to = path, .type = PixelType::int16}};
    EXPECT_EQ(engine.run(job).warnings, Names{});
    for (const char* stale : {"ridge", "Overviews", "Color Table"})
      EXPECT_FALSE(contains(gdalinfo(path), stale)) << path;
  }
}

TEST_F(Sidecars, APrjFileGoesWithItsRasterOnlyIfThatWasOurs) {
  replace("ours.asc");
  gdal_translate("in.tif", "theirs.asc");
  write_raster("in.tif", {ground}, {.crs = ""});
  replace("ours.asc");
  EXPECT_FALSE(std::filesystem::exists("ours.prj"));
  replace("theirs.asc");
  EXPECT_TRUE(std::filesystem::exists("theirs.prj"));
}

}  // namespace
}  // namespace rasterproc::test
