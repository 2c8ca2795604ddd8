#include "io/read/set_listing.hpp"

#include <cpl_vsi.h>

#include "io/gdal/dataset_files.hpp"
#include "io/gdal/gdal.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

class SetListing : public InFolder {
 protected:
  static void write_rasters(const Names& paths) {
    for (const std::string& path : paths) write_piece(path, terrain({4, 4}), {0, 0, 4, 4});
  }

  /// Moves a file to a name such as /vsizip/a.zip/b.tif.
  static void pack(const std::string& file, const std::string& to) {
    const std::string bytes = read_text(file);
    VSILFILE* packed = VSIFOpenL(to.c_str(), "wb");
    ASSERT_NE(packed, nullptr);
    EXPECT_EQ(VSIFWriteL(bytes.data(), 1, bytes.size(), packed), bytes.size());
    EXPECT_EQ(VSIFCloseL(packed), 0);
    fs::remove(file);
  }

  /// The set's files, or none if the name is not a set.
  static Names members(const std::string& name) {
    JobContext silent;
    Names paths = list_set(name, silent);
    for (std::string& path : paths) path = Location(path).lexically_normal().text();
    return paths;
  }
};

TEST_F(SetListing, OrdersAFolderAndAPatternWithNumbersByValue) {
  const Names sorted{"d/r1c2.tif", "d/r1c10.tif", "d/r2c1.tif", "d/r10c1.tif"};
  write_rasters({sorted[2], sorted[3], sorted[1], sorted[0]});
  for (const char* name : {"d", "d/", "./d", "d/*", "d/*.tif", "d/r*c*.tif"})
    EXPECT_EQ(members(name), sorted) << name;
}

TEST_F(SetListing, LeavesOutWhatIsDeliveredBesideTheRastersOfAFolder) {
  write_rasters({"d/a.tif", "d/B.TIF", "d/old/c.tif", "d/e.tif.rasterproc-partial/e.tif"});
  gdaladdo("d/a.tif", "average");
  gdal_translate("d/a.tif", "d/c.bil", {"-of", "EHdr"});
  gdal_translate("d/a.tif", "d/browse.png", {"-ot", "Byte"});
  fs::remove("d/browse.png.aux.xml");
  write_polygons("d/index.shp", {{{{0, 0}, {4, 0}, {4, 4}}}});
  write_vectors("d/wells.gpkg", "GPKG", "EPSG:32632");
  write_text("d/a.tif.aux.xml", "<PAMDataset/>");
  write_text("d/corners.csv", "x,y,z\n0,0,1\n1,0,2\n0,1,3\n1,1,4\n");
  for (const std::string name : {"README", "readme.txt", "LICENSE.md", "a.tif.md5", "Thumbs.db",
                                 ".DS_Store", "._a.tif", "slope.rasterproc"})
    write_text("d/" + name, "Not a raster.\n");
  for (const char* name : {"d", "d/*"}) {
    Names found = members(name);
    std::ranges::sort(found);
    EXPECT_EQ(found, (Names{"d/B.TIF", "d/a.tif", "d/c.bil"})) << name;
  }
}

TEST_F(SetListing, MatchesEachKindOfWildcard) {
  write_rasters({"d/a1.tif", "d/a2.tif", "d/a30.tif", "d/x/b.tif", "d/x/y/c.tif", "d/z/b.tif",
                 "d/out.tif.rasterproc-partial/b.tif", "survey [2024]/a.tif"});
  EXPECT_EQ(members("d/a?.tif"), (Names{"d/a1.tif", "d/a2.tif"}));
  EXPECT_EQ(members("d/a[23]*.tif"), (Names{"d/a2.tif", "d/a30.tif"}));
  EXPECT_EQ(members("d/*/b.tif"), (Names{"d/x/b.tif", "d/z/b.tif"}));
  EXPECT_EQ(members("d/**/[bc].tif"), (Names{"d/x/b.tif", "d/x/y/c.tif", "d/z/b.tif"}));
  EXPECT_EQ(members("survey [2024]"), Names{"survey [2024]/a.tif"});
  EXPECT_EQ(members("survey [2024]/*.tif"), Names{"survey [2024]/a.tif"});
  EXPECT_EQ(members(fs::absolute("d/x/*.tif").string()),
            Names{Location("d/x/b.tif").absolute().text()});
}

