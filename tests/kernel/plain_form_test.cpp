#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class PlainForm : public JobTest {
 protected:
  Job job_of(const std::string& code, std::optional<Halo> halo, const std::string& header = "") {
    const std::string common = R"(
        constant sampler_t nearest = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
        #define X ((int)get_global_id(0))
        #define Y ((int)get_global_id(1))
        #define READ(image, i, j) read_imagef(image, nearest, (int2)(i, j)).x
        #define WRITE(image, value) write_imagef(image, (int2)(X, Y), (float4)(value))
    )";
    Job job = job_for(Kernel::from_source(header + common + code, "k.cl"), ground);
    step_of(job).halo = halo;
    job.resources.tile = {33, 20};
    return job;
  }

  /// The input, read at an offset and multiplied by `times`.
  [[nodiscard]] Cells shifted(std::int64_t dx, std::int64_t dy, double times = 1) const {
    return {ground.size, [&](auto x, auto y) { return times * ground.at(x + dx, y + dy); }};
  }

  const Cells ground = terrain({90, 70}, 0.02);
};

TEST(PlainFile, RefusesAnEntryThatUsesIntegerImages) {
  const std::string source = R"(
      kernel void bytes(image2d_t in, write_only image2d_t out) __attribute__((vec_type_hint(int))) {
        write_imageui(out, (int2)0, (uint4)7); }
      kernel void floats(image2d_t in, write_only image2d_t out) {
        write_imagef(out, (int2)0, (float4)7); })";
  EXPECT_FAILS(kernel, "k.cl:3: 'write_imageui' is for images of integers",
               Kernel::from_source(source, "k.cl", "bytes"));
  EXPECT_EQ(Kernel::from_source(source, "k.cl", "floats").info().inputs.size(), 1U);
}

TEST_F(PlainForm, BindsScalarsByName) {
  Job job = job_of(
      R"(kernel void k(float gain, image2d_t in, uchar dx, write_only image2d_t out, long dy) {
      WRITE(out, gain * READ(in, X + dx, Y + dy)); })",
      Halo{2, 3});
  step_of(job).parameters = {{"dy", -3}, {"gain", 0.5}, {"dx", 2}};
  EXPECT_TRUE(agree(run(job), shifted(2, -3, 0.5)));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Type=Float32"));
  step_of(job).parameters["dx"] = 256;
  EXPECT_FAILS(usage, "dx: 256 does not fit the kernel's uint8", run(job));
}

TEST_F(PlainForm, AKernelsOwnBoundsChecksCauseNoSeams) {
  EXPECT_TRUE(agree(run(job_of(R"(
      kernel void k(image2d_t in, write_only image2d_t out, int width, uint height) {
        if (width != get_image_width(in) || height != get_image_height(out)) WRITE(out, -1);
        else if (width != get_global_size(0) || get_global_offset(0) != 0) WRITE(out, -2);
        else if (get_group_id(1) >= get_num_groups(1)) WRITE(out, -3);
        else WRITE(out, READ(in, min(X + 4, width - 1), min(Y + 4, (int)get_global_size(1) - 1)));
      })",
                               Halo{4, 4})),
                    shifted(4, 4)));
}

TEST_F(PlainForm, CanStageThroughLocalMemory) {
  Job job = job_of(R"(
      __attribute__((reqd_work_group_size(12, 5, 1)))
      kernel void k(image2d_t in, write_only image2d_t out) {
        local float patch[7][14];
        const int left = get_group_id(0) * 12 - 1, top = get_group_id(1) * 5 - 1;
        for (int i = get_local_id(1) * 12 + get_local_id(0); i < 7 * 14; i += 60)
          patch[i / 14][i % 14] = READ(in, left + i % 14, top + i / 14);
        barrier(CLK_LOCAL_MEM_FENCE);
        WRITE(out, patch[get_local_id(1)][get_local_id(0) + 2]);
      })",
                   Halo{1, 1});
  EXPECT_TRUE(agree(run(job), shifted(1, -1)));
  job.check = true;
  EXPECT_TRUE(agree(run(job), shifted(1, -1)));
  EXPECT_EQ(report.plan.occupancy.work_group, (Size{12, 5}));
  step_of(job).halo = {0, 1};
  EXPECT_FAILS(kernel, "it needs at least 1, 1", run(job));
}

TEST_F(PlainForm, AHeaderGivesDefaultsConstantsAndSeveralOutputs) {
  Job job = job_of(
      R"(
      kernel void k(image2d_t in, write_only image2d_t a, write_only image2d_t b, write_only image2d_t c, float gain) {
        WRITE(a, READ(in, X, Y));
        WRITE(b, gain * READ(in, X + reach, Y));
        WRITE(c, READ(in, X, Y - HALO_Y));
      })",
      std::nullopt,
      "//! rasterproc 1\n//! param reach int = 2\n//! param gain float = 4\n//! halo reach\n");
  step_of(job).outputs = {"b"};
  EXPECT_TRUE(agree(run(job), shifted(2, 0, 4)));
  step_of(job).outputs = {"c", "a"};
  EXPECT_TRUE(agree(run(job), shifted(0, -2)));
  EXPECT_TRUE(agree(read_raster("out.tif", 2), ground));
}

