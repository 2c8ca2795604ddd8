// Plain kernels as people already have them: buffers, one dimension, tables, local memory, colours.

#include <cmath>

#include "core/text.hpp"
#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

Step found(const std::string& arguments, const std::string& body, Halo halo = {},
           const std::map<std::string, Value>& parameters = {}) {
  return {Kernel::from_source("kernel void f(" + arguments +
                                  ") {\n"
                                  "const int x = get_global_id(0), y = get_global_id(1); const "
                                  "int2 at = (int2)(x, y);\n" +
                                  body + "\n}",
                              "f.cl"),
          parameters,
          {},
          {},
          halo};
}

class FoundKernels : public JobTest {
 protected:
  Cells apply(const Step& step, const Cells& cells, const RasterOptions& options = {}) {
    return run_in_several_tilings(job_with({{write_raster("in.tif", {cells}, options)}}, {step}));
  }

  const Cells ground = terrain({70, 45}, 0.03);
  const Cells bytes =
      surface({70, 45}, [](double x, double y) { return std::fmod(7 * x + 11 * y, 256); });
  const Step shift =
      found("__global const uchar* restrict in, __global uchar* out, const int cols, uint rows",
            "if (x + 1 < cols && y < rows) out[y * cols + x] = in[y * cols + x + 1];", {1, 0});
};

TEST_F(FoundKernels, BuffersOfFloatsAreIndexedByTheWidthInEitherStorage) {
  Job job = job_with(
      {{write_raster("in.tif", {ground})}},
      {found("global float const* in, global float* out, int w, int h, float gain",
             "if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1 || in[y * w + x] > 1e9f) return;"
             "out[y * w + x] = gain * in[(y + 1) * w + x - 1];",
             {1, 1}, {{"gain", 2}})});
  for (const Storage storage : {Storage::buffer, Storage::image}) {
    job.resources.storage = storage;
    EXPECT_TRUE(agree(run_in_several_tilings(job),
                      {ground.size, [&](auto x, auto y) { return 2 * ground.at(x - 1, y + 1); }}));
  }
}

TEST_F(FoundKernels, TheRowMayBeTheFirstDimension) {
  const Step step = found("global const float* in, global float* out, int rows, int cols",
                          "if (x < rows && y < cols && y < get_global_size(1)) out[x * cols + y] = "
                          "in[cols * x + y + 1];",
                          {1, 0});
  EXPECT_TRUE(agree(apply(step, ground),
                    {ground.size, [&](auto x, auto y) { return ground.at(x + 1, y); }}));
}

TEST_F(FoundKernels, ASizeOfAnotherNameIsToBeRenamed) {
  EXPECT_FAILS(kernel, "name the buffers' sides 'width' and 'height'",
               found("global const float* in, global float* out, int imageWidth", ""));
  const Step linear{.kernel = Kernel::from_source(
                        "kernel void f(global float* in, global float* out, uint count) {}"),
                    .halo = Halo{}};
  EXPECT_FAILS(usage, "rename it 'width', 'height' or 'n'", apply(linear, ground));
}

TEST_F(FoundKernels, ACellThatIsNotWrittenIsMissing) {
  const Step odd = found("global float* in, global float* out, int width",
                         "if ((int)in[y * width + x] % 2) out[y * width + x] = 1;");
  EXPECT_TRUE(agree(apply(odd, bytes), {bytes.size, [&](auto x, auto y) {
                                          return std::fmod(bytes.at(x, y), 2) == 1 ? 1 : missing;
                                        }}));
}

TEST_F(FoundKernels, IntegersWithoutNodataKeepEveryValueAndLoseOnlyTheBorder) {
  EXPECT_TRUE(
      agree(apply(shift, bytes, {.type = "Byte"}),
            {bytes.size, [&](auto x, auto y) { return x == 0 ? missing : bytes.at(x + 1, y); }}));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Type=Byte"));
  Step clamped = shift;
  clamped.edge = Edge::clamp;
  EXPECT_TRUE(agree(apply(clamped, bytes, {.type = "Byte"}),
                    {bytes.size, [&](auto x, auto y) { return bytes.at(x + 1, y, Edge::clamp); }}));
  EXPECT_EQ(report.warnings, Names{});
}

