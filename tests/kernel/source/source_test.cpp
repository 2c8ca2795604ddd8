// What is read off a kernel's code without a compiler.

#include "kernel/private_arrays.hpp"
#include "support/binding.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

Kernel kernel_taking(const std::string& arguments, const std::string& before = "") {
  return Kernel::from_source(
      before + "kernel void k(image2d_t in, write_only image2d_t out" + arguments + ") {}", "k.cl");
}

TEST(KernelSignature, GivesInputsOutputsAndParameters) {
  const KernelInfo info = Kernel::from_source(R"(//! A comment in Doxygen's style.
    #define IMAGE __read_only image2d_t
    #define KERNEL __kernel
    typedef float scalar;
    #if 0
    kernel void old(global float* p) {}
    #endif
    // kernel void commented(global float* p) {}
    KERNEL void k(IMAGE, IMAGE, write_only image2d_t, scalar, unsigned, int);
    KERNEL __attribute__((reqd_work_group_size(8, 8, 1)))
    void k(IMAGE red, IMAGE /* near */ infrared, __write_only image2d_t index,
           const scalar gain, unsigned short steps, const unsigned int width) {})")
                              .info();
  ASSERT_EQ(info.inputs.size(), 2U);
  EXPECT_EQ(info.inputs[1].name, "infrared");
  EXPECT_EQ(info.outputs.at(0).name, "index");
  ASSERT_EQ(info.parameters.size(), 2U);
  EXPECT_EQ(info.parameters[0].type, ParameterType::real);
  EXPECT_EQ(info.parameters[1].type, ParameterType::integer);
}

TEST(KernelSignature, RefusesOtherArgumentsByName) {
  EXPECT_FAILS(kernel, "k.cl:2: argument 'table'", kernel_taking(",\n global const entry* table"));
  EXPECT_FAILS(kernel, "argument 'v' is of type float2", kernel_taking(", float2 v"));
  EXPECT_FAILS(kernel, "argument 'both' is of type read_write image2d_t",
               kernel_taking(", read_write image2d_t both"));
  EXPECT_FAILS(kernel, "an argument lacks its type or its name", kernel_taking(", float"));
  EXPECT_FAILS(kernel, "'k' takes no write_only image",
               Kernel::from_source("kernel void k(image2d_t a) {}"));
}

TEST(KernelSignature, RefusesArgumentsThatContradictTheHeader) {
  const std::string header = "//! rasterproc 1\n//! halo 0\n";
  EXPECT_FAILS(kernel, "k.cl:5: 'k' takes 1 input, but the header declares 2 inputs",
               kernel_taking("", header + "//! input a\n//! input b\n"));
  EXPECT_FAILS(kernel, "'width' receives the tile's size",
               kernel_taking(", int width", header + "//! param width int\n"));
}

TEST(KernelSignature, FollowsPreprocessorBranchesThatTheSourceDecides) {
  const auto type_with = [](const std::string& test) {
    const std::string start = "kernel void k(image2d_t a, write_only image2d_t b, ";
    return Kernel::from_source("#define SET\n" + test + "\n" + start + "int gain) {}\n#else\n" +
                               start + "float gain) {}\n#endif")
        .info()
        .parameters.at(0)
        .type;
  };
  EXPECT_EQ(type_with("#ifdef UNSET"), ParameterType::real);
  EXPECT_EQ(type_with("#ifdef SET"), ParameterType::integer);
  EXPECT_EQ(type_with("#if !defined(SET)"), ParameterType::real);
  EXPECT_EQ(type_with("#if 0\n#elif defined SET"), ParameterType::integer);
  EXPECT_FAILS(kernel, "depend on an #if that only the compiler can decide",
               type_with("#ifdef cl_khr_fp64"));
}

TEST(KernelSignature, EntryChoosesAmongSeveralKernelFunctions) {
  const std::string two =
      "kernel void blur(image2d_t a, write_only image2d_t b) {}\n"
      "kernel void edges(image2d_t c, write_only image2d_t d) {}";
  EXPECT_EQ(Kernel::from_source(two, "k.cl", "edges").info().inputs.at(0).name, "c");
  EXPECT_FAILS(usage, "several kernel functions (blur, edges); choose one with `entry`",
               Kernel::from_source(two));
  EXPECT_FAILS(usage, "no kernel function 'edge'; did you mean 'edges'?",
               Kernel::from_source(two, "k.cl", "edge"));
  EXPECT_FAILS(usage, "`entry` is for plain kernels", Kernel::find("slope", "main"));
}

TEST(KernelSignature, AKernelWithoutAHeaderNeedsTheHaloOption) {
  EXPECT_FAILS(usage, "k.cl has no header, so give `--halo N`", bind_step({kernel_taking("")}));
  EXPECT_FAILS(usage, "`--halo` must be from 0",
               bind_step({.kernel = kernel_taking(""), .halo = Halo{-1, 0}}));
}

std::optional<std::uint64_t> array_bytes(const std::string& before, const std::string& body) {
  const Step step{pixel_kernel("//! param r int = 2\n//! halo 3\n" + before, body)};
  return private_array_bytes(bind_step(step), Precision::float64);
}

