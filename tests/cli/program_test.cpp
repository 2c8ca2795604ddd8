// The program as a shell sees it.

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "rasterproc/kernel.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace rasterproc::test {
namespace {

class Executable : public InFolder {
 protected:
  Executable() { write_raster("in.tif", {terrain({600, 600})}); }
};

TEST_F(Executable, ComputesSlopeAndReportsTheDevice) {
  ASSERT_EQ(shell("rasterproc --kernel slope.cl --tile 256x256 --report r.json in.tif out.tif"), 0)
      << err;
  EXPECT_GT(read_raster("out.tif").at(300, 300), 0);
  const auto report = nlohmann::json::parse(read_text("r.json"));
  for (const char* key :
       {"/device/type", "/storage", "/halo/1", "/slots", "/work_group/1", "/limited_by",
        "/bill/private", "/replans", "/seconds/read", "/seconds/upload", "/seconds/download",
        "/seconds/write", "/seconds/total"}) {
    EXPECT_TRUE(report.contains(nlohmann::json::json_pointer(key))) << key;
  }
  EXPECT_EQ(report["tile"], nlohmann::json({256, 256}));
  EXPECT_EQ(report["tiles"], 9);
  EXPECT_EQ(report["tiles_computed"], 9);
  EXPECT_EQ(report["peak_device_bytes"], report["bill"]["device_total"]);
  EXPECT_GT(report["seconds"]["kernel"], 0);
  EXPECT_TRUE(contains(err, report["device"]["name"].get<std::string>()));
  EXPECT_EQ(err.find('\r'), std::string::npos);
  EXPECT_EQ(out, "");
}

TEST_F(Executable, WritesItsPlanProgressWarningsAndEndAsLinesOfJson) {
  write_raster("bare.tif", {terrain({600, 600})},
               {.transform = {{8, 0.001, 0, 47, 0, -0.001}}, .crs = ""});
  ASSERT_EQ(shell("rasterproc --progress json --kernel slope --tile 256x256 bare.tif out.tif"), 0)
      << err;
  std::vector<nlohmann::json> events;
  for (const std::string_view line : split_lines(trimmed(out)))
    events.push_back(nlohmann::json::parse(line));
  ASSERT_GT(events.size(), 4U);
  EXPECT_TRUE(contains(events[0].at("message").get<std::string>(), "degrees"));
  EXPECT_EQ(events[1].at("plan").at("tiles"), 9);
  EXPECT_EQ(events[events.size() - 2].at("done_cells"), 600 * 600);
  EXPECT_EQ(events.back().at("event"), "end");
  EXPECT_EQ(events.back().at("report").at("tiles_computed"), 9);
}

TEST_F(Executable, EndsItsLinesOfJsonWithAnyFailure) {
  for (const auto& [words, status] :
       {std::pair("--kernel slop in.tif", 2), {"--kernel slope absent.tif", 1}}) {
    EXPECT_EQ(shell(std::string("rasterproc ") + words + " out.tif --progress json"), status);
    const auto end = nlohmann::json::parse(out);
    EXPECT_EQ(end.at("status"), status);
    EXPECT_EQ("rasterproc: " + end.at("message").get<std::string>() + "\n", err);
  }
}

TEST_F(Executable, ListsTheKernelsOfAFolderAndWarnsOfABrokenOne) {
  std::filesystem::create_directory("mine");
  write_text("mine/broken.cl", "//! rasterproc 1\n//! inptu a\n");
  write_text("mine/copy.cl",
             "//! rasterproc 1\n//! input a\n//! output b real\n//! halo 0\nreal pixel(PIXEL) { "
             "return a(0, 0); }");
  ASSERT_EQ(shell("rasterproc --list-kernels --json --kernel-dir mine"), 0) << err;
  const auto kernels = nlohmann::json::parse(out);
  EXPECT_EQ(kernels.size(), Kernel::built_ins().size() + 1);
  EXPECT_EQ(kernels.back().at("name"), "mine/copy.cl");
  EXPECT_TRUE(contains(err, "broken.cl"));
}

TEST_F(Executable, LimitsACpuDeviceToTheRequestedThreads) {
  ASSERT_EQ(
      shell(
          "rasterproc --kernel slope --device portable --threads 1 --report r.json in.tif out.tif"),
      0)
      << err;
  const auto report = nlohmann::json::parse(read_text("r.json"));
  EXPECT_EQ(report["threads"], 1);
  EXPECT_EQ(report["device"]["compute_units"], 1);
}

TEST_F(Executable, RunsAKernelWithAHugePrivateArrayOfUnknownSize) {
  write_text("k.cl",
             "//! rasterproc 1\n//! input a\n//! output o real\n//! halo 0\ntypedef struct { "
             "volatile int t[1 << 22]; } big;\n"
             "real pixel(PIXEL) { big b; for (int i = 0; i < 1 << 22; i += 999) b.t[i] = i; return "
             "b.t[999 * position.x]; }");
  ASSERT_EQ(shell("rasterproc --kernel k.cl --device cpu --window 0,0,9,2 in.tif out.tif"), 0)
      << err;
  EXPECT_EQ(read_raster("out.tif").at(2, 1), 1998);
}

TEST_F(Executable, ReadsARasterFromStandardInput) {
  gdal_translate("in.tif", "stream.tif", {"-co", "STREAMABLE_OUTPUT=YES"});
  ASSERT_EQ(shell("cat stream.tif | rasterproc --calc A /vsistdin/ out.tif"), 0) << err;
  EXPECT_TRUE(agree(read_raster("out.tif"), read_raster("in.tif")));
  ASSERT_EQ(shell("rasterproc --calc A '/vsistdin?buffer_limit=-1' any.tif <in.tif"), 0) << err;
  EXPECT_TRUE(agree(read_raster("any.tif"), read_raster("in.tif")));
}

TEST_F(Executable, ShowsAProgressBarOnATerminalUnlessQuiet) {
  ASSERT_EQ(shell("script -qec 'rasterproc --kernel slope in.tif a.tif' /dev/null </dev/null"), 0);
  EXPECT_TRUE(contains(out, "####] 100%"));
  ASSERT_EQ(
      shell("script -qec 'rasterproc --quiet --kernel slope in.tif b.tif' /dev/null </dev/null"),
      0);
  EXPECT_EQ(out, "");
}

TEST_F(Executable, ExplainsWithoutWritingARaster) {
  ASSERT_EQ(shell("rasterproc --kernel slope --explain --report r.json in.tif out.tif"), 0);
  for (const char* fact : {"limited by", "of what is read", "work-group", "compute units x",
                           "private memory", "ceiling"})
    EXPECT_TRUE(contains(out, fact));
  EXPECT_FALSE(nlohmann::json::parse(read_text("r.json")).contains("seconds"));
  EXPECT_EQ(listing(), (Names{"in.tif", "r.json"}));
}

TEST_F(Executable, PrintsVersionHelpKernelsAndDevices) {
  ASSERT_EQ(shell("rasterproc --version && rasterproc -h && rasterproc --list-kernels && "
                  "rasterproc --list-devices"),
            0);
  for (const char* fact :
       {"rasterproc 0.", "--device-memory SIZE", "\nslope ", "largest allocation"}) {
    EXPECT_TRUE(contains(out, fact));
  }
  ASSERT_EQ(shell("rasterproc --list-devices --json"), 0);
  EXPECT_GT(nlohmann::json::parse(out).at(0)["memory_bytes"], 0);
  ASSERT_EQ(shell("rasterproc --list-kernels --json"), 0);
  EXPECT_EQ(nlohmann::json::parse(out).at(1)["parameters"][3]["default"], 1.0);
}

TEST_F(Executable, NeedsADriverOnlyToCompute) {
  const std::string bare = "mkdir -p none; export OCL_ICD_VENDORS=$PWD/none; rasterproc ";
  EXPECT_EQ(shell(bare + "--kernel slope --help"), 0);
  EXPECT_EQ(shell(bare + "--list-devices"), 0);
  EXPECT_TRUE(contains(out, "pocl-opencl-icd"));
  EXPECT_EQ(shell(bare + "--kernel slope in.tif out.tif"), 1);
  EXPECT_TRUE(contains(err, "there is no OpenCL device. A device needs its OpenCL driver"));
  EXPECT_TRUE(contains(err, "No driver is registered"));
}

TEST_F(Executable, ExitsWith2ForWrongUsageAnd1ForFailure) {
  EXPECT_EQ(shell("rasterproc --kernel slope --unit radian in.tif out.tif"), 2);
  EXPECT_EQ(err, "rasterproc: unit: 'radian' is not a choice; choose from degree, percent\n");
  EXPECT_EQ(shell("rasterproc --kernel slope absent.tif out.tif"), 1);
  EXPECT_EQ(err, "rasterproc: cannot open absent.tif: No such file or directory\n");
}

TEST_F(Executable, LeavesTheEarlierOutputWhenTheDiskIsFull) {
  ASSERT_EQ(shell("rasterproc --kernel slope in.tif out.tif"), 0);
  const std::uintmax_t blocks = std::filesystem::file_size("out.tif") / 512;
  write_text("out.tif", "precious");
  for (const std::uintmax_t room : {blocks / 2, blocks - 1}) {
    EXPECT_EQ(shell("ulimit -f " + std::to_string(room) +
                    "; rasterproc --kernel slope --overwrite in.tif out.tif"),
              1);
    EXPECT_TRUE(contains(err, "cannot write out.tif"));
    EXPECT_EQ(read_text("out.tif"), "precious");
    EXPECT_EQ(listing(), (Names{"in.tif", "out.tif"}));
  }
}

TEST_F(Executable, CleansUpAfterASignal) {
  write_text(
      "vast.vrt",
      R"(<VRTDataset rasterXSize="20000" rasterYSize="200000"><VRTRasterBand dataType="Byte"/></VRTDataset>)");
  for (const auto& [name, status] : {std::pair("INT", 130), {"TERM", 143}, {"HUP", 129}}) {
    // The signal is sent twice, as `timeout` does, once the job has said that it has begun.
    EXPECT_EQ(
        shell(std::string("env --default-signal rasterproc --kernel slope --co COMPRESS=ZSTD "
                          "vast.vrt out.tif & "
                          "while kill -0 $! && ! grep -q tiles .err; do sleep 0.01; done; kill -") +
              name + " $! $!; wait $!"),
        status);
    // The first blocks may come before the signal does.
    const bool is_kept = std::filesystem::remove_all("out.tif.rasterproc-partial") > 0;
    EXPECT_EQ(is_kept, err.find("--resume") != std::string::npos) << err;
    EXPECT_EQ(listing(), (Names{"in.tif", "vast.vrt"}));
  }
}

TEST_F(Executable, StopsOnASignalEvenIfAKernelNeverEndsOrAnInputStalls) {
  write_text("endless.cl", R"(//! rasterproc 1
//! input a
//! output b real
//! halo 0
real pixel(PIXEL) { volatile int spin = 1; while (spin) {} return a(0, 0); })");
  EXPECT_EQ(
      shell("env --default-signal rasterproc --device cpu --kernel endless.cl in.tif out.tif "
            "--preview $(printf %0210d 0).png & "
            "while kill -0 $! && ! grep -q 'cells in' .err; do sleep 0.01; done; sleep 0.3; kill "
            "-INT $!; wait $!"),
      130);
  EXPECT_EQ(listing(), (Names{"endless.cl", "in.tif"}));
  write_raster("long.tif", {terrain({700, 700})});
  // The script writes more than a pipe holds, so the program is reading when the signal comes.
  EXPECT_EQ(
      shell("mkfifo pipe; env --default-signal rasterproc --calc A /vsistdin/ out.tif <pipe & "
            "exec 3>pipe; head -c 1200000 long.tif >&3; kill -TERM $!; wait $!"),
      143);
  EXPECT_TRUE(contains(err, "stopped while waiting for the device or an input"));
}

TEST_F(Executable, FinishesWhenItsMessagesGoToAClosedPipe) {
  // Descriptor 5 is a pipe whose only reader has been closed, so every write to it fails.
  EXPECT_EQ(shell("mkfifo pipe; exec 4<>pipe 5>pipe 4<&-; rm pipe; env --default-signal "
                  "rasterproc --kernel slope --report /dev/full in.tif out.tif >&5 2>&5"),
            0);
  EXPECT_EQ(listing(), (Names{"in.tif", "out.tif"}));
}

TEST_F(Executable, FailsIfStandardOutputIsFull) {
  EXPECT_EQ(shell("rasterproc --version >/dev/full"), 1);
  EXPECT_TRUE(contains(err, "cannot write to standard output"));
}

class UnderOclgrind : public Executable, public testing::WithParamInterface<std::string> {};

// Oclgrind checks every access to a buffer, but tells only its log.
TEST_P(UnderOclgrind, BuiltInKernelsMakeNoInvalidAccessAndMatchTheRealDevice) {
  if (shell("command -v oclgrind") != 0) GTEST_SKIP() << "Oclgrind is not installed";
  write_raster("in.tif", {terrain({21, 7}, 0.05)});
  const std::string job =
      "oclgrind --check-api --data-races --log log rasterproc --overwrite --tile 16x4 in.tif "
      "out.tif --kernel ";
  std::map<std::string, Names> options{
      {"convolve", {"--weights '1 2 3'"}},
      {"focal",
       {"--stat stddev --radius 13", "--stat mode --shape circle --radius 3", "--stat median",
        "--stat median --radius 4", "--shape circle --radius 7"}},
      {"geomorphons", {"--radius 3"}},
      {"horizon", {"--azimuth 70"}},
      {"local_dominance", {"--min-radius 2 --max-radius 3"}},
      {"local_relief", {"--radius 3"}},
      {"reclassify", {"--table '0,500,1; 500,inf,2'"}},
      {"shadow", {"--radius 5", "--radius 5 --time 2026-03-01T08:00"}},
      {"sun", {"--day 9 --directions 8 --radius 3"}},
      {"svf", {"--radius 2.5 --directions 8 --kernel tpi --compute-edges"}}};
  for (const Kernel& kernel : Kernel::built_ins()) {
    const std::string& name = kernel.info().name;
    if (kernel.info().is_operation || kernel.info().result != KernelResult::cells ||
        name == "hand" || name == "twi")
      continue;            // the next test covers operations
    if (name == "mstp") {  // to interpret a reach of 500 cells would take an hour
      EXPECT_EQ(shell("rasterproc --overwrite in.tif out.tif --kernel mstp --check"), 0) << err;
      continue;
    }
    for (const std::string& words : options.try_emplace(name, Names{""}).first->second) {
      ASSERT_EQ(shell(join({job, name, words, GetParam()}, " ")), 0) << err;
      EXPECT_TRUE(contains(err, "Oclgrind"));
      EXPECT_EQ(read_text("log"), "") << name << " " << words;
      ASSERT_EQ(
          shell(join({"rasterproc --overwrite in.tif wanted.tif --kernel", name, words}, " ")), 0)
          << err;
      // Devices round differently, which can move a shade to the next whole number.
      const double tolerance = name == "hillshade" || kernel.info().is_picture ? 1 : 2e-3;
      EXPECT_TRUE(agree(read_raster("out.tif"), read_raster("wanted.tif"), tolerance))
          << name << " " << words;
    }
  }
  write_text("bad.cl",
             "//! rasterproc 1\n//! input a\n//! output o real\n//! halo 0\nreal pixel(PIXEL) { "
             "return a(0, -1); }");
  shell(job + "bad.cl --storage buffer");
  EXPECT_TRUE(contains(read_text("log"), "Invalid read"));
}

// Oclgrind takes the path of a GPU, with a work-item for each cell.
TEST_F(Executable, OwnKernelsHaveNoRaceUnderOclgrindAndMatchTheRealDevice) {
  if (shell("command -v oclgrind") != 0) GTEST_SKIP() << "Oclgrind is not installed";
  Cells steps = terrain({21, 9}, 0.05);
  for (double& height : steps.values) height = std::round(height / 8);
  write_raster("in.tif", {steps});
  write_raster("degrees.tif", {steps}, {.transform = {{0, 2, 0, 60, 0, -2}}, .crs = "EPSG:4326"});
  const std::string target = std::to_string(std::ranges::max(steps.part({3, 3, 2, 1}).values));
  const Names jobs{"in.tif --kernel hand --threshold 4",
                   "in.tif --kernel twi --ot Float64",
                   "in.tif --kernel fill_depressions --kernel flow_direction --kernel basins",
                   "in.tif --kernel streams --threshold 4m2",
                   "in.tif --kernel fill_depressions --max-depth 0.5",
                   "in.tif --kernel watersheds --snap 3 --points 500010.5,4999995.5",
                   "in.tif --kernel viewshed --outputs needed --observers 500010.5,4999995.5",
                   "in.tif --kernel regions --diagonal --outputs size",
                   "in.tif --kernel sieve --min-size 4",
                   "in.tif --kernel distance --outputs nearest --targets " + target,
                   "degrees.tif --kernel distance --targets " + target,
                   "in.tif --dst-crs EPSG:3035 --resampling cubic",
                   "in.tif --dst-crs EPSG:3035 --resolution 2 --resampling sum",
                   "in.tif --resolution 3 --resampling mode"};
  for (const std::string& words : jobs) {
    ASSERT_EQ(
        shell("oclgrind --check-api --data-races --log log rasterproc --overwrite --tile 16x4 " +
              words + " out.tif"),
        0)
        << words << err;
    EXPECT_EQ(read_text("log"), "") << words;
    ASSERT_EQ(shell("rasterproc --overwrite " + words + " wanted.tif"), 0) << err;
    EXPECT_TRUE(agree(read_raster("out.tif"), read_raster("wanted.tif"), 2e-3)) << words;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, UnderOclgrind,
                         testing::Values("--storage buffer", "--storage image",
                                         "--precision double", "--check"));

}  // namespace
}  // namespace rasterproc::test
