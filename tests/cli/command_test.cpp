// Parsing of the command line, and help and progress text. program_test.cpp runs the program
// itself.

#include "rasterproc/command.hpp"

#include <sstream>

#include "rasterproc/arguments.hpp"
#include "rasterproc/help.hpp"
#include "rasterproc/options.hpp"
#include "rasterproc/progress.hpp"
#include "rasterproc/report_file.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

class CommandLine : public InFolder {
 protected:
  CommandLine() {
    write_text("k.cl", R"(//! rasterproc 1
//! input a "First"
//! output o real
//! param z_scale float = 1 in (0, 9] "Stretch"
//! param fast bool "Hurry"
//! param tile int = 1 "Named like an option"
//! halo 0
real pixel(PIXEL) { return 0; })");
  }

  static cli::Command parse(const std::string& line) {
    std::istringstream words(line);
    return cli::parse_command({std::istream_iterator<std::string>(words), {}});
  }
  static Job job(const std::string& line) { return parse(line).job.value(); }
};

using Values = std::map<std::string, Value>;

TEST_F(CommandLine, AcceptsOptionsInAnyOrderWithOrWithoutEquals) {
  const Job parsed =
      job("--co A=1 in.tif --kernel slope --src-nodata -3.4e38 --tile=64x32 --co=B=2,3 out.tif "
          "--device-memory 1.5G --window 1,2,3,4 --nodata none --ot Byte --precision double "
          "--storage auto --edge clamp --overwrite");
  EXPECT_EQ(parsed.inputs.at(0).name(), "in.tif");
  EXPECT_EQ(parsed.inputs[0].nodata, NoData(-3.4e38));
  EXPECT_EQ(parsed.chains[0].output.name(), "out.tif");
  EXPECT_EQ(parsed.chains[0].output.creation_options, (std::vector<std::string>{"A=1", "B=2,3"}));
  EXPECT_TRUE(parsed.chains[0].output.mask && parsed.chains[0].output.overwrite);
  EXPECT_EQ(parsed.chains[0].output.type, PixelType::uint8);
  EXPECT_EQ(parsed.window, (Rect{1, 2, 3, 4}));
  EXPECT_EQ(parsed.chains[0].steps[0].edge, Edge::clamp);
  EXPECT_EQ(parsed.resources.tile, (Size{64, 32}));
  EXPECT_EQ(parsed.resources.device_memory_bytes, 3U << 29);
  EXPECT_EQ(parsed.resources.precision, Precision::float64);
  EXPECT_EQ(parsed.resources.storage, std::nullopt);
  EXPECT_EQ(job("--kernel slope -- -in.tif --out.tif").chains[0].output.name(), "--out.tif");
}

TEST_F(CommandLine, MakesFlagsOfAKernelsParameters) {
  EXPECT_EQ(job("--kernel k.cl --z-scale -2 --fast a b").chains[0].steps[0].parameters,
            (Values{{"fast", "true"}, {"z_scale", "-2"}}));
  EXPECT_EQ(job("--kernel k.cl --fast=false a b").chains[0].steps[0].parameters,
            (Values{{"fast", "false"}}));
  const Job both = job("--kernel k.cl --param tile=7 --tile 8x8 a b");
  EXPECT_EQ(both.chains[0].steps[0].parameters, (Values{{"tile", "7"}}));
  EXPECT_EQ(both.resources.tile, (Size{8, 8}));
}

TEST_F(CommandLine, GivesEachStepTheOptionsThatFollowIt) {
  const Job parsed =
      job("--kernel focal --radius 2 --edge clamp in --calc -A --kernel svf --radius=5 --outputs "
          "openness out");
  const std::vector<Step>& steps = parsed.chains.at(0).steps;
  ASSERT_EQ(steps.size(), 3U);
  EXPECT_EQ(steps[0].parameters, (Values{{"radius", "2"}}));
  EXPECT_EQ(steps[0].edge, Edge::clamp);
  EXPECT_EQ(steps[1].kernel.info().name, "--calc");
  EXPECT_EQ(steps[2].parameters, (Values{{"radius", "5"}}));
  EXPECT_EQ(steps[2].outputs, Names{"openness"});
  EXPECT_EQ(steps[2].edge, std::nullopt);
  EXPECT_EQ(parsed.chains[0].output.name(), "out");
}

TEST_F(CommandLine, GivesEachChainItsOwnAndTheSharedOutputOptions) {
  const Job parsed =
      job("--ot Int16 --co A=1 --kernel slope --co B=2 --to s in --kernel tpi --ot Byte --to t "
          "--compress --preview p.png");
  ASSERT_EQ(parsed.chains.size(), 2U);
  const Output& first = parsed.chains[0].output;
  const Output& second = parsed.chains[1].output;
  EXPECT_EQ(parsed.inputs.size(), 1U);
  EXPECT_EQ(first.name() + second.name(), "st");
  EXPECT_EQ(first.type, PixelType::int16);
  EXPECT_EQ(second.type, PixelType::uint8);
  EXPECT_EQ(first.creation_options, (Names{"A=1", "B=2"}));
  EXPECT_EQ(second.creation_options, Names{"A=1"});
  EXPECT_TRUE(first.compress && second.compress);
  EXPECT_FALSE(job("--compress --calc A --compress=false --to s in").chains[0].output.compress);
  EXPECT_EQ(first.preview + second.preview, "p.png");
}

