#include <fmt/format.h>

#include <filesystem>

#include "core/rect.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

/// Writes a GeoJSON file with a rectangle for each box.
std::string write_boxes(const std::vector<BoundingBox>& boxes, int epsg = 4326) {
  std::string rings;
  for (const BoundingBox& box : boxes) {
    rings += fmt::format("{0}[[[{1},{2}],[{3},{2}],[{3},{4}],[{1},{4}],[{1},{2}]]]",
                         rings.empty() ? "" : ",", box.x_min, box.y_min, box.x_max, box.y_max);
  }
  write_text("boxes.geojson", fmt::format(R"({{"type": "MultiPolygon", "coordinates": [{}],
               "crs": {{"type": "name", "properties": {{"name": "EPSG:{}"}}}}}})",
                                          rings, epsg));
  return "boxes.geojson";
}

class Cutlines : public JobTest {
 protected:
  Cutlines() { write_raster("in.tif", {ground}); }

  const Cells ground = terrain({60, 50}, 0.01);
  /// A polygon with a hole, one that overlaps both it and its hole, and one apart.
  const std::vector<Polygon> parcels{
      {{{5.2, 8.1}, {40.3, 4.2}, {36.7, 38.9}, {20.1, 30.3}, {7.9, 41.8}},
       {{14.2, 14.3}, {28.9, 13.1}, {22.37, 25.7}}},
      {{{20.4, 17.2}, {47.1, 15.3}, {44.6, 24.9}}},
      {{{48.2, 35.1}, {54.8, 37.3}, {50.1, 44.8}}}};
  const Rect round_parcels{5, 4, 50, 41};
};

TEST_F(Cutlines, CropToPolygonsInAnyCrsAndKeepTheCellsWhoseCentresAreInside) {
  const Cells wanted = within_polygons(ground, parcels).part(round_parcels);
  for (const std::string& path :
       {write_polygons("utm.gpkg", parcels), write_polygons("degrees.gpkg", parcels, "EPSG:4326"),
        write_polygons("europe.shp", parcels, "EPSG:3035")}) {
    EXPECT_TRUE(
        same_bits(run_in_several_tilings(copying_job("in.tif", {{"cutline", path}})), wanted))
        << path;
    EXPECT_EQ(geotransform_of("out.tif"), corner_at(5, 4)) << path;
  }
}

TEST_F(Cutlines, LetKernelsSeeTheGroundOutsideThemAndOutsideABox) {
  const Cells slope = run(slope_job("in.tif"));
  write_tiles("tiles", ground, {25, 25});
  write_polygons("parcels.gpkg", parcels);
  EXPECT_TRUE(same_bits(run(slope_job("tiles", {{"cutline", "parcels.gpkg"}})),
                        within_polygons(slope, parcels).part(round_parcels)));
  EXPECT_TRUE(same_bits(run(slope_job("tiles", {{"bbox", "500010,4999970,500030,4999995"}})),
                        slope.part({10, 5, 20, 25})));
}

TEST_F(Cutlines, IntersectWithABoxAndAWindow) {
  const Job job = copying_job("in.tif", {{"cutline", write_polygons("parcels.gpkg", parcels)},
                                         {"bbox", "500010,4999900,500100,5000000"},
                                         {"window", "0,0,60,30"}});
  EXPECT_TRUE(same_bits(run(job), within_polygons(ground, parcels).part({10, 4, 45, 26})));
}

TEST_F(Cutlines, MarkTheOutsideAsMissingInAnOutputOfIntegersOrWithAMask) {
  const Cells sevens = surface(ground.size, [](double, double) { return 7; });
  write_raster("in.tif", {sevens}, {.type = "Byte"});
  Job job = copying_job("in.tif", {{"cutline", write_polygons("parcels.gpkg", parcels)}});
  output_of(job).type = PixelType::uint8;
  for (const bool has_mask : {false, true}) {
    output_of(job).mask = has_mask;
    EXPECT_TRUE(agree(run(job), within_polygons(sevens, parcels).part(round_parcels))) << has_mask;
  }
}

