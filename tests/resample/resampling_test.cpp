// Each way of resampling against its definition, and what holds through a change of CRS.

#include <cmath>
#include <numbers>
#include <numeric>

#include "support/dice.hpp"
#include "support/resampling_references.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

class Resamplings : public JobTest {
 protected:
  static inline const std::map<std::string, Resampling> methods{
      {"nearest", Resampling::nearest}, {"bilinear", Resampling::bilinear},
      {"cubic", Resampling::cubic},     {"average", Resampling::average},
      {"mode", Resampling::mode},       {"sum", Resampling::sum},
      {"min", Resampling::min},         {"max", Resampling::max}};

  static double total_of(const Cells& cells) {
    return std::accumulate(
        cells.values.begin(), cells.values.end(), 0.0,
        [](double sum, double value) { return std::isnan(value) ? sum : sum + value; });
  }

  Dice dice{7};
};

TEST_F(Resamplings, FollowTheirDefinitionsAtAnyScaleAndAngle) {
  const Size size{13, 11};
  write_raster("like.tif", {all_missing(size)});
  for (const auto& [cell, degrees] :
       {std::pair{1.37, 0.0}, {0.31, 0.0}, {1.13, 25.0}, {0.43, -40.0}}) {
    const double cosine = cell * std::cos(degrees * std::numbers::pi / 180);
    const double sine = cell * std::sin(degrees * std::numbers::pi / 180);
    const GeoTransform from{500'001.27, cosine, sine, 4'999'998.39, sine, -cosine};
    const Cells source({31, 27}, [&](auto, auto) {
      return dice.one_in(20) ? missing : static_cast<double>(dice.between(1, 9));
    });
    write_raster("in.tif", {source}, {.transform = from});
    for (const auto& [name, method] : methods) {
      EXPECT_TRUE(agree(run(copying_job("in.tif", {{"like", "like.tif"}, {"resampling", name}})),
                        resampled(source, from, size, corner_at(0, 0), method), 2e-3))
          << name << " of cells of " << cell;
    }
  }
}

TEST_F(Resamplings, ASumKeepsTheTotalInAnyCrsAndOutgrowsTheInputsType) {
  const Cells people({300, 200}, [&](auto, auto) {
    return dice.one_in(9) ? missing : static_cast<double>(dice.between(0, 250));
  });
  write_raster("in.tif", {people},
               {.type = "Byte",
                .transform = {{5, 0.01, 0, 62, 0, -0.01}},
                .crs = "EPSG:4326",
                .nodata = 255});
  for (JobOptions grid :
       std::vector<JobOptions>{{{"resolution", "0.073"}},
                               {{"resolution", "0.004"}},
                               {{"dst-crs", "EPSG:3035"}},
                               {{"dst-crs", "EPSG:3413"}, {"resolution", "9000"}}}) {
    grid["resampling"] = "sum";
    EXPECT_NEAR(total_of(run(copying_job("in.tif", grid))) / total_of(people), 1, 1e-5)
        << grid.begin()->second;
  }
}

TEST_F(Resamplings, ASumOfAGlobeKeepsItsTotalUpToALimbAndOverASeam) {
  const Cells people =
      surface({360, 180}, [](double, double y) { return y >= 12 && y < 168 ? 1 : 0; });
  write_raster("in.tif", {people}, {.transform = {{-180, 1, 0, 90, 0, -1}}, .crs = "EPSG:4326"});
  const std::vector<std::array<const char*, 2>> grids{
      {"EPSG:4326", "7"},      {"EPSG:6933", "700000"},  {"ESRI:54009", "500000"},
      {"ESRI:54009", "60000"}, {"ESRI:54008", "200000"}, {"EPSG:8857", "200000"}};
  for (const auto& [crs, cell] : grids) {
    const Cells sums =
        run(copying_job("in.tif", {{"dst-crs", crs}, {"resolution", cell}, {"resampling", "sum"}}));
    EXPECT_NEAR(total_of(sums) / total_of(people), 1, 1e-4) << crs << " " << cell;
  }
}

TEST_F(Resamplings, ASumKeepsItsTotalAtAPoleAndOverACut) {
  const auto share_kept = [&](Size size, const GeoTransform& transform, const char* from,
                              const char* to, const char* cell) {
    const Cells ones = surface(size, [](double, double) { return 1; });
    write_raster("in.tif", {ones}, {.transform = transform, .crs = from});
    const JobOptions options{{"dst-crs", to}, {"resolution", cell}, {"resampling", "sum"}};
    return total_of(run(copying_job("in.tif", options))) / total_of(ones);
  };
  for (const char* cell : {"100000", "333333"})
    EXPECT_NEAR(share_kept({360, 40}, {-180, 1, 0, 90, 0, -1}, "EPSG:4326", "EPSG:3413", cell), 1,
                1e-5);
  // docs/reference/limits.md states this bound for cells so large.
  for (const char* map : {"ESRI:54009", "ESRI:54052"})
    EXPECT_NEAR(share_kept({90, 45}, {-180, 4, 0, 90, 0, -4}, "EPSG:4326", map, "500000"), 1, 3e-3);
}

TEST_F(Resamplings, LeaveWhatIsBeyondTheOutlineOfAWorldMapMissing) {
  write_raster("in.tif", {surface({180, 90}, [](double, double) { return 1; })},
               {.transform = {{-180, 2, 0, 90, 0, -2}}, .crs = "EPSG:4326"});
  const Cells map =
      run(copying_job("in.tif", {{"dst-crs", "ESRI:54008"}, {"resolution", "100000"}}));
  constexpr double earth_km2 = 510.066e6;
  EXPECT_NEAR(total_of(map) * 100 * 100 / earth_km2, 1, 0.002);
}

TEST_F(Resamplings, ASumMayEqualTheInputsNodataValue) {
  write_raster("in.tif", {Cells({2, 1}, {200, 55})}, {.type = "Byte", .nodata = 255});
  Job job = copying_job("in.tif", {{"resolution", "2,1"}, {"resampling", "sum"}});
  output_of(job).to = "out.zarr";
  engine.run(job);
  EXPECT_EQ(read_raster("out.zarr").at(0, 0), 255);
}

TEST_F(Resamplings, GiveTheSameBitsForAnyTileAndBudget) {
  write_raster("in.tif", {terrain({700, 600}, 0.002)}, {.creation = {"TILED=YES"}});
  for (const char* cell : {"1.1", "90"}) {
    for (const char* method : {"cubic", "sum", "mode"}) {
      Job job = copying_job(
          "in.tif", {{"dst-crs", "EPSG:3035"}, {"resolution", cell}, {"resampling", method}});
      const Cells wanted = run(job);
      job.resources = {.device_memory_bytes = 24 << 20, .tile = Size{97, 5}, .threads = 1};
      EXPECT_TRUE(same_bits(run(job), wanted)) << method << " to " << cell;
    }
  }
}

TEST_F(Resamplings, ACellMayCoverMoreThanTheDeviceHolds) {
  const Cells classes({2000, 1500}, [](std::int64_t x, std::int64_t y) {
    return x == 1700 && y == 1400 ? 9.0 : static_cast<double>((x + y) % 7 / 2 % 3);
  });
  write_raster("in.tif", {classes}, {.type = "Byte", .creation = {"TILED=YES"}});
  write_raster("like.tif", {all_missing({1, 1})}, {.transform = corner_at(0, 0, 2000)});
  const auto in_one_cell = [&](const char* method) {
    return run(copying_job("in.tif", {{"like", "like.tif"}, {"resampling", method}})).at(0, 0);
  };
  EXPECT_EQ(in_one_cell("max"), 9);
  EXPECT_EQ(in_one_cell("min"), 0);
  EXPECT_EQ(in_one_cell("mode"), 0);
  EXPECT_NEAR(in_one_cell("sum") / total_of(classes), 1, 1e-6);
}

TEST_F(Resamplings, PositionsAreWithinAHundredthOfACellOfThoseOfProj) {
  const RasterOptions globe{
      .type = "Float64", .transform = {{-180, 0.5, 0, 90, 0, -0.5}}, .crs = "EPSG:4326"};
  write_raster("rows.tif", {surface({720, 360}, [](double, double y) { return y; })}, globe);
  const std::string crs = "+proj=ortho +lat_0=50 +lon_0=170 +R=6371000";
  write_raster("like.tif", {all_missing({500, 500})},
               {.transform = {{-6.5e6, 26'000, 0, 6.5e6, 0, -26'000}}, .crs = crs});
  const Cells rows =
      run(copying_job("rows.tif", {{"like", "like.tif"}, {"resampling", "bilinear"}}));
  const double tilt = 50 * std::numbers::pi / 180;
  int checked = 0;
  for (std::int64_t i = 0; i < rows.size.area(); ++i) {
    const Point cell{i % 500, i / 500};
    const double east = (static_cast<double>(cell.x) - 249.5) * 26 / 6371;
    const double north = (249.5 - static_cast<double>(cell.y)) * 26 / 6371;
    const double up = std::sqrt(1 - east * east - north * north);
    const double latitude =
        std::asin(up * std::sin(tilt) + north * std::cos(tilt)) * 180 / std::numbers::pi;
    if (!(latitude < 89)) continue;
    ASSERT_NEAR(rows.at(cell.x, cell.y), 2 * (90 - latitude) - 0.5, 0.01)
        << cell.x << ", " << cell.y;
    ++checked;
  }
  EXPECT_GT(checked, 180'000);
}

}  // namespace
}  // namespace rasterproc::test
