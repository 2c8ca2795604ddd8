#include <gdal_priv.h>

#include <nlohmann/json.hpp>

#include "options/job_file.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

class JobFiles : public JobTest {
 protected:
  JobFiles() { write_raster("in.tif", {ground}); }

  std::string save(Job job, const std::string& path = "job.rasterproc") {
    output_of(job) = {.to = path, .overwrite = true};
    engine.run(job);
    return path;
  }

  const Cells ground = terrain({60, 50}, 0.01);
};

TEST_F(JobFiles, HoldVersionedJsonAndGiveTheBitsOfTheJob) {
  std::filesystem::create_directory("jobs");
  ASSERT_EQ(shell("rasterproc --kernel slope --unit percent --window 3,4,50,40 in.tif "
                  "jobs/slope.rasterproc"),
            0)
      << err;
  const auto json = nlohmann::json::parse(read_text("jobs/slope.rasterproc"));
  EXPECT_EQ(json.at("version"), 1);
  EXPECT_EQ(json.at("inputs").at(0).at("path"), "../in.tif");
  Job job = slope_job("in.tif", {{"window", "3,4,50,40"}});
  step_of(job).parameters["unit"] = "percent";
  const Cells wanted = run(job);
  EXPECT_TRUE(same_bits(run_in_several_tilings(copying_job("jobs/slope.rasterproc")), wanted));
  EXPECT_EQ(geotransform_of("out.tif"), corner_at(3, 4));
}

TEST_F(JobFiles, MoveWithTheirSetsGridsAndCutlines) {
  write_tiles("old/tiles", ground, {30, 25});
  write_text("old/list.txt", "tiles/t3.tif\ntiles/t0.tif\n");
  write_raster("old/like.tif", {terrain({25, 20})}, {.transform = corner_at(1, 1, 2)});
  write_polygons("old/plot.gpkg", {{{{3, 2}, {55, 6}, {42, 47}}}});
  fs::create_directory("old/jobs");
  for (const std::string& input : Names{"old/tiles", "old/tiles/*.tif", "@old/list.txt",
                                        fs::absolute("old/tiles/t1.tif").string()}) {
    const Job job = copying_job(input, {{"like", "old/like.tif"},
                                        {"resampling", "average"},
                                        {"cutline", "old/plot.gpkg|layername=parcels"}});
    const Cells wanted = run(job);
    save(job, "old/jobs/a.rasterproc");
    fs::rename("old", "new");
    EXPECT_TRUE(same_bits(run(copying_job("new/jobs/a.rasterproc")), wanted)) << input;
    fs::rename("new", "old");
  }
}

TEST_F(JobFiles, MoveWithTheirTables) {
  write_piece("old/in.tif", ground, {0, 0, 60, 50});
  write_text("old/classes.csv", "0,800,1\n800,inf,2\n");
  save(job_with({{"old/in.tif"}}, {{Kernel::find("reclassify"), {{"table", "old/classes.csv"}}}}),
       "old/a.rasterproc");
  fs::rename("old", "new");
  Cells wanted = ground;
  std::ranges::replace_if(
      wanted.values, [](double value) { return value < 800; }, 1);
  std::ranges::replace_if(
      wanted.values, [](double value) { return value >= 800; }, 2);
  EXPECT_TRUE(agree(run(copying_job("new/a.rasterproc")), wanted));
}

TEST_F(JobFiles, HaveABandForEachOfTheJobs) {
  const Cells second = terrain(ground.size, 0.2, 2);
  write_raster("in.tif", {ground, second});
  Job job = copying_job("in.tif");
  job.inputs[0].band = Input::all_bands;
  job.inputs[0].from = save(job);
  EXPECT_TRUE(same_bits(run(job), ground));
  EXPECT_TRUE(same_bits(read_raster("out.tif", 2), second));
  job.inputs[0].band = 2;
  EXPECT_TRUE(same_bits(run(job), second));
  job.inputs[0].band = 3;
  EXPECT_FAILS(usage, "no band 3 in job.rasterproc", run(job));
}