TEST_F(FoundKernels, IntegersCarryTheNodataValueInAndOut) {
  const Cells holed(bytes.size,
                    [&](auto x, auto y) { return bytes.at(x, y) == 7 ? missing : bytes.at(x, y); });
  const RasterOptions options{.type = "Byte", .nodata = 7};
  EXPECT_TRUE(agree(apply(shift, holed, options),
                    {bytes.size, [&](auto x, auto y) { return holed.at(x + 1, y); }}));
  ASSERT_EQ(report.warnings.size(), 1);
  EXPECT_TRUE(contains(report.warnings[0], "in 'in' of f.cl, a missing cell is 7"));
  EXPECT_TRUE(agree(apply(found("global short* in, global float* out, int width",
                                "out[y * width + x] = in[y * width + x];"),
                          holed, options),
                    bytes));
}

TEST_F(FoundKernels, IntegersThatCannotHoldTheInputAreRefused) {
  EXPECT_FAILS(usage,
               "'in' of f.cl is a buffer of uchar, which cannot hold its input's int16 values",
               apply(shift, bytes, {.type = "Int16"}));
  EXPECT_FAILS(usage, "its input's float32 values", apply(shift, bytes));
  EXPECT_FAILS(usage, "its input's scaled", apply(shift, bytes, {.type = "Byte", .scale = 0.1}));
  EXPECT_FAILS(usage, "no value for its input's missing cells",
               apply(shift, bytes, {.type = "Byte", .mask = true}));
}

