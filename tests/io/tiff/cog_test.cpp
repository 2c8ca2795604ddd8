#include <cmath>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

Cells halved(const Cells& cells, Size size, bool nearest, bool rounds) {
  return {size, [&](std::int64_t x, std::int64_t y) {
            if (nearest) return cells.at(2 * x, 2 * y);
            double sum = 0;
            double count = 0;
            for (int i = 0; i < 4; ++i) {
              const double value = cells.at(2 * x + i % 2, 2 * y + i / 2);
              sum += std::isnan(value) ? 0 : value;
              count += std::isnan(value) ? 0 : 1;
            }
            return rounds ? std::round(sum / count) : sum / count;
          }};
}

class Cog : public JobTest {
 protected:
  void write(const Names& options, const std::optional<PixelType>& type = {}, bool mask = false) {
    output_of(job) = {
        .to = "out.tif", .format = "COG", .creation_options = options, .type = type, .mask = mask};
    run(job);
  }

  static void expect_overviews(int levels, bool nearest, bool rounds, int band = 1) {
    Cells below = read_raster("out.tif", band);
    const Size whole = below.size;
    for (int level = 1; level <= levels; ++level) {
      const Size size{std::llround(std::ldexp(whole.width, -level)),
                      std::llround(std::ldexp(whole.height, -level))};
      const Cells overview = read_overview("out.tif", level, band);
      EXPECT_TRUE(agree(overview, halved(below, size, nearest, rounds), 2e-4)) << level;
      below = overview;
    }
    EXPECT_ANY_THROW(read_overview("out.tif", levels + 1));
  }

  /// At level 1, the last blocks of 64 have one row, which is rounded away.
  const Cells ground{{601, 257}, [rough = terrain({601, 257}, 0.3)](auto x, auto y) {
                       return x > 300 && y < 140 ? missing : rough.at(x, y);
                     }};
  Job job = job_for(
      pixel_kernel("//! output b real\n//! halo 0", "set_output(b, -a(0, 0)); return a(0, 0);"),
      ground);
};

TEST_F(Cog, HasOverviewsThatAverageTheValidCellsDownToOneBlock) {
  step_of(job).outputs = {"out", "b"};
  for (const Size tile : {Size{601, 275}, Size{37, 50}}) {
    job.resources.tile = tile;
    for (const bool mask : {false, true}) {
      write({"BLOCKSIZE=64", "COMPRESS=DEFLATE", "PREDICTOR=YES"}, {}, mask);
      EXPECT_TRUE(agree(read_raster("out.tif"), ground));
      expect_overviews(4, false, false, 2);
      write({"BLOCKSIZE=128", "COMPRESS=NONE"}, PixelType::int16, mask);
      expect_overviews(3, false, true);
    }
  }
  EXPECT_EQ(report.outcome->tiles_computed, report.plan.tiles);
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tif"}));
}

TEST_F(Cog, TakesTheDriversOptionsForOverviews) {
  write({"BLOCKSIZE=128", "RESAMPLING=NEAREST"}, {}, true);
  expect_overviews(3, true, false);
  write({"BLOCKSIZE=128", "RESAMPLING=NEAREST", "OVERVIEW_RESAMPLING=AVERAGE", "OVERVIEW_COUNT=5"});
  expect_overviews(5, false, false);
  write({"OVERVIEWS=NONE"});
  expect_overviews(0, false, false);
}

TEST_F(Cog, HasTheSameMetadataAsACogFromGdal) {
  for (Names options : {Names{}, {"COMPRESS=ZSTD", "LEVEL=3", "PREDICTOR=YES"}}) {
    options.emplace_back("OVERVIEWS=NONE");
    write(options);
    const std::string ours = gdalinfo("out.tif");
    options.emplace_back("RESAMPLING=CUBIC");  // which only GDAL has
    write(options);
    EXPECT_EQ(ours, gdalinfo("out.tif"));
    EXPECT_TRUE(contains(ours, "LAYOUT=COG"));
  }
}

TEST_F(Cog, IsAcceptedByGdalsValidator) {
  const std::string python = "/usr/bin/python3";
  if (shell(python + " -c 'import osgeo_utils'") != 0)
    GTEST_SKIP() << "GDAL's Python tools are not installed";
  const auto validate = [&] {
    return shell(
        python +
        " -m osgeo_utils.samples.validate_cloud_optimized_geotiff --full-check=yes out.tif");
  };
  step_of(job).outputs = {"out", "b"};
  for (const Names& options : {Names{},
                               {"BLOCKSIZE=64", "COMPRESS=NONE", "BIGTIFF=YES"},
                               {"BLOCKSIZE=64", "COMPRESS=ZSTD", "SPARSE_OK=YES"}}) {
    for (const bool mask : {false, true}) {
      write(options, {}, mask);
      EXPECT_EQ(validate(), 0) << out << err;
      EXPECT_EQ(out.find("warning"), std::string::npos) << out;
    }
  }
}

}  // namespace
}  // namespace rasterproc::test
