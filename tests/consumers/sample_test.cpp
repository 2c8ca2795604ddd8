// Values at points, and profiles.

#include "core/text.hpp"
#include "support/tables.hpp"

namespace rasterproc::test {
namespace {

class SampledPoints : public TableTest {
 protected:
  static Job sample(const Cells& cells, const Names& shapes,
                    std::map<std::string, Value> parameters = {},
                    const RasterOptions& options = {}) {
    parameters["points"] = "wells";
    Job job = job_with({{write_raster("in.tif", {cells}, options)}}, {step("sample", parameters)});
    job.features["wells"] = features_of(shapes);
    return job;
  }

  Dice dice{5};
};

TEST_F(SampledPoints, HaveTheCellThatHoldsThemOrABlendOfFour) {
  const Cells cells = terrain({300, 280}, 0.05);
  Path points{{256, 256}, {255.75, 255.75}, {0, 0}, {300, 5}};
  while (points.size() < 200)
    points.push_back({static_cast<double>(dice.between(-8, 1210)) / 4,
                      static_cast<double>(dice.between(-8, 1130)) / 4});
  Names texts;
  std::vector<double> nearest;
  std::vector<double> blended;
  for (const auto& [x, y] : points) {
    texts.push_back(line_text_of({{x, y}}));
    const auto cell = [&](double column, double row) {
      return cells.at(std::llround(std::floor(column)), std::llround(std::floor(row)));
    };
    double sum = 0;
    double weights = 0;
    for (const double column : {std::floor(x - 0.5), std::floor(x + 0.5)}) {
      for (const double row : {std::floor(y - 0.5), std::floor(y + 0.5)}) {
        const double weight = (1 - std::abs(column + 0.5 - x)) * (1 - std::abs(row + 0.5 - y));
        sum += std::isnan(cell(column, row)) ? 0 : weight * cell(column, row);
        weights += std::isnan(cell(column, row)) ? 0 : weight;
      }
    }
    blended.push_back(std::isnan(nearest.emplace_back(cell(x, y))) ? missing : sum / weights);
  }
  EXPECT_TRUE(agree({{200, 1}, numbers_in(table_in_tilings(sample(cells, texts), dice), "value")},
                    {{200, 1}, nearest}));
  EXPECT_TRUE(agree(
      {{200, 1},
       numbers_in(table_in_tilings(sample(cells, texts, {{"bilinear", true}}), dice), "value")},
      {{200, 1}, blended}, 1e-10));
}

TEST_F(SampledPoints, ALineGivesAProfile) {
  const Cells cells = surface({20, 20}, [](double x, double y) { return 100 * y + x; });
  const FeatureTable table = table_of(
      sample(cells, {line_text_of({{0.5, 0.5}, {3.5, 4.5}, {3.5, 9.5}})}, {{"spacing", "2.5m"}}));
  EXPECT_EQ(column_names(table), (Names{"id", "distance", "x", "y", "value"}));
  EXPECT_EQ(numbers_in(table, "distance"), (std::vector<double>{0, 2.5, 5.0, 7.5, 10.0}));
  EXPECT_EQ(numbers_in(table, "value"), (std::vector<double>{0, 202, 403, 703, 903}));
  EXPECT_EQ(paths_in(table.shapes[1])[0][0], (Path{{2, 2.5}}));

  const FeatureTable north =
      table_of(sample(cells, {"LINESTRING (10.5 45, 10.5 46)"}, {{"spacing", "10km"}},
                      {.transform = {{10, 0.1, 0, 46.5, 0, -0.1}}, .crs = "EPSG:4326"}));
  ASSERT_EQ(north.rows(), 12);
  EXPECT_NEAR(numbers_in(north, "y")[11], 45.989725, 1e-5);
}

TEST_F(SampledPoints, ScaledCellsKeepTheirDigitsAndPolygonsAreRefused) {
  const Cells cells({1, 1}, {29'315});
  Job job = sample(cells, {}, {}, {.type = "Int16", .scale = 0.01});
  step_of(job).parameters["points"] = "500000.5, 4999999.5";
  EXPECT_EQ(numbers_in(table_of(job), "value"), std::vector{29'315 * 0.01});
  step_of(job).parameters["points"] = "3,4";
  EXPECT_TRUE(std::isnan(numbers_in(table_of(job), "value")[0]));
  EXPECT_TRUE(contains(join(report.warnings), "none of the points"));
  EXPECT_FAILS(input, "there is zonal",
               table_of(sample(cells, {text_of({{{0, 0}, {1, 0}, {1, 1}, {0, 0}}})})));
}

}  // namespace
}  // namespace rasterproc::test
