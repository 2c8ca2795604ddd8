#include <fmt/format.h>

#include "kernel/bound_kernel.hpp"
#include "support/binding.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace rasterproc::test {
namespace {

/// A pixel kernel called k.cl, whose header has `lines` from line 4 on.
Kernel with_header(const std::string& lines) {
  return Kernel::from_source("//! rasterproc 1\n//! input a \"In\"\n//! output out real \"Out\"\n" +
                                 lines + "\nreal pixel(PIXEL) { return 0; }\n",
                             "k.cl");
}

BoundKernel bound_kernel_of(const Step& step) {
  return bind_step(step, [](double metres) { return metres / 0.1; });
}

TEST(KernelHeader, DescribesTheKernel) {
  const KernelInfo info = with_header(R"(//! about One; see http://example.org
//! about Two, don't stop.
//!
//! input  b missing_ok "A \"quoted\" word"
//! output kind uint8 nodata 255 "Class"
//! param  radius distance = 50m in [1, 100] "Reach"  // a comment
//! param  gain float = -1.5e-1 in (-inf, 2)
//! param  mode {low, high} = high "Which"
//! param  fast bool "Hurry"
//! param  count int
//! halo   radius, 0
//! edge   mirror)")
                              .info();
  EXPECT_EQ(info.about, "One; see http://example.org\nTwo, don't stop.");
  EXPECT_TRUE(info.inputs.at(1).missing_ok);
  EXPECT_EQ(info.inputs[1].help, "A \"quoted\" word");
  EXPECT_EQ(info.outputs.at(0).type, std::nullopt);
  EXPECT_EQ(info.outputs[0].nodata, -9999);
  EXPECT_EQ(info.outputs.at(1).nodata, 255);
  ASSERT_EQ(info.parameters.size(), 5U);
  EXPECT_EQ(info.parameters[0].default_value, "50m");
  EXPECT_EQ(to_string(info.parameters[1].range.value()), "(-inf, 2)");
  EXPECT_EQ(info.parameters[2].choices, (std::vector<std::string>{"low", "high"}));
  EXPECT_EQ(info.parameters[3].default_value, "false");
  EXPECT_EQ(info.parameters[4].default_value, std::nullopt);
  EXPECT_EQ(info.halo, "radius, 0");
  EXPECT_EQ(info.edge, Edge::mirror);
}

TEST(KernelHeader, InfoOutlivesATemporaryKernel) {
  Names names;
  for (const Parameter& each : Kernel::find("svf").info().parameters) names.push_back(each.name);
  EXPECT_EQ(names, (Names{"radius", "directions", "min_radius"}));
}

TEST(KernelHeader, AcceptsByteOrderMarksTabsAndAnyLineEnding) {
  for (const char* end : {"\r\n", "\r"}) {
    const std::string text = fmt::format(
        "\xEF\xBB\xBF//! rasterproc 1{0}//!\tinput\ta\t\"Höhe\"{0}\t//! output o real{0}//! "
        "halo\u00A02 "
        "{0}"
        "real pixel(PIXEL) {{ return 0; }}",
        end);
    EXPECT_EQ(Kernel::from_source(text).info().inputs.at(0).help, "Höhe");
  }
  EXPECT_FAILS(kernel, "k.cl is binary or UTF-16",
               Kernel::from_source(std::string("/\0/\0", 4), "k.cl"));
  EXPECT_FAILS(kernel, "larger than 4 MiB", Kernel::from_source(std::string(5 << 20, ' ')));
}

TEST(KernelHeader, MistakesAreReportedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"hallo 1", "unknown directive 'hallo'; did you mean 'halo'?"},
      {"rasterproc 1", "a second 'rasterproc' line"},
      {"input", "the line ends where a name should be"},
      {"input 3d", "expected a name, not '3d'"},
      {"input a", "'a' is declared twice"},
      {"output out real", "'out' is declared twice"},
      {"input rp_x", "the name 'rp_x' is reserved"},
      {"param position int", "the name 'position' is reserved"},
      {"input b Elevation", "expected help text in double quotes, not 'Elevation'"},
      {"input b “Höhe”", "expected help text in double quotes, not '“'"},
      {"input b \"Elevation", "the help text has no closing quote"},
      {"input b \"x\" y", "expected the end of the line, not 'y'"},
      {"output o int24", "'int24' is not a pixel type"},
      {"output o uint8", "an integer output must name its nodata value"},
      {"output o uint8 nodata -1", "uint8 cannot hold the nodata value -1"},
      {"output o real unit_of dem", "'dem' is not an input declared above"},
      {"param p double", "unknown type 'double'"},
      {"param p {a, a}", "'a' cannot be a choice"},
      {"param p {a b}", "expected '}', not 'b'"},
      {"param p {a, b} = c", "'c' is not a choice"},
      {"param p int = 1.5", "'1.5' is not a whole number"},
      {"param p float = 1,5", "expected help text in double quotes, not ','"},
      {"param p int = 0 in [1, 9]", "0 is outside [1, 9]"},
      {"param p int in [9, 1]", "the range [9, 1] is empty"},
      {"edge wrap", "'wrap' is not an edge rule"},
      {"halo", "'halo' takes one expression, or two"},
      {"halo 1 +", "the expression ends where a number or a name should be"},
      {"halo 1 2", "expected an operator, not '2'"},
      {"halo pow(1)", "expected ',', not ')'"},
      {"halo ciel(1)", "unknown function 'ciel'; did you mean 'ceil'?"},
      {"halo radius", "'radius' is not a parameter"},
      {"halo " + std::string(2000, '('), "the expression is nested more than 200 deep"}};
  for (const auto& mistake : cases) {
    EXPECT_FAILS(kernel, "k.cl:4: " + mistake.second, with_header("//! " + mistake.first));
  }
}

