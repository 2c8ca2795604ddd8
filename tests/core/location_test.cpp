#include "core/location.hpp"

#include <gtest/gtest.h>

#include "core/urls.hpp"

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
  for (const char* text : {"Höhe/地形.tif", "https://example.org//a.tif"})
    EXPECT_EQ(Location(Location(text).path()).text(), text);
  EXPECT_TRUE(Location("Höhe.tif").path().u8string() == u8"Höhe.tif");
}

TEST(Locations, AreJoinedAndTakenApartAsPathsAre) {
  EXPECT_EQ((Location("/vsis3/bucket/") / "a.tif").text(), "/vsis3/bucket/a.tif");
  EXPECT_EQ((Location("https://example.org/tiles") / "a.tif").text(),
            "https://example.org/tiles/a.tif");
  EXPECT_EQ((Location("/vsicurl/https:") / "example.org").text(), "/vsicurl/https://example.org");
  EXPECT_EQ((Location() / "a.tif").text(), "a.tif");
  EXPECT_EQ((Location("lists") / "/data/a.tif").text(), "/data/a.tif");
  EXPECT_EQ(Location("https://example.org/a.tif?key=x/y.z").stem(), "a");
  EXPECT_EQ(Location("https://example.org/a.tif").as_virtual_file().text(),
            "/vsicurl/https://example.org/a.tif");
}

TEST(Locations, AreShownWithoutTheirSecrets) {
  for (const auto& [text, shown] : std::vector<std::pair<std::string, std::string>>{
           {"cannot open https://example.org/a.tif?sig=x/y'z&e=1: why?",
            "cannot open https://example.org/a.tif: why?"},
           {"'HTTP://example.org/a?token', and (ftp://me:word@example.org/b).",
            "'HTTP://example.org/a', and (ftp://example.org/b)."},
           {"https://example.org/a@2x b.tif?sig=x is bad", "https://example.org/a@2x b.tif is bad"},
           {R"(NETCDF:"/vsicurl/https://example.org/a.nc?sig=x":z)",
            R"(NETCDF:"/vsicurl/https://example.org/a.nc":z)"},
           {"/vsicurl?cookie=x&url=https%3A%2F%2Fme%3Ax%40example.org%2Fa.tif%3Fsig%3Dx: no",
            "/vsicurl/https://example.org/a.tif: no"},
           {"/vsicurl/url=https://example.org/a.tif?e=1&sig=x",
            "/vsicurl/https://example.org/a.tif"}}) {
    EXPECT_EQ(without_secrets(text), shown);
    EXPECT_EQ(without_secrets(shown), shown);
  }
  for (const char* text : {"A>1?B==2:3", "vrt://a.tif?bands=1", "tiles/a?.tif", "http://", "://",
                           "/vsicurl", "see https://example.org; did you mean 'a'?"})
    EXPECT_EQ(without_secrets(text), text);
  EXPECT_EQ(Location("/vsicurl?url=https%3A%2F%2Fexample.org%2Fa.tif%3Fsig%3Dx").stem(), "a");
}

// These are only compared, and never opened.
TEST(Locations, ThatGdalMakesByCuttingAtADotAreOnAnotherServer) {
  const std::string plain = "/vsicurl/https://data.example.org";
  const std::string encoded = "/vsicurl?use_head=no&url=https%3A%2F%2Fdata.example.org";
  EXPECT_EQ(server_of(plain + "/maps/a.tif?sig=x"), plain);
  EXPECT_EQ(server_of(plain), plain);
  EXPECT_EQ(server_of(encoded + "%2Fa.tif"), server_of(encoded + "%2Fa.tif.aux.xml"));
  EXPECT_EQ(server_of("/vsis3/my.maps/a/b.tif"), "/vsis3/my.maps");
  for (const auto& [name, cut] : std::vector<std::pair<std::string, std::string>>{
           {encoded + "%2Fa.tif", "/vsicurl?use_head=no&url=https%3A%2F%2Fdata.example.RPB"},
           {encoded + "%2Fa.tif", "/vsicurl?use_head=no&url=https%3A%2F%2Fdata_rpc.txt"},
           {encoded + "%2Fa&proxy=proxy.example.org", encoded + "%2Fa&proxy=proxy.example.xml"},
           {plain + "/a.tif", plain + ".aux.xml"},
           {plain + "/a.tif", plain + ":81/a.tif"},
           {plain + "/a.tif", "/vsicurl/https:/metadata.dim"},
           {plain + "/a.tif", "/vsicurl/"},
           {"/vsis3/my.maps/a.tif", "/vsis3/my.xml"}})
    EXPECT_NE(server_of(name), server_of(cut)) << cut;
}

}  // namespace
}  // namespace rasterproc::test
