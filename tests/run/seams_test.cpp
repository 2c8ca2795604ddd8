// A job gives the same bits whatever its tiles, panels, threads, budget and window.

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Seams : public JobTest {
 protected:
  void expect_no_seams(Job job) {
    const Cells whole = run(job);
    for (const Size tile : {Size{64, 64}, Size{37, 5}, Size{1, 131}, Size{173, 1}}) {
      job.resources.tile = tile;
      job.resources.threads = tile.height == 5 ? 1 : 4;
      EXPECT_TRUE(same_bits(run(job), whole)) << tile.width << " x " << tile.height;
      EXPECT_EQ(report.plan.tile, tile);
      EXPECT_EQ(report.outcome->tiles_computed, report.plan.tiles);
    }
    job.resources.tile.reset();
    job.resources.device_memory_bytes = 100'000;
    EXPECT_TRUE(same_bits(run(job), whole));
    EXPECT_GT(report.plan.tiles, 1);
    EXPECT_LE(report.outcome->peak_device_bytes, 100'000U);
    for (const Rect& window : {Rect{50, 60, 70, 40}, Rect{0, 0, 9, 9}, Rect{100, 120, 73, 11}}) {
      job.window = window;
      EXPECT_TRUE(same_bits(run(job), whole.part(window)));
    }
  }

  const Cells ground = terrain({173, 131}, 0.01);
  const RasterOptions degrees{.transform = {{10, 1e-4, 0, 70, 0, -1e-4}}, .crs = "EPSG:4326"};
};

TEST_F(Seams, SlopeFromBuffersHasTheSameBitsInEveryTiling) {
  Job job = slope_of(ground, degrees);
  job.resources.storage = Storage::buffer;
  expect_no_seams(job);
}

TEST_F(Seams, SlopeFromImagesHasTheSameBitsInEveryTiling) {
  Job job = slope_of(ground, degrees);
  job.resources.storage = Storage::image;
  expect_no_seams(job);
}

TEST_F(Seams, DoublePrecisionHasTheSameBitsInEveryTiling) {
  Job job = slope_of(ground, degrees);
  job.resources.precision = Precision::float64;
  output_of(job).type = PixelType::float64;
  expect_no_seams(job);
}

TEST_F(Seams, APositionDependentSumHasTheSameBitsInEveryTiling) {
  expect_no_seams(job_for(pixel_kernel("//! halo 7, 4\n//! edge mirror", R"(
      real sum = position.x * 0.1 + position.y / (real)raster_size.y;
      for (int dy = -HALO_Y; dy <= HALO_Y; ++dy)
        for (int dx = -HALO_X; dx <= HALO_X; ++dx)
          if (!isnan(a(dx, dy))) sum = sum * 0.9 + a(dx, dy) * cell_size.x;
      return sum;)"),
                          ground, degrees));
}

TEST_F(Seams, SeveralPanelsGiveTheSameBitsAsOne) {
  Job job = slope_of(terrain({6000, 1100}), {.creation = {"TILED=YES"}});
  output_of(job).creation_options = {"BLOCKXSIZE=256", "BLOCKYSIZE=256"};
  const Cells whole = run(job);
  EXPECT_EQ(report.plan.panels, 1);
  EXPECT_EQ(report.outcome->blocks_decoded, 24 * 5);
  job.resources.host_memory_bytes = 6 << 20;
  EXPECT_TRUE(same_bits(run(job), whole));
  EXPECT_GT(report.plan.panels, 1);
}

}  // namespace
}  // namespace rasterproc::test
