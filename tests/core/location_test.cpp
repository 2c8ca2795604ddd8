#include "core/location.hpp"

#include <gtest/gtest.h>

namespace rasterproc::test {
namespace {

TEST(Locations, KnowWhatKindOfPlaceTheyAre) {
  using enum Location::Kind;
  for (const auto& [text, kind] : std::vector<std::pair<std::string, Location::Kind>>{
           {"a.tif", path},
           {"/data/Höhe [2024]/a.tif", path},
           {"/vsizip/a.zip/b.tif", gdal_name},
           {R"(NETCDF:"a.nc":z)", gdal_name},
           {"<VRTDataset/>", gdal_name},
           {"vrt://a.tif?bands=1", gdal_name},
           {"HTTPS://example.org/a.tif", url},
           {"/vsizip//vsis3/bucket/a.zip/b.tif", url},
           {"/vsistdin/", stream}})
    EXPECT_EQ(Location(text).kind(), kind) << text;
  EXPECT_TRUE(Location("a/b.tif").is_relative());
  EXPECT_FALSE(Location("https://example.org/a.tif").is_relative());
  EXPECT_TRUE(Location("/vsis3/bucket/key").is_in_object_storage());
  EXPECT_FALSE(Location("/vsicurl/https://example.org/a.tif").is_in_object_storage());
}

TEST(Locations, KeepTheirTextThroughAPath) {
  for (const char* text : {"Höhe/地形.tif", "not UTF-8 \xff.tif", "https://example.org//a.tif"})
    EXPECT_EQ(Location(Location(text).path()).text(), text);
  EXPECT_TRUE(Location("Höhe.tif").path().u8string() == u8"Höhe.tif");
}

TEST(Locations, AreJoinedAndTakenApartAsPathsAre) {
  EXPECT_EQ((Location("/vsis3/bucket/") / "a.tif").text(), "/vsis3/bucket/a.tif");
  EXPECT_EQ((Location("https://example.org/tiles") / "a.tif").text(),
            "https://example.org/tiles/a.tif");
  EXPECT_EQ((Location() / "a.tif").text(), "a.tif");
  EXPECT_EQ((Location("lists") / "/data/a.tif").text(), "/data/a.tif");
  EXPECT_EQ(Location("https://example.org/a.tif?key=x/y.z").stem(), "a");
  EXPECT_EQ(Location("https://example.org/a.tif").as_virtual_file().text(),
            "/vsicurl/https://example.org/a.tif");
}

}  // namespace
}  // namespace rasterproc::test
