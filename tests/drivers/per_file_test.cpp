#include <cmath>

#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

class PerFile : public JobTest {
 protected:
  PerFile() {
    write_tiles("tiles", ground.part({0, 0, 60, 40}), {20, 20});
    output_of(job).to = "new/slope/{name}.tif";
  }

  static Rect place_of(std::int64_t tile) { return {tile % 3 * 20, tile / 3 * 20, 20, 20}; }
  static std::string output_for(std::int64_t tile) {
    return "new/slope/t" + std::to_string(tile) + ".tif";
  }

  /// Expects each output to be its part of the output for the whole mosaic.
  void expect_parts_of_one_output() {
    const Cells wanted = run(slope_job("tiles"));
    for (std::int64_t tile = 0; tile < 6; ++tile) {
      const Rect place = place_of(tile);
      EXPECT_TRUE(same_bits(read_raster(output_for(tile)), wanted.part(place))) << tile;
      EXPECT_EQ(geotransform_of(output_for(tile)),
                corner_at(static_cast<double>(place.x), static_cast<double>(place.y)));
    }
  }

  /// Runs the job, and returns the stems of the outputs that it has made or replaced.
  Names written_by_job() {
    const auto long_ago = std::chrono::floor<std::chrono::seconds>(
        fs::file_time_type::clock::now() - std::chrono::hours(24));
    fs::create_directories("new/slope");
    for (const fs::path& path : fs::directory_iterator("new/slope"))
      fs::last_write_time(path, long_ago);
    engine.run(job);
    Names stems;
    for (const fs::path& path : fs::directory_iterator("new/slope")) {
      if (fs::last_write_time(path) != long_ago) stems.push_back(path.stem().string());
    }
    std::ranges::sort(stems);
    return stems;
  }

  const Cells ground = terrain({80, 40}, 0.01);
  Job job = slope_job("tiles");
};

TEST_F(PerFile, WritesEachFilesPartOfOneOutputInFoldersThatItMakes) {
  EXPECT_EQ(engine.plan(job).plan.outputs.size(), 6);
  EXPECT_EQ(listing(), Names{"tiles"});
  ASSERT_EQ(shell("rasterproc --kernel slope 'tiles/*.tif' 'new/slope/{name}.tif'"), 0) << err;
  expect_parts_of_one_output();
}

TEST_F(PerFile, ResumeSkipsOutputsThatAreDoneAndRewritesThoseBesideAnAddedFile) {
  job.resume = true;
  EXPECT_EQ(written_by_job().size(), 6);
  EXPECT_EQ(written_by_job(), Names{});
  fs::remove(output_for(4));
  EXPECT_EQ(written_by_job(), Names{"t4"});
  write_piece("tiles/u.tif", ground, {60, 0, 20, 10});
  const Names rewritten = written_by_job();
  for (const char* stem : {"t2", "u"}) EXPECT_EQ(std::ranges::count(rewritten, stem), 1) << stem;
  for (const char* stem : {"t0", "t1", "t3", "t4"})
    EXPECT_EQ(std::ranges::count(rewritten, stem), 0) << stem;
  expect_parts_of_one_output();
}

TEST_F(PerFile, ResumeRewritesTheOutputsThatAReplacedFileReaches) {
  job.resume = true;
  engine.run(job);
  write_piece("tiles/t0.tif", terrain({20, 20}, 0, 2), place_of(0), {.nodata = -1});
  EXPECT_EQ(written_by_job(), (Names{"t0", "t1", "t3", "t4"}));
  expect_parts_of_one_output();
}

TEST_F(PerFile, WritesNothingIfAFileThatItDidNotMakeIsInTheWay) {
  write_piece(output_for(5), ground, place_of(5));
  for (const bool resumes : {false, true}) {
    job.resume = resumes;
    EXPECT_FAILS(output, "t5.tif exists", engine.run(job));
    EXPECT_FALSE(fs::exists(output_for(0)));
  }
  output_of(job).overwrite = true;
  EXPECT_EQ(written_by_job().size(), 6);
}