TEST_F(JobFiles, ReadOtherJobFilesAndTheInputsAsTheyAreNow) {
  save(slope_job(save(copying_job("in.tif"), "inner.rasterproc")), "outer.rasterproc");
  write_raster("in.tif", {terrain({70, 40}, 0, 2)});
  const Cells wanted = run(slope_job("in.tif"));
  EXPECT_TRUE(same_bits(run(copying_job("outer.rasterproc")), wanted));
  fs::remove("in.tif");
  EXPECT_FAILS(input, "in.tif", run(copying_job("outer.rasterproc")));
}

TEST_F(JobFiles, ProtectTheirInputsFromBeingWrittenOver) {
  Job job = copying_job(save(copying_job("in.tif")));
  output_of(job).to = "in.tif";
  EXPECT_FAILS(usage, "input", run(job));
  EXPECT_FAILS(usage, "input", save(job));
  EXPECT_TRUE(same_bits(run(copying_job("job.rasterproc")), ground));
}

TEST_F(JobFiles, RunAKernelOfTheUsersOnlyIfTheOptionAllowsIt) {
  const std::string source =
      "//! rasterproc 1\n//! input a\n//! output out real\n//! halo 0\n"
      "real pixel(PIXEL) { return a(0, 0); }\n";
  save(job_with({{"in.tif"}}, {{Kernel::from_file(write_text("own.cl", source))}}),
       "file.rasterproc");
  save(job_with({{"in.tif"}}, {{Kernel::from_source(source)}}), "source.rasterproc");
  {
    const CPLConfigOptionSetter trust("RASTERPROC_ENABLE_KERNEL_FILES", "YES", false);
    save(copying_job("file.rasterproc"), "outer.rasterproc");
  }
  for (const char* path : {"file.rasterproc", "source.rasterproc", "outer.rasterproc"})
    EXPECT_FAILS(input, "RASTERPROC_ENABLE_KERNEL_FILES=YES", run(copying_job(path)));
  const std::string command = " rasterproc --calc A outer.rasterproc out.tif";
  EXPECT_EQ(shell("RASTERPROC_ENABLE_KERNEL_FILES=NO" + command), 1);
  ASSERT_EQ(shell("RASTERPROC_ENABLE_KERNEL_FILES=YES" + command), 0) << err;
  EXPECT_TRUE(same_bits(read_raster("out.tif"), ground));
}

TEST_F(JobFiles, HoldNoOutputOptionsAndOneChain) {
  const JobOptions options{{"ot", "Byte"},       {"co", "TILED=YES"}, {"nodata", "none"},
                           {"compress", "true"}, {"stats", "true"},   {"preview", "p.png"}};
  Job job = copying_job("in.tif");
  for (const auto& [name, value] : options) {
    output_of(job) = {"job.rasterproc"};
    set_option(output_of(job), name, value);
    EXPECT_FAILS(usage, "takes no options for an output", engine.run(job));
  }
  output_of(job) = {"job.rasterproc"};
  job.chains.push_back({{{Kernel::find("slope")}}, {"slope.tif"}});
  EXPECT_FAILS(usage, "must be the only one", engine.run(job));
  EXPECT_EQ(listing(), Names{"in.tif"});
}

TEST_F(JobFiles, AskForOverviewsOnlyIfTheyAreToldTo) {
  Job job = copying_job("in.tif");
  EXPECT_FALSE(read_job_file(save(job)).chains[0].output.rough_overviews);
  output_of(job) = {.to = "view.rasterproc", .rough_overviews = true};
  engine.run(job);
  EXPECT_TRUE(read_job_file("view.rasterproc").chains[0].output.rough_overviews);
  EXPECT_TRUE(same_bits(run(copying_job("view.rasterproc")), ground));
  output_of(job).to = "view.tif";
  EXPECT_FAILS(usage, "is for a job file", engine.run(job));
}

TEST_F(JobFiles, AreCheckedBeforeTheyAreWrittenAndReplaceNoFileUnasked) {
  EXPECT_FAILS(input, "absent.tif", save(copying_job("absent.tif")));
  Job job = copying_job("in.tif");
  output_of(job).to = write_text("job.rasterproc", "notes");
  EXPECT_FAILS(output, "job.rasterproc exists", engine.run(job));
  EXPECT_EQ(read_text("job.rasterproc"), "notes");
}

class JobFileText : public InFolder {
 protected:
  JobFileText() { write_raster("in.tif", {terrain({6, 5})}); }

