// Breaching, sinks, areas and gauges, on ground whose answers are known.

#include "support/tables.hpp"

namespace rasterproc::test {
namespace {

class RoutedWater : public TableTest {
 protected:
  /// A valley that falls to the east along row 10. A road in column 20 dams it, 3 m above its bed.
  const Cells dammed = surface({40, 21}, [](double x, double y) {
    const double ground = 20 - x / 8 + std::abs(y - 10);
    return x == 20 ? std::max(ground, 20.5 + (y - 10) / 64) : ground;
  });
  /// A slope with a shallow pit in column 4, and a deep one in column 12.
  const Cells pitted = surface({18, 9}, [](double x, double y) {
    return 50 + x + y / 8 - (y == 4 && x == 4 ? 2 : y == 4 && x == 12 ? 9 : 0);
  });
};

TEST_F(RoutedWater, KeepsToItsBedUnderARoad) {
  const Cells change = compute("breach_depressions", {}, dammed, {}, {"change"});
  EXPECT_EQ(change.at(20, 10), dammed.at(19, 10) - 20.5);
  EXPECT_EQ(std::ranges::count(change.values, 0), dammed.size.area() - 1);
  EXPECT_EQ(compute("hand", {{"threshold", 100}}, dammed).at(18, 12), 2);
  EXPECT_EQ(compute("hand", {{"threshold", 100}, {"conditioning", "fill"}}, dammed).at(18, 12), 0);
  EXPECT_TRUE(same_bits(compute("breach_depressions", {{"max_depth", 2}}, dammed),
                        compute("fill_depressions", {}, dammed)));
}

TEST_F(RoutedWater, TakesAKnownCulvertThoughItIsDeeper) {
  const std::string culvert = write_features(
      "culvert.geojson", {line_text_of({{19.5, 10.5}, {19.5, 15.5}, {21.5, 15.5}, {21.5, 10.5}})});
  const Cells cut = compute("breach_depressions", {{"burn", culvert}}, dammed);
  EXPECT_EQ(cut.at(20, 15), dammed.at(19, 10));
  EXPECT_EQ(cut.at(20, 10), dammed.at(20, 10));
}

TEST_F(RoutedWater, EndsInSinksThatAreDeepOrKept) {
  const Cells depths = compute("fill_depressions", {{"max_depth", 3}}, pitted, {}, {"depth"});
  EXPECT_EQ(depths.at(4, 4), 0.875);
  EXPECT_EQ(depths.at(12, 4), 0);
  for (const std::string kernel : {"fill_depressions", "breach_depressions"}) {
    const Cells kept = compute(kernel, {{"keep", "500012.5,4999995.5"}}, pitted);
    EXPECT_TRUE(same_bits(kept.part({8, 0, 10, 9}), pitted.part({8, 0, 10, 9}))) << kernel;
    EXPECT_NE(compute("flow_direction", {}, kept).at(4, 4), 0) << kernel;
  }
}

TEST_F(RoutedWater, ASinkThatIsKeptOutlastsTheNextStep) {
  write_raster("in.tif", {pitted});
  ASSERT_EQ(shell("rasterproc --kernel breach_depressions --keep 500012.5,4999995.5 "
                  "--kernel upslope_area in.tif out.tif"),
            0)
      << err;
  EXPECT_GT(read_raster("out.tif").at(12, 4), 2 * read_raster("out.tif").at(11, 4));
}

TEST_F(RoutedWater, AGaugeWithNoCatchmentHasARowWithNoShape) {
  write_raster("in.tif", {dammed});
  write_text("gauges.csv", "name,x,y\none,500010.5,4999989.5\ntwin,500010.5,4999989.5\n");
  ASSERT_EQ(shell("rasterproc --kernel watersheds --points gauges.csv in.tif out.csv"), 0) << err;
  EXPECT_TRUE(contains(read_text("out.csv"), "twin"));
}

TEST_F(RoutedWater, HasAreasInSquareMetresOnAnyGrid) {
  const Cells southward({1, 90}, [](auto, auto) { return 4; });
  const RasterOptions degrees{.transform = {{0, 1, 0, 90, 0, -1}}, .crs = "EPSG:4326"};
  constexpr double earth_square_metres = 510'065'621'724'088;  // WGS 84's
  EXPECT_NEAR(compute("flow_accumulation", {{"unit", "area"}}, southward, degrees).at(0, 89) * 720 /
                  earth_square_metres,
              1, 1e-4);
  const Cells falling = surface(southward.size, [](double, double y) { return -y; });
  EXPECT_NEAR(compute("upslope_area", {}, falling, degrees).at(0, 89) * 720 / earth_square_metres,
              1, 1e-4);

  const RasterOptions feet{.transform = {{1e6, 10, 0, 2e5, 0, -10}}, .crs = "EPSG:2263"};
  EXPECT_NEAR(compute("upslope_area", {}, falling, feet).at(0, 9), 92.9034, 1e-3);
  const Cells streams = compute("streams", {{"threshold", "0.01ha"}}, falling, feet);
  EXPECT_TRUE(std::isnan(streams.at(0, 9)) && streams.at(0, 10) == 1);
  EXPECT_FAILS(usage, "threshold", compute("streams", {{"threshold", "5km"}}, falling));
}

TEST_F(RoutedWater, GaugesMoveToTheirStreamAndKnowTheNextOne) {
  write_text("gauges.csv", "name,x,y\nupper,500010.5,4999991.5\nlower,500030.5,4999989.5\n");
  const FeatureTable table =
      table_of(job_with({{write_raster("in.tif", {dammed})}},
                        {step("watersheds", {{"points", "gauges.csv"}, {"snap", 3}})}));
  EXPECT_EQ(column_names(table), (Names{"name", "x", "y", "area", "next", "moved"}));
  EXPECT_EQ(numbers_in(table, "moved"), (std::vector{2.0, 0.0}));
  EXPECT_EQ(numbers_in(table, "area").at(0), 11 * 21);
  EXPECT_EQ(numbers_in(table, "next").at(0), 2);
  EXPECT_TRUE(std::isnan(numbers_in(table, "next").at(1)));

  write_text("gauges.csv", "name,x,y\nupper,500010.5,4999991.5\nfar,9,45\n");
  EXPECT_FAILS(input, "gauges.csv, line 3: it lies outside the raster",
               compute("watersheds", {{"points", "gauges.csv"}}, dammed));
}

}  // namespace
}  // namespace rasterproc::test
