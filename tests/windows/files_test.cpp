// What Windows does in its own way with names and open files.

#include "os/files.hpp"

#include <fstream>

#include "io/publish/locked_folder.hpp"
#include "os/folders.hpp"
#include "os/system.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class WindowsFiles : public JobTest {
 protected:
  Job job = slope_of(terrain({40, 30}));
};

TEST(WindowsNames, KeepTheirServerAndTakeEitherSlash) {
  const Location file = R"(\\server\share\a\..\b\*.tif)";
  EXPECT_FALSE(file.is_relative());
  EXPECT_EQ(Location("C:/lists") / file, file);
  EXPECT_EQ(file.parent_path().text(), "//server/share/a/../b");
  EXPECT_EQ(Location("//server/share/a/../b").lexically_normal().text(), "//server/share/b");
  Location joined;
  for (const Location& piece : file.pieces()) joined = joined / piece;
  EXPECT_EQ(joined.text(), "//server/share/a/../b/*.tif");
  EXPECT_EQ(Location("//a/share/x").lexically_proximate("//b/share").text(), "//a/share/x");
  EXPECT_EQ(Location("D:/data/x").lexically_proximate("C:/jobs").text(), "D:/data/x");
  EXPECT_EQ(Location(R"(C:\data\x)").lexically_proximate("C:/jobs").text(), "../data/x");
}

TEST(WindowsNames, GetAPrefixIfTheyAreLong) {
  const std::string name(250, 'n');
  for (const auto& [plain, native] :
       {std::pair("C:/", R"(\\?\C:\)"), {"//a/b/", R"(\\?\UNC\a\b\)"}}) {
    EXPECT_EQ(os::native_path(plain + name).string(), native + name);
    EXPECT_EQ(Location(os::native_path(plain + name)).text(), plain + name);
  }
}

TEST(WindowsNames, FitPatternsInAnyCase) {
  EXPECT_TRUE(os::fits_pattern("HÖHE_(1)+.TIF", "hö?e_([0-4])+*.tif"));
  EXPECT_FALSE(os::fits_pattern("a1.tif", "a[!0-4].tif"));
  EXPECT_FALSE(os::fits_pattern("a.tiff", "*.tif"));
  EXPECT_FALSE(os::fits_pattern(".a.tif", "*.tif"));
  EXPECT_TRUE(os::fits_pattern("a[.tif", "a[.*"));
}

TEST(WindowsSystem, HashesAsOtherSystemsDo) {
  EXPECT_EQ(os::sha256("abc")[0], 0xba);
  EXPECT_EQ(os::sha256("abc")[31], 0xad);
}

TEST_F(WindowsFiles, AnOutputThatIsOpenIsRefusedBeforeTheWork) {
  output_of(job).overwrite = true;
  std::ifstream held(write_text("out.tif", "precious"));
  bool has_begun = false;
  EXPECT_FAILS(output, "another program has it open",
               engine.run(job, {.on_progress = [&](const Progress&) { has_begun = true; }}));
  EXPECT_FALSE(has_begun);
  held.close();
  // One that is opened meanwhile stays whole.
  EXPECT_FAILS(output, "another program has it open",
               engine.run(job, {.on_progress = [&](const Progress&) {
                            if (!held.is_open()) held.open("out.tif");
                          }}));
  EXPECT_EQ(read_text("out.tif"), "precious");
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tif"}));
}

TEST_F(WindowsFiles, ANewRasterNeverStaysBesideOldOverviewsOrInAnOpenStore) {
  run(job);
  gdaladdo("out.tif", "nearest");
  output_of(job).overwrite = true;
  const std::ifstream overviews("out.tif.ovr");
  EXPECT_FAILS(output, "out.tif.ovr: another program has it open", engine.run(job));

  output_of(job).to = "OUT.ZARR";
  engine.run(job);
  engine.run(job);
  const std::ifstream group("OUT.ZARR/.zgroup");
  EXPECT_FAILS(output, "OUT.ZARR: another program has it open", engine.run(job));
}

TEST_F(WindowsFiles, ANameThatWindowsForbidsIsExplained) {
  for (const auto& [name, saying] : {std::pair("con.tif", "keeps the name con for a device"),
                                     {"10:00.tif", "allows no : in a name"}}) {
    output_of(job).to = name;
    EXPECT_FAILS(usage, saying, engine.run(job));
  }
}

TEST_F(WindowsFiles, NamesThatDifferOnlyInCaseAreOneFile) {
  output_of(job) = {.to = "IN.TIF", .overwrite = true};
  EXPECT_FAILS(usage, "is an input", engine.run(job));
  EXPECT_EQ(shell("rasterproc in.tif --kernel slope --to Ö.tif --kernel aspect --to ö.tif"), 2);
  EXPECT_TRUE(contains(err, "ö.tif is given for two outputs"));
}

TEST_F(WindowsFiles, AJobWorksInAFolderWithALongName) {
  const Cells wanted = run(job);
  const Location folder = Location(std::string(200, 'a')) / std::string(200, 'b');
  std::filesystem::create_directories(folder);
  std::filesystem::copy_file("in.tif", folder / "in.tif");
  for (const char* steps : {"slope ", "slope --overwrite --of COG ", "hand --resume "}) {
    const Location output = folder / (steps[0] == 's' ? "slope.tif" : "hand.img");
    ASSERT_EQ(shell(fmt::format("rasterproc --kernel {} {} {}", steps, folder / "in*.tif", output)),
              0)
        << err;
  }
  ASSERT_EQ(shell(fmt::format("rasterproc --kernel contours --interval 1 {0}/in.tif {0}/lines.gpkg",
                              folder)),
            0)
      << err;
  std::filesystem::rename(folder / "slope.tif", "back.tif");
  EXPECT_TRUE(same_bits(read_raster("back.tif"), wanted));
  EXPECT_FALSE(os::remove_all(folder.parent_path()));
}

TEST_F(WindowsFiles, LocksAndTemporaryFilesGoWithTheirHandles) {
  {
    const LockedFolder first("work", "out.tif");
    EXPECT_THROW(LockedFolder("WORK", "out.tif"), OutputInUse);
    const os::File file = os::File::temporary(".");
    const os::MappedFile mapped(".", 1 << 20);
    mapped.bytes().back() = std::byte{1};
  }
  EXPECT_EQ(listing(), Names{"in.tif"});
}

}  // namespace
}  // namespace rasterproc::test
