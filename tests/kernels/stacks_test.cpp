// Kernels that take a stack of layers: the built-in `series`, and a user's own.

#include <cmath>

#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

class Stacks : public JobTest {
 protected:
  /// Layers with ties among their values. The first column is empty, and the second has one value.
  static std::vector<Cells> layers_of(std::size_t count, Size size = {37, 9}) {
    std::vector<Cells> layers;
    while (layers.size() < count) {
      const Cells rough = terrain(size, 0.3, static_cast<unsigned>(layers.size()));
      layers.emplace_back(size, [&](auto x, auto y) {
        const bool is_left_out = x == 0 || (x == 1 && layers.size() != 2);
        return is_left_out ? missing : std::round(rough.at(x, y) * 8) - 6400;
      });
    }
    return layers;
  }

  static Job series_of(const std::vector<Cells>& layers, const std::string& stat,
                       double percent = 50) {
    return job_with({{write_raster("bands.tif", layers)}},
                    {{Kernel::find("series"), {{"stat", stat}, {"percentile", percent}}}});
  }

  /// It reads one row up with `rows` = 1, and so keeps to its halo.
  const Kernel neighbours = Kernel::from_source(R"(//! rasterproc 1
//! input dates stack
//! output out real
//! param rows float = 1
//! halo 2, 1
real pixel(PIXEL) {
  real sum = fmax(dates(-1, -1, 0), 0) - fmax(dates(dates_layers, 0, 1), 0);
  for (int i = 0; i < dates_layers; ++i) sum += (i + 1) * fmax(dates(i, 2, -(int)rows), 0);
  return sum;
})");

  static Cells sum_of_neighbours(const std::vector<Cells>& layers, Edge edge) {
    return {layers[0].size, [&](auto x, auto y) {
              double sum = std::fmax(layers.front().at(x - 1, y, edge), 0) -
                           std::fmax(layers.back().at(x, y + 1, edge), 0);
              for (std::size_t i = 0; i < layers.size(); ++i)
                sum += static_cast<double>(i + 1) * std::fmax(layers[i].at(x + 2, y - 1, edge), 0);
              return sum;
            }};
  }
};

TEST_F(Stacks, SeriesGivesEachStatisticOfTheValidLayers) {
  const std::vector<Cells> layers = layers_of(5);
  for (const char* stat :
       {"count", "sum", "min", "max", "range", "median", "argmin", "argmax", "first", "last"})
    EXPECT_TRUE(agree(run(series_of(layers, stat)), series(layers, stat))) << stat;
  for (const char* stat : {"mean", "stddev", "trend"})
    EXPECT_TRUE(agree(run(series_of(layers, stat)), series(layers, stat), 3e-5)) << stat;
  for (const double percent : {0.0, 30.0, 100.0}) {
    EXPECT_TRUE(agree(run_in_several_tilings(series_of(layers, "percentile", percent)),
                      series(layers, "percentile", percent), 3e-5))
        << percent;
  }
}

TEST_F(Stacks, TheSpreadAndTrendOfLargeValuesKeepTheirDigits) {
  std::vector<Cells> layers = layers_of(5);
  for (Cells& layer : layers) {
    for (double& value : layer.values) value += 1e7;
  }
  for (const char* stat : {"stddev", "trend"})
    EXPECT_TRUE(agree(run(series_of(layers, stat)), series(layers, stat), 1e-4)) << stat;
}

TEST_F(Stacks, SeriesFindsTheMedianOfMoreThan256Layers) {
  std::vector<Cells> layers = layers_of(259, {19, 2});
  double rise = 0;
  for (Cells& layer : layers) {
    for (double& value : layer.values) value += rise;
    rise += 3;
  }
  EXPECT_TRUE(agree(run(series_of(layers, "median")), series(layers, "median")));
}

TEST_F(Stacks, StepsBeforeTheKernelRunOnEachPairOfLayers) {
  std::filesystem::create_directory("red");
  std::vector<Cells> layers = layers_of(5);
  std::vector<Cells> clouds;
  for (Cells& layer : layers) {
    const auto day = static_cast<double>(8 + clouds.size());  // so that 10 must follow 9
    write_raster("red/" + std::to_string(8 + clouds.size()) + ".tif", {layer});
    const Cells& cloud = clouds.emplace_back(
        surface(layer.size, [=](double x, double y) { return std::fmod(day + x * y, 4); }));
    layer = {layer.size,
             [&](auto x, auto y) { return cloud.at(x, y) == 3 ? missing : layer.at(x, y) + 1000; }};
  }
  const Cells offset = surface(layers[0].size, [](double, double) { return 1000; });
  const Job job = job_with(
      {{"red"}, {write_raster("clouds.tif", clouds)}, {write_raster("offset.tif", {offset})}},
      {{Kernel::from_expression("isin(B, 3, 8) ? nan : A + C")},
       {Kernel::find("series"), {{"stat", "last"}}}});
  EXPECT_TRUE(agree(run_in_several_tilings(job), series(layers, "last")));
  ASSERT_EQ(report.plan.layers.size(), 5U);
  EXPECT_TRUE(contains(report.plan.layers[2].at(0), "10"));
}

TEST_F(Stacks, AUsersKernelReadsTheNeighboursOfAnyLayerInAnyTilingAndStorage) {
  const std::vector<Cells> layers = layers_of(11, {37, 20});
  Job job = job_with({{write_raster("bands.tif", layers)}}, {{neighbours}});
  for (const auto& [edge, storage] :
       {std::pair(Edge::nodata, Storage::buffer), {Edge::mirror, Storage::image}}) {
    step_of(job).edge = edge;
    job.resources.storage = storage;
    EXPECT_TRUE(agree(run_in_several_tilings(job), sum_of_neighbours(layers, edge)));
  }
}

TEST_F(Stacks, CheckFindsAReadPastTheHaloOfAStack) {
  const std::vector<Cells> layers = layers_of(11, {37, 20});
  Job job = job_with({{write_raster("bands.tif", layers)}}, {{neighbours}});
  job.check = true;
  EXPECT_TRUE(agree(run(job), sum_of_neighbours(layers, Edge::nodata)));
  step_of(job).parameters = {{"rows", 5'000'000}};
  EXPECT_FAILS(kernel, "reads past its halo of 2, 1: it needs at least 2, 5000000", run(job));
}

TEST_F(Stacks, APercentileWithAnotherStatisticIsRefused) {
  EXPECT_FAILS(usage, "needs the statistic 'percentile'", run(series_of(layers_of(3), "mean", 90)));
}

}  // namespace
}  // namespace rasterproc::test
