#include <cmath>
#include <cstring>
#include <numbers>

#include "core/rect.hpp"
#include "raster/ground.hpp"
#include "raster/values.hpp"
#include "support/cells.hpp"
#include "support/expect.hpp"

namespace rasterproc::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Cells row(const std::vector<double>& values) { return {{std::ssize(values), 1}, values}; }

template <typename Stored>
Cells unpacked(const Band& band, const std::vector<Stored>& stored) {
  const Size size{std::ssize(stored), 1};
  const Raster raster{{size}, {band}, size};
  std::vector<std::byte> block(raster.block_bytes());
  std::memcpy(block.data(), stored.data(), stored.size() * sizeof(Stored));
  std::vector<double> values(stored.size());
  unpack(raster, 0, block.data(), whole(size),
         {values.data(), Precision::float64, whole(size), size.width});
  return row(values);
}

template <typename Stored>
std::vector<Stored> packed(const Band& band, std::vector<double> values) {
  const Size size{std::ssize(values), 1};
  const Raster raster{{size}, {band}, size};
  std::vector<std::byte> block(raster.block_bytes());
  pack({values.data(), Precision::float64, whole(size), size.width}, raster, 0, block.data(),
       whole(size));
  std::vector<Stored> stored(values.size());
  std::memcpy(stored.data(), block.data(), stored.size() * sizeof(Stored));
  return stored;
}

TEST(Unpack, ComparesNodataInTheBandsOwnType) {
  EXPECT_TRUE(agree(unpacked<float>({PixelType::float32, -9999.9}, {-9999.9F, 2, INFINITY, NAN}),
                    row({missing, 2, missing, missing})));
  EXPECT_TRUE(agree(unpacked<std::uint8_t>({PixelType::uint8, -9999.0}, {0, 241, 255}),
                    row({0, 241, 255})));
  EXPECT_TRUE(agree(unpacked<float>({PixelType::float32, -3.40282e38},
                                    {std::numeric_limits<float>::lowest(), 0x1p127F}),
                    row({missing, 0x1p127})));
  constexpr auto top = std::numeric_limits<std::int64_t>::max();
  EXPECT_TRUE(agree(unpacked<std::int64_t>({PixelType::int64, top}, {top, top - 1}),
                    row({missing, 0x1p63})));
}

TEST(Unpack, ScalesAfterComparingWithNodata) {
  EXPECT_TRUE(agree(unpacked<std::int16_t>({PixelType::int16, 10.0, false, 0.5, 8}, {10, 4}),
                    row({missing, 10})));
}

TEST(Pack, RoundsHalvesAwayFromZeroAndSaturates) {
  EXPECT_EQ(packed<std::int16_t>({PixelType::int16, 7.0},
                                 {0.5, -0.5, 2.5, 0.49, 1e9, -1e9, missing, infinity}),
            (std::vector<std::int16_t>{1, -1, 3, 0, 32767, -32768, 7, 7}));
  EXPECT_EQ(packed<std::uint64_t>({PixelType::uint64, 5.0}, {1e30, -1}),
            (std::vector<std::uint64_t>{~0ULL, 0}));
  EXPECT_EQ(packed<float>({PixelType::float32, 0.0}, {1e300}),
            std::vector{std::numeric_limits<float>::max()});
}

TEST(Pack, MovesAValidValueOffNodata) {
  using Bytes = std::vector<std::uint8_t>;
  EXPECT_EQ(packed<std::uint8_t>({PixelType::uint8, 255.0}, {255, 999, missing}),
            (Bytes{254, 254, 255}));
  EXPECT_EQ(packed<std::uint8_t>({PixelType::uint8, 0.0}, {-5, 0.2, missing}), (Bytes{1, 1, 0}));
  EXPECT_EQ(packed<std::uint8_t>({PixelType::uint8, 9.0}, {8.7, 9.3}), (Bytes{8, 10}));
  // GDAL takes a float within four epsilons of the nodata value for it.
  for (const double near : {-9999.0, -9999.001, -9998.999}) {
    const double off = std::abs(packed<float>({PixelType::float32, -9999.0}, {near})[0] + 9999.0);
    EXPECT_TRUE(off > 4 * 0x1p-23 * 9999 && off < 0.01) << off;
  }
}

