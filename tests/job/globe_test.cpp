// Grids that go round the globe, and axes that point west or south.

#include "io/gdal/globe.hpp"
#include "core/rect.hpp"
#include "core/text.hpp"
#include "io/gdal/crs.hpp"
#include "support/arrays.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

Cells turned(const Cells& cells, std::int64_t columns) {
  return {cells.size,
          [&](auto x, auto y) { return cells.at(modulo(x - columns, cells.size.width), y); }};
}

class Globe : public JobTest {
 protected:
  Cells on_the_globe(const std::vector<Step>& steps, const Cells& cells) {
    return run_in_several_tilings(job_with({{write_raster("in.tif", {cells}, degrees)}}, steps));
  }

  const Cells world = terrain({72, 36}, 0.02);
  const RasterOptions degrees{.transform = {{-180, 5, 0, 90, 0, -5}},
                              .crs = "EPSG:4326",
                              .creation = {"TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"}};
  const Step mean{Kernel::find("focal"), {{"radius", 3}}};
};

TEST_F(Globe, TurningTheInputTurnsTheResult) {
  const Step east{
      Kernel::from_source(
          "kernel void f(global const float* a, global float* b, int w) {"
          "  const int i = get_global_id(1) * w + get_global_id(0); b[i] = a[i + 2]; }"),
      {},
      {},
      {},
      Halo{2, 0}};
  for (const std::vector<Step>& steps : std::vector<std::vector<Step>>{
           {{Kernel::find("slope")}},
           {{Kernel::find("svf")}},
           {{Kernel::find("focal"), {{"radius", 100}, {"stat", "max"}}}},
           {{Kernel::find("focal"), {{"radius", 400}, {"stat", "sum"}}}},
           {mean, {Kernel::from_expression("A - B")}, east, {Kernel::find("gaussian")}}}) {
    EXPECT_TRUE(
        same_bits(on_the_globe(steps, turned(world, 30)), turned(on_the_globe(steps, world), 30)))
        << steps.back().kernel.info().name;
  }
}

TEST_F(Globe, AWindowAtTheSeamSeesAcrossIt) {
  const Cells all = on_the_globe({mean}, world);
  Job job = job_with({{gdalbuildvrt("in.vrt", {"in.tif"})}}, {mean});
  for (const Rect window : {Rect{0, 5, 4, 9}, Rect{70, 0, 2, 36}}) {
    job.window = window;
    EXPECT_TRUE(same_bits(run(job), all.part(window)));
  }
}

TEST_F(Globe, AnEdgeRuleMakesTheSeamAnEdge) {
  Step walled = mean;
  walled.edge = Edge::nodata;
  const Cells on_a_plane = run(job_with({{write_raster("plane.tif", {world})}}, {mean}));
  const Cells wrapped = on_the_globe({mean}, world);
  Job both = job_with({{"in.tif"}}, {walled});
  both.chains.push_back({{mean}, {"wrapped.tif"}});
  EXPECT_TRUE(same_bits(run(both), on_a_plane));
  EXPECT_TRUE(same_bits(read_raster("wrapped.tif"), wrapped));
  EXPECT_NE(wrapped.at(0, 9), on_a_plane.at(0, 9));
}

TEST_F(Globe, ARepeatedMeridianIsCountedOnce) {
  const Cells repeated({73, 36}, [this](auto x, auto y) { return world.at(x % 72, y); });
  const Cells wanted = on_the_globe({mean}, world);
  EXPECT_TRUE(same_bits(on_the_globe({mean}, repeated),
                        {repeated.size, [&](auto x, auto y) { return wanted.at(x % 72, y); }}));
}

TEST_F(Globe, APieceOfAnArrayThatLacksTheOtherSideWarns) {
  Floats cells(world.part({0, 0, 20, 36}));
  Job job = job_with(
      {{Array{
          .cells = cells.view(), .georeference = place_of(degrees), .piece = {{{}, world.size}}}}},
      {mean});
  job.window = {0, 0, 10, 36};
  run(job);
  EXPECT_TRUE(contains(join(report.warnings), "lacks the cells across the globe's seam"));
}

TEST_F(Globe, LongitudesATurnApartAreTheSamePlace) {
  const auto from = [this](const std::string& name, double west) {
    return Input{write_raster(name, {world},
                              {.transform = {{west, 0.1, 0, 40, 0, -0.1}}, .crs = "EPSG:4326"})};
  };
  const Step sum{Kernel::from_expression("A + B")};
  EXPECT_EQ(run(job_with({from("a.tif", 240), from("b.tif", -120)}, {sum})).at(3, 3),
            2 * world.at(3, 3));
  EXPECT_FAILS(input, "(240, 40) and (-119, 40)",
               run(job_with({from("a.tif", 240), from("b.tif", -119)}, {sum})));
}

TEST_F(Globe, AspectIsTrueWhereAxesPointWestAndSouth) {
  const Cells rising_with_x = surface({5, 5}, [](double x, double) { return x; });
  const auto aspect_in = [&](const std::string& crs, double x, double y) {
    return compute("aspect", {}, rising_with_x, {.transform = {{x, 1, 0, y, 0, -1}}, .crs = crs})
        .at(2, 2);
  };
  EXPECT_EQ(aspect_in("EPSG:2053", 1000, 3e6), 90);       // x is a westing
  EXPECT_EQ(aspect_in("EPSG:5513", 1.1e6, 7e5), 0);       // x is a southing
  EXPECT_EQ(aspect_in("EPSG:31467", 3.5e6, 5.5e6), 270);  // GDAL puts the easting first
}

TEST(ColumnsRoundTheGlobe, AreFoundOnDegreeGridsAndCylinders) {
  const auto columns = [](const std::string& crs, Size size, double west, double width,
                          double north) {
    return columns_round_the_globe(
        {size,
         {{west, width, 0, north, 0, -2 * north / static_cast<double>(size.height)}},
         parse_crs(crs)});
  };
  EXPECT_EQ(columns("EPSG:4326", {43'200, 100}, 0, 0.00833333333, 60), 43'200);
  EXPECT_EQ(columns("EPSG:4326", {361, 181}, -180.5, 1, 90.5), 360);
  EXPECT_EQ(columns("EPSG:4326", {359, 180}, -180, 1, 90), 0);
  EXPECT_EQ(columns("EPSG:4326", {1080, 180}, -180, 1, 90), 0);
  EXPECT_EQ(columns("EPSG:6933", {964, 406}, -17'367'530.45, 36'032.22, 7'314'540.83), 964);
  EXPECT_EQ(columns("+proj=moll", {1000, 500}, -18'040'095.7, 36'080.19, 9e6), 0);
  EXPECT_EQ(columns("", {360, 180}, -180, 1, 90), 0);
}

}  // namespace
}  // namespace rasterproc::test
