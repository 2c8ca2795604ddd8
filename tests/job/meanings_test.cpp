// Jobs with no options, whose results depend on what their values are.

#include <fmt/format.h>

#include <atomic>
#include <filesystem>
#include <numbers>

#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Meanings : public JobTest {
 protected:
  static Step calc(const std::string& text) { return {Kernel::from_expression(text)}; }

  /// Ground that rises by `rise` from one column to the next.
  static Cells plane(double rise) {
    return surface({40, 40}, [rise](double x, double) { return rise * x; });
  }

  static Cells level(double value) {
    return surface({4, 4}, [value](double, double) { return value; });
  }

  static Cells row_of(const std::vector<double>& values) {
    return {{std::ssize(values), 1}, values};
  }

  double middle_of(const Job& job) { return run(job).at(12, 12); }

  const Step slope{Kernel::find("slope")};
  const RasterOptions mercator{.transform = {{1e6, 2, 0, 8'399'778, 0, -2}}, .crs = "EPSG:3857"};
  static constexpr double one_in_five = 11.3099;
};

TEST_F(Meanings, AUnitFollowsItsValue) {
  const Input feet{write_raster("feet.tif", {plane(0.2 / 0.3048)}, {.unit = "ft"})};
  const Input mask{write_raster("mask.tif", {plane(1)}, {.type = "Byte"})};
  for (const char* text : {"A ? B : nan", "(A > 0) * B * 12 * 0.0254", "max(B * 30.48, A * 0)"})
    EXPECT_NEAR(middle_of(job_with({mask, feet}, {calc(text), slope})), one_in_five, 1e-3) << text;

  run(job_with({feet}, {calc("A * 0.3048")}));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Unit Type: m"));
  const Input metres{gdal_translate("out.tif", "metres.tif", {})};
  EXPECT_FAILS(usage, "those in 'ft' by 0.3048", run(job_with({metres, feet}, {calc("A > B")})));
  EXPECT_FAILS(usage, "those in 'ft' by 0.3048",
               run(job_with({feet, metres}, {{Kernel::find("series")}})));
}

TEST_F(Meanings, AUnitIsKeptInOtherFormats) {
  if (!has_netcdf()) GTEST_SKIP() << "GDAL has no netCDF driver";
  const Input feet{write_raster("feet.tif", {plane(0.2 / 0.3048)}, {.unit = "ft"})};
  for (const char* name : {"copy.nc", "copy.bil"}) {
    Job job = job_with({feet}, {calc("A")});
    output_of(job) = {.to = name};
    run(job);
    EXPECT_NEAR(middle_of(job_with({{name}}, {slope})), one_in_five, 1e-3) << name;
  }
}

TEST_F(Meanings, ACopyKeepsScaledIntegers) {
  const Cells stored = row_of({-32000, 1, missing, 32767});
  Job job =
      job_with({{write_raster("in.tif", {stored},
                              {.type = "Int16", .nodata = -7, .scale = 0.01, .offset = 273.15})}},
               {});
  EXPECT_TRUE(agree(run(job), stored));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Offset: 273.15,   Scale:0.01"));
  output_of(job).type = PixelType::float32;
  EXPECT_NEAR(run(job).at(1, 0), 273.16, 1e-4);
}

TEST_F(Meanings, ACopyMarksMissingCellsInAFormatWithoutMasks) {
  const Cells cells = row_of({3, -9999, 5});
  Job job = job_with({{write_raster("in.tif", {cells}, {.type = "Int16"})}}, {});
  for (const char* name : {"copy.gpkg", "copy.asc"}) {
    output_of(job) = {.to = name};
    EXPECT_TRUE(agree(run(job), row_of({3, missing, 5}))) << name;
    EXPECT_FALSE(std::filesystem::exists(std::string(name) + ".msk"));
  }
}

