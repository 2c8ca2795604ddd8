// What a kernel file can have besides one function: passes, tables, numbers and includes.

#include <cmath>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

Kernel file_with(const std::string& header, const std::string& code) {
  return Kernel::from_source(
      "//! rasterproc 1\n//! input a\n//! output out real\n" + header + "\n" + code, "k.cl");
}

class Passes : public JobTest {
 protected:
  const Cells ground = terrain({41, 30}, 0.05);
};

TEST_F(Passes, PassesShareTheHaloAndPassOnScalarOrVectorLayers) {
  const Kernel kernel = file_with(R"(
      //! param twice bool
      //! pass across layers 2 halo 3, 0
      //! pass again halo 0, 1 if twice
      //! halo 3, 2
      //! edge clamp)",
                                  R"(
      reals make_across(PIXELS) { set_layer(1, a(-3, 0)); return a(3, 0); }
      real make_again(PIXEL) { return across(0, 1) + position.y; }
      reals pixel(PIXELS) { return (twice ? again(0, -1) : across(0, 2)) - layer(across, 1, 0, -2); })");
  const auto at = [this](auto x, auto y) { return ground.at(x, y, Edge::clamp); };
  for (const bool twice : {false, true}) {
    const Cells wanted{ground.size, [&](auto x, auto y) {
                         const double first =
                             twice ? at(x + 3, y) + static_cast<double>(y - 1) : at(x + 3, y + 2);
                         return first - at(x - 3, y - 2) + 0 * at(x, y);
                       }};
    Job job = job_for(kernel, ground);
    step_of(job).parameters = {{"twice", twice}};
    job.resources.storage = twice ? Storage::buffer : Storage::image;
    EXPECT_TRUE(agree(run_in_several_tilings(job), wanted));
    job.check = true;
    EXPECT_TRUE(agree(run(job), wanted));
  }
}

TEST_F(Passes, ChecksEachPassAgainstItsShareOfTheHalo) {
  Job job = job_for(file_with("//! pass first halo 2\n//! halo 3",
                              "real make_first(PIXEL) { return a(2, 0); }\nreal pixel(PIXEL) { "
                              "return first(0, 2) + a(3, 3); }"),
                    ground);
  job.chains[0].steps.insert(job.chains[0].steps.begin(), {Kernel::from_expression("A(1, 1)")});
  job.check = true;
  EXPECT_FAILS(kernel,
               "k.cl reads past its halo of 3, 3: it needs at least 3, 4; raise the header's "
               "'halo', and if it is a pass",
               run(job));
}

TEST_F(Passes, RefusesSetOutputInAPass) {
  EXPECT_FAILS(kernel, "'set_output' is for pixel()",
               file_with("//! output other real\n//! pass p halo 0\n//! halo 0",
                         "real make_p(PIXEL) { set_output(other, 1); return 0; }\n"
                         "real pixel(PIXEL) { return p(0, 0); }"));
}

TEST_F(Passes, APassThatHasNotRunReadsAsMissing) {
  const Kernel kernel = file_with(
      "//! pass first halo 0\n//! pass second halo 0\n//! pass never halo 9 if 0\n//! halo 0", R"(
      real make_first(PIXEL) { return second(0, 0); }
      real make_second(PIXEL) { return 1; }
      real make_never(PIXEL) { return 1; }
      real pixel(PIXEL) { return isnan(first(0, 0)) + isnan(never(0, 0)) + isnan(layer(second, 1, 0, 0)) + second(0, 0); })");
  EXPECT_EQ(run(job_for(kernel, ground)).at(0, 0), 4);
}

TEST_F(Passes, TablesAndLetConstantsReachTheKernel) {
  Job job = job_for(file_with(R"(
      //! param angle float = 30
      //! let sine float = sin(angle * pi / 180)
      //! let count int = 7 / 2
      //! table steps real2 [count + 1]
      //! halo 0)",
                              R"(
      void setup(SETUP) { for (int i = 0; i < count; ++i) steps[i] = (real2)(i * sine, cell_size.y); }
      real pixel(PIXEL) { return steps[position.x % count].x + steps[0].y + steps[count].x; })"),
                    surface({40, 5}, [](double, double) { return 0; }),
                    {.transform = {{0, 1, 0, 0, 0, -8}}});
  EXPECT_TRUE(agree(run_in_several_tilings(job),
                    surface({40, 5}, [](double x, double) { return std::fmod(x, 3) / 2 + 8; })));
}