TEST_F(SetListing, TakesNoNameThatGdalOpensForASet) {
  write_rasters({"a.tif", "a[1].tif", "a1.tif", "@b.tif"});
  gdal_translate("a.tif", "store.zarr", {"-of", "Zarr"});
  for (const char* name : {"a.tif", "a[1].tif", "@b.tif", "store.zarr", "store.zarr/"})
    EXPECT_TRUE(members(name).empty()) << name;
}

TEST_F(SetListing, KeepsTheOrderOfAListWhosePathsAreRelativeToIt) {
  write_rasters({"d/b.tif", "d/a.tif", "c.tif"});
  const std::string absolute = Location("d/a.tif").absolute().text();
  write_text("d/list.txt", "b.tif\n../c.tif\n" + absolute + "\n");
  EXPECT_EQ(members("@d/list.txt"), (Names{"d/b.tif", "c.tif", absolute}));
}

TEST_F(SetListing, ReadsAListAsEditorsAndSpreadsheetsSaveIt) {
  const Names wanted{"Höhe 2.tif", "a,#1.tif"};
  write_rasters(wanted);
  for (const char* text :
       {"Höhe 2.tif\na,#1.tif", "Höhe 2.tif\r\na,#1.tif\r\n", "Höhe 2.tif\ra,#1.tif\r",
        "\xEF\xBB\xBFHöhe 2.tif\r\na,#1.tif\r\n", "\nHöhe 2.tif\n \t\n\na,#1.tif\n\n",
        "  Höhe 2.tif \t\n\ta,#1.tif\xC2\xA0\n", "\"Höhe 2.tif\"\r\n\"a,#1.tif\"\r\n",
        "# Delivered in May\nHöhe 2.tif\n  # b.tif\na,#1.tif\n"}) {
    write_text("list.txt", text);
    EXPECT_EQ(members("@list.txt"), wanted) << text;
  }
}

TEST_F(SetListing, ReadsAListInUtf16OrInWindowsCodePage) {
  write_rasters({"é.tif"});
  std::string text = "\xFF\xFE";
  for (const char letter : std::string("\xE9.tif\r\n")) text += {letter, '\0'};
  for (const std::string& list : {text, std::string("\xE9.tif\r\n")}) {
    write_text("list.txt", list);
    EXPECT_EQ(members("@list.txt"), Names{"é.tif"});
  }
}

TEST_F(SetListing, TakesAZipOfTilesAsASet) {
  write_rasters({"a.tif"});
  for (const char* tile : {"/vsizip/all.zip/a.tif", "/vsizip/all.zip/b.tif"})
    CPLCopyFile(tile, "a.tif");
  EXPECT_EQ(members("all.zip"), (Names{"/vsizip/all.zip/a.tif", "/vsizip/all.zip/b.tif"}));
}

TEST_F(SetListing, RefusesAnEmptySet) {
  write_rasters({"d/sub/a.tif"});
  write_text("d/readme.txt", "The tiles are in sub.\n");
  write_text("list.txt", "# none yet\n\n");
  EXPECT_FAILS(input, "no raster directly in the folder d", members("d"));
  EXPECT_FAILS(input, "no raster matches the pattern d/*.tif", members("d/*.tif"));
  EXPECT_FAILS(input, "no raster matches the pattern e/*/[a].tif", members("e/*/[a].tif"));
  EXPECT_FAILS(input, "list.txt names no file", members("@list.txt"));
  EXPECT_FAILS(input, "absent.txt", members("@absent.txt"));
}

TEST_F(SetListing, ReadsAListThatWasWrittenOnWindows) {
  write_rasters({"d/a.tif"});
  write_text("list.txt", "d\\a.tif\r\n");
  JobContext context;
  EXPECT_TRUE(is_same_file(list_set("@list.txt", context).at(0), "d/a.tif"));
}

