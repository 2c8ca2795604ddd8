// sun and the dated shadow, against their definitions and against the sun's true position.

#include <fmt/format.h>

#include "support/jobs.hpp"
#include "support/references.hpp"
#include "support/sky_references.hpp"

namespace rasterproc::test {
namespace {

class SunKernels : public JobTest {
 protected:
  static constexpr Point middle{10, 10};

  static Cells plane(double p, double q, double width = 30, double height = 30) {
    return surface({21, 21}, [=](double x, double y) {
      return 500 + p * width * (x - 10) - q * height * (y - 10);
    });
  }

  /// Cells of 30 m round a point, with true north up.
  static RasterOptions round(double latitude, double longitude = 0) {
    return {.transform = {{-315, 30, 0, 315, 0, -30}},
            .crs = fmt::format("+proj=aeqd +lat_0={} +lon_0={} +ellps=GRS80", latitude, longitude)};
  }

  Sunlight light_at(Point cell, const Cells& dem, const RasterOptions& options,
                    const std::map<std::string, Value>& days) {
    Job job = job_with(
        {{write_raster("in.tif", {dem}, options)}},
        {{Kernel::find("sun"), days, {"direct", "diffuse", "reflected", "hours", "total"}}});
    run(job);
    const auto band = [&](int number) { return read_raster("out.tif", number).at(cell.x, cell.y); };
    const Sunlight got{band(1), band(2), band(3), band(4)};
    EXPECT_NEAR(band(5), got.total(), 1e-5 * got.total());
    return got;
  }

