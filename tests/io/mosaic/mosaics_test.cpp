#include <atomic>
#include <cmath>

#include "core/rect.hpp"
#include "support/dice.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

using Mosaics = JobTest;

TEST_F(Mosaics, GiveTheSlopeOfOneFileWithNoSeamsHoweverTheSetIsNamed) {
  const Cells ground = terrain({70, 50}, 0.01);
  const Cells wanted = run(slope_of(ground));
  Names paths = write_tiles("tiles", ground, {23, 19}, {.nodata = -9999});
  std::ranges::reverse(paths);
  std::string list;
  for (const std::string& path : paths) list += path + "\n";
  write_text("list.txt", list);
  for (const char* name : {"tiles", "tiles/*.tif", "@list.txt"}) {
    EXPECT_TRUE(same_bits(run_in_several_tilings(slope_job(name)), wanted)) << name;
    EXPECT_EQ(geotransform_of("out.tif"), corner_at(0, 0)) << name;
  }
}

TEST_F(Mosaics, TakeEachCellFromTheLastValidOfIrregularFilesAndLeaveGapsMissing) {
  const Size size{600, 560};
  const std::vector<Names> layouts{{"BLOCKYSIZE=1"},
                                   {"TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=48"},
                                   {"BLOCKYSIZE=7", "COMPRESS=LZW"},
                                   {"TILED=YES"}};
  std::vector<Rect> pieces{{300, 200, 90, 70}, {0, 10, 600, 3}, {500, 0, 30, 560}, {7, 300, 1, 1}};
  Dice dice(5);
  while (pieces.size() < 8) pieces.push_back(dice.window(size));
  Cells wanted = all_missing(size);
  for (unsigned i = 0; i < pieces.size(); ++i) {
    const Cells own = terrain(size, 0.3, i);
    write_piece("d/" + std::to_string(i) + ".tif", own, pieces[i],
                {.nodata = -1.0 - i, .creation = layouts[i % layouts.size()]});
    wanted = overlaid(wanted, own, pieces[i]);
  }
  EXPECT_TRUE(same_bits(run(copying_job("d")), wanted));
  EXPECT_TRUE(same_bits(run(copying_job("d", {{"tile", "200x90"}, {"window", "250,9,340,520"}})),
                        wanted.part({250, 9, 340, 520})));
}

TEST_F(Mosaics, ReadEachFileByItsOwnTypeNodataMaskAndScale) {
  const auto write = [](int place, const std::vector<double>& values, RasterOptions options) {
    options.transform = corner_at(place, 0);
    write_raster("d/" + std::to_string(place) + ".tif", {{{std::ssize(values), 1}, values}},
                 options);
  };
  fs::create_directory("d");
  write(0, {0, 1, missing, 3, 4, 5, 6, 7, 8, 9}, {.type = "Byte", .nodata = 255});
  write(1, {255, missing, missing}, {.type = "Int16", .nodata = 0});
  write(4, {0, missing}, {.type = "UInt16", .mask = true});
  write(6, {30, missing}, {.type = "Int16", .nodata = -1, .scale = 0.25, .offset = -100});
  write(8, {-1.5, missing}, {});
  EXPECT_TRUE(agree(run(copying_job("d")),
                    {{10, 1}, std::vector<double>{0, 255, missing, 3, 0, 5, -92.5, 7, -1.5, 9}}));
}

TEST_F(Mosaics, KeepTheDigitsOfALaterFileThatHasMoreThanTheFirst) {
  const Cells wanted({3, 1}, std::vector<double>{0.5, 16'777'217, 0.1});
  write_piece("d/a.tif", wanted, {0, 0, 1, 1});
  write_piece("d/b.tif", wanted, {1, 0, 1, 1}, {.type = "Int32"});
  write_piece("d/c.tif", wanted, {2, 0, 1, 1}, {.type = "Float64"});
  Job job = copying_job("d");
  output_of(job).type = PixelType::float64;
  EXPECT_TRUE(agree(run(job), wanted));
}

