// The cells that shapes have, against clipping and against GDAL's rasteriser.

#include "shapes/coverage.hpp"

#include <gdal_alg.h>

#include "core/rect.hpp"
#include "io/vector/layer.hpp"
#include "os/system.hpp"
#include "support/tables.hpp"

#include <numeric>

namespace rasterproc::test {
namespace {

constexpr Size burnt_size{40, 30};

/// A shape's share of each cell, worked out in boxes of random sizes.
std::vector<double> shares_in_boxes(const Shape& shape, std::optional<Burning> rule, Dice& dice) {
  ShapeIndex index(whole(burnt_size), os::temporary_folder(), dice.one_in(2) ? 1 : 1000);
  index.add(0, shape);
  index.finish();
  std::vector<double> all(static_cast<std::size_t>(burnt_size.area()));
  const BlockGrid boxes(whole(burnt_size), dice.size(40));
  CellShares shares;
  for (std::int64_t i = 0; i < boxes.count(); ++i) {
    const Rect box = boxes[i];
    index.find(box, [&](ShapeIndex::Parts parts) {
      const std::span own =
          rule ? shares.by_rule(index, parts, box, *rule) : shares.by_area(index, parts, box);
      for (std::int64_t y = 0; y < box.height; ++y)
        std::copy_n(own.begin() + y * box.width, box.width,
                    all.begin() + (box.y + y) * burnt_size.width + box.x);
    });
  }
  return all;
}

std::vector<double> burnt_by_gdal(const std::string& text, bool is_all_touched) {
  start_gdal();
  const Dataset raster(GDALCreate(GDALGetDriverByName("MEM"), "", burnt_size.width,
                                  burnt_size.height, 1, GDT_Float64, nullptr));
  GDALSetGeoTransform(raster.get(), RasterOptions().transform->data());
  const OwnedGeometry shape = geometry_from(features_of({text})->shapes[0]);
  OGRGeometryH handle = shape.get();
  int band = 1;
  double one = 1;
  CPLStringList options;
  options.SetNameValue("ALL_TOUCHED", is_all_touched ? "TRUE" : "FALSE");
  GDALRasterizeGeometries(raster.get(), 1, &band, 1, &handle, nullptr, nullptr, &one,
                          options.List(), nullptr, nullptr);
  std::vector<double> cells(static_cast<std::size_t>(burnt_size.area()));
  EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(raster.get(), 1), GF_Read, 0, 0, burnt_size.width,
                         burnt_size.height, cells.data(), burnt_size.width, burnt_size.height,
                         GDT_Float64, 0, 0),
            CE_None);
  return cells;
}

TEST(Coverages, AreThoseOfClippingWithTheSameBitsInAnyBox) {
  Dice dice(1);
  for (int round = 0; round < 60; ++round) {
    const Polygon polygon = random_polygon(dice, burnt_size);
    const std::vector<double> shares = shares_in_boxes({{polygon}}, std::nullopt, dice);
    const std::vector<double> touched = shares_in_boxes({{polygon}}, Burning::touched, dice);
    ASSERT_EQ(shares, shares_in_boxes({{polygon}}, std::nullopt, dice));
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const auto cell = static_cast<std::int64_t>(i);
      const double wanted =
          covered_share(polygon, cell % burnt_size.width, cell / burnt_size.width);
      ASSERT_NEAR(shares[i], wanted, 1e-11) << text_of(polygon);
      ASSERT_EQ(shares[i] > 0, wanted > 0) << text_of(polygon) << " at " << i;
      ASSERT_EQ(touched[i], wanted > 0 ? 1 : 0) << text_of(polygon) << " at " << i;
    }
  }
}

TEST(Coverages, ARingOfManyArcsCoversItsArea) {
  Dice dice(2);
  Path ring;
  for (int i = 0; i < 3000; ++i)
    ring.push_back({20 + 14 * std::cos(i / 477.5), 15 + 14 * std::sin(i / 477.5)});
  const std::vector<double> shares = shares_in_boxes({{{ring}}}, std::nullopt, dice);
  EXPECT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), signed_area(ring), 1e-5);
  EXPECT_EQ(shares, shares_in_boxes({{{ring}}}, std::nullopt, dice));
  EXPECT_EQ(shares[15 * 40 + 20], 1);
}

TEST(Coverages, BurningIsThatOfGdal) {
  Dice dice(3);
  const auto coordinate = [&] {
    return static_cast<double>(2 * dice.between(-5'000, 25'000) + 1) / 1024;
  };
  for (int round = 0; round < 100; ++round) {
    Path path(static_cast<std::size_t>(dice.between(1, 5)));
    for (Position& vertex : path) vertex = {coordinate(), coordinate()};
    const Shape line = path.size() == 1 ? Shape{.points = path} : Shape{.lines = {path}};
    ASSERT_EQ(shares_in_boxes(line, Burning::as_gdal, dice),
              burnt_by_gdal(line_text_of(path), false))
        << line_text_of(path);
    path.push_back(path.front());
    if (path.size() < 4) continue;
    ASSERT_EQ(shares_in_boxes({{{path}}}, Burning::as_gdal, dice),
              burnt_by_gdal(text_of({path}), false))
        << text_of({path});
  }
  const Path aslant{{3.3, 2.4}, {30.1, 20.7}, {5.2, 25.6}};
  EXPECT_EQ(shares_in_boxes({.lines = {aslant}}, Burning::touched, dice),
            burnt_by_gdal(line_text_of(aslant), true));
  const Polygon on_centres{{{2.5, 3.2}, {9.5, 3.2}, {9.5, 8.2}, {2.5, 8.2}, {2.5, 3.2}}};
  EXPECT_EQ(shares_in_boxes({{on_centres}}, Burning::as_gdal, dice),
            burnt_by_gdal(text_of(on_centres), false));
}

}  // namespace
}  // namespace rasterproc::test