TEST_F(Cutlines, TakeMultiPolygonsThatReachPastTheRasterAndPassOverOtherShapes) {
  write_text("shapes.geojson", R"({"type": "FeatureCollection",
    "crs": {"type": "name", "properties": {"name": "EPSG:32632"}}, "features": [
    {"type": "Feature", "geometry": null},
    {"type": "Feature", "geometry": {"type": "Point", "coordinates": [500050, 4999960]}},
    {"type": "Feature", "geometry": {"type": "MultiPolygon", "coordinates": [
      [[[499000, 5001000, 3], [500004, 5001000, 3], [500004, 4999997, 3], [499000, 4999997, 3], [499000, 5001000, 3]]],
      [[[500010, 4999995, 3], [500012, 4999995, 3], [500012, 4999991, 3], [500010, 4999991, 3], [500010, 4999995, 3]]]
    ]}}]})");
  const Cells wanted =
      overlaid(overlaid(all_missing({12, 9}), ground, {0, 0, 4, 3}), ground, {10, 5, 2, 4});
  EXPECT_TRUE(same_bits(run(copying_job("in.tif", {{"cutline", "shapes.geojson"}})), wanted));
}

TEST_F(Cutlines, TakeAPolygonThatReachesFarBeyondTheJobsCrs) {
  for (const BoundingBox& box : {BoundingBox{-180, -90, 180, 90}, BoundingBox{0, 0, 100, 60}})
    EXPECT_TRUE(same_bits(run(copying_job("in.tif", {{"cutline", write_boxes({box})}})), ground));
}

/// Writes "globe.tif", in cells of 10 degrees from the longitude `west`.
Cells write_globe(double west) {
  Cells globe = terrain({36, 6});
  write_raster("globe.tif", {globe},
               {.transform = {{west, 10, 0, 30, 0, -10}}, .crs = "EPSG:4326"});
  return globe;
}

Cells round_the_seam(const Cells& globe, const Rect& part) {
  return {part.size(), [&](auto x, auto y) { return globe.at((part.x + x) % 36, part.y + y); }};
}

TEST_F(Cutlines, AndBoxesKeepWhatIsWestOfGreenwichOnAGridFrom0To360) {
  const Cells globe = write_globe(0);
  const Cells slope = run(slope_job("globe.tif"));
  for (const JobOptions& options : {JobOptions{{"bbox", "-30,0,20,20"}},
                                    JobOptions{{"cutline", write_boxes({{-30, 0, 20, 20}})}}}) {
    EXPECT_TRUE(same_bits(run_in_several_tilings(copying_job("globe.tif", options)),
                          round_the_seam(globe, {33, 1, 5, 2})));
    EXPECT_EQ(geotransform_of("out.tif"), (GeoTransform{-30, 10, 0, 20, 0, -10}));
    EXPECT_TRUE(
        same_bits(run(slope_job("globe.tif", options)), round_the_seam(slope, {33, 1, 5, 2})));
  }
  EXPECT_TRUE(same_bits(run(copying_job("globe.tif", {{"bbox", "-180,-90,180,90"}})),
                        round_the_seam(globe, {18, 0, 36, 6})));
}

TEST_F(Cutlines, AndBoxesAcrossTheAntimeridianAreWrittenInOnePiece) {
  const Cells wanted = round_the_seam(write_globe(-180), {34, 1, 3, 2});
  const auto check = [&](const JobOptions& options) {
    EXPECT_TRUE(same_bits(run(copying_job("globe.tif", options)), wanted))
        << testing::PrintToString(options);
    EXPECT_EQ(geotransform_of("out.tif")[0], 160);
  };
  check({{"bbox", "160,0,190,20"}});
  check({{"bbox", "160,0,-170,20"}});
  check({{"cutline", write_boxes({{160, 0, 190, 20}})}});
  check({{"cutline", write_boxes({{160, 0, 180, 20}, {-180, 0, -170, 20}})}});
  // In a Mercator projection that is centred on 150 degrees east
  check({{"cutline", write_boxes({{1.2e6, 1e5, 4.4e6, 2.2e6}}, 3832)}});
}

TEST_F(Cutlines, AndBoxesAcrossASeamFindEachFileOfASet) {
  const Cells globe = terrain({36, 6});
  std::filesystem::create_directory("halves");
  for (const int x : {0, 18}) {
    write_raster(fmt::format("halves/h{}.tif", x), {globe.part({x, 0, 18, 6})},
                 {.transform = {{10.0 * x, 10, 0, 30, 0, -10}}, .crs = "EPSG:4326"});
  }
  Job job = copying_job("halves", {{"bbox", "-30,0,20,20"}});
  EXPECT_TRUE(same_bits(run(job), round_the_seam(globe, {33, 1, 5, 2})));
  output_of(job).to = std::string("{name}.tif");
  report = engine.run(job);
  EXPECT_TRUE(same_bits(read_raster("h0.tif"), globe.part({0, 1, 2, 2})));
  EXPECT_TRUE(same_bits(read_raster("h18.tif"), globe.part({33, 1, 3, 2})));
}

