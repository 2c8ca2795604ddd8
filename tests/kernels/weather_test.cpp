#include <fmt/format.h>

#include <functional>

#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

using HourWriter =
    std::function<std::string(int month, int day, int hour, int global, int diffuse)>;

/// A year with 300 W/m2 for eight hours a day, of which 100 are diffuse.
std::string year_of(const HourWriter& record, int february = 28) {
  std::string text;
  int month = 0;
  for (const int days : {31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}) {
    ++month;
    for (int hour = 0; hour < 24 * days; ++hour) {
      const int share = hour % 24 >= 8 && hour % 24 < 16 ? 1 : 0;
      text += record(month, hour / 24 + 1, hour % 24, 300 * share, 100 * share);
    }
  }
  return text;
}

std::string epw_record(int month, int day, int hour, int global, int diffuse) {
  return fmt::format("1999,{},{},{},60,?,5,2,80,99000,0,0,300,{},0,{},0\r\n", month, day, hour + 1,
                     global, diffuse);
}

const std::string epw_heading = "LOCATION,Pavia,-,ITA,IWEC,160800,45.15,9.0,1.0,80.0\r\n\r\n";

class RealWeather : public JobTest {
 protected:
  void expect_the_years_light(const std::string& weather) {
    const Cells level({5, 5}, [](auto, auto) { return 80; });
    Job job = job_for(Kernel::find("sun"), level);
    step_of(job).parameters["weather"] = write_text("weather.txt", weather);
    step_of(job).outputs = {"total", "diffuse"};
    EXPECT_NEAR(run(job).at(2, 2), 365 * 8 * 0.3, 2);
    EXPECT_NEAR(read_raster("out.tif", 2).at(2, 2), 365 * 8 * 0.1, 1);
  }
};

TEST_F(RealWeather, GivesLevelGroundWhatTheFileHas) {
  expect_the_years_light(epw_heading + year_of(epw_record));
  EXPECT_TRUE(report.warnings.empty());
  EXPECT_FALSE(contains(gdalinfo("out.tif"), "clear sky, with no clouds"));
  expect_the_years_light(replaced(epw_heading + year_of(epw_record, 29), ",", ";"));
  expect_the_years_light(
      "Latitude (decimal degrees): 45.150\nLongitude (decimal degrees): 9.000\nElevation (m): 80\n"
      "month,year\n1,2007\ntime(UTC),T2m,G(h),Gb(n),Gd(h)\n" +
      year_of([](int month, int day, int hour, int global, int diffuse) {
        return fmt::format("2007{:02}{:02}:{:02}00,5,{},0,{}\n", month, day, hour, global, diffuse);
      }) +
      "\nT2m: 2-m air temperature (degree Celsius)\n");
}

TEST_F(RealWeather, FillsGapsFromTheSameHourOfOtherDays) {
  expect_the_years_light(
      epw_heading + year_of([](int month, int day, int hour, int global, int diffuse) {
        return day == 3 ? "" : epw_record(month, day, hour, day == 9 ? 9999 : global, diffuse);
      }));
}

TEST_F(RealWeather, IsRefusedByLineOrDoubtedIfItIsFromAfar) {
  const std::string year = year_of(epw_record);
  EXPECT_FAILS(usage, "line 3: its light of 5000",
               expect_the_years_light(epw_heading + epw_record(1, 1, 1, 5000, 0) + year));
  EXPECT_FAILS(usage, "give a whole year",
               expect_the_years_light(epw_heading + year.substr(0, year.find("1999,7,1,"))));
  expect_the_years_light(replaced(epw_heading, "45.15", "50.15") + year);
  EXPECT_TRUE(contains(report.warnings.at(0), "556 km away"));
}

}  // namespace
}  // namespace rasterproc::test
