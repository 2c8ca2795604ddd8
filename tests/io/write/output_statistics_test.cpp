#include <gdal_priv.h>

#include <atomic>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

class OutputStatistics : public JobTest {
 protected:
  /// The number that a band has under "STATISTICS_" and that key, or NaN.
  static double stored(const std::string& path, const std::string& key, int band = 1) {
    const GDALDatasetUniquePtr dataset(GDALDataset::Open(path.c_str(), GDAL_OF_RASTER));
    const char* text = dataset->GetRasterBand(band)->GetMetadataItem(("STATISTICS_" + key).c_str());
    return text == nullptr ? missing : CPLAtof(text);
  }

  static void expect_those_of_the_cells(const std::string& path, int band = 1) {
    std::vector<double> values = read_raster(path, band).values;
    const auto cells = static_cast<double>(values.size());
    std::erase_if(values, [](double value) { return std::isnan(value); });
    ASSERT_FALSE(values.empty());
    const auto valid = static_cast<double>(values.size());
    const double mean = std::reduce(values.begin(), values.end()) / valid;
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    EXPECT_EQ(stored(path, "MINIMUM", band), std::ranges::min(values));
    EXPECT_EQ(stored(path, "MAXIMUM", band), std::ranges::max(values));
    EXPECT_NEAR(stored(path, "MEAN", band), mean, 1e-9 * std::abs(mean));
    EXPECT_NEAR(stored(path, "STDDEV", band), std::sqrt(squares / valid), 1e-6);
    EXPECT_NEAR(stored(path, "VALID_PERCENT", band), 100 * valid / cells, 0.01);
  }

  Job job = job_for(Kernel::from_expression("A"), terrain({150, 130}, 0.1));
};

TEST_F(OutputStatistics, AreThoseOfTheStoredCellsInEveryKindOfFile) {
  for (Output output :
       std::vector<Output>{{"plain.tif"},
                           {"strips.tif", "", {"TILED=NO", "COMPRESS=LZW"}},
                           {"cog.tif", "COG", {"BLOCKSIZE=32"}},
                           {.to = "rounded.tif", .type = PixelType::int16},
                           {.to = "masked.tif", .type = PixelType::uint16, .mask = true},
                           {.to = "masked_cog.tif", .format = "COG", .mask = true},
                           {"erdas.img"},
                           {"envi.dat", "ENVI"}}) {
    SCOPED_TRACE(output.name());
    output.stats = true;
    output_of(job) = output;
    run(job);
    expect_those_of_the_cells(output.name());
  }
  EXPECT_TRUE(contains(gdalinfo("cog.tif"), "LAYOUT=COG"));
  for (const std::string& name : listing()) EXPECT_FALSE(name.ends_with(".tif.aux.xml")) << name;
}

TEST_F(OutputStatistics, AreForEachBandAndOnlyWhatIsWrittenAndOnlyIfAskedFor) {
  const Cells far_from_zero = surface({40, 30}, [](double x, double y) { return 1.6e7 + x - y; });
  write_raster("in.tif", {terrain({40, 30}, 0.5), far_from_zero});
  job.inputs[0].band = Input::all_bands;
  job.cutline = write_polygons("plot.gpkg", {{{{3, 2}, {35, 6}, {12, 27}}}});
  run(job);
  EXPECT_TRUE(std::isnan(stored("out.tif", "MEAN")));
  set_option(output_of(job), "stats", "true");
  run(job);
  for (const int band : {1, 2}) expect_those_of_the_cells("out.tif", band);
}

TEST_F(OutputStatistics, AreTheSameForOtherTilesAndAfterAResume) {
  for (const Output& output :
       std::vector<Output>{{"out.tif", "", {"BLOCKXSIZE=32", "BLOCKYSIZE=32"}},
                           {"out.tif", "COG", {"BLOCKSIZE=32"}}}) {
    output_of(job) = output;
    output_of(job).stats = true;
    job.resources.tile = {50, 21};
    run(job);
    const std::pair wanted{stored("out.tif", "MEAN"), stored("out.tif", "STDDEV")};
    std::filesystem::remove("out.tif");

    job.resources.tile = {64, 32};
    job.resume = true;
    std::atomic<bool> is_half_done = false;
    const auto note = [&](const Progress& progress) {
      is_half_done = 2 * progress.done_cells >= progress.total_cells;
    };
    EXPECT_FAILS(
        cancelled, "is done and kept",
        engine.run(job, {.on_progress = note, .should_stop = [&] { return is_half_done.load(); }}));
    run(job);
    EXPECT_LT(report.outcome.value_or(Outcome{}).tiles_computed, report.plan.tiles);
    expect_those_of_the_cells("out.tif");
    EXPECT_EQ(std::pair(stored("out.tif", "MEAN"), stored("out.tif", "STDDEV")), wanted);
  }
}

TEST_F(OutputStatistics, InventNoValuesForAResultWithNoValidCellWhichAlwaysWarns) {
  write_raster("in.tif", {all_missing({20, 20})});
  for (const bool has_statistics : {false, true}) {
    output_of(job).stats = has_statistics;
    run(job);
    EXPECT_TRUE(contains(join(report.warnings), "out.tif has no valid cell"));
  }
  EXPECT_EQ(stored("out.tif", "VALID_PERCENT"), 0);
  for (const char* key : {"MINIMUM", "MAXIMUM", "MEAN", "STDDEV"})
    EXPECT_TRUE(std::isnan(stored("out.tif", key))) << key;
}

}  // namespace
}  // namespace rasterproc::test
