#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

class Parts : public JobTest {
 protected:
  Job to_vrt(const RasterOptions& options = {}) {
    Job job = slope_of(ground, options);
    output_of(job).to = "out.vrt";
    return job;
  }

  /// Computes the unfinished parts, joins all, and returns how many it computed.
  int run_in_parts(const Job& job) {
    int count = 0;
    for (const Part& part : split_job(job, size)) {
      if (part.is_finished) continue;
      engine.run(job_for_part(job, part));
      ++count;
    }
    join_parts(job, size);
    return count;
  }

  Cells run_whole(Job job) {
    output_of(job).to = "out.tif";
    return run(job);
  }

  const Cells ground = terrain({100, 70}, 0.02);
  const Size size{40, 50};
};

TEST_F(Parts, JoinedPartsHaveTheBitsAndGridOfOneRun) {
  for (const RasterOptions& options : std::vector<RasterOptions>{
           {.transform = {{10, 0.001, 0, 61, 0, -0.001}}, .crs = "EPSG:4326"},
           {.transform = {{5000, 3, 4, 7000, -4, 3}}},
           {.transform = std::nullopt, .crs = ""}}) {
    Job job = to_vrt(options);
    job.window = {7, 0, 93, 66};
    output_of(job).overwrite = true;
    output_of(job).mask = !options.transform;
    EXPECT_EQ(run_in_parts(job), 6);
    EXPECT_TRUE(same_bits(read_raster("out.vrt"), run_whole(job)));
    const auto corners = [](const std::string& path) {
      const std::string info = gdalinfo(path);
      return info.substr(info.find("Upper Left"), info.find("Band 1") - info.find("Upper Left"));
    };
    EXPECT_EQ(corners("out.vrt"), corners("out.tif"));
    EXPECT_EQ(std::distance(fs::directory_iterator("out.parts"), {}), 1) << "earlier parts go";
  }
  fs::create_directory("moved");
  for (const std::string name : {"out.vrt", "out.parts"}) fs::rename(name, "moved/" + name);
  EXPECT_TRUE(same_bits(read_raster("moved/out.vrt"), read_raster("out.tif")));
}

TEST_F(Parts, FinishedPartsAreSkippedUnlessTheJobHasChanged) {
  Job job = to_vrt();
  const std::vector<Part> parts = split_job(job, size);
  engine.run(job_for_part(job, parts[4]));
  write_text(parts[0].path, "");
  EXPECT_FAILS(output, "0_0.tif is not finished", join_parts(job, size));
  EXPECT_FALSE(fs::exists("out.vrt"));
  EXPECT_EQ(run_in_parts(job), 5);
  job.resources.device_memory_bytes = 1 << 26;
  const std::string edited = read_text("out.vrt") + "<!-- edited -->";
  write_text("out.vrt", edited);
  EXPECT_EQ(run_in_parts(job), 0);
  EXPECT_EQ(read_text("out.vrt"), edited);
  fs::resize_file(parts[1].path, fs::file_size(parts[1].path) - 1);
  EXPECT_EQ(run_in_parts(job), 1);

  const Cells first = read_raster("out.vrt");
  step_of(job).parameters["unit"] = "percent";
  EXPECT_FAILS(output, "has changed since; give Output::overwrite", split_job(job, size));
  output_of(job).overwrite = true;
  for (const Part& part : split_job(job, size)) engine.run(job_for_part(job, part));
  EXPECT_TRUE(same_bits(read_raster("out.vrt"), first)) << "until the new one is joined";
  write_raster("in.tif", {terrain(ground.size, 0, 2)});
  EXPECT_FAILS(output, "an input has changed", join_parts(job, size));
  EXPECT_EQ(run_in_parts(job), 6);
  EXPECT_TRUE(same_bits(read_raster("out.vrt"), run_whole(job)));
}

TEST_F(Parts, RefusesAPartIfTheJobChangedAfterTheSplit) {
  Job job = to_vrt();
  write_text("weights.txt", "1 2 1");
  job.chains[0].steps = {{Kernel::find("convolve"), {{"weights", "weights.txt"}}}};
  const Part part = split_job(job, size)[0];
  write_text("weights.txt", "1 5 1");
  EXPECT_FAILS(input, "is not what it was", job_for_part(job, part));
  write_text("weights.txt", "1 2 1");
  EXPECT_EQ(job_for_part(job, part).window, part.window);
}

TEST_F(Parts, TheOutputNameMayBeginWithASpace) {
  Job job = to_vrt();
  output_of(job).to = " out.vrt";
  run_in_parts(job);
  EXPECT_EQ(run_in_parts(job), 0);
  EXPECT_TRUE(same_bits(read_raster(" out.vrt"), run_whole(job)));
}

TEST_F(Parts, RecomputesForAnotherInputWithTheSameNameSizeAndTimes) {
  Job job = to_vrt();
  fs::create_directory("twin");
  fs::create_hard_link("in.tif", "twin/in.tif");
  output_of(job).overwrite = true;
  run_in_parts(job);
  job.inputs = {{"twin/in.tif"}};
  EXPECT_EQ(run_in_parts(job), 6);
}

TEST_F(Parts, AVrtThatNamesAnotherFolderDoesNotCountAsJoined) {
  Job job = to_vrt();
  output_of(job).to = "r&d.vrt";
  run_in_parts(job);
  EXPECT_EQ(run_in_parts(job), 0);
  fs::rename("r&d.vrt", "d.vrt");
  fs::rename("r&d.parts", "d.parts");
  output_of(job).to = "d.vrt";
  EXPECT_FAILS(output, "d.vrt exists", run_in_parts(job));
  output_of(job).overwrite = true;
  EXPECT_EQ(run_in_parts(job), 0);
  EXPECT_TRUE(same_bits(read_raster("d.vrt"), run_whole(job)));
}

TEST_F(Parts, NeverReplacesAnInput) {
  Job job = to_vrt();
  run_in_parts(job);
  const std::string part = split_job(job, size)[0].path;
  output_of(job).overwrite = true;
  job.inputs = {{"out.vrt"}};
  EXPECT_FAILS(usage, "is an input", split_job(job, size));
  job.inputs = {{part}};
  run_in_parts(job);
  EXPECT_TRUE(fs::exists(part));
}

TEST_F(Parts, RefusesJobsThatCannotBeSplit) {
  Job job = slope_of(ground);
  EXPECT_FAILS(usage, "must end in .vrt", split_job(job, size));
  output_of(job) = {"out.vrt", "PNG"};
  EXPECT_FAILS(usage, "GeoTIFFs or COGs", split_job(job, size));
  EXPECT_FAILS(usage, "at least 1 x 1", split_job(to_vrt(), {0, 5}));
  output_of(job) = {"nowhere/out.vrt"};
  EXPECT_FAILS(output, "there is no folder", split_job(job, size));
  EXPECT_EQ(listing(), Names{"in.tif"});
}

}  // namespace
}  // namespace rasterproc::test