Grid degrees(double top, double cell) {
  return {{100, 100},
          GeoTransform{10, cell, 0, top, 0, -cell},
          {"GEOGCRS", "WGS 84", Ellipsoid{6378137, 1 / 298.257223563}, std::numbers::pi / 180, {}}};
}

Grid projected(double dx, double dy, double unit = 1) {
  return {{100, 100}, GeoTransform{0, dx, 0, 0, 0, -dy}, {"PROJCRS", "Some", {}, unit, {}}};
}

TEST(Ground, MeasuresEachRowOnTheEllipsoid) {
  // The lengths of a degree on WGS 84, at 60 degrees north and at the equator.
  const Ground ground(degrees(60.5, 1), {});
  EXPECT_NEAR(ground.cell_size(0).x, 55'800.0, 0.5);
  EXPECT_NEAR(ground.cell_size(0).y, 111'412.3, 0.5);
  EXPECT_NEAR(ground.cell_size(60).x, 111'319.5, 0.5);
  EXPECT_NEAR(ground.cell_size(60).y, 110'574.3, 0.5);
  EXPECT_EQ(ground.cell_size(-3), ground.cell_size(0));
}

TEST(Ground, ConvertsALengthOnlyWhereCellsHaveOneSize) {
  EXPECT_DOUBLE_EQ(Ground(projected(2.5, 2.5), {}).cells_from_metres(10), 4);
  EXPECT_DOUBLE_EQ(Ground(projected(1, 1, 0.3048), 1).cells_from_metres(3.048), 10);
  EXPECT_FAILS(usage,
               "from 1 to 2 m on the ground, and the kernel does not declare 'any_grid', so give "
               "the distance in cells: it is between 5 and 10",
               std::ignore = Ground(projected(1, 2), {}).cells_from_metres(10));
  EXPECT_FAILS(usage, "give the distance in cells",
               std::ignore = Ground(degrees(60, 0.001), {}).cells_from_metres(10));
  EXPECT_FAILS(usage, "no geotransform", std::ignore = Ground({{9, 9}}, {}).cells_from_metres(10));
}

TEST(Grid, SaysHowItDiffersFromAnother) {
  const Grid grid = projected(1, 1);
  Grid other = grid;
  (*other.transform)[0] = 1e-4;
  EXPECT_EQ(difference(grid, other), std::nullopt);
  (*other.transform)[2] = 0.1;
  EXPECT_EQ(difference(grid, other), "they are rotated differently");
  (*other.transform)[0] = 0.5;
  EXPECT_EQ(difference(grid, other), "their origins are (0, 0) and (0.5, 0)");
  EXPECT_EQ(difference(grid, projected(2, 1)), "their cells are 1 x -1 and 2 x -1");
  EXPECT_EQ(difference(grid, {grid.size}), "only one has a geotransform");
  EXPECT_EQ(difference(grid, {{9, 8}}), "their sizes are 100 x 100 and 9 x 8");
}

TEST(Grid, CroppingShiftsAllGeoreferencing) {
  Grid grid = projected(2, 3);
  grid.control_points = {{"1", 10, 20, 5, 6, 0}};
  grid.rpc = {"LINE_OFF=+000100.50 pixels", "SAMP_OFF=50", "LAT_OFF=7"};
  const Grid part = cropped(grid, {4, 5, 10, 10});
  EXPECT_EQ(part.transform, (GeoTransform{8, 2, 0, -15, 0, -3}));
  EXPECT_EQ(part.control_points.at(0).row, 15);
  EXPECT_EQ(part.rpc, (std::vector<std::string>{"LINE_OFF=95.5", "SAMP_OFF=46", "LAT_OFF=7"}));
}

}  // namespace
}  // namespace rasterproc::test