  static void expect_near(const Sunlight& got, const Sunlight& wanted, double days = 1) {
    for (const auto part : {&Sunlight::direct, &Sunlight::diffuse, &Sunlight::reflected})
      EXPECT_NEAR(got.*part, wanted.*part, 0.01 * wanted.*part + 0.002 * days);
    EXPECT_NEAR(got.hours, wanted.hours, 0.15 * days);
  }
};

TEST_F(SunKernels, PlanesInBothHemispheresAndTheTropicsGetTheirLight) {
  for (const double latitude : {47, -35, 10, 0}) {
    for (const auto& [p, q] : {std::pair(0.0, 0.0), {0.3, 0.6}, {-0.7, -0.4}}) {
      for (const int day : {80, 172, 355}) {
        SCOPED_TRACE(fmt::format("{} N, {} {}, day {}", latitude, p, q, day));
        const Landscape land{plane(p, q), 30, 30, 20'000, latitude};
        expect_near(light_at(middle, land.dem, round(latitude), {{"day", day}}),
                    land.sunlight(middle, p, q, day));
      }
    }
  }
}

TEST_F(SunKernels, ThePolarDayHas24HoursAndThePolarNightNone) {
  for (const double latitude : {78, -78, 90}) {
    const Sunlight june = light_at(middle, plane(0, 0), round(latitude), {{"day", "2026-06-21"}});
    const Sunlight december =
        light_at(middle, plane(0, 0), round(latitude), {{"day", "2026-12-21"}});
    EXPECT_NEAR((latitude > 0 ? june : december).hours, 24, 1e-3) << latitude;
    EXPECT_EQ((latitude > 0 ? december : june).total(), 0) << latitude;
    EXPECT_EQ((latitude > 0 ? december : june).hours, 0) << latitude;
  }
}

TEST_F(SunKernels, ManyDaysAreTheirSumOverNewYearToo) {
  const Landscape land{plane(0.2, 0.3), 30, 30, 100, 52};
  const auto sum_of = [&](int first, int count) {
    Sunlight sum;
    for (int i = 0; i < count; ++i) {
      const Sunlight day = land.sunlight(middle, 0.2, 0.3, (first + i - 1) % 365 + 1);
      sum = {sum.direct + day.direct, sum.diffuse + day.diffuse, sum.reflected + day.reflected,
             sum.hours + day.hours};
    }
    return sum;
  };
  expect_near(light_at(middle, land.dem, round(52), {}), sum_of(1, 365), 100);
  expect_near(light_at(middle, land.dem, round(52),
                       {{"first_day", "2026-11-01"}, {"last_day", "2027-02-28"}}),
              sum_of(305, 120), 60);
}

TEST_F(SunKernels, TheSunStandsByTrueNorthAtAZonesEdgeAndOnADegreeGrid) {
  // 3 degrees east of the meridian at 69 N, true north lies 2.8 degrees left of the grid's.
  const Landscape zone{plane(1, 0), 30, 30, 20'000, 69, -2.801};
  const RasterOptions utm{.transform = {{619'960 - 315, 30, 0, 7'657'300 + 315, 0, -30}}};
  expect_near(light_at(middle, zone.dem, utm, {{"day", 80}}), zone.sunlight(middle, 1, 0, 80));
  EXPECT_GT(std::abs(Landscape{zone.dem, 30, 30, 20'000, 69}.sunlight(middle, 1, 0, 80).direct /
                         zone.sunlight(middle, 1, 0, 80).direct -
                     1),
            0.03);

  const Landscape degrees{plane(0.4, -0.3, 55.8, 111.412), 55.8, 111.412, 20'000, 60};
  expect_near(light_at(middle, degrees.dem,
                       {.transform = {{10, 0.001, 0, 60.0105, 0, -0.001}}, .crs = "EPSG:4326"},
                       {{"day", 100}}),
              degrees.sunlight(middle, 0.4, -0.3, 100));
}

TEST_F(SunKernels, AValleysSidesTakeItsMorningItsEveningAndSomeOfItsSky) {
  const Landscape valley{
      surface({21, 201}, [](double x, double) { return 18 * std::max(0.0, std::abs(x - 10) - 2); }),
      30, 30, 20'000, 46};
  RasterOptions options = round(46);
  options.transform = {{-315, 30, 0, 3015, 0, -30}};
  const Sunlight got = light_at({10, 100}, valley.dem, options, {{"day", 172}});
  expect_near(got, valley.sunlight({10, 100}, 0, 0, 172));
  EXPECT_LT(got.hours, 11);
}

TEST_F(SunKernels, ADatedShadowHasTheSunWhereTheAlmanacDoes) {
  struct Sighting {
    const char* time;
    double latitude, longitude, azimuth, altitude;
  };
  // By pvlib's implementation of NREL's algorithm, without refraction.
  for (const auto& [time, latitude, longitude, azimuth, altitude] :
       std::vector<Sighting>{{"2026-06-21T14:30", 47, 8, 252.646, 47.141},
                             {"2026-06-21T16:30+02:00", 47, 8, 252.646, 47.141},
                             {"2026-06-21 11:00:00.25-0330", 47, 8, 252.646, 47.141},
                             {"2026-12-21T02:10Z", -33.9, 151.2, 339.399, 78.898},
                             {"2003-10-17T19:30:30", 39.742, -105.179, 194.340, 39.873},
                             {"2040-03-05T16:45", -1, -20, 263.369, 41.440},
                             {"1975-07-04T23:00", 78.2, 15.6, 359.549, 11.067}}) {
    // A plane that rises in some direction hides the sun just if it is steep enough.
    for (const double aside : {0, 50, -50}) {
      for (const double excess : {0.06, -0.06}) {
        const double rise = std::tan((altitude + excess) * degree) / std::cos(aside * degree);
        const Cells dem = plane(rise * std::sin((azimuth + aside) * degree),
                                rise * std::cos((azimuth + aside) * degree));
        Job job = job_for(Kernel::find("shadow"), dem, round(latitude, longitude));
        step_of(job).parameters = {{"time", time}};
        EXPECT_EQ(run(job).at(10, 10), excess > 0 ? 1 : 0) << time << " " << aside;
      }
    }
  }
  EXPECT_EQ(compute("shadow", {{"time", "2026-06-21 00:00"}}, plane(0, 0), round(47)).at(3, 3), 1);
}

TEST_F(SunKernels, OnADegreeGridADatedShadowIsAsLongOnTheGround) {
  // At noon of the equinox the sun stands 43 degrees high at 47 degrees north. So a wall of 10 km
  // shades 10.7 km to its north, which is between 9 and 10 rows of 1,112 m.
  const Cells wall = surface({70, 50}, [](double, double y) { return y >= 30 ? 10'000 : 0; });
  const Cells got = compute("shadow", {{"time", "2026-03-20T11:34Z"}}, wall,
                            {.transform = {{8, 0.01, 0, 47.25, 0, -0.01}}, .crs = "EPSG:4326"});
  EXPECT_TRUE(same_bits(got.part({5, 0, 60, 50}), surface({60, 50}, [](double, double y) {
                          return y >= 21 && y < 30 ? 1 : 0;
                        })));
}

TEST_F(SunKernels, MistakesAreToldWhatToGive) {
  const Cells dem = plane(0, 0);
  EXPECT_FAILS(usage, "has no geographic or projected CRS; give it the one",
               compute("sun", {}, dem, {.crs = ""}));
  for (const char* day : {"2026-02-30", "21.06.2026", "0", "367", "June"})
    EXPECT_FAILS(usage, "or a date such as 2026-06-21", compute("sun", {{"day", day}}, dem));
  EXPECT_FAILS(usage, "give one day, or else", compute("sun", {{"day", 3}, {"last_day", 9}}, dem));
  EXPECT_FAILS(usage, "less than a year later",
               compute("sun", {{"first_day", "2025-01-01"}, {"last_day", "2026-06-01"}}, dem));
  EXPECT_FAILS(usage, "such as 2026-06-21T14:30", compute("shadow", {{"time", "2026-06-21"}}, dem));
  for (const char* time :
       {"2026-06-21T14:30+2", "2026-06-21T14:30+15:00", "2026-06-21T14.30", "2026-06-21T14:30.5"})
    EXPECT_FAILS(usage, "is not a time", compute("shadow", {{"time", time}}, dem));
  EXPECT_FAILS(usage, "give 'time' or 'azimuth', and not both",
               compute("shadow", {{"time", "2026-06-21T12:00"}, {"azimuth", 315}}, dem));
  EXPECT_FAILS(usage, "no geotransform",
               compute("horizon", {{"azimuth", 0}, {"radius", "1km"}}, dem,
                       {.transform = std::nullopt, .crs = ""}));
}

TEST_F(SunKernels, WithATimeShadowsAreNotCutShortByDefault) {
  // At this winter noon the sun stands 25.9 degrees high, so the wall's shadow is 206 m long.
  const Cells wall = surface({41, 500}, [](double, double y) { return y >= 480 ? 100 : 0; });
  const RasterOptions city{.transform = {{5e5, 0.5, 0, 4.5e6, 0, -0.5}}, .crs = "EPSG:32618"};
  const Cells got = compute("shadow", {{"time", "2026-12-21T16:58"}}, wall, city);
  EXPECT_EQ(got.at(20, 90), 1);
  EXPECT_EQ(got.at(20, 50), 0);
  EXPECT_EQ(
      compute("shadow", {{"time", "2026-12-21T16:58"}, {"radius", 100}}, wall, city).at(20, 90), 0);
}

TEST_F(SunKernels, TheDefaultRadiusServesCellsThatAreWiderThanIt) {
  const RasterOptions coarse{.transform = {{5e5, 5e4, 0, 5e6, 0, -5e4}}, .crs = "EPSG:3857"};
  EXPECT_EQ(compute("horizon", {{"azimuth", 90}}, plane(0.1, 0), coarse).at(3, 3), 0);
}

}  // namespace
}  // namespace rasterproc::test