TEST_F(Passes, IncludedHeadersCanDeclarePassesAndParameters) {
  write_text("east.h",
             "//! rasterproc 1\n//! param by int = 2\n//! pass east halo by, 0\nreal "
             "make_east(PIXEL) { return dem(by, 0); }");
  write_text("k.cl",
             "//! rasterproc 1\n//! input dem\n//! output o real\n//! halo by, 0\n#include "
             "\"east.h\"\n#include \"reals.h\"\n"
             "reals pixel(PIXELS) { return or_zero(east(0, 0)); }");
  EXPECT_EQ(run(job_for(Kernel::find("k.cl"), surface({9, 1}, [](double x, double) { return x; })))
                .values,
            (std::vector<double>{2, 3, 4, 5, 6, 7, 8, 0, 0}));
}

TEST_F(Passes, IncludedPassesRunFirst) {
  write_text("inner.h",
             "//! rasterproc 1\n//! pass one halo 0\nreal make_one(PIXEL) { return 1; }");
  write_text("outer.h",
             "//! rasterproc 1\n//! pass two halo 0\n#include \"inner.h\"\nreal make_two(PIXEL) { "
             "return one(0, 0) + 1; }");
  write_text("k.cl", R"(//! rasterproc 1
      //! input a
      //! output o real
      //! param wanted bool
      //! pass three halo 0
      //! halo 0
      #if wanted
      #include "reals.h"
      #endif
      #include "outer.h"
      #include "reals.h"
      #include "reals.h"
      reals make_three(PIXELS) { return or_zero(two(0, 0)) + 1; }
      real pixel(PIXEL) { return three(0, 0); })");
  EXPECT_EQ(run(job_for(Kernel::find("k.cl"), ground)).at(0, 0), 3);
}

TEST_F(Passes, AKernelsOwnNamesOverrideGeneratedOnes) {
  const Kernel kernel = file_with("//! param way {low, high} = high\n//! halo 0", R"(
      enum { way_low, way_high };
      constant real metres_per_unit = 0.5;
      real pixel(PIXEL) { return way == way_high ? metres_per_unit : 0; })");
  EXPECT_EQ(run(job_for(kernel, ground)).at(0, 0), 0.5);
}

TEST_F(Passes, ResampleNearestKeepsClassesInOverviews) {
  Job job = job_for(file_with("//! param classes bool\n//! resample nearest if classes\n//! halo 0",
                              "real pixel(PIXEL) { return position.x; }"),
                    surface({40, 4}, [](double, double) { return 0; }));
  output_of(job) = {"out.tif", "COG", {"BLOCKSIZE=32"}};
  run(job);
  EXPECT_EQ(read_overview("out.tif", 1).at(3, 0), 6.5);
  step_of(job).parameters = {{"classes", true}};
  run(job);
  EXPECT_EQ(read_overview("out.tif", 1).at(3, 0), 6);
}

TEST_F(Passes, DirectiveErrorsNameTheLine) {
  const std::string code =
      "//! halo 1\nreal make_p(PIXEL) { return 0; }\nreal pixel(PIXEL) { return 0; }";
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"//! pass p halo 2",
            "k.cl:4: the halos of the passes add up to more than the kernel's, 1, 1"},
           {"//! pass q halo 0", "k.cl:4: the pass needs a function 'real make_q(PIXEL)'"},
           {"//! pass p", "k.cl:4: the line ends where 'halo' should be"},
           {"//! pass a halo 0", "k.cl:4: 'a' is declared twice"},
           {"//! table t int [2]", "k.cl:4: a table needs a function 'void setup(SETUP)'"},
           {"//! table t char [2]", "k.cl:4: a table holds int, int2, real or real2, not 'char'"},
           {"//! let n = 1", "k.cl:4: say whether 'n' is an int or a float"},
           {"//! let n int = m\n//! let m int = 1", "k.cl:4: 'm' is not a parameter"},
           {"//! param m_width int = 1\n//! param m matrix", "k.cl:5: 'm_width' is declared twice"},
           {"//! param layer int = 1\n//! pass p halo 0", "k.cl:5: with a pass, the names 'layer'"},
           {"//! require 1", "k.cl:4: 'require' needs a message"},
           {"//! class 1 0 0 0", "k.cl:4: only a uint8 or uint16 output can have classes"},
           {"//! output c uint8 nodata 0\n//! class 1 0 256 0",
            "k.cl:5: a part of the colour must be from 0 to 255"}}) {
    EXPECT_FAILS(kernel, mistake.second, run(job_for(file_with(mistake.first, code), ground)));
  }
  EXPECT_FAILS(usage, "k.cl: no number",
               run(job_for(file_with("//! require sqrt(-1) \"no number\"", code), ground)));
  EXPECT_FAILS(kernel, "the matrix 'm' needs a constant pointer of that name",
               file_with("//! param m matrix\n//! halo 0",
                         "kernel void k(image2d_t a, write_only image2d_t b) {}"));
}

}  // namespace
}  // namespace rasterproc::test