TEST_F(Mosaics, ApplyTheChosenBandAndNodataValueToEachFile) {
  const Cells ones({2, 1}, std::vector<double>{1, 1});
  fs::create_directory("d");
  write_raster("d/a.tif", {ones, {{2, 1}, std::vector<double>{7, 20}}});
  write_raster("d/b.tif", {ones, {{2, 1}, std::vector<double>{7, 30}}},
               {.transform = corner_at(1, 0)});
  Job job = copying_job("d");
  job.inputs[0].band = 2;
  job.inputs[0].nodata = 7.0;
  EXPECT_TRUE(agree(run(job), {{3, 1}, std::vector<double>{missing, 20, 30}}));
}

TEST_F(Mosaics, ResampleFilesOffTheLatticeOrInAnotherCrsToTheFirstOnes) {
  const auto plane = [](double x, double y) { return 3 * x - 2 * y; };
  const Cells wanted = surface({90, 20}, plane);
  const Cells rough = terrain({20, 20});
  write_piece("d/1.tif", rough, {0, 0, 20, 20});
  write_raster(
      "d/2.tif",
      {surface({15, 10}, [&](double x, double y) { return plane(2 * x + 20.75, 2 * y + 0.5); })},
      {.transform = corner_at(20.25, 0, 2)});
  gdalwarp(write_piece("east.tif", wanted, {60, 0, 30, 20}, {.nodata = -9999}), "d/3.tif",
           {"-t_srs", "EPSG:32633", "-r", "bilinear", "-et", "0"});
  const Cells got = run_in_several_tilings(copying_job("d", {{"resampling", "bilinear"}}));
  // The file in the other zone is turned, so it may reach above the first.
  const GeoTransform transform = geotransform_of("out.tif");
  const std::int64_t top = std::llround(transform[3] - corner_at(0, 0)[3]);
  EXPECT_EQ(transform, corner_at(0, static_cast<double>(-top)));
  EXPECT_TRUE(same_bits(got.part({0, top, 20, 20}), rough));
  for (const Rect& inner : {Rect{23, 3, 24, 14}, Rect{64, 4, 22, 12}})
    EXPECT_TRUE(agree(got.part(moved(inner, 0, top)), wanted.part(inner), 0.05)) << inner.x;
  EXPECT_TRUE(std::isnan(got.at(54, top + 10)));
}

TEST_F(Mosaics, DecodeNothingForTheEmptyGroundBetweenFiles) {
  const Cells cells = terrain({16, 16});
  write_piece("d/a.tif", cells, {0, 0, 16, 16});
  write_raster("d/b.tif", {cells}, {.transform = corner_at(2032, 2032)});
  Job job = copying_job("d", {{"tile", "256x256"}});
  output_of(job).creation_options = {"SPARSE_OK=YES"};
  const Outcome outcome = engine.run(job).outcome.value_or(Outcome{});
  EXPECT_EQ(outcome.valid_cells, 2 * 16 * 16);
  EXPECT_LE(outcome.blocks_decoded, 4);
  EXPECT_EQ(outcome.tiles_skipped, 62);
}

TEST_F(Mosaics, FailOnATileThatIsCutShort) {
  const Names paths = write_tiles("d", terrain({128, 64}), {64, 64});
  fs::resize_file(paths[1], fs::file_size(paths[1]) / 2);
  EXPECT_FAILS(input, "d/t1.tif", run(copying_job("d")));
  EXPECT_EQ(listing(), Names{"d"});
}

TEST_F(Mosaics, RefuseAnOutputThatIsAMemberUnlessTheSameStepsWroteIt) {
  const Names paths = write_tiles("d", terrain({40, 20}), {20, 20});
  const std::string before = read_text(paths[1]);
  fs::create_directory_symlink("d", "link");
  Job job = slope_job("d");
  for (const char* path : {"d/t1.tif", "./d/../d/t1.tif", "link/t1.tif"}) {
    output_of(job).to = path;
    EXPECT_FAILS(usage, "is an input", run(job));
  }
  EXPECT_EQ(read_text(paths[1]), before);

  output_of(job).to = "d/z.tif";
  const Cells first = run(job);
  EXPECT_TRUE(same_bits(run(job), first));
  step_of(job).kernel = Kernel::from_expression("A");
  EXPECT_FAILS(usage, "d/z.tif is an input", run(job));
}

