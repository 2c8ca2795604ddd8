// A result on coarser cells.

#include <numeric>

#include "core/rect.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

double plain_aggregate(std::vector<double> values, const std::string& statistic) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  const auto count = static_cast<double>(values.size());
  if (statistic == "count" || values.empty()) return statistic == "count" ? count : missing;
  std::ranges::sort(values);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  double squares = 0;
  for (const double value : values) squares += std::pow(value - sum / count, 2);
  const auto often = [&](double value) { return std::ranges::count(values, value); };
  return std::map<std::string, double>{
      {"sum", sum},
      {"mean", sum / count},
      {"stddev", std::sqrt(squares / count)},
      {"min", values.front()},
      {"max", values.back()},
      {"median", (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2},
      {"mode", std::ranges::max(values, {}, often)}}
      .at(statistic);
}

class Aggregates : public JobTest {};

TEST_F(Aggregates, AreThoseOfEachSquareInAnyTiling) {
  Cells cells = terrain({263, 20}, 0.4);
  for (double& value : cells.values) value = std::round(value / 4);
  for (const std::string statistic :
       {"count", "sum", "mean", "stddev", "min", "max", "median", "mode"}) {
    const Cells wanted({88, 7}, [&](std::int64_t x, std::int64_t y) {
      return plain_aggregate(cells.part({3 * x, 3 * y, 3, 3}).values, statistic);
    });
    EXPECT_TRUE(
        agree(compute("aggregate", {{"size", "3m"}, {"stat", statistic}}, cells), wanted, 1e-4))
        << statistic;
  }
}

TEST_F(Aggregates, CountFromTheRastersCornerInAWindowAndInEachBand) {
  const Cells cells = terrain({9, 1100});
  const Cells other = terrain({9, 1100}, 0, 2);
  Job job = job_with({{.from = write_raster("in.tif", {other, cells}), .band = Input::all_bands}},
                     {{Kernel::find("aggregate"), {{"size", "2"}}}});
  run(job);
  const Cells wanted({5, 550}, [&](std::int64_t x, std::int64_t y) {
    return plain_aggregate(cells.part({2 * x, 2 * y, 2, 2}).values, "mean");
  });
  EXPECT_TRUE(agree(read_raster("out.tif", 2), wanted, 1e-4));
  job.window = Rect{3, 5, 4, 2};
  run(job);
  EXPECT_TRUE(agree(read_raster("out.tif", 2), wanted.part({1, 2, 3, 2}), 1e-4));
  EXPECT_TRUE(
      contains(gdalinfo("out.tif"), "Origin = (500002.000000000000000,4999996.000000000000000)"));
}

TEST_F(Aggregates, AModeOfIntegersIsClassesAndASizeIsWhole) {
  const Cells cells({4, 1}, {7, 7, missing, missing});
  const RasterOptions bytes{.type = "Byte", .transform = {{5e5, 30, 0, 5e6, 0, -30}}, .nodata = 0};
  EXPECT_TRUE(agree(compute("aggregate", {{"size", "60m"}, {"stat", "mode"}}, cells, bytes),
                    {{2, 1}, {7, missing}}));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Type=Byte"));
  EXPECT_FAILS(usage, "90m (3 cells) or 120m (4 cells)",
               compute("aggregate", {{"size", "100m"}}, cells, bytes));
}

}  // namespace
}  // namespace rasterproc::test