TEST_F(Meanings, AResultKeepsItsDateUnlessItsNameHasAnother) {
  const auto convert = [this](const std::string& from, double value, const std::string& to) {
    Job job = job_with({{write_raster(from, {level(value)})}}, {calc("2 * A")});
    output_of(job) = {.to = to};
    run(job);
    return Input{to};
  };
  const Step trend{Kernel::find("series"), {{"stat", "trend"}}};
  const Input early = convert("raw_2020-01-01.tif", 1, "b.tif");
  const Input late = convert("raw_2022-01-01.tif", 4, "a_2022.tif");
  EXPECT_NEAR(run(job_with({late, early}, {trend})).at(0, 0), 3, 1e-5);
  const Input projected = convert("raw_2022-01-01.tif", 4, "forecast_2026.tif");
  EXPECT_NEAR(run(job_with({projected, early}, {trend})).at(0, 0), 1, 1e-5);
}

TEST_F(Meanings, AUnitThatACrsImpliesSurvivesAnotherCrs) {
  for (const char* type : {"Float32", "Int16"}) {
    Job job = job_with(
        {{write_raster(
            "in.tif", {plane(2)},
            {.type = type, .transform = {{1e6, 10, 0, 2e5, 0, -10}}, .crs = "EPSG:2263"})}},
        {});
    job.grid.crs = "EPSG:26918";
    run(job);
    EXPECT_NEAR(middle_of(job_with({{gdal_translate("out.tif", "utm.tif", {})}}, {slope})),
                one_in_five, 0.02)
        << type;
  }
}

TEST_F(Meanings, HeightsAreInterpolatedAndClassesAreNot) {
  Job job = job_with({{write_raster("in.tif", {plane(6)},
                                    {.type = "Int16", .transform = {{5e5, 30, 0, 5e6, 0, -30}}})}},
                     {slope});
  set_option(job, "resolution", "20");
  EXPECT_NEAR(middle_of(job), one_in_five, 1e-3);

  const Cells stripes = surface({6, 6}, [](double x, double) { return x < 3 ? 1 : 5; });
  run(job_with({{write_raster("in.tif", {stripes}, {.type = "Byte", .nodata = 255})}},
               {{Kernel::find("focal"), {{"stat", "mode"}}}}));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Type=Byte"));
  job = job_with({{gdal_translate("out.tif", "classes.tif", {"-ot", "Float32"})}}, {calc("A")});
  set_option(job, "resolution", "0.4");
  for (const double value : run(job).values) ASSERT_TRUE(value == 1 || value == 5) << value;
  job.inputs[0].resampling = Resampling::average;
  EXPECT_FAILS(usage, "classes.tif holds classes", run(job));
}

TEST_F(Meanings, TheGroundIsTrueWhereAProjectionIsFarOut) {
  Job job = slope_of(plane(0.2), mercator);
  EXPECT_NEAR(middle_of(job), one_in_five, 0.05);
  job.true_ground = false;
  EXPECT_NEAR(middle_of(job), 5.7106, 1e-3);

  const Cells corner = surface({40, 40}, [](double x, double y) { return x + y == 0 ? 1 : 0; });
  EXPECT_NEAR(compute("distance", {}, corner, mercator).at(30, 39), std::hypot(30, 39), 0.15);
  EXPECT_FAILS(
      usage, "GridRequest::crs",
      compute("distance", {}, corner, {.transform = {{0, 1, 0, 0, 0, -1}}, .crs = "EPSG:3413"}));
}

TEST_F(Meanings, DirectionsAreFromTrueNorthButAHillshadesLightIsTheMaps) {
  // There the pole lies toward the map's left, which is the way that the ground faces.
  const RasterOptions polar{.transform = {{2.2e6, 1, 0, 20, 0, -1}}, .crs = "EPSG:3413"};
  EXPECT_NEAR(std::remainder(middle_of(job_for(Kernel::find("aspect"), plane(0.2), polar)), 360), 0,
              0.01);
  const Kernel shade = Kernel::find("hillshade");
  const double on_the_map = middle_of(job_for(shade, plane(0.2)));
  EXPECT_EQ(middle_of(job_for(shade, plane(0.2), polar)), on_the_map);
}