TEST_F(Cutlines, TakeAPolygonAcrossTheSeamOfAProjection) {
  write_raster("in.tif", {ground},
               {.transform = {{19'400'000, 1e4, 0, 1e6, 0, -1e4}}, .crs = "EPSG:3857"});
  // 177 degrees east is at 19,703,550 m.
  const Job job = copying_job("in.tif", {{"cutline", write_boxes({{177, 0, 190, 20}})}});
  EXPECT_TRUE(same_bits(run(job), ground.part({30, 0, 30, 50})));
}

TEST_F(Cutlines, TakeARingRoundAPole) {
  const Cells cap = terrain({36, 3});
  write_raster("cap.tif", {cap}, {.transform = {{-180, 10, 0, 90, 0, -10}}, .crs = "EPSG:4326"});
  // Its sides come to 73 degrees north, and its corners to 66.
  const Job job = copying_job(
      "cap.tif", {{"cutline", write_boxes({{-1.85e6, -1.85e6, 1.85e6, 1.85e6}}, 3413)}});
  EXPECT_TRUE(same_bits(run(job), overlaid(all_missing(cap.size), cap, {0, 0, 36, 2})));
}

TEST_F(Cutlines, LeaveAnExtentToWrapToo) {
  const Cells globe = write_globe(0);
  write_raster("europe.tif", {terrain({5, 2})},
               {.transform = {{-30, 10, 0, 20, 0, -10}}, .crs = "EPSG:4326"});
  Job job = copying_job("globe.tif", {{"extent", "intersection"}});
  job.inputs.push_back({"europe.tif"});
  step_of(job).kernel = Kernel::from_expression("isnan(B) ? nan : A");
  EXPECT_TRUE(same_bits(run(job), round_the_seam(globe, {33, 1, 5, 2})));
  set_option(job, "extent", "union");
  EXPECT_EQ(outline(job).window, whole(globe.size));
}

class ChosenCells : public InFolder {
 protected:
  ChosenCells() { write_raster("in.tif", {terrain({60, 50})}); }

  static Rect window_for(const JobOptions& options) {
    return outline(copying_job("in.tif", options)).window;
  }

  static Polygon triangle_at(double x, double y) { return {{{x, y}, {x + 10, y}, {x, y + 10}}}; }
};

TEST_F(ChosenCells, AreABoxGrownToWholeCellsAndCutToTheRaster) {
  EXPECT_EQ(window_for({{"bbox", "500010,4999970,500030,4999995"}}), (Rect{10, 5, 20, 25}));
  EXPECT_EQ(window_for({{"bbox", "500010.9,4999970.9,500029.1,4999994.1"}}), (Rect{10, 5, 20, 25}));
  EXPECT_EQ(window_for({{"bbox", "500010.2,4999994.2,500010.3,4999994.3"}}), (Rect{10, 5, 1, 1}));
  EXPECT_EQ(window_for({{"bbox", "-1e30,4999990,500020,1e30"}}), (Rect{0, 0, 20, 10}));
}

TEST_F(ChosenCells, AreABoxInItsOwnCrsOrInTheJobs) {
  // The raster's left edge is the meridian of 9 degrees east, where 0.0001 degrees are 7.86 m.
  const std::string box = "9.0001,45.15,9.0003,45.16";
  EXPECT_EQ(window_for({{"bbox", box}, {"bbox-crs", "EPSG:4326"}}), (Rect{7, 0, 17, 50}));
  EXPECT_EQ(window_for({{"bbox", box}, {"dst-crs", "EPSG:4326"}, {"resolution", "0.00001"}}).width,
            20);
}