TEST_F(Mosaics, ResumeOnlyIfNoFileHasBeenAdded) {
  const Cells ground = terrain({200, 200});
  write_tiles("d", ground, {100, 100});
  Job job = copying_job("d", {{"tile", "64x32"}, {"resume", "true"}});
  output_of(job).creation_options = {"BLOCKXSIZE=32", "BLOCKYSIZE=32"};
  std::atomic<bool> is_half_done = false;
  const auto note = [&](const Progress& progress) {
    is_half_done = 2 * progress.done_cells >= progress.total_cells;
  };
  EXPECT_FAILS(
      cancelled, "is done and kept",
      engine.run(job, {.on_progress = note, .should_stop = [&] { return is_half_done.load(); }}));
  write_piece("d/z.tif", terrain({20, 20}, 0, 2), {5, 5, 10, 10});
  EXPECT_FAILS(usage, "cannot resume out.tif, since this has changed", engine.run(job));

  fs::remove("d/z.tif");
  EXPECT_TRUE(same_bits(run(job), ground));
  EXPECT_LT(report.outcome.value_or(Outcome{}).tiles_computed, report.plan.tiles);
}

TEST_F(Mosaics, HaveMoreFilesThanAProcessMayOpen) {
  const Cells ground = terrain({60, 40});
  gdalbuildvrt("d.vrt", write_tiles("d", ground, {5, 4}, {.crs = ""}));
  for (const std::string input : {"d", "d.vrt"}) {
    ASSERT_EQ(
        shell("ulimit -n 64; rasterproc --calc A --threads 4 --overwrite " + input + " out.tif"), 0)
        << err;
    EXPECT_TRUE(same_bits(read_raster("out.tif"), ground)) << input;
  }
}

TEST_F(Mosaics, StackMoreFilesThanAProcessMayOpenOrTheHostMayHold) {
  constexpr int layers = 100;  // 25 MiB of cells
  const Cells cells = surface({256, 256}, [](double x, double y) { return x + 2 * y; });
  const Cells wanted =
      surface(cells.size, [](double x, double y) { return x + 2 * y + (layers - 1) / 2.0; });
  write_raster("first.tif", {cells}, {.crs = ""});
  fs::create_directory("d");
  for (int i = 0; i < layers; ++i)
    gdal_translate("first.tif", "d/" + std::to_string(i) + ".tif",
                   {"-a_offset", std::to_string(i)});
  ASSERT_EQ(
      shell("ulimit -n 64; rasterproc --kernel series --host-memory 16M --threads 4 d out.tif"), 0)
      << err;
  EXPECT_TRUE(agree(read_raster("out.tif"), wanted, 1e-3));
}

TEST_F(Mosaics, StaySmallAtTheAntimeridian) {
  const auto write = [](const std::string& path, double west, double value) {
    write_raster(path, {surface({20, 20}, [=](double, double) { return value; })},
                 {.transform = {{west, 0.05, 0, -16, 0, -0.05}}, .crs = "EPSG:4326"});
  };
  fs::create_directory("d");
  write("d/a.tif", -180, 2);
  write("d/b.tif", 179, 1);
  EXPECT_TRUE(agree(run(copying_job("d")),
                    surface({40, 20}, [](double x, double) { return x < 20 ? 1.0 : 2.0; })));
  EXPECT_NEAR(geotransform_of("out.tif")[0], 179, 1e-9);
  for (const char* crs : {"EPSG:3460", "EPSG:3857", "EPSG:32701"}) {
    const Cells got = run(copying_job("d", {{"dst-crs", crs}}));
    ASSERT_LT(got.size.width, 50) << crs;
    EXPECT_NEAR(got.at(8, 10), 1, 1e-6) << crs;
    EXPECT_NEAR(got.at(30, 10), 2, 1e-6) << crs;
  }
}

