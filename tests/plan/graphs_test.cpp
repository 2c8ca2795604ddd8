// Jobs whose steps branch and join by name, on a device.

#include <cmath>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Graphs : public JobTest {
 protected:
  /// A step that moves its input 2 cells to the left and 1 down. Its other output is twice that.
  static Step moved(const std::string& name, const Names& from = {}, Edge edge = Edge::nodata) {
    return {.kernel = pixel_kernel("//! output twice real\n//! halo 2, 1",
                                   "set_output(twice, 2 * a(2, -1)); return a(2, -1);"),
            .edge = edge,
            .known_as = name,
            .from = from};
  }

  static Cells after_moving(const Cells& cells, Edge edge = Edge::nodata) {
    return {cells.size,
            [&](auto x, auto y) { return cells.at(x + 2, y - 1, edge) + 0 * cells.at(x, y); }};
  }

  const Cells ground = terrain({50, 40}, 0.02);
  const Input input{.from = write_raster("in.tif", {ground}), .known_as = "ground"};
};

TEST_F(Graphs, BranchesJoinWithTheSameBitsInAnyTilingAndStorage) {
  Job job =
      job_with({input}, {moved("first"),
                         moved("left", {"first"}, Edge::mirror),
                         moved("right", {"first.twice"}, Edge::clamp),
                         {Kernel::from_expression("left(0, 3) - right / 4 + ground - first")}});
  const Cells first = after_moving(ground);
  const Cells left = after_moving(first, Edge::mirror);
  const Cells right = after_moving(first, Edge::clamp);
  const Cells wanted{ground.size, [&](auto x, auto y) {
                       return left.at(x, y + 3) - right.at(x, y) / 2 + ground.at(x, y) -
                              first.at(x, y);
                     }};
  for (const Storage storage : {Storage::buffer, Storage::image}) {
    job.resources = {.tile = Size{9, 8}, .storage = storage};
    EXPECT_TRUE(same_bits(run_in_several_tilings(job), wanted));
    EXPECT_EQ(report.plan.halo, (Halo{4, 5}));
  }
}

TEST_F(Graphs, AResultMayBeWrittenAndAlsoUsedByAnotherChain) {
  Job job{{input},
          {{{moved("first")}, {.to = "first.tif", .type = PixelType::int16}},
           {{moved("", {"first.twice"}, Edge::clamp)}, {"second.tif"}}}};
  job.resources.tile = {9, 8};
  const Cells first = after_moving(ground);
  EXPECT_TRUE(agree(run(job), first, 0.5));
  EXPECT_EQ(gdalinfo("first.tif").find("Band 2"), std::string::npos);
  Cells unrounded = after_moving(first, Edge::clamp);
  for (double& value : unrounded.values) value *= 2;
  EXPECT_TRUE(same_bits(read_raster("second.tif"), unrounded));
}

TEST_F(Graphs, ASharedStepRunsOnceAndOnlyTilesAtTheEdgeCopyBetweenSteps) {
  Job job{
      {input},
      {{{moved("first"), moved("", {"first"})}, {"a.tif"}}, {{moved("", {"first"})}, {"b.tif"}}}};
  job.resources.tile = {5, 4};  // so small that no device splits a launch
  run(job);
  EXPECT_EQ(report.outcome->launches, 3 * 100 + 36);  // 36 of the 10 x 10 tiles touch the edge
  job.window = {10, 8, 15, 12};
  EXPECT_TRUE(same_bits(run(job), after_moving(after_moving(ground)).part(*job.window)));
  EXPECT_EQ(report.outcome->launches, 3 * 9);
}

TEST_F(Graphs, AnInfinityIsMissingToTheNextStepInInnerTilesToo) {
  const Cells signs =
      surface(ground.size, [](double x, double y) { return std::fmod(x + y, 3) - 1; });
  Job job = job_for(Kernel::from_expression("1 / A"), signs);
  job.chains[0].steps.push_back({Kernel::from_expression("isnan(A(1, 0)) ? 9 : A(1, 0)")});
  job.resources.tile = {10, 8};
  EXPECT_TRUE(agree(run_in_several_tilings(job), {signs.size, [&](auto x, auto y) {
                                                    return std::abs(signs.at(x + 1, y)) == 1
                                                               ? signs.at(x + 1, y)
                                                               : 9;
                                                  }}));
}

}  // namespace
}  // namespace rasterproc::test
