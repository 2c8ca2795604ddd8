// Features as people save them, and the files that tables are written to.

#include <cmath>
#include <filesystem>

#include "core/text.hpp"
#include "io/vector/sqlite.hpp"
#include "support/tables.hpp"

namespace rasterproc::test {
namespace {

class VectorFiles : public TableTest {
 protected:
  VectorFiles() {
    write_raster("in.tif", {surface({10, 10}, [](double x, double y) { return 10 * y + x; })});
  }

  void write(const std::string& kernel, const std::map<std::string, Value>& parameters,
             const std::string& output) {
    Job job = job_with({{"in.tif"}}, {step(kernel, parameters)});
    output_of(job) = {.to = output, .overwrite = true};
    report = engine.run(job);
  }

  std::string sampled(const std::string& text, const std::string& options = {}) {
    write("sample", {{"points", write_text("wells.csv", text) + options}}, "out.csv");
    return read_text("out.csv");
  }

  const Names squares{text_of({{{0, 0}, {2, 0}, {2, 2}, {0, 2}, {0, 0}}}),
                      text_of({{{1, 1}, {4, 1}, {4, 3}, {1, 3}, {1, 1}}})};
};

TEST_F(VectorFiles, ATableOfPointsMayBeSavedInAnyUsualWay) {
  const std::string wanted =
      "Well,X,Y,depth,value\n\"Aû, b\",500001.5,4999997.5,-1.25,21\n007,500000.5,4999999.5,,0\n";
  EXPECT_EQ(
      sampled("Well,X,Y,depth\n\"Aû, b\",500001.5,4999997.5,-1.25\n007,500000.5,4999999.5,\n"),
      wanted);
  EXPECT_EQ(sampled("Wells, x, y and depth\r\n;;;\r\nWell;X;Y;depth\r\nA\xFB, "
                    "b;500.001,5;4.999.997,5;-1,25\r\n;;;\r\n007; 500000,5 ;4999999,5\r\n"),
            wanted);
  std::string wide = "\xFF\xFE";
  for (const char c : std::string(
           "Well\tX\tY\tdepth\nA\xFB, b\t500001.5\t4999997.5\t-1.25\n007\t500000.5\t4999999.5"))
    wide += {c, '\0'};
  EXPECT_EQ(sampled(wide), wanted);
  EXPECT_EQ(sampled("Latitude (deg),LON\n45.153454,9.00002\n"),
            "Latitude (deg),LON,value\n45.153454,9.00002,21\n");
  EXPECT_EQ(sampled("x,y,n\n500000.5,4999999.5,1\n500001.5,4999999.5,2\n", "|where=n > 1"),
            "x,y,n,value\n500001.5,4999999.5,2,1\n");
}

TEST_F(VectorFiles, AMistakeInATableIsNamedAndLeavesNoOutput) {
  EXPECT_FAILS(input, "wells.csv, line 4: y is 'n/a'", sampled("x,y\n1,2\n\n3,n/a\n"));
  EXPECT_FAILS(input, "line 2: x is inf", sampled("x,y\ninf,2\n"));
  EXPECT_FAILS(input, "line 2: there are 4 cells under 2 names", sampled("x,y\n1,5,2,5\n"));
  EXPECT_FAILS(input, "call those x and y", sampled("a,b\n1,2\n"));
  EXPECT_FAILS(input, "4999999.5 is no latitude", sampled("lon,lat\n500000.5,4999999.5\n"));
  EXPECT_EQ(listing(), (Names{"in.tif", "wells.csv"}));
}

TEST_F(VectorFiles, TextStaysTextAndATakenNameGetsTheKernels) {
  EXPECT_EQ(sampled("x,y,VALUE,@a\n500000.5,4999999.5,=1+1,\"say \"\"hi\"\"\"\n"),
            "x,y,VALUE,'@a,sample_value\n500000.5,4999999.5,'=1+1,\"say \"\"hi\"\"\",0\n");
}

TEST_F(VectorFiles, AGeoPackageKeepsItsOtherLayers) {
  write_features("zones.geojson", squares);
  write_vectors("out.gpkg", "GPKG", "EPSG:32632");
  for (const char* statistic : {"min", "max"})
    write("zonal", {{"zones", "zones.geojson"}, {"stat", statistic}}, "out.gpkg");
  EXPECT_TRUE(contains(layers_in("out.gpkg"), "wells (Point)\n"));
  EXPECT_TRUE(contains(layers_in("out.gpkg"), "out (Polygon)\n n=1 max=11\n n=2 max=23\n"));
  EXPECT_FAILS(usage, "is an input",
               write("zonal", {{"zones", "out.gpkg|layername=out"}}, "out.gpkg"));
  write("zonal", {{"zones", "out.gpkg|layername=out|subset=\"n\" = 2"}, {"stat", "max"}},
        "again.shp");
  EXPECT_EQ(layers_in("again.shp"),
            "again (Polygon)\n fid=2 n=2 max=23.000000000000000 zonal_max=23.000000000000000\n");
  EXPECT_FAILS(usage, "is an input", write("zonal", {{"zones", "again.shp"}}, "again.shp"));
  EXPECT_FAILS(usage, "whose fields are n, max",
               write("zonal", {{"zones", "out.gpkg|layername=out|where=m = 2"}}, "out.csv"));
}

TEST_F(VectorFiles, AGeoPackagesIndexIsSoundAtAnySize) {
  // These give a lone root, two levels, and several runs of leaves.
  for (const std::int64_t side : {1, 7, 8, 470}) {
    write_raster("in.tif",
                 {surface({side, side}, [](double x, double y) { return std::fmod(x + y, 2); })});
    write("polygons", {}, "it's.gpkg");
    sqlite::Database file(Location("it's.gpkg"), "it's.gpkg");
    const Names count{std::to_string(side * side)};
    EXPECT_EQ(file.run("SELECT rtreecheck('rtree_it''s_geom')"), Names{"ok"});
    EXPECT_EQ(file.run("SELECT count(*) FROM \"rtree_it's_geom\""), count);
    EXPECT_EQ(file.run("SELECT feature_count FROM gpkg_ogr_contents"), count);
    EXPECT_EQ(file.run("SELECT id FROM \"rtree_it's_geom\", gpkg_contents WHERE maxx >= max_x AND "
                       "miny <= min_y"),
              count);
    EXPECT_GE(
        file.run("SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = 'it''s'")
            .size(),
        8);
  }
}

TEST_F(VectorFiles, AGeoPackageHasTheRowsThatGdalWouldWrite) {
  const std::string zones = write_features("zones.geojson", squares);
  Job job = job_with({{"in.tif"}}, {step("zonal", {{"zones", zones}})});
  job.chains[0].output = {.to = "ours.gpkg"};
  engine.run(job);
  job.chains[0].output = {.to = "gdals.gpkg", .creation_options = {"SPATIAL_INDEX=YES"}};
  engine.run(job);
  const auto rows_of = [](const std::string& name) {
    return sqlite::Database(Location(name + ".gpkg"), name)
        .run(fmt::format("SELECT fid, hex(geom), n, mean, typeof(count), minx, maxy, min_x, max_y "
                         "FROM {0}, rtree_{0}_geom, gpkg_contents WHERE id = fid ORDER BY fid",
                         name));
  };
  EXPECT_EQ(rows_of("ours").size(), 18);
  EXPECT_EQ(rows_of("ours"), rows_of("gdals"));
}

TEST_F(VectorFiles, CodesThatLookLikeNumbersStayAsTheyAre) {
  EXPECT_EQ(
      sampled("plot;section;x;y\n1E5;1,10;500000,5;4999999,5\n2E3;1,1;500001,5;4999999,5\n"),
      "plot,section,x,y,value\n1E5,1.10,500000.5,4999999.5,0\n2E3,1.1,500001.5,4999999.5,1\n");
}

TEST_F(VectorFiles, IdsAndListsAreKept) {
  write_text("well.geojson", R"({"type": "Feature", "id": 4711, "properties": {"uses": ["a", "b"]},
      "crs": {"type": "name", "properties": {"name": "EPSG:32632"}},
      "geometry": {"type": "Point", "coordinates": [500001.5, 4999999.5]}})");
  write("sample", {{"points", "well.geojson"}}, "first.gpkg");
  write("zonal", {{"zones", "first.gpkg"}, {"stat", "max"}}, "out.csv");
  EXPECT_EQ(read_text("out.csv"), "id,uses,value,max\n4711,\"[ \"\"a\"\", \"\"b\"\" ]\",1,1\n");

