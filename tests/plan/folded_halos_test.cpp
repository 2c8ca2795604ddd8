// A halo that is far larger than the raster: its memory, and that folding it changes no cell.

#include <cmath>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class FoldedHalos : public JobTest {
 protected:
  const Cells small = terrain({21, 13}, 0.1);
};

TEST_F(FoldedHalos, GiveTheBitsOfTheWholeHalo) {
  const Step far_cell{Kernel::from_expression("isnan(A(-200, 1)) ? A(3, -150) : A(131, 140)")};
  const Step square{Kernel::find("focal"), {{"radius", 150}, {"stat", "stddev"}}};
  for (std::vector<Step> steps : std::vector<std::vector<Step>>{
           {square},
           {{Kernel::find("focal"), {{"radius", 130}, {"shape", "circle"}}}},
           {{Kernel::find("gaussian"), {{"sigma", 50}}}, square, {Kernel::find("tpi")}},
           {far_cell}}) {
    for (const Edge edge : {Edge::clamp, Edge::mirror}) {
      for (Step& step : steps) step.edge = edge;
      Job job = job_with({{write_raster("in.tif", {small})}}, steps);
      const Cells folded = run_in_several_tilings(job);
      const Halo held = report.plan.halo;
      job.check = true;  // which leaves the halo whole
      EXPECT_TRUE(same_bits(folded, run(job)))
          << steps[0].kernel.info().name << " " << to_string(edge);
      EXPECT_LT(2 * held.x, report.plan.halo.x);
    }
  }
}

TEST_F(FoldedHalos, CostLittleMemory) {
  Job job = job_for(Kernel::find("focal"), small);
  step_of(job).parameters = {{"radius", 10'000}, {"stat", "max"}};
  job.resources.device_memory_bytes = 4 << 20;
  double highest = 0;
  for (const double value : small.values) highest = std::fmax(highest, value);
  EXPECT_TRUE(
      agree(run(job), {small.size, [&](auto x, auto y) { return highest + 0 * small.at(x, y); }}));
}

}  // namespace
}  // namespace rasterproc::test
