// zonal and tabulate, against sums over every cell.

#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "core/rect.hpp"
#include "core/text.hpp"
#include "support/tables.hpp"

namespace rasterproc::test {
namespace {

/// The weight of each valid value that a polygon covers.
std::map<double, double> weights_by_value(const Cells& cells, const Polygon& polygon) {
  std::map<double, double> weights;
  const Rect box = intersection(cells_covering(polygon[0], 0), whole(cells.size));
  for (std::int64_t y = box.y; y < box.bottom(); ++y) {
    const auto top = static_cast<double>(y);
    Polygon row;
    for (const Path& ring : polygon) row.push_back(ring_within(ring, {-1e3, top}, {1e3, top + 1}));
    for (std::int64_t x = box.x; x < box.right(); ++x) {
      if (const double share = covered_share(row, x, y); share > 0 && !std::isnan(cells.at(x, y)))
        weights[cells.at(x, y)] += share;
    }
  }
  return weights;
}

std::map<std::string, double> plain_statistics(const std::map<double, double>& weights) {
  double count = 0;
  double sum = 0;
  for (const auto& [value, weight] : weights) {
    count += weight;
    sum += weight * value;
  }
  double squares = 0;
  double reached = 0;
  double p37 = missing;
  for (const auto& [value, weight] : weights) {
    squares += weight * std::pow(value - sum / count, 2);
    if (std::isnan(p37) && (reached += weight) >= 0.37123 * count) p37 = value;
  }
  return {{"count", count},
          {"sum", sum},
          {"mean", sum / count},
          {"stddev", std::sqrt(squares / count)},
          {"min", weights.begin()->first},
          {"max", weights.rbegin()->first},
          {"variety", weights.size()},
          {"p37.123", p37}};
}

class ZonalTables : public TableTest {
 protected:
  static Job zonal(const Input& input, const Names& zones, std::map<std::string, Value> parameters,
                   const std::string& kernel = "zonal") {
    if (!zones.empty()) parameters["zones"] = "fields";
    Job job = job_with({input}, {step(kernel, parameters)});
    job.features["fields"] = features_of(zones);
    return job;
  }

  static Polygon box(double left, double top, double right, double bottom) {
    return {{{left, top}, {right, top}, {right, bottom}, {left, bottom}, {left, top}}};
  }

  static Cells columns(Size size = {10, 10}) {
    return surface(size, [](double x, double) { return x; });
  }