TEST(PrivateArrays, SizesArraysFromTheSource) {
  EXPECT_EQ(array_bytes("constant float w[3] = {1, 2, 1};", "local int p[9]; return w[0] * w[r];"),
            0U);
  EXPECT_EQ(array_bytes("", "float t[100]; if (r) t[1] = 2; else t[2] = 1; return t[3];"), 400U);
  EXPECT_EQ(array_bytes("", "real u[2 * r + 1][HALO_X], v = 1, w[5];"), 8U * 20);
  EXPECT_EQ(array_bytes("#define N (2 * M)\nenum { M = 4 };", "const int n = N + 2; uchar3 c[n];"),
            40U);
  EXPECT_EQ(array_bytes("typedef unsigned short level;", "for (;;) { level h[256]; }"), 512U);
}

TEST(PrivateArrays, CountsArraysPerCallAndInMixedDeclarations) {
  EXPECT_EQ(
      array_bytes("int f(int i) { char t[10]; return t[i]; }\nint g() { return f(1) + f(2); }",
                  "return g() * g() + f(3);"),
      50U);
  EXPECT_EQ(array_bytes("", "float *q = 0, t[10];"), 40U);
  EXPECT_EQ(array_bytes("", "float __attribute__((aligned(64))) t[10] = {0};"), 40U);
  EXPECT_EQ(array_bytes("", "float (t)[10];"), std::nullopt);
}

TEST(PrivateArrays, GivesNoSizeForMacrosStructsOrPointers) {
  EXPECT_EQ(array_bytes("#define SQUARE(x) ((x) * (x))", "float t[SQUARE(r)];"), std::nullopt);
  EXPECT_EQ(array_bytes("#define TABLE(name) float name[999]", "TABLE(t); TABLE(u);"),
            std::nullopt);
  EXPECT_EQ(array_bytes("typedef struct { float t[99]; } big;", "big x, y;"), std::nullopt);
  EXPECT_EQ(array_bytes("typedef float row[99];", "row x, y;"), std::nullopt);
  EXPECT_EQ(array_bytes("struct pair { int x, y; };", "struct pair p[9];"), std::nullopt);
  EXPECT_EQ(array_bytes("", "float* p[9999];"), std::nullopt);
}

class KernelFiles : public InFolder {};

TEST_F(KernelFiles, AFileOverridesABuiltInOnlyIfNamedLikeAPath) {
  EXPECT_EQ(Kernel::find("slope.cl").info().name, "slope");
  const std::string own = "kernel void k(image2d_t mine, write_only image2d_t b) {}";
  write_text("slope.cl", own);
  write_text("slope", own);
  EXPECT_EQ(Kernel::find("slope.cl").info().inputs.at(0).name, "mine");
  EXPECT_EQ(Kernel::find("./slope").info().inputs.at(0).name, "mine");
  EXPECT_EQ(Kernel::find("slope").info().inputs.at(0).name, "dem");
}

TEST_F(KernelFiles, ExplainsWhyAKernelIsNotFound) {
  write_text("mine.cl", "");
  std::filesystem::create_directory("folder.cl");
  EXPECT_FAILS(usage, "no built-in kernel 'sloep'; did you mean 'slope'?", Kernel::find("sloep"));
  EXPECT_FAILS(usage, "no file or built-in kernel 'blur.cl'", Kernel::find("blur.cl"));
  EXPECT_FAILS(usage, "there is no kernel file a/slope.cl", Kernel::find("a/slope.cl"));
  EXPECT_FAILS(usage, "for the file, write mine.cl", Kernel::find("mine"));
  EXPECT_FAILS(kernel, "cannot read folder.cl: Is a directory", Kernel::find("folder.cl"));
}

TEST_F(KernelFiles, IncludesAreFoundBesideTheFileAndCannotLoop) {
  std::filesystem::create_directory("lib");
  write_text("lib/k.cl", "#include \"once.h\"\n#include \"once.h\"\n");
  write_text("lib/once.h", "#pragma once\n\nkernel void k(float2 p) {}");
  EXPECT_FAILS(kernel, "lib/once.h:3: argument 'p'", Kernel::find("lib/k.cl"));
  write_text("a.h", "#ifndef A\n#define A\n#include \"b.h\"\ntypedef image2d_t picture;\n#endif");
  write_text("b.h", "#include \"a.h\"");
  write_text("k.cl", "#include \"b.h\"\nkernel void k(picture in, write_only picture out) {}");
  EXPECT_EQ(Kernel::find("k.cl").info().inputs.size(), 1U);
  for (int i = 0; i < 20; ++i)
    write_text(std::to_string(i) + ".cl", "#include \"" + std::to_string(i + 1) + ".cl\"");
  EXPECT_FAILS(kernel, "16.cl:1: includes are nested more than 16 deep", Kernel::find("0.cl"));
}

TEST(CompilerLog, NamesTheUsersLineEvenIfTheCompilerIgnoresLineDirectives) {
  const SourceText source("one\ntwo\nthree\n", "mine.cl", {});
  const std::string program = "prelude\nprelude\n" + source.text();
  EXPECT_EQ(
      source.translate_log("<kernel>:5:7: error\n<kernel>:2:1: note\nrp_file_0.cl:3:1", program),
      "mine.cl:2:7: error\n<kernel>:2:1: note\nmine.cl:3:1");
}

}  // namespace
}  // namespace rasterproc::test