TEST_F(PerFile, WritesOnlyTheFilesAndCellsInABox) {
  set_option(job, "bbox", "500010,4999985,500030,4999995");
  EXPECT_EQ(written_by_job(), (Names{"t0", "t1"}));
  EXPECT_TRUE(same_bits(read_raster(output_for(1)), run(slope_job("tiles")).part({20, 5, 10, 10})));
}

TEST_F(PerFile, NeverReplacesAnInputNorReadsItsOwnOutputs) {
  output_of(job) = {.to = "tiles/{name}.tif", .overwrite = true};
  EXPECT_FAILS(usage, "is an input", engine.run(job));
  output_of(job).to = "tiles/{name}_slope.tif";
  engine.run(job);
  const Cells first = read_raster("tiles/t1_slope.tif");
  EXPECT_EQ(engine.run(job).plan.outputs.size(), 6);
  EXPECT_TRUE(same_bits(read_raster("tiles/t1_slope.tif"), first));
}

TEST_F(PerFile, RefusesEqualStemsAStackAndAnOutputForAllFiles) {
  write_piece("more/t1.tif", ground, {60, 0, 20, 20});
  job.inputs[0].from = "*/*.tif";
  EXPECT_FAILS(usage, "more/t1.tif and tiles/t1.tif have the same stem", engine.run(job));
  job.inputs[0].from = "tiles";
  output_of(job).preview = "all.png";
  EXPECT_FAILS(usage, "all.png needs {name}", engine.run(job));
  output_of(job).preview = "";
  job.inputs[0].from = "more";
  step_of(job).kernel = Kernel::find("series");
  EXPECT_FAILS(usage, "is a stack", engine.run(job));
  EXPECT_EQ(listing(), (Names{"more", "tiles"}));
}

TEST_F(PerFile, TakesTheMarkLiterallyIfTheInputIsOneFile) {
  job.inputs[0].from = "tiles/t0.tif";
  output_of(job).to = "{name}.tif";
  engine.run(job);
  EXPECT_EQ(listing(), (Names{"tiles", "{name}.tif"}));
}

TEST_F(PerFile, GivesEachSceneItsOwnCellsAndNoneOfAnother) {
  const Cells january = terrain({30, 20}, 0.2, 1);
  const Cells july = terrain({30, 20}, 0, 2);
  const Rect west{0, 0, 20, 20};
  const Rect east{10, 0, 20, 20};
  write_piece("scenes/january.tif", january, west);
  write_piece("scenes/july.tif", july, east);
  write_piece("scenes/june.tif", january, east);
  ASSERT_EQ(shell("rasterproc --calc A --tile 16x16 scenes 'own/{name}.tif'"), 0) << err;
  EXPECT_FALSE(contains(err, "same cells"));
  EXPECT_TRUE(same_bits(read_raster("own/january.tif"), january.part(west)));
  EXPECT_TRUE(same_bits(read_raster("own/july.tif"), july.part(east)));
  EXPECT_TRUE(same_bits(read_raster("own/june.tif"), january.part(east)));

  ASSERT_EQ(shell("rasterproc --calc 'isnan(A) ? 1 : 1' scenes 'ones/{name}.tif'"), 0) << err;
  const Cells wanted(west.size(), [&](auto x, auto y) {
    return x >= 10 && std::isnan(january.at(x, y)) ? missing : 1.0;
  });
  EXPECT_TRUE(agree(read_raster("ones/january.tif"), wanted));
}

TEST_F(PerFile, RefusesFilesOnTheSameCellsForAStepOnTheWholeRaster) {
  fs::copy("tiles/t5.tif", "tiles/t6.tif");
  EXPECT_EQ(engine.plan(job).warnings, Names{});
  step_of(job).kernel = Kernel::find("distance");
  EXPECT_FAILS(input, "t6.tif cover the same cells", engine.plan(job));
}

TEST_F(PerFile, WarnsOfAnEarlierOutputAmongTheTiles) {
  ASSERT_EQ(shell("rasterproc --kernel tpi tiles/t0.tif tiles/tpi.tif"), 0) << err;
  EXPECT_TRUE(contains(engine.plan(job).warnings.at(0), "tpi.tif is an earlier output"));
}

}  // namespace
}  // namespace rasterproc::test
