// Which of a user's loops are unrolled for a CPU, and what is said of the others.

#include "kernel/loops.hpp"

#include <cmath>

#include "support/binding.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Loops : public JobTest {
 protected:
  static Kernel with_body(const std::string& body) {
    return pixel_kernel("//! param radius int = 2\n//! param limit float = 2\n//! halo radius",
                        "real sum = 0;\n" + body + "\nreturn sum;");
  }

  static Unrolling unrolling_of(const std::string& body, int radius = 2) {
    return plan_unrolling(bind_step({with_body(body), {{"radius", radius}}}));
  }

  const std::string window =
      "for (int y = -radius; y <= radius; ++y) for (int x = -radius; x <= radius; x++) "
      "if (x != y) sum += pow(a(x, y) - a(0, 0), 2); else { sum += 1; }";
};

TEST_F(Loops, WithConstantEndsAreUnrolledUnlessTheyAreTooLong) {
  EXPECT_EQ(unrolling_of(window).loops.size(), 2);
  EXPECT_EQ(unrolling_of("const int n = 2 * HALO_X; for (int i = n; i > 0; i -= 2) sum += i;")
                .loops.size(),
            1);
  EXPECT_EQ(unrolling_of(window, 50).loops.size(), 0);
  EXPECT_TRUE(contains(unrolling_of(window, 50).obstacle, "is too long to unroll"));
}

TEST_F(Loops, ThatEndAtRunTimeStayAndSoDoThoseBesideThem) {
  for (const std::string loop : {"while (sum < a(0, 0)) sum += 1;", "for (;;) break;",
                                 "for (int i = 0; i < limit; ++i) sum += i;",
                                 "for (int i = 0; i < a(0, 0); ++i) sum += i;"}) {
    const Unrolling unrolling = unrolling_of(window + loop);
    EXPECT_EQ(unrolling.loops.size(), 0) << loop;
    EXPECT_TRUE(contains(unrolling.obstacle, "the loop at ")) << loop;
  }
}

TEST_F(Loops, OfAKernelThatAsksForUnrollingItselfAreLeftAlone) {
  EXPECT_EQ(unrolling_of("#pragma unroll\n" + window).loops.size(), 0);
}

TEST_F(Loops, GiveTheSameBitsUnrolledAsRolled) {
  const Cells ground = terrain({41, 30}, 0.02);
  const Cells rolled = run(job_for(with_body("#pragma unroll 1\n" + window), ground));
  EXPECT_TRUE(same_bits(run_in_several_tilings(job_for(with_body(window), ground)), rolled));
  EXPECT_EQ(report.plan.advice, Names{});
}

TEST_F(Loops, ThatKeepACpuFromVectorisingAreExplained) {
  write_raster("in.tif", {terrain({9, 9})});
  write_text("k.cl",
             "//! rasterproc 1\n//! input a\n//! output o real\n//! halo 0\nreal pixel(PIXEL) {\n"
             "real x = a(0, 0);\nwhile (x > 1) x /= 2;\nreturn x; }");
  ASSERT_EQ(shell("rasterproc --device cpu --kernel k.cl --explain in.tif out.tif"), 0) << err;
  EXPECT_TRUE(contains(out, "one cell at a time, since the loop at k.cl:7 has no fixed number"));
}

TEST_F(Loops, LiteralPowersAgreeWithTheLibrarys) {
  const Cells cells{
      {9, 2}, [](auto x, auto y) { return static_cast<double>(x - 4) * (y == 0 ? 1.25 : 3); }};
  for (const auto& [call, exponent] : std::map<std::string, double>{{"pow(x, 2)", 2},
                                                                    {"pow(x, 3)", 3},
                                                                    {"pow(x, 4.0)", 4},
                                                                    {"pow(x, 0.5)", 0.5},
                                                                    {"pown(x, 5)", 5}}) {
    const Cells wanted{cells.size, [&, power = exponent](auto x, auto y) {
                         return std::pow(cells.at(x, y), power);
                       }};
    EXPECT_TRUE(agree(run(job_for(with_body("real x = a(0, 0); sum = " + call + ";"), cells)),
                      wanted, 2e-7))
        << call;
  }
}

}  // namespace
}  // namespace rasterproc::test