TEST_F(CommandLine, GivesEveryFlagItsValueAndTheLastCounts) {
  for (const Option& option : options()) {
    if (option.takes != Option::Takes::nothing) continue;
    const std::string name(option.name);
    const cli::ParsedArguments parsed = cli::parse_arguments({"--" + name, "--" + name + "=false"});
    EXPECT_EQ(parsed.options.at(name), Names{"false"});
  }
  EXPECT_TRUE(job("--calc A --overwrite=true a b").chains[0].output.overwrite);
  EXPECT_FALSE(job("--overwrite --calc A --overwrite=false a b").chains[0].output.overwrite);
  EXPECT_FALSE(job("--calc A --check --check=false a b").check);
  const cli::Command command = parse("--calc A --quiet=false --explain=false a b");
  EXPECT_FALSE(command.quiet);
  EXPECT_EQ(command.action, cli::Command::Action::run);
}

TEST_F(CommandLine, MakesAChainWithNoStepOfALineWithNone) {
  const Job parsed = job("--window 0,0,1,1 --ot Byte in.tif out.tif --compress");
  ASSERT_EQ(parsed.chains.size(), 1U);
  EXPECT_TRUE(parsed.chains[0].steps.empty());
  EXPECT_EQ(parsed.inputs.at(0).name(), "in.tif");
  EXPECT_EQ(parsed.window, (Rect{0, 0, 1, 1}));
  EXPECT_EQ(parsed.chains[0].output.name(), "out.tif");
  EXPECT_EQ(parsed.chains[0].output.type, PixelType::uint8);
  EXPECT_TRUE(parsed.chains[0].output.compress);
  EXPECT_EQ(job("--explain in.tif").inputs.size(), 1U);
}

TEST_F(CommandLine, PairsFilesWithBands) {
  const auto inputs = [](const std::string& words) {
    std::string text;
    for (const Input& input : job("--kernel slope " + words + " out").inputs)
      text += input.name() + std::to_string(input.band);
    return text;
  };
  EXPECT_EQ(inputs("--band 4,3 a"), "a4a3");
  EXPECT_EQ(inputs("--band 4,3 a b"), "a4b3");
  EXPECT_EQ(inputs("--band 2 a b"), "a2b2");
  EXPECT_FAILS(usage, "--band has 3 values for 2 inputs", inputs("--band 1,2,3 a b"));
  EXPECT_FAILS(usage, "--src-nodata has 2 values for 1 input; write decimals with a point",
               inputs("--src-nodata 1,5 a"));
}

TEST_F(CommandLine, ExplainsEveryMistake) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "say what to compute"},
      {"in.tif", "say what to compute"},
      {"--window 0,0,1,1 in.tif", "give an input file and an output file"},
      {"slope in.tif out.tif", "for the kernel, write --kernel slope"},
      {"--kernel slope a", "give an input file and an output file"},
      {"--to b --kernel slope a", "--to belongs after the --kernel"},
      {"--kernel slope --to b --unit percent a", "belongs after the --kernel"},
      {"--kernel slope --to b --kernel tpi a c", "the last steps have no --to"},
      {"--kernel slope --to b --compress --kernel tpi --to c a",
       "--compress stands between two chains"},
      {"--calc A --preview p.png --to b --preview q.png a", "--preview is given more than once"},
      {"--kernel slope --to b", "give an input file"},
      {"--kernel slope --kernel tpi --unit percent a b", "unknown option --unit"},
      {"--ot Byte --kernel slope --ot Int16 a b", "--ot is given more than once"},
      {"--kernel slope --band -1 a b", "--band: bands are counted from 1"},
      {"--kernel slope a b --tile", "--tile"},
      {"--kernel slope --overwrit a b", "unknown option --overwrit; did you mean --overwrite?"},
      {"--kernel slope --z_factor=2 a b", "unknown option --z_factor; did you mean --z-factor?"},
      {"--kernel slope --colour red a b", "unknown option --colour; see --help"},
      {"--kernel slope --overwrite=maybe a b", "--overwrite is true or false, and not 'maybe'"},
      {"--unit percent --kernel slope a b", "--unit; one of a kernel's belongs after the --kernel"},
      {"--kernel slope --ot Byte --ot Int16 a b", "--ot is given more than once"},
      {"--kernel slope --unit degree --param unit=percent a b", "'unit' is given more than once"},
      {"--kernel slope --param unit a b", "--param: 'unit' is not NAME=VALUE"},
      {"--kernel slope --tile 512 a b", "--tile: '512' is not WxH"},
      {"--kernel slope --window 1,2,3 a b", "--window: '1,2,3' is not X,Y,W,H"},
      {"--kernel slope --halo 1,2,3 a b", "--halo: '1,2,3' is not N or N,M"},
      {"--kernel slope --threads 99999999999 a b", "--threads: 99999999999 is too large"},
      {"--kernel slope --storage disk a b", "--storage: 'disk' is not auto, image or buffer"},
      {"--kernel slope --host-memory lots a b", "--host-memory: 'lots' is not a size"},
      {"--kernel slope --json a b", "--json is for the lists"}};
  for (const auto& mistake : cases) EXPECT_FAILS(usage, mistake.second, parse(mistake.first));
}