TEST_F(ChosenCells, CannotComeFromABoxThatIsMalformedOrElsewhere) {
  EXPECT_FAILS(usage, "holds no cell", window_for({{"bbox", "9,45,10,46"}}));
  EXPECT_FAILS(usage, "holds no cell", window_for({{"bbox", "500060,4999950,500070,5000000"}}));
  EXPECT_FAILS(usage, "holds no cell",
               window_for({{"bbox", "500030,4999950,500040,5000000"}, {"window", "0,0,30,50"}}));
  EXPECT_FAILS(usage, "less than its maximum",
               window_for({{"bbox", "500030,4999970,500010,4999995"}}));
  for (const char* box : {"1,2,3", "1,2,3,4,5", "a,b,c,d", "nan,0,1,1"})
    EXPECT_FAILS(usage, "bbox", window_for({{"bbox", box}}));
  EXPECT_FAILS(usage, "which is not given", window_for({{"bbox-crs", "EPSG:4326"}}));
  write_raster("in.tif", {terrain({6, 5})}, {.transform = std::nullopt});
  EXPECT_FAILS(usage, "has no geotransform", window_for({{"bbox", "0,0,1,1"}}));
}

TEST_F(ChosenCells, ComeFromTheOnlyLayerOfPolygonsOrTheOneThatIsNamed) {
  write_vectors("land.gpkg", "GPKG", "EPSG:32632");
  write_polygons("land.gpkg", {triangle_at(2, 3)}, "EPSG:32632", "fields");
  EXPECT_EQ(window_for({{"cutline", "land.gpkg"}}), (Rect{2, 3, 10, 10}));
  write_polygons("land.gpkg", {triangle_at(20, 30)}, "EPSG:32632", "woods");
  EXPECT_FAILS(usage, "several layers of polygons (fields, woods)",
               window_for({{"cutline", "land.gpkg"}}));
  EXPECT_EQ(window_for({{"cutline", "land.gpkg|layername=woods"}}), (Rect{20, 30, 10, 10}));
  EXPECT_FAILS(input, "lakes", window_for({{"cutline", "land.gpkg|layername=lakes"}}));
}

TEST_F(ChosenCells, OweNothingToPolygonsFarAway) {
  write_polygons("two.gpkg", {triangle_at(2, 3), triangle_at(5000, 5000)});
  EXPECT_EQ(window_for({{"cutline", "two.gpkg"}}), (Rect{2, 3, 10, 10}));
  // The second has no place in the raster's UTM zone.
  EXPECT_EQ(window_for({{"cutline", write_boxes({{8, 44, 10, 46}, {95, -5, 105, 5}})}}),
            (Rect{0, 0, 60, 50}));
}

TEST_F(ChosenCells, CannotComeFromACoordinateThatIsNotFinite) {
  for (const char* number : {"NaN", "Infinity"}) {
    write_text(
        "odd.geojson",
        fmt::format(R"({{"type": "Polygon", "coordinates": [[[9,45],[10,{}],[9,46],[9,45]]]}})",
                    number));
    EXPECT_FAILS(input, "odd.geojson, feature 0: a coordinate is NaN or infinite",
                 window_for({{"cutline", "odd.geojson"}}));
  }
}

TEST_F(ChosenCells, AreNeverHalfOfABoxAcrossASeam) {
  write_raster("in.tif", {terrain({36, 6})},
               {.transform = {{0, 10, 0, 30, 0, -10}}, .crs = "EPSG:4326"});
  EXPECT_FAILS(usage, "crosses the seam",
               window_for({{"bbox", "-30,0,20,20"}, {"window", "0,0,9,6"}}));
  write_raster("in.tif", {terrain({35, 6})},
               {.transform = {{0, 10, 0, 30, 0, -10}}, .crs = "EPSG:4326"});
  EXPECT_FAILS(usage, "at both ends", window_for({{"bbox", "-30,0,20,20"}}));
  EXPECT_EQ(window_for({{"bbox", "-180,0,180,20"}}), (Rect{0, 1, 35, 2}));
}

TEST_F(ChosenCells, CannotComeFromACutlineWithNoPolygonOnTheRaster) {
  write_vectors("wells.gpkg", "GPKG", "EPSG:32632");
  write_polygons("far.gpkg", {triangle_at(100, 0)});
  write_polygons("around.gpkg", {triangle_at(-20, -20), triangle_at(70, 60)});
  write_text("broken.geojson", R"({"type": "FeatureCollection", "features": [{)");
  EXPECT_FAILS(input, "wells.gpkg holds no polygon", window_for({{"cutline", "wells.gpkg"}}));
  for (const char* path : {"far.gpkg", "around.gpkg"})
    EXPECT_FAILS(usage, "holds no cell", window_for({{"cutline", path}}));
  for (const char* path : {"absent.gpkg", "broken.geojson", "in.tif"})
    EXPECT_FAILS(input, path, window_for({{"cutline", path}}));
}

}  // namespace
}  // namespace rasterproc::test