TEST_F(FoundKernels, WideIntegersKeepTheirDigits) {
  const Step square =
      found("global const ushort* in, global uint* out, int width",
            "const uint v = in[y * width + x] + 60000; out[y * width + x] = v * v;");
  EXPECT_TRUE(
      agree(apply(square, bytes, {.type = "UInt16"}),
            {bytes.size, [&](auto x, auto y) { return std::pow(bytes.at(x, y) + 60'000, 2); }}));
}

TEST_F(FoundKernels, AKernelOfOneDimensionSeesEveryCellOnce) {
  const auto linear = [](const std::string& sizes, const std::string& body, Halo halo) {
    return Step{Kernel::from_source("kernel void f(global float in[], global float* out, " + sizes +
                                    ") {" + body + "}"),
                {},
                {},
                {},
                halo};
  };
  const Step strided = linear("int n",
                              "for (int i = get_group_id(0) * get_local_size(0) + get_local_id(0); "
                              "i < n; i += get_global_size(0)) out[i] = in[i];",
                              {});
  EXPECT_TRUE(agree(apply(strided, ground), ground));
  const Step above = linear(
      "int W, int H",
      "const int i = get_global_id(0); if (i / W > 0 && i / W < H) out[i] = in[i - W];", {0, 1});
  EXPECT_TRUE(agree(apply(above, ground),
                    {ground.size, [&](auto x, auto y) { return ground.at(x, y - 1); }}));
  EXPECT_FAILS(usage, "has one dimension and no 'width'",
               apply(linear("int n", "", {1, 1}), ground));
}

TEST_F(FoundKernels, AnEntryHasItsOwnDimensions) {
  write_raster("in.tif", {ground});
  write_text("two.cl",
             "kernel void square(global float* in, global float* out, int w) { "
             "out[get_global_id(1) * w] = 0; }"
             "kernel void line(global float* in, global float* out, int n) { out[get_global_id(0)] "
             "= in[get_global_id(0)]; }");
  ASSERT_EQ(shell("rasterproc --kernel two.cl --entry line --halo 0 in.tif out.tif"), 0) << err;
  EXPECT_TRUE(agree(read_raster("out.tif"), ground));
}

TEST_F(FoundKernels, ASamplerAMatrixAndLocalMemoryAreBound) {
  const std::string body =
      "const int l = get_local_id(1) * get_local_size(0) + get_local_id(0);"
      "if (l < 3) shared[l] = (float2)(taps[l], 0); barrier(CLK_LOCAL_MEM_FENCE);"
      "float sum = 0; for (int i = 0; i < 3; ++i) sum += shared[i].x * read_imagef(in, s, at + "
      "(int2)(i - 1, 0)).x;"
      "write_imagef(out, at, (float4)(sum));";
  Step step = found(
      "read_only image2d_t in, write_only image2d_t out, sampler_t s, constant char* taps, local "
      "float2* shared",
      body, {1, 0}, {{"taps", "1 -2 3"}, {"shared", 3}});
  EXPECT_TRUE(agree(apply(step, ground), convolved(ground, {{3, 1}, {1, -2, 3}})));
  Names meanings;
  for (const Binding& binding : report.plan.bindings)
    meanings.push_back(binding.argument + ": " + binding.meaning);
  EXPECT_EQ(meanings,
            (Names{"in: input 1, an image of 1 band", "out: output 1, an image of 1 band",
                   "s: a sampler: nearest, clamped, in cells", "taps: the matrix, 3 x 1 of char",
                   "shared: 3 elements of local memory, 24 B"}));

  step.parameters["shared"] = 100'000'000;
  EXPECT_FAILS(budget, "of local memory", apply(step, ground));
  step.parameters = {{"taps", "1 0.5 1"}, {"shared", 3}};
  EXPECT_FAILS(usage, "taps: 0.5 does not fit the kernel's char", apply(step, ground));
}

TEST_F(FoundKernels, ChannelsAreBandsInAndOut) {
  const Cells half(bytes.size, [&](auto x, auto y) { return bytes.at(x, y) / 2; });
  write_raster("in.tif", {ground, bytes, half, ground, bytes});
  Step step = found("read_only image2d_t in, write_only image2d_t out",
                    "write_imagef(out, at, read_imagef(in, at + (int2)(1, 0)).wzyx);", {1, 0});
  step.edge = Edge::clamp;
  const auto shifted = [](const Cells& cells) {
    return Cells(cells.size, [&](auto x, auto y) { return cells.at(x + 1, y, Edge::clamp); });
  };

  step.channels = 3;
  EXPECT_TRUE(agree(run_in_several_tilings(job_with({{"in.tif"}}, {step})),
                    surface(bytes.size, [](double, double) { return 1; })));
  EXPECT_TRUE(agree(read_raster("out.tif", 2), shifted(half)));
  EXPECT_FALSE(contains(gdalinfo("out.tif"), "Band 4"));

  step.channels = 4;
  EXPECT_TRUE(agree(run(job_with({{"in.tif", 2}},
                                 {
                                     step,
                                     {Kernel::from_expression("B")},
                                 })),
                    shifted(ground)));
  EXPECT_TRUE(
      agree(run(job_with({{"in.tif", 3}, {"in.tif", 1}, {"in.tif", 1}, {"in.tif", 2}}, {step})),
            shifted(bytes)));
  EXPECT_TRUE(agree(read_raster("out.tif", 4), shifted(half)));
  EXPECT_FAILS(usage, "there is no band 6", run(job_with({{"in.tif", 3}}, {step})));
}

TEST_F(FoundKernels, ChannelsKeepTheirColours) {
  write_raster("in.tif", {bytes, bytes, bytes}, {.type = "Byte"});
  Step step = found("read_only image2d_t in, write_only image2d_t out",
                    "write_imagef(out, at, read_imagef(in, at));");
  step.channels = 3;
  run(job_with({{"in.tif", 3}, {"in.tif", 2}, {"in.tif", 1}}, {step}));
  const std::string info = gdalinfo("out.tif");
  EXPECT_LT(info.find("ColorInterp=Blue"), info.find("Band 2"));
  EXPECT_TRUE(contains(info, "ColorInterp=Red"));
}

TEST_F(FoundKernels, AnImageKernelThatSeesOneOfSeveralBandsWarns) {
  write_raster("in.tif", {bytes, bytes, bytes});
  write_text("f.cl",
             "kernel void f(read_only image2d_t in, write_only image2d_t out) {"
             "const int2 at = (int2)(get_global_id(0), get_global_id(1)); write_imagef(out, at, "
             "read_imagef(in, at)); }");
  const std::string command =
      "rasterproc --quiet --overwrite in.tif out.tif --kernel f.cl --halo 0";
  EXPECT_EQ(shell(command), 0);
  EXPECT_TRUE(contains(
      err,
      "in.tif has 3 bands, and f.cl sees only the first, as .x; for colours give --channels 3"));
  EXPECT_EQ(shell(command + " --band 1 && " + command + " --channels 3"), 0);
  EXPECT_EQ(err, "");
}

TEST_F(FoundKernels, AValueThatTheUserGivesWinsOverTheTilesSizeAndOverAnOptionsFlag) {
  write_raster("in.tif", {bytes});
  write_text("f.cl",
             "kernel void f(read_only image2d_t in, write_only image2d_t out, int w, int h, int "
             "channels) {"
             "write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)(w * channels "
             "+ (h >= 45))); }");
  EXPECT_EQ(shell("rasterproc --kernel f.cl --halo 0 --w 10 --channels 7 in.tif out.tif"), 0)
      << err;
  EXPECT_EQ(read_raster("out.tif").at(0, 0), 71);
  const Step on_buffers = found("global const float* in, global float* out, int w, int h",
                                "out[y * w + x] = h;", {}, {{"h", 3}});
  EXPECT_EQ(run(job_with({{"in.tif"}}, {on_buffers})).at(5, 5), 3);
}

TEST_F(FoundKernels, TheRowMayComeFirstInAKernelThatNeverAsksForTheLaunchsSize) {
  const Kernel kernel = Kernel::from_source(
      "kernel void f(global const float* in, global float* out, int w) {"
      "const int row = get_global_id(0), column = get_global_id(1);"
      "out[row * w + column] = in[row * w + column]; }");
  Job job = job_for(kernel, bytes);
  step_of(job).halo = Halo{};
  EXPECT_TRUE(same_bits(run_in_several_tilings(job), bytes));
}

TEST_F(FoundKernels, CheckFindsAResultThatDependsOnTheTiling) {
  const Cells wide = terrain({300, 45});  // tiles within one work-group are all padded alike
  Job job = job_with({{write_raster("in.tif", {wide})}}, {});
  job.check = true;
  for (const char* value : {"in[y * w + x] + x", "in[y * w + x] * w", "in[y * w + x + 2]"}) {
    job.chains[0].steps = {found("global const float* in, global float* out, int w",
                                 std::string("out[y * w + x] = ") + value + ";", {1, 1})};
    EXPECT_FAILS(kernel, "the result of f.cl depends on the tiling", run(job)) << value;
  }
  job.chains[0].steps = {
      found("global const float* in, global float* out, int w", "out[y * w + x] = in[y * w + x];")};
  EXPECT_TRUE(agree(run(job), wide));
}

TEST_F(FoundKernels, ACrashNamesTheKernel) {
  write_raster("in.tif", {bytes});
  write_text("wild.cl",
             "kernel void f(global const float* in, global float* out) { out[get_global_id(0) + "
             "(1L << 44)] = 1; }");
  EXPECT_NE(shell("rasterproc --device cpu --kernel wild.cl --halo 0 in.tif out.tif"), 0);
  EXPECT_TRUE(contains(err,
                       "crashed, most likely because wild.cl reads or writes past its halo or past "
                       "an array; run it with --check"));
}

}  // namespace
}  // namespace rasterproc::test
