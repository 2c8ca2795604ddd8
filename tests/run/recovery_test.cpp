// Recovery from a device that has less memory than it claims, runs out midway, or dies.

#include <atomic>

#include "support/faulty_driver.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

constexpr int allocation_failure = -4;
constexpr int out_of_resources = -5;
constexpr int out_of_host_memory = -6;

class Recovery : public JobTest {
 protected:
  Recovery() {
    output_of(job).creation_options = {"BLOCKXSIZE=64", "BLOCKYSIZE=64"};
    job.resources.storage = Storage::buffer;
    job.resources.device_memory_bytes = 1 << 20;
    wanted = run(job);
    first_plan = report.plan;
    std::filesystem::remove("out.tif");
    driver.emplace();
  }

  /// A hook that fails calls `first` to `last`, counted from 1, with `status`.
  static std::function<int()> failing(int first, int last, int status) {
    return [=, calls = std::make_shared<std::atomic<int>>()] {
      const int call = ++*calls;
      return call >= first && call <= last ? status : 0;
    };
  }

  void expect_recovery(int replans) {
    engine = Engine();
    EXPECT_TRUE(same_bits(run(job), wanted));
    EXPECT_EQ(report.outcome->replans, replans);
    EXPECT_LT(report.plan.bill.device_total, first_plan.bill.device_total);
  }

  Job job = slope_of(terrain({900, 700}, 0.001));
  Cells wanted{{}, std::vector<double>()};
  Plan first_plan;
  std::optional<FaultyDriver> driver;
};

TEST_F(Recovery, RetriesWithASmallerPlanAfterAnAllocationFails) {
  driver->on_buffer = failing(1, 3, allocation_failure);
  expect_recovery(3);
  EXPECT_LE(report.plan.bill.device_total, first_plan.bill.device_total / 8);
  EXPECT_TRUE(
      contains(report.warnings.at(0), "CL_MEM_OBJECT_ALLOCATION_FAILURE (-4); trying again"));
}

TEST_F(Recovery, TriesTheSmallestPlanBeforeGivingUp) {
  engine = Engine("cpu");  // a GPU's pages would round these figures up
  step_of(job).kernel = pixel_kernel("//! halo 300", "return a(0, 0);");
  job.resources.device_memory_bytes = 7 << 20;
  driver->on_buffer = [] { return allocation_failure; };
  EXPECT_FAILS(exhausted, "went on failing with a plan of 5.5", run(job));
  job.resources.device_memory_bytes = 5 << 20;
  EXPECT_FAILS(budget, "needs at least 5.5", run(job));
}

TEST_F(Recovery, NeverLaunchesAKernelWhoseArgumentsDoNotFit) {
  driver->argument_bytes = 256;
  engine = Engine("cpu");
  EXPECT_TRUE(agree(run(job), wanted, 1e-3));

  std::string parameters;
  for (int i = 0; i < 64; ++i) parameters += "//! param p" + std::to_string(i) + " float = 1\n";
  step_of(job).kernel = pixel_kernel(parameters + "//! halo 0", "return a(0, 0) * p63;");
  driver->on_launch = [] {
    ADD_FAILURE();
    return 0;
  };
  EXPECT_FAILS(device, "has room for 256; split it into steps", run(job));
}

TEST_F(Recovery, KeepsFinishedBlocksAfterAFailureMidway) {
  std::atomic<bool> is_halfway = false;
  const auto once = failing(1, 1, out_of_host_memory);
  driver->on_launch = [&] { return is_halfway ? once() : 0; };
  report = engine.run(job, {.on_progress = [&](const Progress& progress) {
                        is_halfway = progress.done_cells > progress.total_cells * 2 / 3;
                      }});
  EXPECT_TRUE(same_bits(read_raster("out.tif"), wanted));
  EXPECT_EQ(report.outcome->replans, 1);
  EXPECT_LT(report.outcome->tiles_computed, first_plan.tiles + report.plan.tiles / 2);
}

TEST_F(Recovery, RetriesAfterAFailureReportedOnlyByAnEvent) {
  driver->on_wait = failing(40, 40, out_of_resources);
  expect_recovery(1);
  EXPECT_TRUE(contains(report.warnings.at(0), "CL_OUT_OF_RESOURCES"));
}

TEST_F(Recovery, RetriesAfterAFailureReportedOnlyToTheContextCallback) {
  driver->on_launch = [this, fails = failing(9, 9, 1)] {
    if (fails() != 0) driver->notify("CL_MEM_OBJECT_ALLOCATION_FAILURE executing a kernel");
    driver->notify("a hint on speed");
    return 0;
  };
  expect_recovery(1);
  EXPECT_TRUE(contains(report.warnings.at(0), "executing a kernel"));
}

TEST_F(Recovery, MakesANewContextIfTheOldOneStaysBroken) {
  driver->on_launch = [this] { return driver->contexts == 1 ? out_of_resources : 0; };
  expect_recovery(2);
  EXPECT_EQ(driver->contexts, 2);
}

