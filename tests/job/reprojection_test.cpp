#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/rect.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

class Reprojection : public JobTest {
 protected:
  static inline const Names methods{"nearest", "bilinear", "cubic", "average", "mode"};

  static Cells level(Size size, double value) {
    return surface(size, [value](double, double) { return value; });
  }

  static RasterOptions degrees(double west, double north, double cell) {
    return {.transform = {{west, cell, 0, north, 0, -cell}}, .crs = "EPSG:4326"};
  }

  /// A square grid round the origin of a CRS.
  static RasterOptions centred(const std::string& crs, double cells, double cell) {
    return {.transform = {{-cells * cell / 2, cell, 0, cells * cell / 2, 0, -cell}}, .crs = crs};
  }

  /// A globe in cells of one degree, whose values depend only on the place.
  static void write_waves(const std::string& path, double west) {
    const auto wave = [west](double x, double) {
      return std::round(1000 * std::sin((west + x + 0.5) * std::numbers::pi / 180));
    };
    write_raster(path, {surface({360, 180}, wave)}, degrees(west, 90, 1));
  }

  Cells like(const std::string& input, const std::string& method) {
    return run(copying_job(input, {{"like", "like.tif"}, {"resampling", method}}));
  }

  static std::int64_t count_valid(const Cells& cells) {
    return std::ranges::count_if(cells.values, [](double value) { return !std::isnan(value); });
  }
};