  write("zonal", {{"zones", write_features("zones.geojson", squares)}, {"stat", "max"}},
        "two.gpkg");
  write("zonal", {{"zones", "two.gpkg|where=n = 2"}, {"stat", "min"}}, "out.csv");
  EXPECT_EQ(read_text("out.csv"), "fid,n,max,min\n2,2,23,11\n");
}

TEST_F(VectorFiles, AFilterFindsAccentsInAShapefileOfNoCodePage) {
  Job job = job_with(
      {{"in.tif"}},
      {step("sample",
            {{"points",
              write_text("wells.csv", "name,x,y\nZürich,500001.5,4999999.5\nBern,0,0\n")}})});
  output_of(job) = {.to = "wells.shp", .creation_options = {"ENCODING=ISO-8859-1"}};
  engine.run(job);
  std::filesystem::remove("wells.cpg");
  write("zonal", {{"zones", "wells.shp|where=name = 'Zürich'"}, {"stat", "max"}}, "out.csv");
  EXPECT_TRUE(contains(read_text("out.csv"), "\nZürich,500001.5,4999999.5,1,1\n"));
  write("zonal", {{"zones", "wells.shp|where=name = 'Basel'"}}, "out.csv");
  EXPECT_EQ(report.warnings, Names{"wells.shp has no feature where name = 'Basel'"});
}

TEST_F(VectorFiles, NoFormatDropsRows) {
  EXPECT_FAILS(usage, "must have shapes", write("zonal", {}, "out.fgb"));
  EXPECT_FAILS(usage, "must have shapes", write("zonal", {}, "out.shp"));
  const std::string zones = write_features("zones.geojson", {squares[0], "POLYGON EMPTY"});
  EXPECT_FAILS(output, "row 2 has no shape", write("zonal", {{"zones", zones}}, "out.fgb"));
  EXPECT_FALSE(std::filesystem::exists("out.fgb"));
  write("zonal", {{"zones", zones}, {"stat", "count"}}, "out.xlsx");
  EXPECT_TRUE(contains(layers_in("out.xlsx"), " n=1 count=4\n n=2 count=0\n"));
}

TEST_F(VectorFiles, LabelsThatADoubleWouldMergeAreRefused) {
  write_raster("in.tif", {{{2, 1}, {0x1p60, 1}}}, {.type = "Int64"});
  EXPECT_FAILS(input, "could merge", write("tabulate", {}, "out.csv"));
  Job job = job_with({{"cells|field=h3"}}, {});
  const auto cells = features_of({squares[0]});
  cells->columns.push_back({"h3", ColumnType::integer, {std::int64_t{617700169958293503}}});
  job.features["cells"] = cells;
  job.grid.like = "in.tif";
  EXPECT_FAILS(input, "could merge", run(job));
}

TEST_F(VectorFiles, APolygonRoundAPoleHasItsOwnArea) {
  write_raster("globe.tif", {surface({1440, 60}, [](double, double) { return 1.0; })},
               {.transform = {{-180, 0.25, 0, 90, 0, -0.25}}, .crs = "EPSG:4326"});
  Job job = job_with({{"globe.tif"}}, {step("zonal", {{"zones", "cap"}, {"stat", "area,valid"}})});
  job.features["cap"] =
      features_of({"POLYGON ((9e5 -3e5, 9e5 8e5, -2e5 8e5, -2e5 -3e5, 9e5 -3e5))"}, "EPSG:6931");
  EXPECT_NEAR(numbers_in(table_of(job), "area")[0] / 1.21e12, 1, 0.001);
}

TEST_F(VectorFiles, FeaturesAreAnInputOnTheJobsGrid) {
  const std::string zones = write_features("zones.geojson", squares);
  Job job = job_with({{zones + "|field=N"}, {"in.tif"}},
                     {{Kernel::from_expression("isnan(A) ? -1 : 100 * A + B")}});
  EXPECT_TRUE(agree(run_in_several_tilings(job).part({0, 0, 3, 2}),
                    {{3, 2}, {100, 101, -1, 110, 211, 212}}));

  job = job_with({{zones + "|where=n = 2"}}, {});
  EXPECT_FAILS(usage, "GridRequest::like", run(job));
  set_option(job, "resolution", "1");
  EXPECT_TRUE(agree(run(job), {{3, 2}, std::vector(6, 1.0)}));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Type=Byte"));

  std::filesystem::create_directory("jobs");
  output_of(job).to = "jobs/burnt.rasterproc";
  engine.run(job);
  EXPECT_TRUE(contains(read_text("jobs/burnt.rasterproc"), "../zones.geojson|where=n = 2"));
  EXPECT_EQ(run(job_with({{"jobs/burnt.rasterproc"}}, {})).values, std::vector(6, 1.0));
}

TEST_F(VectorFiles, TheProgramPrintsATable) {
  ASSERT_EQ(shell("rasterproc --quiet --calc 'A < 25' --kernel tabulate in.tif -"), 0) << err;
  EXPECT_EQ(out, "value,count,area,share\n0,75,75,0.75\n1,25,25,0.25\n");
  ASSERT_EQ(shell("rasterproc --quiet --calc 'A < 1 ? 1 : nan' --kernel polygons in.tif -"), 0)
      << err;
  EXPECT_TRUE(contains(out, "value,area,WKT\n1,1,\"POLYGON (("));
}

}  // namespace
}  // namespace rasterproc::test
