// vat, mstp and fill_voids against their definitions in double precision.

#include <cmath>

#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

class ReliefKernels : public JobTest {
 protected:
  /// Expects the three channels of mstp's picture in a window, each rounded to a byte.
  static void expect_mstp(const Cells& dem, const Rect& window, double lightness) {
    EXPECT_TRUE(agree(read_raster("out.tif", 1), mstp(dem, 50, 10, lightness).part(window), 0.52));
    EXPECT_TRUE(agree(read_raster("out.tif", 2), mstp(dem, 5, 10, lightness).part(window), 0.52));
    EXPECT_TRUE(agree(read_raster("out.tif", 3), mstp(dem, 1, 5, lightness).part(window), 0.52));
  }
};

TEST_F(ReliefKernels, VatFollowsItsDefinitionInEachPresetUpToTheEdges) {
  const Cells rough = terrain({44, 37}, 0.03);
  for (const auto& each : {std::pair("general", 1.0), {"flat", 0.25}, {"steep", 2.0}}) {
    // Each preset gets the ground that it is for, so that few cells are at the ends of a stretch.
    const Cells dem{rough.size, [&](auto x, auto y) { return each.second * rough.at(x, y); }};
    EXPECT_TRUE(
        agree(compute("vat", {{"preset", each.first}}, dem, {.transform = {{0, 2, 0, 0, 0, -3}}}),
              vat(dem, each.first), 5e-5))
        << each.first;
  }
}

TEST_F(ReliefKernels, MstpFollowsItsDefinitionAtAllThreeScalesAlongEitherAxis) {
  // The strips are longer than the widest square, and the last raster has whole blocks of 50.
  for (const Size size : {Size{640, 7}, Size{7, 640}, Size{64, 58}}) {
    const Cells rough = terrain(size, 0.05);
    const Cells dem{
        size, [&](auto x, auto y) { return rough.at(x, y) + static_cast<double>(x + y) / 4; }};
    Job job = job_for(Kernel::find("mstp"), dem);
    step_of(job).parameters = {{"lightness", 0.9}};
    run(job);
    expect_mstp(dem, {0, 0, size.width, size.height}, 0.9);
  }
}

TEST_F(ReliefKernels, MstpIsBlackOnLevelGround) {
  const Cells holes = terrain({64, 58}, 0.2);
  const auto level = [&](double height) {
    return Cells(holes.size, [&](auto x, auto y) { return height + 0 * holes.at(x, y); });
  };
  run(job_for(Kernel::find("mstp"), level(412.3F)));
  for (const int band : {1, 2, 3})
    EXPECT_TRUE(agree(read_raster("out.tif", band), level(0))) << band;
}

TEST_F(ReliefKernels, FillVoidsWeighsTheNearestCellOfEachRayWithinTheRadius) {
  const Cells rough = terrain({47, 36}, 0.3);
  const Cells holed{rough.size, [&](auto x, auto y) {
                      return x > 20 && y > 9 && y < 30 ? missing : rough.at(x, y);
                    }};
  const Cells filled = compute("fill_voids", {{"radius", 5}}, holed);
  EXPECT_TRUE(agree(filled, fill_voids(holed, 5), 5e-4));
  EXPECT_TRUE(std::isnan(filled.at(40, 20)));
  EXPECT_TRUE(same_bits(
      {holed.size, [&](auto x, auto y) { return filled.at(x, y) + 0 * holed.at(x, y); }}, holed));
}

TEST_F(ReliefKernels, FillVoidsKeepsAPlane) {
  const Cells plane = surface({12, 12}, [](double x, double y) { return 3 * x - 2 * y; });
  const Cells holed{plane.size, [&](auto x, auto y) {
                      return x > 3 && x < 7 && y > 4 && y < 8 ? missing : plane.at(x, y);
                    }};
  EXPECT_TRUE(agree(compute("fill_voids", {{"radius", 5}}, holed), plane, 2e-5));
}

}  // namespace
}  // namespace rasterproc::test