TEST_F(SetListing, TakesABrokenOrAbsentTileForAnErrorAndNotAGap) {
  write_rasters({"d/a.tif"});
  write_text("list.txt", "d/a.tif\nd/b.tif\n");
  EXPECT_FAILS(input, "d/b.tif", outline(copying_job("@list.txt")));
  for (const char* contents : {"", "<html>404 Not Found</html>", "II*"}) {
    write_text("d/b.tif", contents);
    for (const char* name : {"d", "d/*.tif", "@list.txt"})
      EXPECT_FAILS(input, "d/b.tif", outline(copying_job(name)));
  }
  fs::remove("d/b.tif");
  fs::create_symlink("unmounted/b.tif", "d/b.tif");
  EXPECT_FAILS(input, "d/b.tif", outline(copying_job("d")));
}

TEST_F(SetListing, RefusesFilesThatMakeNoMosaic) {
  const Cells cells = terrain({4, 4});
  write_piece("d/a.tif", cells, {0, 0, 4, 4}, {.unit = "m"});
  const auto expect_refused = [&](const RasterOptions& options, const char* saying) {
    write_raster("d/b.tif", {cells}, options);
    EXPECT_FAILS(input, saying, outline(copying_job("d")));
  };
  expect_refused({.transform = std::nullopt}, "d/b.tif has no geotransform");
  expect_refused({.unit = "ft"}, "d/a.tif is in 'm' and d/b.tif in 'ft'");
  expect_refused({.transform = corner_at(4.5, 0)}, "d/a.tif and d/b.tif are not on one lattice");
  expect_refused({.transform = corner_at(4, 0, 2)}, "resampling");
  expect_refused({.crs = "EPSG:32633"}, "not on one lattice");
}

TEST_F(SetListing, TakesZippedGzippedAndTextTilesButNoneTwice) {
  const Cells ground = surface({24, 4}, [](double x, double y) { return x + 30 * y; });
  const Names tiles = write_tiles("d", ground, {4, 4});
  pack(tiles[1], "/vsizip/d/t1.zip/data/t1.tif");
  pack(tiles[2], "/vsigzip/d/t2.tif.gz");
  gdal_translate(tiles[3], "d/t3.txt", {"-of", "AAIGrid"});
  gdal_translate(tiles[4], "d/t4.csv", {"-of", "XYZ"});
  fs::remove(tiles[3]);
  fs::remove(tiles[4]);
  fs::copy(tiles[5], "copy.tif");
  pack("copy.tif", "/vsizip/d/unpacked.zip/t5.tif");
  pack(write_text("licence.txt", "Free to use.\n"), "/vsizip/d/documents.zip/licence.txt");
  write_text("d/readme.txt", "Six tiles.\n");
  EXPECT_EQ(output_stems(members("d")), (Names{"t0", "t1", "t2", "t3", "t4", "t5"}));
  EXPECT_EQ(members("d/*.zip").size(), 2);
  ASSERT_EQ(shell("rasterproc --calc A d out.tif"), 0) << err;
  EXPECT_TRUE(agree(read_raster("out.tif"), ground));
  EXPECT_FALSE(fs::exists("d/t2.tif.gz.properties"));
}

TEST_F(SetListing, NamesOutputsAfterArchivesWhoseFilesHaveOneName) {
  EXPECT_EQ(output_stems({"/vsizip/d/a.zip/dem.tif", "/vsizip/d/b.zip/x/dem.tif", "d/c.tif"}),
            (Names{"a", "b", "c"}));
}

TEST_F(SetListing, RefusesWhatLooksLikeATileAndDoesNotOpen) {
  write_rasters({"a.tif"});
  fs::create_directory("d");
  gdal_translate("a.tif", "d/t1.txt", {"-of", "AAIGrid"});
  for (const std::string name : {"b.xyz", "b.zip", "b.tif.gz", "t20.txt"}) {
    write_text("d/" + name, "");
    EXPECT_FAILS(input, name, outline(copying_job("d")));
    fs::remove("d/" + name);
  }
}

TEST_F(SetListing, WarnsOfSubfoldersWithRasters) {
  write_rasters({"d/a.tif", "d/north/2024/b.tif"});
  fs::create_directory("d/documents");
  ASSERT_EQ(shell("rasterproc --calc A d out.tif"), 0) << err;
  EXPECT_TRUE(contains(err, "subfolders (d/north)"));
}

}  // namespace
}  // namespace rasterproc::test