TEST_F(CommandLine, RefusesAReportPathThatWouldOverwriteData) {
  const Job parsed = job("--kernel slope in.tif out.tif");
  write_raster("in.tif", {terrain({6, 5})});
  write_text("dem.tif", "II*");
  EXPECT_FAILS(usage, "that is an input", cli::check_report_path("./in.tif", parsed));
  EXPECT_FAILS(usage, "that is the output", cli::check_report_path("out.tif", parsed));
  EXPECT_FAILS(usage, "that file holds something else", cli::check_report_path("dem.tif", parsed));
  EXPECT_FAILS(output, "that is a folder", cli::check_report_path(".", parsed));
  EXPECT_FAILS(output, "there is no such folder", cli::check_report_path("nowhere/r.json", parsed));
  EXPECT_FAILS(output, "cannot write the report /dev/full: No space left",
               cli::write_report("/dev/full", {}));
}

TEST_F(CommandLine, LetsAReportReplaceOnlyAReportUnasked) {
  write_raster("in.tif", {terrain({6, 5})});
  const Job careful = job("--calc A in.tif out.tif");
  cli::write_report("r.json", {});
  EXPECT_NO_THROW(cli::check_report_path("r.json", careful));
  EXPECT_NO_THROW(cli::check_report_path(write_text("empty", ""), careful));
  EXPECT_NO_THROW(cli::check_report_path("out.tif.json", careful));
  write_text("package.json", R"({"version": "1.0", "name": "mine"})");
  EXPECT_FAILS(usage, "give --overwrite", cli::check_report_path("package.json", careful));
  EXPECT_NO_THROW(cli::check_report_path("package.json", job("--calc A --overwrite in.tif o.tif")));
}

TEST_F(CommandLine, NeverLetsAReportReplaceWhatTheJobReadsOrWrites) {
  write_raster("in.tif", {terrain({6, 5})});
  write_raster("like.tif", {terrain({6, 5})});
  write_polygons("area.gpkg", {{{{1, 1}, {5, 1}, {4, 4}}}});
  write_text("list.txt", "in.tif\n");
  write_text("w.txt", "1");
  const Job reading =
      job("--overwrite --kernel k.cl --kernel convolve --weights w.txt --like like.tif "
          "--cutline area.gpkg @list.txt out.bil");
  for (const char* path : {"in.tif", "list.txt", "k.cl", "w.txt", "like.tif", "area.gpkg"})
    EXPECT_FAILS(usage, "the job reads that file", cli::check_report_path(path, reading)) << path;
  for (const char* path : {"out.hdr", "out.bil.aux.xml"})
    EXPECT_FAILS(usage, "that is the output", cli::check_report_path(path, reading)) << path;
  const Job each = job("--calc A @list.txt {name}_out.tif");
  EXPECT_FAILS(usage, "that is the output", cli::check_report_path("in_out.tif", each));
  EXPECT_NO_THROW(cli::check_report_path("r.json", each));
}

TEST_F(CommandLine, DescribesAKernelFromItsHeader) {
  const std::string help = cli::kernel_help(parse("--kernel k.cl --help").kernel->info());
  EXPECT_TRUE(contains(help, "--z-scale float         Stretch (default: 1; in (0, 9])"));
  EXPECT_TRUE(contains(help, "--fast                  Hurry"));
  EXPECT_TRUE(contains(help, "--param tile=int"));
}

TEST(ProgressLine, GivesRateAndTimeLeftAndFitsTheTerminal) {
  EXPECT_EQ(cli::progress_line({500'000'000, 2'000'000'000}, 25, 60),
            "[#####...............]  25%  20 Mcell/s  1:15 left");
  EXPECT_TRUE(contains(cli::progress_line({1'000'000, 1'000'000'000}, 10, 80),
                       "0.10 Mcell/s  2:46:30 left"));
  EXPECT_EQ(cli::progress_line({0, 9}, 0, 20), "  0%");
  EXPECT_LT(cli::progress_line({5, 9}, 1, 20).size(), 20U);
}

}  // namespace
}  // namespace rasterproc::test
