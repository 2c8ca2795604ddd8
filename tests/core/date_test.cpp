#include "core/date.hpp"

#include <gtest/gtest.h>

namespace rasterproc::test {
namespace {

std::string shown(const std::optional<Date>& date) { return date ? date->text() : "none"; }

TEST(Dates, ComeFromTheLeftmostValidFormInAName) {
  for (const auto& [name, date] : {std::pair("ndvi_2024-05-17.tif", "2024-05-17"),
                                   {"LC08_L2SP_201011_20200715_20200912_02.tif", "2020-07-15"},
                                   {"T32UMV_20240517T102031_B04.jp2", "2024-05-17"},
                                   {"rain_2024_05_17.nc", "2024-05-17"},
                                   {"MOD13Q1.A2024138.h18v04.061.hdf", "2024-05-17"},
                                   {"tile_20241399_2024-05.tif", "2024-05-01"},
                                   {"cover2001.tif", "2001-01-01"},
                                   {"dgm_32_612000_5201.tif", "none"},
                                   {"x2024138.tif", "none"}})
    EXPECT_EQ(shown(date_in_name(name)), date) << name;
}

TEST(Dates, ComeFromATimeAxisInItsOwnCalendar) {
  EXPECT_EQ(shown(date_on_axis(60.5, "days since 2000-01-01", "")), "2000-03-01T12:00:00");
  EXPECT_EQ(shown(date_on_axis(365 + 59, "days since 1999-1-1 0:0", "noleap")), "2000-03-01");
  EXPECT_EQ(shown(date_on_axis(-301, "days since 2001-01-01", "360_day")), "2000-02-30");
  EXPECT_EQ(shown(date_on_axis(17'067'072, "hours since 1-1-1 00:00:0.0", "standard")),
            "1948-01-01");
  EXPECT_EQ(shown(date_on_axis(13.5, "months since 1960-01-01", "360")), "1961-02-01");
  EXPECT_EQ(shown(date_on_axis(850, "hPa", "")), "none");
}

TEST(Dates, AreWholeYearsApartFromNewYearToNewYear) {
  EXPECT_EQ((Date{2001}.in_years() - Date{2000}.in_years()), 1);
  EXPECT_EQ((Date{2000, 7, 2}.in_years()), 2000.5);
}

}  // namespace
}  // namespace rasterproc::test
