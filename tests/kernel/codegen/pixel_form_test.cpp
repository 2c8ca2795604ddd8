#include <atomic>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class PixelForm : public JobTest {
 protected:
  /// What a kernel gives for a raster of one cell, which holds 5.
  double value_of(const std::string& header, const std::string& body,
                  const std::map<std::string, Value>& parameters = {}) {
    Job job = job_for(pixel_kernel("//! halo 0\n" + header, body), {{1, 1}, std::vector{5.0}},
                      {.type = type, .transform = {{0, 2, 0, 0, 0, -2}}});
    step_of(job).parameters = parameters;
    return run(job).at(0, 0);
  }

  std::string type = "Float32";
};

TEST_F(PixelForm, ReadsNeighboursByEachEdgeRule) {
  const Kernel kernel =
      pixel_kernel("//! halo 9, 4", "return a(1, -1) + (isnan(a(-9, 4)) ? 0.5 : 2 * a(-9, 4));");
  for (const Size size : {Size{30, 20}, Size{3, 2}}) {
    const Cells ground = terrain(size);
    Job job = job_for(kernel, ground);
    job.resources.tile = {8, 8};
    for (const Edge edge : {Edge::nodata, Edge::clamp, Edge::mirror}) {
      step_of(job).edge = edge;
      const Cells wanted(size, [&](auto x, auto y) {
        const double far = ground.at(x - 9, y + 4, edge);
        return ground.at(x + 1, y - 1, edge) + (std::isnan(far) ? 0.5 : 2 * far);
      });
      EXPECT_TRUE(agree(run(job), wanted)) << to_string(edge);
    }
  }
}

TEST_F(PixelForm, PositionAndRasterSizeIgnoreTheWindow) {
  Job job = job_for(
      pixel_kernel(
          "//! halo 0",
          "return position.x + 100 * position.y + 10000 * (raster_size.x - raster_size.y);"),
      terrain({50, 40}));
  job.window = {11, 22, 2, 1};
  EXPECT_TRUE(agree(run(job), {{2, 1}, {102'211, 102'212}}));
}

