// How the program handles full disks and damaged files. io/publishing_test.cpp has more.

#include <fmt/format.h>

#include "support/expect.hpp"
#include "support/files.hpp"

namespace rasterproc::test {
namespace {

class DamagedFiles : public InFolder {
 protected:
  DamagedFiles() { write_raster("in.tif", {terrain({1100, 600})}, {.creation = {"TILED=YES"}}); }

  /// Expects a job to fail on a VRT whose second band comes from `name`, and returns its message.
  std::string error_with_second_band_from(const std::string& name) {
    write_text("all.vrt",
               R"(<VRTDataset rasterXSize="9" rasterYSize="9"><VRTRasterBand dataType="Float32"/>
        <VRTRasterBand dataType="Float32"><SimpleSource><SourceFilename relativeToVRT="1">)" +
                   name + "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>");
    EXPECT_EQ(shell("rasterproc --calc A --band 2 ./all.vrt out.tif"), 1);
    return err;
  }
};

TEST_F(DamagedFiles, AFullDiskLeavesTheEarlierOutputInEveryFormat) {
  // The raster is large enough that the size limit spares the files that PoCL writes as it
  // compiles.
  gdal_translate("in.tif", "large.tif", {"-outsize", "2000", "1000", "-r", "cubic"});
  for (const std::string output :
       {"out.tif", "--compress out.tif", "--of COG out.tif",
        "--co COMPRESS=LZW --co ENDIANNESS=BIG out.tif", "out.img", "out.bil"}) {
    const std::string job = "rasterproc --quiet --overwrite --calc A large.tif " + output;
    const std::string path = output.substr(output.rfind("out."));
    ASSERT_EQ(shell(job), 0) << err;
    const std::uintmax_t size = std::filesystem::file_size(path);
    const Names before = listing();
    write_text(path, "precious");
    for (const std::uintmax_t limit : {size / 2, size - 1}) {
      EXPECT_EQ(shell("prlimit --fsize=" + std::to_string(limit) + " " + job), 1) << output;
      EXPECT_TRUE(contains(err, "cannot write " + path));
      EXPECT_EQ(read_text(path), "precious");
      EXPECT_EQ(listing(), before);
    }
  }
}

TEST_F(DamagedFiles, AFullDiskThatGdalIgnoresLeavesTheEarlierOutput) {
  const std::string job = "rasterproc --overwrite --calc A --window 0,0,512,200 in.tif out.xyz";
  ASSERT_EQ(shell(job), 0) << err;
  const std::string before = read_text("out.xyz");
  EXPECT_EQ(shell("prlimit --fsize=" + std::to_string(before.size() - 10) + " " + job), 1);
  EXPECT_TRUE(read_text("out.xyz") == before);
}

TEST_F(DamagedFiles, ATruncatedInputIsNamedInEveryFormat) {
  for (const Names& layout :
       {Names{"-co", "COMPRESS=DEFLATE", "-co", "PREDICTOR=3", "-co", "TILED=YES"},
        {"-of", "GTiff"},
        {"-of", "ENVI"},
        {"-of", "EHdr"},
        {"-of", "AAIGrid"},
        {"-of", "HFA"},
        {"-of", "PCIDSK"},
        {"-of", "PCIDSK", "-co", "INTERLEAVING=PIXEL"},
        {"-of", "PNG", "-ot", "UInt16"},
        {"-of", "JPEG", "-ot", "Byte", "-scale"}}) {
    for (const std::string& name : listing()) {
      if (name != "in.tif") std::filesystem::remove(name);
    }
    const std::string path =
        gdal_translate("in.tif", layout[0] == "-co" ? "cut.tif" : "cut.dat", layout);
    ASSERT_EQ(shell("rasterproc --calc A " + path + " whole.tif"), 0) << err;
    std::filesystem::resize_file(path, std::filesystem::file_size(path) * 7 / 8);
    EXPECT_EQ(shell("rasterproc --overwrite --calc A " + path + " out.tif"), 1) << layout[1];
    EXPECT_TRUE(contains(err, path));
    if (layout[1] != "ENVI") continue;
    EXPECT_EQ(shell("rasterproc --calc A " + gdalbuildvrt("all.vrt", {path}) + " out.tif"), 1);
    EXPECT_TRUE(contains(err, path + ": it is cut short"));
  }
  EXPECT_FALSE(std::filesystem::exists("out.tif"));
}

TEST_F(DamagedFiles, ATruncatedNetcdfInputIsNamed) {
  if (!has_netcdf()) GTEST_SKIP() << "GDAL has no netCDF driver";
  gdal_translate("in.tif", "cut.nc", {"-of", "netCDF"});
  ASSERT_EQ(shell("rasterproc --calc A cut.nc whole.tif"), 0) << err;
  std::filesystem::resize_file("cut.nc", std::filesystem::file_size("cut.nc") * 7 / 8);
  EXPECT_EQ(shell("rasterproc --calc A cut.nc out.tif"), 1);
  EXPECT_TRUE(contains(err, "cut.nc"));
  EXPECT_FALSE(std::filesystem::exists("out.tif"));
}

TEST_F(DamagedFiles, ATruncatedRawFileUnderAVrtIsNamed) {
  gdal_translate("in.tif", "cut.dat", {"-of", "ENVI"});
  write_text("raw.vrt", R"(<VRTDataset rasterXSize="1100" rasterYSize="600">
      <VRTRasterBand dataType="Float32" subClass="VRTRawRasterBand">
      <SourceFilename relativeToVRT="1">cut.dat</SourceFilename></VRTRasterBand></VRTDataset>)");
  ASSERT_EQ(shell("rasterproc --calc A raw.vrt a.tif"), 0) << err;
  std::filesystem::remove("cut.hdr");
  std::filesystem::resize_file("cut.dat", std::filesystem::file_size("cut.dat") - 1);
  EXPECT_EQ(shell("rasterproc --calc A raw.vrt out.tif"), 1);
  EXPECT_TRUE(contains(err, "cut.dat is cut short"));
}

TEST_F(DamagedFiles, ATruncatedSourceOfAVrtsSecondBandIsNamed) {
  std::filesystem::resize_file(gdal_translate("in.tif", "cut.dat", {"-of", "ENVI"}), 5000);
  EXPECT_TRUE(contains(error_with_second_band_from("cut.dat"), "cut.dat: it is cut short"));
}

TEST_F(DamagedFiles, ATruncatedNetcdfVariableInAVrtIsNamed) {
  if (!has_netcdf()) GTEST_SKIP() << "GDAL has no netCDF driver";
  std::filesystem::resize_file(gdal_translate("in.tif", "cut.nc"), 50'000);
  EXPECT_TRUE(
      contains(error_with_second_band_from("NETCDF:cut.nc:Band1"), "cut.nc: it is cut short"));
}

TEST_F(DamagedFiles, ASparsePcidskFileIsNotTakenForTruncated) {
  write_raster("zeros.tif", {surface({300, 300}, [](double, double) { return 0; })});
  for (const char* version : {"TILEVERSION=1", "TILEVERSION=2"}) {
    gdal_translate("zeros.tif", "zeros.pix", {"-co", "INTERLEAVING=TILED", "-co", version});
    EXPECT_EQ(shell("rasterproc --overwrite --calc A zeros.pix out.tif"), 0) << err;
  }
}

TEST_F(DamagedFiles, AMissingMosaicPartIsNamed) {
  gdalbuildvrt("all.vrt",
               {"in.tif", write_raster("east.tif", {terrain({9, 9})},
                                       {.transform = {{501'100, 1, 0, 5'000'000, 0, -1}}})});
  std::filesystem::remove("east.tif");
  EXPECT_EQ(shell("rasterproc --calc A all.vrt out.tif"), 1);
  EXPECT_TRUE(contains(err, "east.tif"));
  EXPECT_EQ(listing(), (Names{"all.vrt", "in.tif"}));
}

TEST_F(DamagedFiles, AnUnwritableFolderIsRefusedBeforeComputing) {
  EXPECT_EQ(shell("rasterproc --calc A in.tif /proc/out.tif"), 1);
  EXPECT_TRUE(err.starts_with("rasterproc: cannot write /proc/out.tif")) << err;
  EXPECT_EQ(shell("rasterproc --calc A in.tif /vsizip/a.zip/out.tif"), 2);
  EXPECT_TRUE(contains(err, "must be on a file system"));
}

TEST_F(DamagedFiles, ARasterBeyondTheSizeLimitsIsRefused) {
  for (const auto& [side, limit] :
       {std::pair("2000000000", "10^9 on a side"), {"20000000", "10^14; give --window"}}) {
    write_text(
        "vast.vrt",
        fmt::format(
            R"(<VRTDataset rasterXSize="{0}" rasterYSize="{0}"><VRTRasterBand dataType="Byte"/></VRTDataset>)",
            side));
    EXPECT_NE(shell("rasterproc --calc A vast.vrt out.tif"), 0);
    EXPECT_TRUE(contains(err, limit));
  }
}

}  // namespace
}  // namespace rasterproc::test