TEST_F(PlainForm, RunsWithALargePrivateArray) {
  EXPECT_TRUE(agree(run(job_of(R"(
      kernel void k(image2d_t in, write_only image2d_t out) {
        float table[16384];
        for (int i = 0; i < 16384; i += 61) table[i] = READ(in, X, Y);
        WRITE(out, table[X % 200 * 61]);
      })",
                               Halo{})),
                    ground));
}

TEST_F(PlainForm, ExplainsWhatItCannotRun) {
  const std::string images = "kernel void k(image2d_t in, write_only image2d_t out";
  EXPECT_FAILS(
      kernel, "is 2 deep",
      run(job_of("__attribute__((reqd_work_group_size(4, 4, 2))) " + images + ") {}", Halo{})));
  EXPECT_FAILS(kernel, "the compiler finds 2 arguments in 'k', and rasterproc 3",
               run(job_of(images + "\n#if WIDE > 1\n, int width\n#endif\n) {}", Halo{})));
  EXPECT_FAILS(kernel, "k.cl:7:", run(job_of(images + ") { oops; }", Halo{})));
}

TEST_F(PlainForm, UsesTheHintedWorkGroupOr16By16) {
  const std::string code = R"( void k(image2d_t in, write_only image2d_t out) {
      local float patch[16][16];
      patch[get_local_id(1)][get_local_id(0)] = READ(in, X, Y);
      WRITE(out, patch[get_local_id(1)][get_local_id(0)]); })";
  EXPECT_TRUE(agree(
      run(job_of("kernel __attribute__((work_group_size_hint(8, 4, 1)))" + code, Halo{})), ground));
  EXPECT_EQ(report.plan.occupancy.work_group, (Size{8, 4}));
  EXPECT_TRUE(report.warnings.empty());
  EXPECT_TRUE(agree(run(job_of("kernel" + code, Halo{})), ground));
  EXPECT_TRUE(
      contains(report.warnings.at(0), "uses local memory, and runs in work-groups of 16 x 16"));
}

TEST_F(PlainForm, LeavesACellMissingByNotWritingIt) {
  EXPECT_TRUE(
      agree(run(job_of(R"(kernel void k(image2d_t in, write_only image2d_t out) {
      if (READ(in, X, Y) > 800) WRITE(out, 1); })",
                       Halo{})),
            {ground.size, [this](auto x, auto y) { return ground.at(x, y) > 800 ? 1 : missing; }}));
}

TEST_F(PlainForm, CheckModeCatchesReadsPastTheHaloInAHelper) {
  Job job = job_of(R"(
      float far(image2d_t image, int dx);
      kernel void k(image2d_t in, write_only image2d_t out) { WRITE(out, fmin(far(in, -3), INFINITY)); }
      float far(image2d_t image, int dx) { return read_imagef(image, nearest, (float2)(X + dx + 0.5f, Y + 0.5f)).x; }
      )",
                   Halo{2, 0});
  job.check = true;
  EXPECT_FAILS(kernel, "reads past its halo of 2, 0: it needs at least 3, 0", run(job));
  step_of(job).halo = {3, 0};
  EXPECT_TRUE(agree(run(job), shifted(-3, 0)));
}

TEST_F(PlainForm, CheckModeFollowsAliasesAndInterpolationOrRefuses) {
  const auto check = [this](const std::string& before, const std::string& value) {
    Job job =
        job_of(before + "\nkernel void k(image2d_t in, write_only image2d_t out) { WRITE(out, " +
                   value + ".x); }",
               Halo{1, 1});
    job.check = true;
    return run(job);
  };
  EXPECT_FAILS(kernel, "needs at least 2, 1",
               check("#define GET read_imagef", "GET(in, (int2)(X + 2, Y))"));
  const std::string linear =
      "constant sampler_t s = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;";
  EXPECT_FAILS(kernel, "needs at least 2, 1",
               check(linear, "read_imagef(in, s, (float2)(X + 1.9f, Y + 0.5f))"));
  EXPECT_NO_THROW(check(linear, "read_imagef(in, s, (float2)(X + 1.4f, Y - 0.5f))"));
  EXPECT_FAILS(usage, "normalized coordinates",
               check("constant sampler_t s = CLK_NORMALIZED_COORDS_TRUE;", "(float2)(0)"));
  EXPECT_FAILS(usage, "through its macros",
               check("#define APPLY(f) f(in)\nfloat2 own(image2d_t i) { return READ(i, X, Y); }",
                     "APPLY(own)"));
  EXPECT_FAILS(kernel, "undeclared identifier 'oops'", check("", "oops"));
}

}  // namespace
}  // namespace rasterproc::test