TEST_F(Reprojection, LeavesNoHoleAtAPole) {
  write_raster("in.tif", {level({720, 360}, 1)}, degrees(-180, 90, 0.5));
  for (const char* crs : {"EPSG:3413", "EPSG:3031"}) {
    // The pole is the very centre of a cell, or a corner. Cells on a diagonal are half a turn
    // apart.
    for (const std::int64_t side : {301, 300}) {
      write_raster("like.tif", {level({side, side}, 0)},
                   centred(crs, static_cast<double>(side), 20'000));
      for (const std::string& method : methods)
        EXPECT_TRUE(agree(like("in.tif", method), level({side, side}, 1), 1e-4)) << crs << method;
    }
  }
}

TEST_F(Reprojection, DoesNotBlurAMapWhoseMiddleIsAPole) {
  write_waves("in.tif", -180);
  write_raster("like.tif", {level({100, 100}, 0)}, centred("EPSG:3031", 100, 50'000));
  EXPECT_NEAR(like("in.tif", "bilinear").at(95, 50), 1000, 5);  // at 90 degrees east
}

TEST_F(Reprojection, FillsADiscUpToItsLimb) {
  write_raster("in.tif", {level({360, 180}, 1)}, degrees(-180, 90, 1));
  write_raster("like.tif", {level({300, 300}, 0)},
               centred("+proj=ortho +lat_0=50 +lon_0=170 +R=6371000", 300, 44'000));
  const Cells nearest = like("in.tif", "nearest");
  for (std::int64_t y = 0; y < 300; ++y) {
    for (std::int64_t x = 0; x < 300; ++x) {
      const double cells =
          std::hypot(static_cast<double>(x) - 149.5, static_cast<double>(y) - 149.5);
      if (cells * 44'000 > 6'330'000) continue;
      ASSERT_EQ(nearest.at(x, y), 1) << x << ", " << y;
    }
  }
  for (const std::string& method : methods)
    EXPECT_TRUE(agree(like("in.tif", method), nearest, 1e-4)) << method;
}

TEST_F(Reprojection, FillsTheGlobeFromAMapThatIsCutAtTheAntimeridian) {
  write_raster("in.tif", {surface({364, 364}, [](double x, double) { return x; })},
               centred("ESRI:54009", 364, 100'000));
  write_raster("like.tif", {level({180, 90}, 0)}, degrees(1, 90, 2));
  const Cells nearest = like("in.tif", "nearest");
  EXPECT_EQ(count_valid(nearest), 180 * 90);
  // The cells on the cut have their centres at one side of the map, and never its mean.
  const Rect tropics{0, 35, 180, 20};
  EXPECT_TRUE(agree(like("in.tif", "average").part(tropics), nearest.part(tropics), 2));
}

TEST_F(Reprojection, GivesAGlobeTheSameCellsWhereverItsEdgeIs) {
  write_waves("east.tif", 0);
  write_waves("usual.tif", -180);
  for (const char* crs : {"EPSG:3857", "EPSG:3413"}) {
    write_raster("like.tif", {level({300, 300}, 0)},
                 {.transform = {{-19'490'100, 130'000, 0, 19'470'300, 0, -130'000}}, .crs = crs});
    for (const char* method : {"nearest", "bilinear", "cubic", "average"}) {
      const Cells wanted = like("usual.tif", method);
      EXPECT_EQ(count_valid(wanted), 300 * 300) << crs << method;
      EXPECT_TRUE(agree(like("east.tif", method), wanted, 0.01)) << crs << method;
    }
  }
}

TEST_F(Reprojection, InterpolatesAcrossTheEdgeOfAGlobe) {
  const Cells globe = terrain({36, 18});
  write_raster("in.tif", {globe}, degrees(-180, 90, 10));
  write_raster("like.tif", {globe}, degrees(-185, 90, 10));
  const Cells halfway(globe.size, [&](auto x, auto y) {
    return (globe.at((x + 35) % 36, y) + globe.at(x, y)) / 2;
  });
  for (const char* method : {"bilinear", "average"})
    EXPECT_TRUE(agree(like("in.tif", method), halfway, 1e-3)) << method;
}

TEST_F(Reprojection, AveragesWholeParallels) {
  write_raster("in.tif", {surface({36, 18}, [](double x, double) { return x; })},
               degrees(0, 90, 10));
  write_raster("like.tif", {level({1, 18}, 0)},
               {.transform = {{0, 360, 0, 90, 0, -10}}, .crs = "EPSG:4326"});
  EXPECT_TRUE(agree(like("in.tif", "average"), level({1, 18}, 17.5), 1e-4));
}

TEST_F(Reprojection, SuggestsTheSquareOfWebMercatorForAGlobe) {
  for (const double west : {0.0, -180.0}) {
    write_waves("in.tif", west);
    const Cells got = run(copying_job("in.tif", {{"dst-crs", "EPSG:3857"}}));
    const GeoTransform t = geotransform_of("out.tif");
    EXPECT_NEAR(t[0], -20'037'508, t[1]);
    EXPECT_NEAR(t[3], 20'037'508, t[1]);
    EXPECT_NEAR(t[1] * static_cast<double>(got.size.width), 2 * 20'037'508, 2 * t[1]);
    EXPECT_GT(got.size.width, 250);
    EXPECT_NEAR(got.at(got.size.width / 4, 100), -1000, 5);
  }
}

TEST_F(Reprojection, KeepsARasterAcrossTheAntimeridianInOnePiece) {
  write_raster("in.tif", {surface({120, 60}, [](double x, double) { return x; })},
               degrees(179, -16, 1.0 / 60));
  const Cells got = run(copying_job("in.tif", {{"dst-crs", "EPSG:3857"}}));
  EXPECT_NEAR(static_cast<double>(got.size.width), 120, 3);
  EXPECT_NEAR(got.at(100, 30), 100, 3);

  std::filesystem::rename("out.tif", "mercator.tif");
  const Cells back = run(copying_job("mercator.tif", {{"dst-crs", "EPSG:4326"}}));
  EXPECT_NEAR(geotransform_of("out.tif")[0], 179, 0.02);
  EXPECT_NEAR(back.at(100, 30), 100, 3);
}

class HeightSystems : public Reprojection {
 protected:
  /// The middle cell of heights of 1000, once they are in another CRS.
  double converted(const RasterOptions& options, const std::string& crs) {
    write_raster("in.tif", {level({20, 20}, 1000)}, options);
    return run(copying_job("in.tif", {{"dst-crs", crs}})).at(10, 10);
  }
};

TEST_F(HeightSystems, ConvertAUnitWhetherOrNotTheMapChanges) {
  const RasterOptions feet{
      .type = "Int16", .transform = {{2.5e6, 3, 0, 8e5, 0, -3}}, .crs = "EPSG:2274+6360"};
  for (const char* crs : {"EPSG:26916+5703", "EPSG:2274+5703"})
    EXPECT_NEAR(converted(feet, crs), 304.8006, 1e-3) << crs;
  EXPECT_EQ(converted(feet, "EPSG:26916"), 1000);
}

TEST_F(HeightSystems, ConvertToThatOfAnotherRaster) {
  write_raster("in.tif", {level({4, 4}, 1000)}, {.crs = "EPSG:26916+6360"});
  write_raster("like.tif", {level({4, 4}, 0)}, {.crs = "EPSG:26916+5703"});
  EXPECT_TRUE(agree(like("in.tif", "bilinear"), level({4, 4}, 304.8006), 1e-3));
}

TEST_F(HeightSystems, LeaveABandThatIsNoLength) {
  EXPECT_EQ(converted({.crs = "EPSG:26916+6360", .unit = "K"}, "EPSG:26916+5703"), 1000);
}

TEST_F(HeightSystems, ShiftByAGeoidOrAreRefused) {
  try {
    EXPECT_NEAR(converted({.crs = "EPSG:32632+5773"}, "EPSG:4979"), 1041.5, 0.1);
  } catch (const Error& error) {  // not every PROJ comes with EGM96
    EXPECT_TRUE(contains(error.what(), "PROJ has no grid"));
  }
  // No grid relates the datum of North America to that of Australia.
  EXPECT_FAILS(input, "PROJ has no grid", converted({.crs = "EPSG:32632+5703"}, "EPSG:32632+5711"));
}

}  // namespace
}  // namespace rasterproc::test