  /// The text of a job file that copies "in.tif", with some members replaced.
  static std::string patched(const std::string& patch) {
    auto json = nlohmann::json::parse(R"({"format": "rasterproc job", "version": 1,
      "inputs": [{"path": "in.tif"}], "steps": [{"calc": "A"}]})");
    json.merge_patch(nlohmann::json::parse(patch));
    return json.dump(2);
  }

  static Size size_of_job(const std::string& text) {
    return outline(copying_job(write_text("job.rasterproc", text))).raster;
  }
};

TEST_F(JobFileText, MayBeSavedByAnEditorOnWindows) {
  EXPECT_EQ(size_of_job("\xEF\xBB\xBF" + patched("{}") + "\r\n"), (Size{6, 5}));
}

TEST_F(JobFileText, IsRefusedByNameIfItIsDamaged) {
  const std::string good = patched("{}");
  for (const std::string& text :
       Names{"", "[]", "{}", "null", good.substr(0, good.size() / 2), good + "}"})
    EXPECT_FAILS(input, "job.rasterproc", size_of_job(text)) << text;
  for (const char* patch :
       {R"({"format": 3})", R"({"version": null})", R"({"inputs": null})", R"({"inputs": []})",
        R"({"inputs": [{"path": 3}]})", R"({"inputs": [{"path": "in.tif", "colour": "red"}]})",
        R"({"steps": null})", R"({"steps": 3})", R"({"steps": [{}]})",
        R"({"steps": [{"calc": "A +"}]})", R"({"steps": [{"kernel": "slop"}]})",
        R"({"options": {"window": "all"}})"})
    EXPECT_FAILS(input, "job.rasterproc", size_of_job(patched(patch))) << patch;
}

TEST_F(JobFileText, WithAnUnknownKeyIsRefusedNamingTheNearest) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"option": {"window": "0,0,1,1"}})", "key 'option'; did you mean 'options'?"},
      {R"({"cutline": "a.shp"})", "key 'cutline'; choose from format, version"},
      {R"({"options": {"dst_crs": []}})", "key 'dst_crs'; did you mean 'dst-crs'?"},
      {R"({"inputs": [{"pth": "in.tif"}]})", "key 'pth'; did you mean 'path'?"},
      {R"({"steps": [{"kernal": "slope"}]})", "key 'kernal'; did you mean 'kernel'?"},
      {R"({"steps": [{"kernel": "slope", "parameter": {}}]})", "did you mean 'parameters'?"}};
  for (const auto& mistake : cases)
    EXPECT_FAILS(input, mistake.second, size_of_job(patched(mistake.first)));
}

TEST_F(JobFileText, MayHoldAChainWithNoStep) {
  const Job copy{{{"in.tif"}}, {Chain{{}, {"job.rasterproc"}}}};
  const Job read = job_in_file(write_text("job.rasterproc", job_file_text(copy, "job.rasterproc")));
  ASSERT_EQ(read.chains.size(), 1U);
  EXPECT_TRUE(read.chains[0].steps.empty());
}

TEST_F(JobFileText, OfALaterVersionAsksForAnUpgrade) {
  EXPECT_FAILS(input, "version 1, not 2; upgrade", size_of_job(patched(R"({"version": 2})")));
}

TEST_F(JobFileText, CannotReadItselfEvenThroughAnother) {
  const std::string reads_job = patched(R"({"inputs": [{"path": "job.rasterproc"}]})");
  EXPECT_FAILS(input, "reads itself", size_of_job(reads_job));
  write_text("other.rasterproc", reads_job);
  EXPECT_FAILS(input, "reads itself",
               size_of_job(patched(R"({"inputs": [{"path": "other.rasterproc"}]})")));
}

TEST_F(JobFileText, CannotPassAKernelFileOffAsABuiltIn) {
  write_text("own.cl",
             "//! rasterproc 1\n//! input a\n//! output out real\n//! halo 0\n"
             "real pixel(PIXEL) { return a(0, 0); }\n");
  for (const std::string name : {"own.cl", "./own.cl", "own"})
    EXPECT_FAILS(input, name,
                 size_of_job(patched(R"({"steps": [{"kernel": ")" + name + R"("}]})")));
}

}  // namespace
}  // namespace rasterproc::test