TEST_F(Meanings, ANarrowMastCastsAllOfALongShadow) {
  const Cells mast = surface({2600, 9}, [](double x, double y) {
    return x >= 2501 && x < 2505 && y >= 3 && y < 7 ? 50 : 0;
  });
  const Cells shadow =
      run(job_with({{write_raster("in.tif", {mast})}},
                   {{Kernel::find("shadow"), {{"azimuth", 90}, {"altitude", 1.5}}}}));
  const std::vector<double> row = shadow.part({0, 3, 2600, 1}).values;
  EXPECT_NEAR(static_cast<double>(std::ranges::count(row, 1)),
              50 / std::tan(1.5 * std::numbers::pi / 180), 40);
}

TEST_F(Meanings, ATimeWithoutAZoneThatFallsAtNightIsQuestioned) {
  for (const auto& [time, warns] : {std::pair("2026-06-21T23:00", true),
                                    {"2026-06-21T23:00Z", false},
                                    {"2026-06-21T09:00", false}}) {
    run(job_with({{write_raster("in.tif", {plane(0)})}},
                 {{Kernel::find("shadow"), {{"time", time}}}}));
    EXPECT_EQ(join(report.warnings).find("when it is night") != std::string::npos, warns) << time;
  }
}

TEST_F(Meanings, DatesOrderAndPairLayers) {
  for (const char* folder : {"ndvi", "clouds"}) std::filesystem::create_directory(folder);
  for (const auto& [satellite, year] : {std::pair("LT05", 2000), {"LE07", 2001}, {"LC08", 2014}}) {
    write_raster(fmt::format("ndvi/{}_190027_{}0101.tif", satellite, year), {level(year - 2000)});
    write_raster(fmt::format("clouds/{}.tif", year), {level(year == 2001 ? 1 : 0)});
  }
  const auto series = [](const char* stat) {
    return Step{Kernel::find("series"), {{"stat", stat}}};
  };
  EXPECT_NEAR(run(job_with({{"ndvi"}}, {series("trend")})).at(0, 0), 1, 1e-6);
  const Job clear = job_with({{"ndvi"}, {"clouds"}}, {calc("B ? nan : A"), series("mean")});
  EXPECT_EQ(run(clear).at(0, 0), 7);
  std::filesystem::rename("clouds/2001.tif", "clouds/2002.tif");
  EXPECT_FAILS(input, "ndvi has a layer of 2001-01-01 and clouds has none", run(clear));
  write_raster("ndvi/LC09_2022.tif", {level(1), level(2)});
  EXPECT_FAILS(usage, "not the steps of a time axis", run(job_with({{"ndvi"}}, {series("mean")})));
}

TEST_F(Meanings, EachFileOfAStackGivesAllItsTimeAxis) {
  for (const int year : {2001, 2002}) {
    const std::string file =
        write_raster(fmt::format("rain_{}.tif", 3000 - year), {level(year), level(year + 0.2)});
    write_text(
        file + ".aux.xml",
        fmt::format(R"(<PAMDataset><Metadata><MDI key="t#units">days since {}-01-01</MDI></Metadata>
        <PAMRasterBand band="1"><Metadata><MDI key="NETCDF_DIM_t">0</MDI></Metadata></PAMRasterBand>
        <PAMRasterBand band="2"><Metadata><MDI key="NETCDF_DIM_t">73</MDI></Metadata></PAMRasterBand></PAMDataset>)",
                    year));
  }
  EXPECT_NEAR(
      run(job_with({{"rain_*.tif"}}, {{Kernel::find("series"), {{"stat", "trend"}}}})).at(0, 0), 1,
      1e-3);
  EXPECT_EQ(report.plan.layers.size(), 4);
}