TEST_F(Mosaics, TakeTheHighestAndLowestResolutionFromAnyFile) {
  fs::create_directory("d");
  write_raster("d/a.tif", {terrain({10, 10})}, {.transform = corner_at(0, 0, 2)});
  write_raster("d/b.tif", {terrain({20, 20})}, {.transform = corner_at(20, 0, 1)});
  write_raster("d/c.tif", {terrain({5, 5})}, {.transform = corner_at(40, 0, 4)});
  EXPECT_EQ(run(copying_job("d", {{"resolution", "highest"}})).size, (Size{60, 20}));
  EXPECT_EQ(run(copying_job("d", {{"resolution", "lowest"}})).size, (Size{15, 5}));
}

TEST_F(Mosaics, RefuseAFileOnTheCellsOfAnotherUnlessAListNamesBoth) {
  const Cells counts = terrain({8, 8}, 0, 2);
  write_piece("d/a_dem.tif", terrain({8, 8}), {0, 0, 8, 8});
  write_piece("d/a_num.tif", counts, {0, 0, 8, 8});
  for (const char* name : {"d", "d/*.tif"})
    EXPECT_FAILS(input, "d/a_dem.tif and d/a_num.tif cover the same cells", run(copying_job(name)));
  write_text("list.txt", "d/a_dem.tif\nd/a_num.tif\n");
  EXPECT_TRUE(same_bits(run(copying_job("@list.txt")), counts));
}

TEST_F(Mosaics, RefuseAnEarlierResultInAStackUnlessItIsNamed) {
  for (const char* path : {"d/a.tif", "d/b.tif"}) write_piece(path, terrain({8, 8}), {0, 0, 8, 8});
  ASSERT_EQ(shell("rasterproc --kernel series d d/mean.tif"), 0) << err;
  EXPECT_NE(shell("rasterproc --kernel series d out.tif"), 0);
  EXPECT_TRUE(contains(err, "d/mean.tif is an earlier result"));
  write_text("list.txt", "d/a.tif\nd/mean.tif\n");
  for (const std::string layers : {"@list.txt", "d/a.tif d/mean.tif"}) {
    EXPECT_EQ(shell("rasterproc --kernel series --overwrite " + layers + " out.tif"), 0) << err;
    EXPECT_FALSE(contains(err, "earlier"));
  }
}

TEST_F(Mosaics, NeedNoResamplingForTwoZonesOnceTheGridIsChosen) {
  const Cells level = surface({40, 20}, [](double, double) { return 5.0; });
  write_piece("d/a.tif", level, {0, 0, 20, 20});
  gdalwarp(write_piece("east.tif", level, {20, 0, 20, 20}, {.nodata = -1}), "d/b.tif",
           {"-t_srs", "EPSG:32633"});
  EXPECT_FAILS(input, "not on one lattice", run(copying_job("d")));
  const Cells got = run(copying_job("d", {{"dst-crs", "EPSG:32632"}}));
  for (const std::int64_t x : {10, 30}) EXPECT_NEAR(got.at(x, 10), 5, 1e-5);
}

TEST_F(Mosaics, LeaveNoSeamInAPlaneWhereLatticesMeet) {
  const auto plane = [](double left, double cell) {
    return [=](double x, double y) {
      return 0.2 * (left + cell * (x + 0.5)) - 0.1 * cell * (y + 0.5);
    };
  };
  fs::create_directory("d");
  write_raster("d/a.tif", {surface({4, 4}, plane(0, 10))}, {.transform = corner_at(0, 0, 10)});
  write_raster("d/b.tif", {surface({40, 40}, plane(40, 1))}, {.transform = corner_at(40, 0)});
  for (const auto& [resolution, cell] : {std::pair("highest", 1), {"lowest", 10}, {"2", 2}}) {
    for (const char* method : {"bilinear", "cubic"}) {
      const Job job = copying_job("d", {{"resolution", resolution}, {"resampling", method}});
      EXPECT_TRUE(
          agree(run_in_several_tilings(job), surface({80 / cell, 40 / cell}, plane(0, cell)), 1e-3))
          << resolution << " " << method;
    }
  }
}

}  // namespace
}  // namespace rasterproc::test
