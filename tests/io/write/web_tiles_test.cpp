// Pyramids of web tiles. tests/python/test_web_tiles.py has other programs read them.

#include <atomic>
#include <numbers>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

class WebTiles : public JobTest {
 protected:
  /// The raster is the tiles 8-9 by 4-5 of zoom 4, but for a margin, so nothing is resampled.
  WebTiles() {
    constexpr double half = std::numbers::pi * 6'378'137;
    constexpr double cell = half / 2048;
    write_raster("in.tif", {ground},
                 {.transform = {{0, cell, 0, half / 2, 0, -cell}}, .crs = "EPSG:3857"});
  }

  static Cells heights_in(const std::string& tile) {
    const std::array bands{read_raster(tile, 1), read_raster(tile, 2), read_raster(tile, 3)};
    return {bands[0].size, [&](auto x, auto y) {
              return bands[0].at(x, y) * 256 + bands[1].at(x, y) + bands[2].at(x, y) / 256 - 32768;
            }};
  }

  const Cells ground{{500, 400}, [](auto x, auto y) {
                       return x >= 256 && y >= 256 ? missing : static_cast<double>(x * 5 + y) / 4;
                     }};
};

TEST_F(WebTiles, HeightsAreAveragedBeforeTheyAreEncoded) {
  ASSERT_EQ(shell("rasterproc in.tif --encoding terrarium 't/{z}/{x}/{y}.png'"), 0) << err;
  EXPECT_TRUE(agree(heights_in("t/4/8/4.png"), ground.part({0, 0, 256, 256})));
  EXPECT_TRUE(std::isnan(heights_in("t/4/9/4.png").at(250, 3)));
  EXPECT_FALSE(fs::exists("t/4/9/5.png"));
  EXPECT_EQ(heights_in("t/3/4/2.png").at(51, 10), (102.5 * 5 + 20.5) / 4);
  EXPECT_FALSE(fs::exists("t/2"));
}

TEST_F(WebTiles, AFileIsTheSameAfterAResume) {
  Job job = job_with({{"in.tif"}}, {{Kernel::find("color_relief")}});
  job.resources.tile = {512, 512};
  job.keeps_unfinished = true;
  output_of(job) = {.to = "t/{z}/{x}/{y}.png", .zooms = Zooms{2, 7}};
  engine.run(job);
  const std::string wanted = read_text("t/2/2/1.png") + read_text("t/7/70/40.png");
  fs::remove_all("t");
  std::atomic<bool> is_time = false;
  const auto note = [&](const Progress& now) {
    is_time = 4 * now.done_cells >= 3 * now.total_cells;
  };
  EXPECT_FAILS(
      cancelled, "",
      engine.run(job, {.on_progress = note, .should_stop = [&] { return is_time.load(); }}));
  job.resume = true;
  engine.run(job);
  EXPECT_TRUE(read_text("t/2/2/1.png") + read_text("t/7/70/40.png") == wanted);
}

TEST_F(WebTiles, WhatIsNoPictureOrTooLargeIsRefused) {
  EXPECT_EQ(shell("rasterproc in.tif out.pmtiles"), 2);
  EXPECT_TRUE(contains(err, "color_relief"));
  EXPECT_EQ(shell("rasterproc in.tif --encoding mapbox --zoom 0-20 out.mbtiles"), 2);
  EXPECT_TRUE(contains(err, "10^9"));
  EXPECT_EQ(listing(), Names{"in.tif"});
}

}  // namespace
}  // namespace rasterproc::test