TEST_F(Meanings, AVoidIsMissingBeforeResamplingAndEqualsItsValue) {
  Job job =
      job_for(Kernel::from_expression("A"),
              surface({12, 12}, [](double x, double y) { return x == 5 && y == 5 ? -9999 : 10; }));
  set_option(job, "resolution", "2");
  for (const double value : run(job).values) ASSERT_TRUE(value == 10 || std::isnan(value)) << value;
  for (const RasterOptions& options : {RasterOptions{}, {.nodata = -9999}}) {
    EXPECT_TRUE(agree(
        run(job_for(Kernel::from_expression("A != -9999 ? A : 0"), row_of({1, -9999}), options)),
        row_of({1, 0})));
  }
}

TEST_F(Meanings, AFourthBandIsDataUnlessItLooksLikeAlpha) {
  write_raster("in.tif", {level(10), level(20), level(30), level(200)}, {.type = "Byte"});
  EXPECT_EQ(run(job_with({{"in.tif"}}, {{Kernel::find("series"), {{"stat", "max"}}}})).at(0, 0),
            200);
}

TEST_F(Meanings, NoValueIsBentToFit) {
  Job job = job_for(Kernel::from_expression("A"), row_of({255, 255.6, missing}));
  output_of(job).type = PixelType::uint8;
  EXPECT_FAILS(output, "a result of 255.6 does not fit in uint8", run(job));
  output_of(job).clamp = true;
  EXPECT_TRUE(agree(run(job), row_of({255, 255, missing})));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "PER_DATASET"));

  std::array<std::uint8_t, 3> cells{};
  output_of(job).to = View(cells.data(), {3, 1});
  EXPECT_FAILS(output, "a valid result is 255", engine.run(job));
  EXPECT_EQ(
      run(job_for(Kernel::from_expression("A * 10000 + A"), row_of({4097}), {.type = "UInt16"}))
          .at(0, 0),
      40'974'097);
  EXPECT_FAILS(input, "different labels could merge",
               run(job_for(Kernel::find("regions"), row_of({0x1p60}), {.type = "Int64"})));
}

TEST_F(Meanings, AnOutputThatHasBeenGivenAMaskResumesWithIt) {
  const Cells cells = surface(
      {1500, 1500}, [](double x, double y) { return x == y ? missing : std::fmod(x, 256); });
  Job job = job_for(Kernel::from_expression("A"), cells);
  output_of(job).type = PixelType::uint8;
  job.resume = true;
  job.resources.tile = {512, 512};
  std::atomic<bool> has_begun = false;
  EXPECT_FAILS(
      cancelled, "is done and kept",
      engine.run(job, {.on_progress = [&](const Progress& now) { has_begun = now.done_cells > 0; },
                       .should_stop = [&] { return has_begun.load(); }}));
  EXPECT_TRUE(agree(run(job), cells));
  EXPECT_LT(report.outcome->tiles_computed, report.plan.tiles);
}

TEST_F(Meanings, AJobWithNoStepCopiesEveryBandWithItsType) {
  Job job = job_with({{write_raster("in.tif", {plane(1), plane(-2)}, {.type = "Int16"})}}, {});
  job.window = {10, 0, 2, 1};
  EXPECT_TRUE(agree(run(job), row_of({10, 11})));
  EXPECT_TRUE(agree(read_raster("out.tif", 2), row_of({-20, -22})));
  const std::string info = gdalinfo("out.tif");
  EXPECT_TRUE(contains(info, "Type=Int16"));
  EXPECT_TRUE(info.find("NoData") == std::string::npos && info.find("Mask") == std::string::npos)
      << info;

  write_raster("in.tif", {row_of({7, -32768})}, {.type = "Int16"});
  job.window.reset();
  EXPECT_TRUE(agree(run(job), row_of({7, missing})));
}

}  // namespace
}  // namespace rasterproc::test
