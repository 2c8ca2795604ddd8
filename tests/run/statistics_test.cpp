// Statistics of the whole raster, and a cell's place, in expressions and headers.

#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class WholeStatistics : public JobTest {
 protected:
  Cells of_row(const std::string& expression,
               const std::vector<double>& values = {1, 2, missing, 4, 9},
               const RasterOptions& options = {}) {
    return run(
        job_for(Kernel::from_expression(expression), {{std::ssize(values), 1}, values}, options));
  }
};

TEST_F(WholeStatistics, AreNumPysNanFunctions) {
  EXPECT_EQ(of_row("mean(A)").values, std::vector(5, 4.0));
  of_row(
      "[sum(A), min(A), nanmax(A), std(A), median(A), count(A), percentile(A, 90), sum(A > 99 ? A "
      ": nan), mean(A - min(A * 2))]");
  int band = 0;
  for (const double wanted : {16.0, 1.0, 9.0, std::sqrt(9.5), 3.0, 4.0, 7.5, 0.0, 2.0})
    EXPECT_NEAR(read_raster("out.tif", ++band).at(0, 0), wanted, 1e-6) << band;
}

TEST_F(WholeStatistics, AreOfEachLayerAndOfTheWholeGridInAWindow) {
  const Cells cells = terrain({300, 280}, 0.02);
  Job job = job_with({{.from = write_raster("in.tif", {terrain({300, 280}, 0, 2), cells}),
                       .band = Input::all_bands}},
                     {{Kernel::from_expression("(A - percentile(A, 25)) / std(A(1, 0) - A)")}});
  run_in_several_tilings(job);
  EXPECT_EQ(report.plan.phases.size(), 2);
  const Cells second = read_raster("out.tif", 2);
  job.inputs[0].band = 2;
  job.window = Rect{250, 20, 30, 250};
  EXPECT_TRUE(same_bits(run(job), second.part(*job.window)));
}

TEST_F(WholeStatistics, AHeaderAndARangeAskForTheSame) {
  const Cells cells({5, 1}, {0, 10, 20, 30, 1000});
  const Kernel kernel = pixel_kernel(
      "//! param p float = 75\n//! measure top = percentile(a, p)\n//! measure middle = "
      "mean(a)\n//! halo 0\n",
      "return top + middle;");
  EXPECT_EQ(run(job_for(kernel, cells)).at(0, 0), 30 + 212);
  EXPECT_TRUE(same_bits(compute("color_relief", {{"range", "25%,75%"}}, cells),
                        compute("color_relief", {{"range", "10,30"}}, cells)));
  EXPECT_TRUE(same_bits(compute("color_relief", {{"range", "5,75%"}}, cells),
                        compute("color_relief", {{"range", "5,30"}}, cells)));
  EXPECT_FAILS(usage, "from 0 to 100", compute("color_relief", {{"range", "2%,102%"}}, cells));
  EXPECT_FAILS(usage, "'series'", Kernel::from_expression("median(A, B)"));
}

TEST_F(WholeStatistics, ExpressionsKnowEachCellsPlaceUnlessTheNameIsTheUsers) {
  EXPECT_EQ(of_row("map_y + map_x").at(1, 0), 4'999'999.5 + 500'001.5);
  const RasterOptions degrees{.transform = {{10, 1, 0, 61, 0, -1}}, .crs = "EPSG:4326"};
  EXPECT_NEAR(of_row("latitude * 100 + longitude", {1, 1}, degrees).at(1, 0), 6061.5, 1e-3);
  EXPECT_NEAR(of_row("cell_area / 1e6", {1, 1}, degrees).at(1, 0), 6123.2, 0.5);
  EXPECT_NEAR(of_row("cell_area", {1},
                     {.transform = {{1e6, 10, 0, 2e5, 0, -10}}, .crs = "EPSG:2263", .unit = "mm"})
                  .at(0, 0),
              9.29034, 1e-4);
  Job job = job_for(Kernel::from_expression("count = 2; latitude * count"), {{1, 1}, {21}});
  job.inputs[0].known_as = "latitude";
  EXPECT_EQ(run(job).at(0, 0), 42);
}

TEST_F(WholeStatistics, ASeriesHasABandForEachStatistic) {
  std::vector<Cells> layers;
  for (const double value : {5.0, 3.0, missing, 5.0, 3.0, 9.0})
    layers.push_back({{2, 1}, std::vector{value, missing}});
  const Job job = job_with(
      {{write_raster("in.tif", layers)}},
      {{Kernel::find("series"), {{"stat", "mode, max,percentile"}, {"percentile", 25.0}}}});
  EXPECT_TRUE(agree(run(job), {{2, 1}, {3, missing}}));
  EXPECT_EQ(read_raster("out.tif", 2).at(0, 0), 9);
  EXPECT_EQ(read_raster("out.tif", 3).at(0, 0), 3);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Description = max"));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "mode, max,percentile"));
}

}  // namespace
}  // namespace rasterproc::test
