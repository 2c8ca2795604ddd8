// Operations on the whole raster as parts of jobs: graphs, windows, budgets, stopping and resuming.

#include <atomic>
#include <chrono>
#include <filesystem>
#include <numbers>

#include "support/dice.hpp"
#include "support/faulty_driver.hpp"
#include "support/scenes.hpp"
#include "support/whole_references.hpp"

namespace rasterproc::test {
namespace {

class OperationJobs : public JobTest {
 protected:
  /// Stops the job once that share of it is done.
  void stop_at(double share, std::string_view saying) {
    std::atomic<bool> is_time = false;
    const auto note = [&](const Progress& progress) {
      is_time = static_cast<double>(progress.done_cells) >=
                share * static_cast<double>(progress.total_cells);
    };
    EXPECT_FAILS(
        cancelled, saying,
        engine.run(job, {.on_progress = note, .should_stop = [&] { return is_time.load(); }}));
  }

  const Cells dem = terrain({150, 130}, 0.002);
  const Cells hand = Land().hand(dem, 40);
  Job job =
      job_with({{write_raster("in.tif", {dem})}}, {{Kernel::find("hand"), {{"threshold", 40}}}});
};

TEST_F(OperationJobs, AWindowOrATileOfASetChoosesOnlyWhatIsWritten) {
  job.window = {100, 90, 20, 30};
  EXPECT_TRUE(same_bits(run(job), hand.part(*job.window)));
  write_tiles("tiles", dem, {75, 130});
  EXPECT_EQ(shell("rasterproc --kernel hand --threshold 40 tiles 'out/{name}.tif'"), 0) << err;
  EXPECT_TRUE(same_bits(read_raster("out/t1.tif"), hand.part({75, 0, 75, 130})));
  EXPECT_EQ(listing(), (Names{"in.tif", "out", "out.tif", "tiles"}));
}

TEST_F(OperationJobs, GoIntoChainsAndGraphsWithKernelsBeforeAndAfter) {
  ASSERT_EQ(
      shell("rasterproc --kernel gaussian --sigma 1 in.tif a.tif && rasterproc --kernel "
            "fill_depressions a.tif b.tif && "
            "rasterproc --kernel flow_direction b.tif c.tif && rasterproc --kernel "
            "flow_accumulation c.tif d.tif && "
            "rasterproc --calc 'A > 30' d.tif e.tif && rasterproc --kernel distance e.tif f.tif && "
            "rasterproc --kernel color_relief --ramp viridis f.tif g.tif && "
            "rasterproc --kernel gaussian --sigma 1 --kernel fill_depressions --kernel "
            "flow_direction --kernel flow_accumulation --as n "
            "--calc 'n > 30' --kernel distance --as far --kernel color_relief --from far --ramp "
            "viridis --to picture.tif "
            "--kernel fill_depressions --to filled.tif --kernel slope --to slope.tif in.tif --tile "
            "40x30"),
      0)
      << err;
  EXPECT_TRUE(same_bits(read_raster("picture.tif", 2), read_raster("g.tif", 2)));
  EXPECT_TRUE(same_bits(read_raster("filled.tif"), Land().filled(dem)));
  EXPECT_EQ(err.find("warning"), std::string::npos) << err;
}

TEST_F(OperationJobs, OneThatNeedsNoKernelIsExplainedAndReported) {
  ASSERT_EQ(shell("rasterproc --kernel regions in.tif out.tif --explain"), 0) << err;
  EXPECT_TRUE(contains(out, "temporary data"));
  ASSERT_EQ(shell("rasterproc --kernel regions in.tif out.tif --report report.json"), 0) << err;
  EXPECT_TRUE(contains(read_text("report.json"), R"("name": "regions")"));
}

TEST_F(OperationJobs, RunOnEachBand) {
  const Cells other = terrain(dem.size, 0.01, 2);
  job.inputs = {{write_raster("two.tif", {dem, other}), Input::all_bands}};
  EXPECT_TRUE(same_bits(run(job), hand));
  EXPECT_TRUE(same_bits(read_raster("out.tif", 2), Land().hand(other, 40)));
}

TEST_F(OperationJobs, CountsAreExactInSinglePrecisionAndALaterStepThatRoundsThemWarns) {
  write_text(
      "wide.vrt",
      R"(<VRTDataset rasterXSize="4097" rasterYSize="4097"><VRTRasterBand dataType="Byte"/></VRTDataset>)");
  const std::string sizes =
      "rasterproc --precision single --window 0,0,2,2 wide.vrt --overwrite --kernel regions "
      "--outputs size ";
  ASSERT_EQ(shell(sizes + "--to exact.tif --calc A+1 --to other.tif"), 0) << err;
  EXPECT_EQ(read_raster("exact.tif").at(1, 1), 4097 * 4097);
  EXPECT_EQ(err.find("rounded"), std::string::npos) << err;
  ASSERT_EQ(shell(sizes + "--calc A+0 out.tif --explain"), 0) << err;
  EXPECT_TRUE(contains(err, "counts and labels above 16,777,216 are rounded"));
}

TEST_F(OperationJobs, AResultThatIsSurelyNotWhatWasMeantWarns) {
  const auto warns = [this](const std::string& words, std::string_view saying) {
    EXPECT_EQ(shell("rasterproc in.tif --overwrite " + words + " out.tif"), 0) << err;
    EXPECT_TRUE(saying.empty() ? err.find("warning") == std::string::npos
                               : err.find(saying) != std::string::npos)
        << err;
  };
  warns("--kernel hand --threshold 99999", "no cell reaches the threshold of 99999");
  warns("--kernel distance --targets 7,-1e9", "no valid cell is 7 or -1000000000");
  warns("--kernel distance", "");
  warns("--calc 'coalesce(A, 0) * 0' --kernel regions --outputs size --ot UInt16", "");
}

TEST_F(OperationJobs, AnOutputOfDoublesHasAllTheDigitsOfAnOperation) {
  const Cells point = surface({9, 9}, [](double x, double y) { return x + y == 0 ? 1 : 0; });
  job = job_for(Kernel::find("distance"), point);
  output_of(job).type = PixelType::float64;
  EXPECT_EQ(run(job).at(1, 1), std::numbers::sqrt2);
}

TEST_F(OperationJobs, BordersThatExceedTheBudgetGoToTheDiskAndNothingStays) {
  const std::string scratch = std::filesystem::absolute("scratch").string();
  std::filesystem::create_directory(scratch);
  job.temp_dir = scratch;
  job.resources.tile = {6, 4};
  output_of(job) = {
      .to = "out.tif", .creation_options = {"BLOCKXSIZE=16", "BLOCKYSIZE=16"}, .overwrite = true};
  const auto maps_a_file = [&] {
    bool is_mapped = false;
    int calls = 0;
    const auto look = [&](const Progress&) {
      if (++calls % 100 == 0 && read_text("/proc/self/maps").find(scratch) != std::string::npos)
        is_mapped = true;
    };
    engine.run(job, {.on_progress = look});
    EXPECT_TRUE(same_bits(read_raster("out.tif"), hand));
    return is_mapped;
  };
  EXPECT_FALSE(maps_a_file());
  job.resources.host_memory_bytes = 1 << 20;
  EXPECT_TRUE(maps_a_file());
  stop_at(0.5, "was not written");
  EXPECT_TRUE(std::filesystem::is_empty(scratch));
}

TEST_F(OperationJobs, StoresStayInMemoryUntilTheCeilingIsReached) {
  write_raster("in.tif", {terrain({900, 800}, 0.001)}, {.creation = {"TILED=YES"}});
  std::filesystem::create_directory("scratch");
  job.temp_dir = std::filesystem::absolute("scratch").string();
  job.resources.tile = {128, 128};
  output_of(job).overwrite = true;
  const auto most_on_disk = [&] {
    std::uintmax_t most = 0;
    const auto look = [&](const Progress&) {
      for (const std::filesystem::path& open :
           std::filesystem::directory_iterator("/proc/self/fd")) {
        std::error_code error;
        const bool is_scratch =
            std::filesystem::read_symlink(open, error).string().find("/scratch/") !=
            std::string::npos;
        const std::uintmax_t bytes = std::filesystem::file_size(open, error);
        if (is_scratch && !error) most = std::max(most, bytes);
      }
    };
    engine.run(job, {.on_progress = look});
    return most;
  };
  EXPECT_LT(most_on_disk(), 1000U);
  const Cells unlimited = read_raster("out.tif");
  job.resources.host_memory_bytes = 8 << 20;
  EXPECT_GT(most_on_disk(), 100'000U);
  EXPECT_TRUE(same_bits(read_raster("out.tif"), unlimited));
}

// One river passes every second row of a tile, and is longer than any one launch may follow it.
TEST_F(OperationJobs, FollowARiverThatWindsThroughAWholeTileOnThePathOfAGpuToo) {
  const Cells maze({401, 341}, [](std::int64_t x, std::int64_t y) {
    const bool is_gap = y % 4 == 2 ? x == 399 : x == 1 && y < 340;
    return x == 0 || x == 400 || (y % 2 == 0 && !is_gap) ? 9.0 : y == 0 ? 5.0 : 1.0;
  });
  job = job_for(Kernel::find("fill_depressions"), maze);
  job.chains[0].steps.insert(job.chains[0].steps.end(), {{Kernel::find("flow_direction")},
                                                         {Kernel::find("flow_accumulation")}});
  const Cells counts = run(job);
  EXPECT_EQ(counts.at(1, 0), maze.size.area());
  EXPECT_NEAR(counts.at(200, 171), static_cast<double>(maze.size.area()) / 2, 1000);
  FaultyDriver driver;
  driver.poses_as_gpu = true;
  engine = Engine("gpu");
  EXPECT_TRUE(same_bits(run(job), counts));
}

TEST_F(OperationJobs, ResumeToTheSameResultsAfterAKillAtAnyMoment) {
  write_raster("in.tif", {terrain({500, 400}, 0.0001)});
  const std::string command =
      "rasterproc in.tif --resume --overwrite --tile 64x48 --kernel twi --to out/twi.tif "
      "--kernel streams --threshold 50 --to out/streams.csv "
      "--kernel viewshed --observers 500200,4999800 --radius 150 --outputs needed --to "
      "out/seen.tif "
      "--kernel cost_distance --sources 500200,4999800 --max-cost 9e4 --to out/cost.tif";
  const auto take_results = [] {
    Names results{stored_bytes("out/twi.tif"), stored_bytes("out/seen.tif"),
                  stored_bytes("out/cost.tif"), read_text("out/streams.csv")};
    std::filesystem::remove_all("out");
    std::filesystem::create_directory("out");
    return results;
  };
  ASSERT_EQ(shell("mkdir out && " + command), 0) << err;
  const Names wanted = take_results();
  const auto start = std::chrono::steady_clock::now();
  ASSERT_EQ(shell(command), 0) << err;
  const std::chrono::duration<double> whole = std::chrono::steady_clock::now() - start;
  take_results();
  Dice dice(4);
  for (int kill = 0; kill < 8; ++kill) {
    const double seconds = whole.count() * static_cast<double>(dice.between(30, 100)) / 100;
    shell(command + " & sleep " + std::to_string(seconds) + "; kill -9 $!; wait");
    ASSERT_EQ(shell(command), 0) << err;
    EXPECT_TRUE(take_results() == wanted) << seconds;
  }
}

TEST_F(OperationJobs, WhatCannotWorkIsRefusedBeforeTheWork) {
  const auto refused = [this](const std::string& words, std::string_view saying) {
    EXPECT_NE(shell("rasterproc --kernel hand " + words), 0);
    EXPECT_TRUE(contains(err, saying));
  };
  refused("in.tif job.rasterproc",
          "needs the whole raster at once, and a job file is computed piece by piece");
  refused("in.tif out.tif --temp-dir nowhere", "there is no folder nowhere");
  refused("in.tif out.tif --tile 150x130 --host-memory 1M", "choose a smaller --tile");
  write_text(
      "vast.vrt",
      R"(<VRTDataset rasterXSize="9000000" rasterYSize="9000000"><VRTRasterBand dataType="Byte"/></VRTDataset>)");
  refused("vast.vrt out.tif --window 0,0,9,9", "the job's temporary data takes up to");
  refused("vast.vrt in.tif --window 0,0,9,9", "exists");
  output_of(job).to = "parts.vrt";
  EXPECT_FAILS(usage, "a job for a cluster is computed piece by piece", split_job(job, {50, 50}));
  EXPECT_FAILS(
      kernel, "is for the built-in operations",
      Kernel::from_source("//! rasterproc 1\n//! input a\n//! output b real\n//! whole_raster\n"));
  EXPECT_EQ(listing(), (Names{"in.tif", "vast.vrt"}));
}

}  // namespace
}  // namespace rasterproc::test
