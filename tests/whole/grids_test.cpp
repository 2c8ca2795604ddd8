// The operations on the whole raster, on particular grids and with particular values.

#include <cmath>

#include "support/jobs.hpp"
#include "support/references.hpp"
#include "support/whole_references.hpp"

namespace rasterproc::test {
namespace {

class OperationGrids : public JobTest {
 protected:
  static Cells only_at(Size size, Point target) {
    return {size, [target](auto x, auto y) { return x == target.x && y == target.y ? 1 : 0; }};
  }
};

TEST_F(OperationGrids, DistanceTakesTargetsAndALimitInTheUnitOfTheCrs) {
  const Cells row({7, 1}, {0.1, 0, 0, 2, 0, missing, 0});
  const RasterOptions feet{.transform = {{0, 10, 0, 0, 0, -10}}, .crs = "EPSG:2263"};
  EXPECT_TRUE(agree(compute("distance", {{"targets", "0.1, 5"}}, row, feet),
                    {row.size, {0, 10, 20, 30, 40, missing, 60}}));
  const Cells within({7, 1}, {0, 10, 10, 0, 10, missing, missing});
  EXPECT_TRUE(agree(compute("distance", {{"max_distance", 10}}, row, feet), within));
  EXPECT_TRUE(agree(compute("distance", {{"max_distance", "9m"}}, row, feet), within));
  EXPECT_TRUE(std::isnan(run(job_for(Kernel::find("distance"), only_at({3, 2}, {9, 9}))).at(0, 0)));
  EXPECT_FAILS(usage, "targets: ", compute("distance", {{"targets", "river"}}, row));
  EXPECT_FAILS(usage, "sheared",
               compute("distance", {}, row, {.transform = {{0, 1, 0.5, 0, 0, -1}}}));
  EXPECT_NEAR(compute("distance", {}, row, {.transform = {{0, 3, 4, 0, 4, -3}}}).at(6, 0), 15,
              1e-6);
}

TEST_F(OperationGrids, DistanceOnTheEllipsoidIsTheGeodesics) {
  // Cells of 1 degree, centred on whole degrees from 180 W, 90 N. The lengths are WGS 84's own.
  const RasterOptions globe{.transform = {{-180.5, 1, 0, 90.5, 0, -1}}, .crs = "EPSG:4326"};
  const Cells got = compute("distance", {}, only_at({360, 181}, {180, 90}), globe);
  EXPECT_NEAR(got.at(181, 90), 111'319.5, 1);
  EXPECT_NEAR(got.at(180, 89), 110'574.4, 2);
  EXPECT_NEAR(got.at(7, 0), 10'001'965.7, 50);
  EXPECT_NEAR(got.at(0, 90), 20'003'931.5, 40'000);
  EXPECT_NEAR(compute("distance", {}, only_at({360, 181}, {359, 90}), globe).at(0, 90), 111'319.5,
              1);
  // Across the pole is nearer than the target on the cell's own meridian.
  Cells two = only_at({360, 181}, {10, 15});
  two.values[2 * 360 + 190] = 2;
  EXPECT_EQ(compute("distance", {}, two, globe, {"nearest"}).at(10, 3), 2);
}

TEST_F(OperationGrids, OnADegreeGridTheNearestOfManyTargetsIsFound) {
  const Size size{50, 40};
  const RasterOptions north{.transform = {{0, 4, 0, 88, 0, -2}}, .crs = "EPSG:4326"};
  Cells all = only_at(size, {-1, -1});
  Cells least(size, [](auto, auto) { return HUGE_VAL; });
  for (std::int64_t i = 0; i < 9; ++i) {
    const Point target{i * 23 % size.width, i * i * 7 % size.height};
    all.values[static_cast<std::size_t>(target.y * size.width + target.x)] = 1;
    const Cells own = run(job_for(Kernel::find("distance"), only_at(size, target), north));
    least = {size, [&](auto x, auto y) { return std::min(least.at(x, y), own.at(x, y)); }};
  }
  const Cells got = compute("distance", {}, all, north);
  EXPECT_TRUE(
      agree({size, [&](auto x, auto y) { return (got.at(x, y) + 1) / (least.at(x, y) + 1); }},
            {size, [](auto, auto) { return 1; }}, 2e-3));
}

TEST_F(OperationGrids, TheGlobesSeamIsAnEdgeOnlyIfAskedAndARepeatedColumnCountsOnce) {
  const Cells ring({37, 3}, [](auto x, auto y) { return y == 1 && x != 18 ? 1 : missing; });
  const RasterOptions globe{.transform = {{-185, 10, 0, 15, 0, -10}}, .crs = "EPSG:4326"};
  const Cells sizes = compute("regions", {}, ring, globe, {"size"});
  EXPECT_EQ(sizes.at(0, 1), 35);
  EXPECT_EQ(sizes.at(36, 1), 35);
  Job job = job_for(Kernel::find("regions"), ring, globe);
  step_of(job).edge = Edge::nodata;
  EXPECT_EQ(run(job).at(36, 1), 2);
  EXPECT_FAILS(input, "in a circle",
               compute("basins", {}, {{36, 1}, [](auto, auto) { return 1; }}, globe));
}

TEST_F(OperationGrids, DirectionsGoByTheNorthOfTheCrs) {
  const Cells dem = Land().filled(terrain({30, 30}, 0.02));
  const Cells codes = compute("flow_direction", {}, dem);
  const Cells counts = compute("flow_accumulation", {}, codes);
  const auto flipped = [](const Cells& cells) {
    return Cells(cells.size, [&](auto x, auto y) { return cells.at(x, 29 - y); });
  };
  const auto transposed = [](const Cells& cells) {
    return Cells(cells.size, [&](auto x, auto y) { return cells.at(y, x); });
  };
  const RasterOptions turned{.transform = {{0, 0, 1, 0, -1, 0}}};
  EXPECT_TRUE(
      agree(compute("flow_direction", {}, flipped(dem), {.transform = {{5, 1, 0, 5, 0, 1}}}),
            flipped(codes)));
  EXPECT_TRUE(agree(compute("flow_direction", {}, transposed(dem), turned), transposed(codes)));
  EXPECT_TRUE(
      agree(compute("flow_accumulation", {}, transposed(codes), turned), transposed(counts)));
}

TEST_F(OperationGrids, MissingCellsAreTheBackgroundWhereAllValidOnesAreTargets) {
  const RasterOptions metres{.transform = {{5, 1, 0, 5, 0, -1}}};
  const Cells burnt({5, 1}, {7, missing, missing, missing, 3});
  EXPECT_TRUE(agree(compute("distance", {}, burnt, metres), {burnt.size, {0, 1, 2, 1, 0}}));
  EXPECT_EQ(report.warnings, Names{});
  EXPECT_TRUE(
      agree(compute("distance", {}, burnt, metres, {"nearest"}), {burnt.size, {7, 7, 7, 3, 3}}));
  EXPECT_TRUE(agree(compute("distance", {{"targets", "7"}}, burnt, metres),
                    {burnt.size, {0, missing, missing, missing, 4}}));
}

TEST_F(OperationGrids, DirectionsAreWrittenAndReadInOtherProgramsCodes) {
  // Each cell of this bowl drains to its middle.
  const Cells bowl({3, 3}, {9, 9, 9, 9, 0, 9, 9, 9, 9});
  const Cells counts(bowl.size, {1, 1, 1, 1, 9, 1, 1, 1, 1});
  for (const auto& [name, values] :
       std::map<std::string, std::vector<double>>{{"esri", {2, 4, 8, 1, 0, 16, 128, 64, 32}},
                                                  {"taudem", {8, 7, 6, 1, 0, 5, 2, 3, 4}},
                                                  {"grass", {7, 6, 5, 8, 0, 4, 1, 2, 3}},
                                                  {"whitebox", {4, 8, 16, 2, 0, 32, 1, 128, 64}},
                                                  {"pcraster", {3, 2, 1, 6, 5, 4, 9, 8, 7}}}) {
    SCOPED_TRACE(name);
    const Cells codes(bowl.size, values);
    EXPECT_TRUE(agree(compute("flow_direction", {{"codes", name}}, bowl), codes));
    EXPECT_TRUE(agree(compute("steepest_descent", {{"codes", name}}, bowl), codes));
    EXPECT_TRUE(agree(compute("flow_accumulation", {{"codes", name}}, codes), counts));
  }
  EXPECT_TRUE(
      agree(compute("basins", {{"codes", "grass"}}, {{3, 1}, {-4, 4, -8}}), {{3, 1}, {1, 1, 2}}));
  EXPECT_FAILS(input, "holds 16, which is no flow direction in TauDEM's codes",
               compute("basins", {{"codes", "taudem"}}, {{2, 1}, {0, 16}}));
}

TEST_F(OperationGrids, BadCodesCirclesAndPitsAreNamed) {
  for (const char* name : {"flow_accumulation", "basins"}) {
    Job job = job_for(Kernel::find(name), {{3, 2}, {1, 1, 0, 0, 0, 3}});
    EXPECT_FAILS(input, "column 2, row 1 holds 3, which is no flow direction", run(job));
    write_raster("in.tif", {{{4, 2}, {4, 4, 4, 4, 1, 1, 16, 0}}});
    for (const std::int64_t side : {1, 2, 4}) {
      job.resources.tile = {side, side};
      EXPECT_FAILS(input, "in a circle, through the cell in column ", run(job));
      EXPECT_FAILS(input, ", row 1", run(job));
    }
  }
  EXPECT_EQ(listing(), Names{"in.tif"});
  EXPECT_EQ(compute("flow_direction", {}, {{3, 3}, {1, 1, 1, 1, 0, 1, 1, 1, 1}}).at(1, 1), 0);
  EXPECT_TRUE(contains(report.warnings.at(0), "or fill_depressions first"));
}

TEST_F(OperationGrids, ResultsHaveTheirTypesAndTheSieveKeepsItsInputs) {
  const Cells ids({4, 1}, {16'777'217, 16'777'217, 16'777'216, missing});
  EXPECT_TRUE(agree(compute("sieve", {{"min_size", 2}}, ids, {.type = "Int32", .nodata = -5}),
                    {ids.size, {16'777'217, 16'777'217, 16'777'217, missing}}));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Type=Int32"));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "NoData Value=-5"));
  EXPECT_TRUE(agree(compute("regions", {}, ids, {.type = "Int32", .nodata = -5}),
                    {ids.size, {1, 1, 2, missing}}));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Type=UInt32"));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "NoData Value=0"));

  write_text(
      "vast.vrt",
      R"(<VRTDataset rasterXSize="65536" rasterYSize="65536"><VRTRasterBand dataType="Byte"/></VRTDataset>)");
  EXPECT_EQ(outline(job_with({{"vast.vrt"}}, {{Kernel::find("regions")}})).outputs[0].bands[0].type,
            PixelType::uint64);
}

TEST_F(OperationGrids, WetnessFollowsItsDefinition) {
  const Cells plane = surface({20, 9}, [](double x, double) { return -x; });
  const Cells got =
      compute("twi", {{"routing", "d8"}}, plane, {.transform = {{0, 2, 0, 0, 0, -8}}});
  EXPECT_TRUE(
      agree(got, surface(plane.size, [](double x, double) { return std::log((x + 1) * 4 / 0.5); }),
            1e-5));
}

}  // namespace
}  // namespace rasterproc::test