  Dice dice{7};
};

TEST_F(ZonalTables, AreThoseOfAPlainSumInAnyTiling) {
  const Cells cells = terrain({300, 270}, 0.05);
  std::vector<Polygon> polygons{box(250, 200, 256, 256), box(256, 256, 260, 290)};
  while (polygons.size() < 14) polygons.push_back(random_polygon(dice, cells.size));
  Names texts;
  for (const Polygon& polygon : polygons) texts.push_back(text_of(polygon));
  const FeatureTable table =
      table_in_tilings(zonal({write_raster("in.tif", {cells})}, texts,
                             {{"stat", "count,sum,mean,stddev,min,max,variety,p37.123,valid"}}),
                       dice);
  ASSERT_EQ(table.shapes, features_of(texts)->shapes);
  for (std::size_t i = 0; i < polygons.size(); ++i) {
    const std::map<double, double> weights = weights_by_value(cells, polygons[i]);
    for (const auto& [name, wanted] : plain_statistics(weights))
      EXPECT_NEAR(numbers_in(table, name)[i], wanted, 1e-9 * std::abs(wanted))
          << name << " of " << texts[i];
    EXPECT_NEAR(numbers_in(table, "valid")[i], numbers_in(table, "count")[i] / area_of(polygons[i]),
                1e-9);
  }
}

TEST_F(ZonalTables, AreasOfClassesAreThoseOfAPlainSum) {
  const Cells cells({290, 280}, [&](std::int64_t, std::int64_t) {
    return dice.one_in(9) ? missing : static_cast<double>(dice.between(-2, 3));
  });
  const std::vector polygons{random_polygon(dice, cells.size), random_polygon(dice, cells.size)};
  const FeatureTable table =
      table_in_tilings(zonal({write_raster("in.tif", {cells})},
                             {text_of(polygons[0]), text_of(polygons[1])}, {}, "tabulate"),
                       dice);
  std::size_t row = 0;
  for (const Polygon& polygon : polygons) {
    const std::map<double, double> weights = weights_by_value(cells, polygon);
    for (const auto& [value, area] : weights) {
      EXPECT_EQ(numbers_in(table, "value").at(row), value);
      EXPECT_NEAR(numbers_in(table, "area")[row], area, 1e-8);
      EXPECT_NEAR(numbers_in(table, "share")[row++], area / plain_statistics(weights).at("count"),
                  1e-12);
    }
  }
  EXPECT_EQ(row, table.rows());
}

TEST_F(ZonalTables, ChangesHaveARowForEachCombinationAndFractionsNeedBins) {
  const Input before{write_raster("before.tif", {{{4, 1}, {1, 1, 2, missing}}})};
  const Input after{write_raster("after.tif", {{{4, 1}, {0.7, 0.75, 0.3, 0.1}}})};
  EXPECT_FAILS(usage, "'bin_width'", table_of(job_with({before, after}, {step("tabulate")})));
  const FeatureTable table =
      table_of(job_with({before, after}, {step("tabulate", {{"bin_width", 0.1}})}));
  EXPECT_EQ(column_names(table), (Names{"A_value", "B_value", "count", "area", "share"}));
  EXPECT_EQ(numbers_in(table, "B_value"), (std::vector{0.7, 0.3}));
  EXPECT_EQ(numbers_in(table, "count"), (std::vector{2.0, 1.0}));
}

TEST_F(ZonalTables, InvalidCurvedAndOverlappingShapesHaveTheirTrueArea) {
  const std::string bow_tie = text_of({{{1, 1}, {9, 9}, {9, 1}, {1, 9}, {1, 1}}});
  const std::string overlapping = "MULTI" + replaced(text_of(box(0, 0, 4, 4)), "((", "(((") + "," +
                                  text_of(box(2, 2, 6, 6)).substr(7) + ")";
  const std::string disc =
      "CURVEPOLYGON (CIRCULARSTRING (500002 4999995, 500008 4999995, 500002 4999995))";
  const FeatureTable table = table_of(
      zonal({write_raster("in.tif", {columns()})},
            {bow_tie, overlapping, disc, line_text_of({{0.5, 0.5}, {2.5, 0.5}}), "POLYGON EMPTY"},
            {{"stat", "area"}}));
  const std::vector<double> areas = numbers_in(table, "area");
  EXPECT_TRUE(agree({{5, 1}, areas}, {{5, 1}, {32, 28, 9 * std::numbers::pi, 3, 0}}, 1e-3));
  EXPECT_TRUE(contains(join(report.warnings), "1 of 5 zones has no valid cell"));
}

TEST_F(ZonalTables, CellsCountByCentreOrTouchAndWeightsOnlyWeigh) {
  const Input input{write_raster("in.tif", {columns()})};
  const Names zone{text_of(box(0.6, 0, 3.2, 1))};
  EXPECT_EQ(numbers_in(table_of(zonal(input, zone, {{"cells", "centre"}})), "mean")[0], 1.5);
  EXPECT_EQ(numbers_in(table_of(zonal(input, zone, {{"cells", "touched"}})), "count")[0], 4);
  const FeatureTable weighted = table_of(
      zonal(input, {text_of(box(0, 0, 4, 1))}, {{"weights", "in.tif"}, {"stat", "mean,sum,mode"}}));
  EXPECT_DOUBLE_EQ(numbers_in(weighted, "mean")[0], 14.0 / 6);
  EXPECT_EQ(numbers_in(weighted, "sum")[0], 6);
  EXPECT_EQ(numbers_in(weighted, "mode")[0], 3);
  write_raster("debts.tif",
               {surface({10, 10}, [](double x, double y) { return x == 2 && y == 0 ? -1 : 1; })});
  EXPECT_FAILS(input, "negative in column 2, row 0",
               table_of(zonal(input, zone, {{"weights", "debts.tif"}})));
}

TEST_F(ZonalTables, VolumesAreInMetresOnAnyGrid) {
  const Cells ones = surface({10, 10}, [](double, double) { return 1; });
  const auto volume = [&](const RasterOptions& options) {
    return numbers_in(
        table_of(zonal({write_raster("in.tif", {ones}, options)}, {}, {{"stat", "volume"}})),
        "volume")[0];
  };
  EXPECT_NEAR(volume({.transform = {{1e6, 1, 0, 2e5, 0, -1}}, .crs = "EPSG:2263"}),
              100 * std::pow(1200.0 / 3937, 3), 1e-9);
  EXPECT_NEAR(volume({.unit = "cm"}), 1, 1e-12);
  // At 60 degrees north, a cell of Web Mercator has half its size.
  EXPECT_NEAR(volume({.transform = {{0, 1, 0, 8'399'738, 0, -1}}, .crs = "EPSG:3857"}), 25.084,
              0.001);
}

TEST_F(ZonalTables, EachLayerHasARowAndEachValueItsColumns) {
  const Cells twice = surface({10, 10}, [](double x, double) { return 2 * x; });
  Job job = zonal({.from = write_raster("in.tif", {columns(), twice}), .band = Input::all_bands},
                  {text_of(box(0, 0, 4, 1))}, {{"stat", "max"}});
  job.chains[0].steps.insert(job.chains[0].steps.begin(),
                             {Kernel::from_expression("up = A + 1; id = -A; [up, id]")});
  const FeatureTable table = table_of(job);
  EXPECT_EQ(column_names(table), (Names{"id", "layer", "up_max", "id_max"}));
  EXPECT_EQ(numbers_in(table, "up_max"), (std::vector{4.0, 7.0}));
}

TEST_F(ZonalTables, OnlyTheTilesThatZonesTouchAreComputed) {
  Job job = zonal({write_raster("in.tif", {terrain({1100, 1100})})},
                  {text_of(box(600, 600, 610, 610))}, {});
  job.chains[0].steps.insert(job.chains[0].steps.begin(), step("slope"));
  const FeatureTable table = table_of(job);
  EXPECT_EQ(report.outcome->tiles_computed, 1);
  EXPECT_LE(report.plan.tile.area(), 512 * 256);
  job.window = Rect{599, 300, 40, 305};
  EXPECT_EQ(numbers_in(table_of(job), "count")[0], numbers_in(table, "count")[0] / 2);
}

TEST_F(ZonalTables, ZonesThatOutgrowTheBudgetTakeMorePassesToTheSameRows) {
  const Cells cells = terrain({600, 300});
  write_raster("labels.tif",
               {{cells.size, [](std::int64_t x, std::int64_t y) {
                   return y < 150 ? 0 : static_cast<double>((x / 2 * 7919 + y / 2) % 20'011);
                 }}});
  Job job = zonal({write_raster("in.tif", {cells})}, {},
                  {{"zones", "labels.tif"}, {"stat", "median,mode,variety,mean"}});
  job.resources.tile = Size{256, 256};
  const FeatureTable ample = table_of(job);
  const std::int64_t tiles = report.outcome->tiles_computed;
  job.resources.host_memory_bytes = 20 << 20;
  EXPECT_TRUE(same_rows(table_of(job), ample));
  EXPECT_GT(report.outcome->tiles_computed, 2 * tiles);
  EXPECT_TRUE(std::ranges::is_sorted(numbers_in(ample, "zone")));
}

TEST_F(ZonalTables, PartsGiveTheDigitsOfTheWhole) {
  const Cells cells = terrain({530, 300}, 0.01);
  const Names zones{text_of(random_polygon(dice, cells.size)), text_of(box(0, 0, 600, 300))};
  const Input input{write_raster("in.tif", {cells})};
  Job sampled = job_with({input}, {step("sample", {{"points", "line"}, {"bilinear", true}})});
  sampled.features["line"] = features_of({line_text_of({{3, 3}, {500, 290}})});
  for (Job job : {zonal(input, zones, {{"stat", "mean,stddev,p10,valid,mode"}}),
                  zonal(input, zones, {{"bin_width", 5.0}}, "tabulate"), sampled}) {
    job.chains[0].steps.insert(job.chains[0].steps.begin(),
                               {Kernel::from_expression("A - median(A)")});
    job.window = Rect{1, 2, 520, 290};
    const FeatureTable whole = table_of(job);
    FeatureTable unused;
    output_of(job).to = &unused;
    while (outline(job).unmeasured > 0)
      job.measurements.push_back(
          merge({engine.measure(job, {201, 0, 329, 300}), engine.measure(job, {0, 0, 201, 300})}));
    EXPECT_TRUE(same_rows(table_of(job), whole));
    EXPECT_EQ(report.outcome->tiles_computed, 0);
  }
}

TEST_F(ZonalTables, TablesAndRastersComeFromOneRead) {
  Job job = job_with({{write_raster("in.tif", {terrain({40, 30})})}},
                     {{.kernel = Kernel::find("slope"), .known_as = "steep"}});
  FeatureTable table;
  job.chains.push_back(
      {{{.kernel = Kernel::find("zonal"), .parameters = {{"stat", "max"}}, .from = {"steep"}}},
       {&table}});
  job.chains.push_back({{step("contours", {{"interval", 1.0}})}, {"lines.gpkg"}});
  const Cells slope = run(job);
  double steepest = 0;
  for (const double value : slope.values) steepest = std::fmax(steepest, value);
  EXPECT_EQ(numbers_in(table, "max"), std::vector{steepest});
  EXPECT_TRUE(contains(layers_in("lines.gpkg"), "lines (Line String)\n level="));
}

TEST_F(ZonalTables, MistakesAreNamed) {
  const Input input{write_raster("in.tif", {columns()})};
  EXPECT_FAILS(usage, "did you mean 'median'",
               table_of(zonal(input, {}, {{"stat", "mean,medain"}})));
  EXPECT_FAILS(usage, "no step can follow",
               table_of(job_with({input}, {step("zonal"), step("slope")})));
  EXPECT_FAILS(usage, ".csv", run(job_with({input}, {step("zonal")})));
  EXPECT_FAILS(usage, "a table cannot hold", table_of(job_with({input}, {step("slope")})));
  EXPECT_FAILS(input, "nowhere.shp", table_of(zonal(input, {}, {{"zones", "nowhere.shp"}})));
  EXPECT_FAILS(input, "fields, row 1: a coordinate is too large",
               table_of(zonal(input, {"POINT (0 0)", "POLYGON ((0 0, 1e200 0, 0 1, 0 0))"}, {})));
}

}  // namespace
}  // namespace rasterproc::test