TEST(KernelHeader, RefusesAnIncompleteOrMisplacedHeader) {
  const auto parse = [](const std::string& header) {
    Kernel::from_source(header + "\nreal pixel(PIXEL) { return 0; }", "k.cl");
  };
  EXPECT_FAILS(kernel, "k.cl:1: the header has no 'halo' line", with_header(""));
  EXPECT_FAILS(kernel, "k.cl:1: this rasterproc reads kernels of version 1, not 2",
               parse("//! rasterproc 2"));
  EXPECT_FAILS(kernel, "k.cl:2: '//! rasterproc 1' must be the file's first line",
               parse("// (c)\n//! rasterproc 1"));
  EXPECT_FAILS(kernel, "needs a header that begins '//! rasterproc 1'", parse("//! halo 1"));
  EXPECT_FAILS(kernel, "expected the version, 1, not 'kernel'", parse("//! rasterproc kernel"));
  EXPECT_FAILS(kernel, "has no 'input' line", parse("//! rasterproc 1\n//! halo 0"));
  EXPECT_FAILS(kernel, "has no 'output' line", parse("//! rasterproc 1\n//! halo 0\n//! input a"));
  EXPECT_FAILS(kernel, "neither 'real pixel(PIXEL)' nor a kernel function",
               Kernel::from_source("int x;"));
}

TEST(BoundKernel, EvaluatesTheHaloExpression) {
  const auto halo = [](const std::string& formula) {
    const Step step{
        with_header("//! param sigma float = 1.7\n//! param r distance = 0.3m\n"
                    "//! param mode {near, far} = far\n//! halo " +
                    formula)};
    return bound_kernel_of(step).halo;
  };
  EXPECT_EQ(halo("ceil(3 * sigma)"), (Halo{6, 6}));
  EXPECT_EQ(halo("sigma, 0"), (Halo{2, 0}));
  EXPECT_EQ(halo("r"), (Halo{3, 3}));
  EXPECT_EQ(halo("mode == mode_far ? max(2, 9 - 2 - 3) : 1, 1 + 2 * -(1 - 2)"), (Halo{4, 3}));
  EXPECT_FAILS(usage, "k.cl:7: with these parameters the halo is -1.7", halo("-sigma"));
  EXPECT_FAILS(usage, "the halo is inf, and must be from 0 to 100000", halo("1 / 0"));
}

TEST(BoundKernel, ChecksEveryArgument) {
  const Kernel kernel = with_header(
      "//! param n int = 3 in [1, 100]\n//! param z_scale float = 1 in (0, 9]\n//! param on bool\n"
      "//! param d distance = 1 in [1, 20]\n//! param ways {4, 8} = 4\n//! halo 0");
  const auto value = [&](const std::string& name, const Value& given) {
    return bound_kernel_of({kernel, {{name, given}}}).values.at(name);
  };
  EXPECT_EQ(value("n", 100), 100);
  EXPECT_EQ(value("z_scale", 0.1), 0.1);
  EXPECT_EQ(value("on", true), 1);
  EXPECT_EQ(value("ways", "8"), 8);
  EXPECT_EQ(value("d", "2.5"), 2.5);
  EXPECT_DOUBLE_EQ(value("d", "1 ft"), 3.048);
  EXPECT_EQ(value("d", "0.001km"), 10);
  EXPECT_FAILS(usage, "n: 101 is outside [1, 100]", value("n", 101));
  EXPECT_FAILS(usage, "is too large", value("n", "9007199254740993"));
  EXPECT_FAILS(usage, "z-scale: 0 is outside (0, 9]", value("z_scale", 0));
  EXPECT_FAILS(usage, "'maybe' is neither true nor false", value("on", "maybe"));
  EXPECT_FAILS(usage, "5m (50 cells) is outside [1, 20]", value("d", "5m"));
  EXPECT_FAILS(usage, "'5pc' is not a distance; give cells", value("d", "5pc"));
  EXPECT_FAILS(usage, "'-1' is not a distance of 0 or more", value("d", "-1"));
  EXPECT_FAILS(usage, "k.cl has no parameter 'zscale'; did you mean 'z_scale'?",
               value("zscale", 1));
  EXPECT_FAILS(usage, "k.cl needs a value for 'p'",
               bound_kernel_of({with_header("//! param p int\n//! halo 0")}));
  EXPECT_FAILS(usage, "k.cl has no output 'owt'", bound_kernel_of({kernel, {}, {"owt"}}));
  EXPECT_FAILS(usage, "'out' is asked for twice", bound_kernel_of({kernel, {}, {"out", "out"}}));
  EXPECT_FAILS(usage, "k.cl declares its own",
               bound_kernel_of({.kernel = kernel, .halo = Halo{1, 1}}));
}

}  // namespace
}  // namespace rasterproc::test