TEST_F(PixelForm, GetsEveryKindOfParameter) {
  const std::string header = R"(//! param n int = 2
//! param gain float = 0.5
//! param negate bool
//! param stat {min, max} = min
//! param reach distance = 5m)";
  const std::string body = R"(
      real table[n + 1];
      table[n] = stat == stat_max ? max(a(0, 0), reach) : min(a(0, 0), reach);
      #if negate
      table[n] = -table[n];
      #endif
      return n * 100 + gain * table[n];)";
  EXPECT_EQ(value_of(header, body), 201.25);
  EXPECT_EQ(value_of(header, body, {{"n", 3}, {"gain", 2}, {"negate", true}, {"stat", "max"}}),
            290);
  EXPECT_FAILS(usage, "n: 3000000000 does not fit the kernel's int32",
               value_of(header, body, {{"n", 3'000'000'000}}));
  EXPECT_FAILS(usage, "gain: 1e+40 does not fit the kernel's float32",
               value_of(header, body, {{"gain", 1e40}}));
}

TEST_F(PixelForm, LetsParametersHaveOrdinaryNames) {
  EXPECT_EQ(value_of(R"(//! param step int = 1
//! param x int = 2
//! param length float = 3
//! param y float = 4
//! param row float = 5
//! param result float = 6
//! param pitch distance = 7
int twice(int step) { return 2 * step; })",
                     "return twice(step) + x * cell_size.x + length + y + row + result + pitch;"),
            31);
}

TEST_F(PixelForm, PassesItsScopeToHelpers) {
  EXPECT_EQ(
      value_of(
          "//! param gain float = 3\nreal scaled(PIXEL, int by) { return by * gain * a(0, 0); }",
          "return scaled(PIXEL_ARGS, 2);"),
      30);
}

TEST_F(PixelForm, TakesALiteralAsRealInEitherPrecision) {
  const std::string body = "return fmax(a(0, 0), 0.5) * fmin(a(0, 0), 0.1f) + 0x1f * sizeof(real);";
  EXPECT_EQ(value_of("", body), 124.5);
  type = "Int32";
  EXPECT_EQ(value_of("", body), 248.5);
  EXPECT_EQ(value_of("", "\n#if 0\nfloat dead;\n#endif\n" + body), 248.5);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Type=Float64"));
  EXPECT_FAILS(kernel, "Here real is double",
               value_of("", "float f = 1; return fmax(f, a(0, 0));"));
}

TEST_F(PixelForm, SkipsCellsWithAMissingCentreUnlessMissingOk) {
  write_raster("in.tif", {{{3, 1}, {1, missing, 3}}, {{3, 1}, {missing, 20, 30}}});
  const Kernel kernel = pixel_kernel("//! input b missing_ok\n//! halo 0",
                                     "return isnan(b(0, 0)) ? -1 : 1 / (a(0, 0) - 3);");
  EXPECT_TRUE(agree(run(job_with({{"in.tif", 1}, {"in.tif", 2}}, {{kernel}})),
                    {{3, 1}, {-1, missing, missing}}));
  EXPECT_EQ(report.outcome->blocks_decoded, 1);
}

TEST_F(PixelForm, WritesTheChosenOutputsInTheirOrder) {
  Job job = job_for(
      pixel_kernel("//! output sign uint8 nodata 9\n//! output rare int16 nodata 0\n//! halo 0", R"(
      set_output(sign, a(0, 0) > 0);
      if (a(0, 0) > 0) set_output(rare, 7);
      return a(0, 0) / 2;)"),
      {{2, 1}, {-3, 5}});
  step_of(job).outputs = {"rare", "out"};
  EXPECT_TRUE(agree(run(job), {{2, 1}, {missing, 7}}));
  EXPECT_TRUE(agree(read_raster("out.tif", 2), {{2, 1}, {-1.5, 2.5}}));
  step_of(job).outputs = {"sign"};
  EXPECT_TRUE(agree(run(job), {{2, 1}, {0, 1}}));
  EXPECT_TRUE(contains(gdalinfo("out.tif"),
                       "Type=Byte, ColorInterp=Gray\n  Description = sign\n  NoData Value=9"));
}

TEST_F(PixelForm, RunsWithALargePrivateArray) {
  EXPECT_EQ(value_of("", R"(
      float table[65536];
      for (int i = 0; i < 65536; ++i) table[i] = i;
      table[(int)a(0, 0)] = -1;
      return table[(int)a(0, 0) * 3];)"),
            15);
  EXPECT_GE(report.plan.occupancy.private_bytes, 4U * 65536);
  value_of("//! param n int = 5\n//! private 1000 * n", "return 0;");
  EXPECT_EQ(report.plan.occupancy.private_bytes, 5000U);
}

TEST_F(PixelForm, CompilerErrorsNameTheUsersFileAndLine) {
  const std::string start = "//! rasterproc 1\n//! input a\n//! output o real\n//! halo 0\n";
  write_text("shared.h", "\nreal half_of(real v) { return w / 2; }\n");
  write_text("my \"k\".cl", start + "#include \"shared.h\"\nreal pixel(PIXEL) { return 0; }");
  EXPECT_FAILS(kernel, "shared.h:2:", run(job_for(Kernel::find("my \"k\".cl"), terrain({1, 1}))));
  write_text("my \"k\".cl",
             start + "#if 0\n#include \"shared.h\"\n#endif\nreal pixel(PIXEL) { return b; }");
  EXPECT_FAILS(kernel,
               "my \"k\".cl:8:", run(job_for(Kernel::find("my \"k\".cl"), terrain({1, 1}))));
}

TEST_F(PixelForm, PreprocessorTestsOfParametersWorkOrAreRefused) {
  EXPECT_EQ(value_of("//! param r int = 1\n#define SIDE (2 * r + 1)",
                     "#if SIDE > 1\nreturn 1;\n#else\nreturn 2;\n#endif"),
            1);
  EXPECT_FAILS(kernel, "'fast' is always defined",
               value_of("//! param fast bool\n#ifdef fast\n#endif", "return 0;"));
  EXPECT_FAILS(kernel, "'fast' is always defined",
               value_of("//! param fast bool\n#if defined(fast)\n#endif", "return 0;"));
  EXPECT_FAILS(kernel, "#if cannot test 'gain'",
               value_of("//! param gain float = 2\n#if gain > 1\n#endif", "return 0;"));
}

TEST_F(PixelForm, CommonMistakesGetAdvice) {
  EXPECT_FAILS(kernel, "must take PIXEL",
               value_of("real helper(void) { return a(0, 0); }", "return helper();"));
  EXPECT_FAILS(kernel, "kernel:8:", value_of("", "if (a(0, 0) > 9) return 1;"));
}

TEST_F(PixelForm, RefusesFunctionsThatDependOnTheTile) {
  const std::string helpers =
      "#define ID(axis) get_global_id(axis)\nint column(void) { return ID(0); }";
  EXPECT_FAILS(kernel, "'get_global_id' depends on the tile",
               value_of(helpers, "return column();"));
  EXPECT_EQ(value_of(helpers, "return a(0, 0);"), 5);
}

TEST_F(PixelForm, CheckModeCatchesReadsPastTheHalo) {
  Job job = job_for(pixel_kernel("//! param dy int\n//! halo 1, 2",
                                 "return fmin(a(0, 0), a(-1, position.x == 40 ? dy : 0));"),
                    terrain({60, 50}));
  for (const Storage storage : {Storage::buffer, Storage::image}) {
    job.resources.storage = storage;
    step_of(job).parameters = {{"dy", 2}};
    job.check = false;
    const Cells unchecked = run(job);
    job.check = true;
    EXPECT_TRUE(same_bits(run(job), unchecked));
    step_of(job).parameters = {{"dy", -5'000'000}};
    EXPECT_FAILS(kernel, "reads past its halo of 1, 2: it needs at least 1, 5000000", run(job));
  }
}

TEST_F(PixelForm, WarnsWhichParameterMakesTheHaloWasteful) {
  Job job = job_for(pixel_kernel("//! param radius int = 20\n//! halo radius", "return 0;"),
                    terrain({60, 50}));
  run(job);
  EXPECT_TRUE(report.warnings.empty());
  job.resources.tile = {10, 10};
  run(job);
  EXPECT_TRUE(contains(report.warnings.at(0),
                       "96% of the cells that are read for each 10 x 10 tile are halo"));
  EXPECT_TRUE(contains(report.warnings.at(0), "lower the parameter 'radius'"));
}

TEST_F(PixelForm, CanBeStoppedInTheMiddleOfATile) {
  // A whole tile of this kernel would outlast the test's time limit on a CPU.
  const Job job = job_for(
      pixel_kernel("//! halo 0",
                   "real v = a(0, 0); for (int i = 0; i < 200000; ++i) v = sin(v); return v;"),
      terrain({1000, 500}));
  std::atomic<int> polls = 0;
  EXPECT_FAILS(cancelled, "stopped", engine.run(job, {.should_stop = [&] { return ++polls > 6; }}));
}

struct MathsFunction {
  std::string name;
  std::string call;
  double (*exact)(double, double);
  double allowed_ulps;  ///< The error that OpenCL allows.
};

class Maths : public JobTest, public testing::WithParamInterface<MathsFunction> {};

TEST_P(Maths, IsWithinTheErrorThatOpenClAllows) {
  std::vector<double> numbers{0.0,
                              -0.0,
                              1,
                              -1,
                              2,
                              -2,
                              3,
                              -3,
                              1e-30,
                              1e30,
                              -1e30,
                              3e38,
                              1e-41,
                              std::numbers::pi,
                              std::numbers::pi / 2,
                              std::ldexp(16367173, 72)};  // the float nearest a multiple of pi/2
  for (int i = -150; i < 150; ++i)
    numbers.push_back(static_cast<float>(std::pow(1.07, i / 2.0) * (i % 3 == 0 ? -1 : 1)));
  for (double& number : numbers) number = static_cast<float>(number);
  const Size size{std::ssize(numbers), std::ssize(numbers)};
  const Cells a(size, [&](auto x, auto) { return numbers[static_cast<std::size_t>(x)]; });
  const Cells b(size, [&](auto, auto y) { return numbers[static_cast<std::size_t>(y)]; });
  write_raster("in.tif", {a, b});
  Job job = job_with(
      {{"in.tif", 1, missing}, {"in.tif", 2, missing}},
      {{pixel_kernel("//! input b\n//! halo 0",
                     "const real u = a(0, 0), v = b(0, 0); return " + GetParam().call + ";")}});

  for (const auto& [precision, digits] :
       {std::pair(Precision::float32, 24), {Precision::float64, 53}}) {
    job.resources.precision = precision;
    const Cells got = run(job);
    for (std::size_t i = 0; i < got.values.size(); ++i) {
      const double exact = GetParam().exact(a.values[i], b.values[i]);
      const bool fits = std::abs(exact) <= (digits == 24 ? FLT_MAX : DBL_MAX);
      ASSERT_EQ(std::isnan(got.values[i]), !fits) << a.values[i] << ", " << b.values[i];
      if (!fits) continue;
      const double ulp = std::ldexp(1, std::max(std::ilogb(exact), -126) + 1 - digits);
      ASSERT_NEAR(got.values[i], exact, GetParam().allowed_ulps * ulp)
          << a.values[i] << ", " << b.values[i];
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Prelude, Maths,
    testing::Values(
        MathsFunction{"atan", "atan(u)", [](double u, double) { return std::atan(u); }, 5},
        MathsFunction{"atan2", "atan2(u, v)", [](double u, double v) { return std::atan2(u, v); },
                      6},
        MathsFunction{"asin", "asin(u)", [](double u, double) { return std::asin(u); }, 4},
        MathsFunction{"acos", "acos(u)", [](double u, double) { return std::acos(u); }, 4},
        MathsFunction{"log", "log(u)", [](double u, double) { return std::log(u); }, 3},
        MathsFunction{"log2", "log2(u)", [](double u, double) { return std::log2(u); }, 3},
        MathsFunction{"log10", "log10(u)", [](double u, double) { return std::log10(u); }, 3},
        MathsFunction{"pow", "pow(u, v)", [](double u, double v) { return std::pow(u, v); }, 16},
        MathsFunction{"sin", "sin(u)", [](double u, double) { return std::sin(u); }, 4},
        MathsFunction{"cos", "cos(u)", [](double u, double) { return std::cos(u); }, 4},
        MathsFunction{"tan", "tan(u)", [](double u, double) { return std::tan(u); }, 5},
        MathsFunction{"hypot", "hypot(u, v)", [](double u, double v) { return std::hypot(u, v); },
                      4}),
    [](const auto& test) { return test.param.name; });

TEST_F(PixelForm, MathsFunctionsAcceptInfinitiesAndVectorTypes) {
  EXPECT_NEAR(value_of("",
                       "const real inf = a(0, 0) / 0; return atan(inf) + atan2(inf, -inf) + 1 / "
                       "hypot(inf, NAN);"),
              1.25 * std::numbers::pi, 1e-6);
  EXPECT_NEAR(value_of("", "return hypot((float2)(3, 5), (float2)(4, 12)).y + atan((double)0);"),
              13, 1e-5);
  EXPECT_EQ(
      value_of("",
               "const real inf = a(0, 0) / 0, nan = inf - inf; return pow(-1, inf) + pow(nan, 0) + "
               "pow(1, nan) + pow(-inf, -0.5) + pow(0.5f, inf) + 1 / log(inf) + "
               "isnan(sin(inf)) + isnan(pow(-1, nan)) + isnan(pow(2, nan)) + isnan(log(nan));"),
      7);
  EXPECT_NEAR(value_of("", "return pow((float2)(2, 3), 2).y + log((double)1) + cos((float3)0).z;"),
              10, 1e-5);
}

}  // namespace
}  // namespace rasterproc::test