TEST_F(Recovery, GoesOnInANewContextAfterADisplaysDeviceIsReset) {
  constexpr int invalid_queue = -36;
  job.resources = {.tile = Size{256, 256}, .storage = Storage::buffer};
  driver->poses_as_gpu = true;
  driver->on_launch = [this, after_a_while = failing(3, 999, invalid_queue)] {
    return driver->contexts == 1 ? after_a_while() : 0;
  };
  engine = Engine("gpu");
  EXPECT_TRUE(agree(run(job), wanted, 1e-4));
  EXPECT_EQ(report.outcome->replans, 1);
  EXPECT_EQ(driver->contexts, 2);

  driver->on_launch = failing(3, 3, invalid_queue);  // nothing resets a CPU
  engine = Engine("cpu");
  EXPECT_FAILS(device, "CL_INVALID_COMMAND_QUEUE", run(job));
}

TEST_F(Recovery, StartsAnOperationAgainWithASmallerPlan) {
  job =
      job_with(job.inputs, {{Kernel::find("fill_depressions")}, {Kernel::find("flow_direction")}});
  const Cells directions = run(job);
  for (auto* hook : {&driver->on_buffer, &driver->on_launch}) {
    *hook = failing(9, 9, allocation_failure);
    engine = Engine();
    EXPECT_TRUE(same_bits(run(job), directions));
    EXPECT_EQ(report.outcome->replans, 1);
  }
  driver->on_buffer = [] { return allocation_failure; };
  engine = Engine("cpu");
  EXPECT_FAILS(exhausted, "went on failing", run(job));
}

TEST_F(Recovery, ResamplesAgainAfterAnAllocationFails) {
  set_option(job, "dst-crs", "EPSG:3857");
  job.resources.device_memory_bytes.reset();
  const Cells moved = run(job);
  for (const int call : {1, 12}) {
    driver->on_buffer = failing(call, call, allocation_failure);
    engine = Engine();
    EXPECT_TRUE(same_bits(run(job), moved)) << call;
    EXPECT_EQ(report.outcome->replans, 1) << call;
  }
}

TEST_F(Recovery, NeverChangesATileThatWasAskedFor) {
  job.resources.tile = {100, 90};
  driver->on_launch = failing(9, 11, allocation_failure);
  EXPECT_TRUE(same_bits(run(job), wanted));
  EXPECT_GT(report.outcome->replans, 0);
  EXPECT_EQ(report.plan.tile, (Size{100, 90}));
}

TEST_F(Recovery, GivesUpOnADeadDeviceAndDoesNotFinishOnAnother) {
  driver->poses_as_gpu = true;
  job.resources = {.tile = Size{64, 64}, .storage = Storage::buffer};
  std::atomic<bool> has_begun = false;
  // Launches fail only until the engine gives up, so a CPU could finish the job if it were asked.
  driver->on_launch = [&, fails = failing(1, 8, out_of_resources)] {
    return has_begun ? fails() : 0;
  };
  EXPECT_FAILS(exhausted, "CL_OUT_OF_RESOURCES (-5). It went on failing with a plan of",
               Engine().run(job, {.on_progress = [&](const Progress& progress) {
                              has_begun = progress.done_cells > 0;
                            }}));
  EXPECT_EQ(listing(), std::vector<std::string>{"in.tif"});
}

TEST_F(Recovery, GivesUpOnADeviceThatKeepsFailingNowAndThen) {
  job.resources.tile = {64, 64};
  job.resources.threads = 1;
  std::atomic<bool> has_progressed = false;
  driver->on_launch = [&] { return has_progressed.exchange(false) ? out_of_resources : 0; };
  EXPECT_FAILS(exhausted, "leave out Resources::tile",
               engine.run(job, {.on_progress = [&](const Progress&) { has_progressed = true; }}));
}

TEST_F(Recovery, DoesNotRetryErrorsUnrelatedToMemory) {
  driver->on_launch = failing(3, 3, -54);
  EXPECT_FAILS(device, "CL_INVALID_WORK_GROUP_SIZE", Engine("cpu").run(job));
}

TEST_F(Recovery, FallsBackToTheCpuOnlyIfAutoChoseTheGpuThatCannotStart) {
  driver->poses_as_gpu = true;
  driver->on_context = failing(1, 1, out_of_resources);
  EXPECT_FAILS(exhausted, "clCreateContext", Engine("gpu").run(job));

  driver->poses_as_gpu = true;
  driver->on_context = failing(1, 1, out_of_resources);
  report = Engine().run(job);
  EXPECT_EQ(report.plan.device.type, DeviceType::cpu);
  EXPECT_TRUE(contains(report.warnings.at(0), "the GPU cannot run this job"));
  EXPECT_TRUE(agree(read_raster("out.tif"), wanted, 1e-4));
}

TEST_F(Recovery, FallsBackToTheCpuIfTheGpuCannotLaunch) {
  driver->poses_as_gpu = true;
  job.resources.device_memory_bytes.reset();
  driver->on_launch = failing(1, 8, out_of_host_memory);
  report = Engine().run(job);
  EXPECT_EQ(report.plan.device.type, DeviceType::cpu);
  EXPECT_TRUE(contains(report.warnings.back(), "It went on failing"));
  EXPECT_TRUE(agree(read_raster("out.tif"), wanted, 1e-4));
}

TEST_F(Recovery, ADeviceThatIsTooOldIsRefusedByName) {
  driver->version = "OpenCL 1.1 Mesa";
  EXPECT_FAILS(device, "it has OpenCL 1.1, and rasterproc needs OpenCL 1.2 or later",
               Engine().run(job));
}

}  // namespace
}  // namespace rasterproc::test
