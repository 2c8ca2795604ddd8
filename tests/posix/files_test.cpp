// Limits, owners and permissions of files.

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "io/publish/atomic_output.hpp"
#include "io/write/copy_checks.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

using PosixFiles = InFolder;
using PosixOutputs = JobTest;

TEST(PosixNames, NeedNotBeUtf8) {
  EXPECT_EQ(Location(Location("a\xff.tif").path()).text(), "a\xff.tif");
}

TEST_F(PosixOutputs, ANameThatIsTooLongIsExplained) {
  Job job = slope_of(terrain({9, 9}));
  output_of(job).to = std::string(300, 'n') + ".tif";
  EXPECT_FAILS(output, "File name too long", run(job));
  EXPECT_EQ(listing(), Names{"in.tif"});
}

TEST_F(PosixFiles, TheFullDiskCheckCoversFilesInsideAFolderOutput) {
  std::filesystem::create_directories("made/out.zarr/band");
  write_text("made/out.zarr/band/0.0", std::string(5000, 'z'));
  EXPECT_NO_THROW(check_disk_is_not_full("made", "out.zarr"));
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{5000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const auto refused = fails(ErrorKind::output, "cannot write out.zarr: File too large",
                             [] { check_disk_is_not_full("made", "out.zarr"); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(refused);
}

TEST_F(PosixFiles, RefusesAnotherUsersFileInAStickyFolder) {
  namespace fs = std::filesystem;
  fs::permissions(".", fs::perms::all | fs::perms::sticky_bit);
  write_text("theirs.tif", "precious");
  constexpr uid_t nobody = 65534;
  if (geteuid() != 0 || seteuid(nobody) != 0) GTEST_SKIP() << "only root can be two users";
  EXPECT_FAILS(
      output, "only its owner may replace it",
      AtomicOutput("theirs.tif", true, [](const std::filesystem::path&) { return false; }));
  EXPECT_NO_THROW(AtomicOutput(write_text("mine.tif", "old"), true,
                               [](const std::filesystem::path&) { return false; }));
  ASSERT_EQ(seteuid(0), 0);
}

TEST_F(PosixFiles, APrivateFileDoesNotTakeWiderPermissions) {
  namespace fs = std::filesystem;
  fs::permissions(write_text("job.txt", "old"), fs::perms{0644});
  AtomicOutput file("job.txt", true, [](const Location&) { return false; });
  file.make_private();
  file.write_text("secret");
  file.prepare();
  JobContext context;
  file.publish(context);
  EXPECT_EQ(fs::status("job.txt").permissions(), fs::perms{0600});
}

}  // namespace
}  // namespace rasterproc::test
