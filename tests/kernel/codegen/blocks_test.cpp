// Passes whose workers compute a block of cells together.

#include "support/faulty_driver.hpp"
#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

class Blocks : public JobTest {
 protected:
  /// Passes each cell's right neighbour through shared memory, and the one above through scratch.
  static Kernel relay(int step) {
    return Kernel::from_source(R"(//! rasterproc 1
//! input a
//! output out real
//! pass relayed block 7 scratch 49 shared 49 halo 2, 1
//! halo 3, 1
void make_relayed(BLOCK) {
  const int width = block_size.x, cells = width * block_size.y;
  for (int i = worker; i < cells; i += workers) {
    shared[i] = as_uint((float)a(i % width + )" +
                                   std::to_string(step) + R"(, i / width));
    scratch[i] = as_uint((float)a(i % width, i / width - 1));
  }
  sync_workers();
  for (int i = cells - 1 - worker; i >= 0; i -= workers)
    set_cell(i % width, i / width, as_float(shared[i]) - as_float(scratch[i]) + (position.x + i % width));
}
real pixel(PIXEL) { return relayed(-1, 0); })",
                               "k.cl");
  }

  const Cells ground = terrain({41, 30}, 0.05);
  const Cells wanted{ground.size, [this](auto x, auto y) {
                       return ground.at(x + 1, y) - ground.at(x - 1, y - 1) +
                              static_cast<double>(x - 1) + 0 * ground.at(x, y);
                     }};
};

TEST_F(Blocks, GiveTheSameCellsInEveryTilingAndStorage) {
  Job job = job_for(relay(2), ground);
  EXPECT_TRUE(agree(run_in_several_tilings(job), wanted, 1e-4));
  job.resources.storage = Storage::image;
  job.check = true;
  EXPECT_TRUE(agree(run(job), wanted, 1e-4));
}

TEST_F(Blocks, AreCheckedAgainstTheHaloRoundTheWholeBlock) {
  Job job = job_for(relay(4), ground);
  job.check = true;
  EXPECT_FAILS(kernel, "k.cl reads past its halo of 3, 1: it needs at least 5, 1", run(job));
}

TEST_F(Blocks, HaveManyWorkersOnAGpuWhereTilesArriveAsImages) {
  FaultyDriver driver;
  driver.poses_as_gpu = true;
  engine = Engine("gpu");
  EXPECT_TRUE(agree(run_in_several_tilings(job_for(relay(2), ground)), wanted, 1e-4));
  EXPECT_EQ(report.plan.storage, Storage::image);
}

TEST_F(Blocks, NeedAFunctionThatTakesABlock) {
  EXPECT_FAILS(kernel, "the pass needs a function 'void make_p(BLOCK)'",
               pixel_kernel("//! pass p block 8 halo 0\n//! halo 0", "return 0;"));
}

TEST_F(Blocks, HaveTheirScratchMemoryInTheBill) {
  Job job = job_for(Kernel::find("focal"), ground);
  step_of(job).parameters = {{"stat", "median"}, {"radius", 14}};
  EXPECT_GE(engine.plan(job).plan.bill.tables, 16U * 92 * 92);
}

}  // namespace
}  // namespace rasterproc::test
