// An engine that lives long inside another program.

#include <atomic>
#include <cmath>
#include <thread>

#include "support/faulty_driver.hpp"
#include "support/hosting.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

TEST_F(Hosting, ASmallJobReusesDeviceBuffersButNotStaleTables) {
  const Step svf{Kernel::find("svf"), {{"radius", 4}}};
  const Cells wanted = [&] {
    Engine fresh;
    return computed(fresh, from_memory(svf, 30));
  }();
  const Cells first = computed(engine, from_memory(svf, 1));
  FaultyDriver driver;
  int buffers = 0;
  driver.on_buffer = [&] { return ++buffers, 0; };
  EXPECT_TRUE(same_bits(computed(engine, from_memory(svf, 30)), wanted));
  EXPECT_FALSE(agree(first, wanted));
  EXPECT_EQ(buffers, 0);

  // Cached buffers must not take a later job over its ceiling.
  Job tight = from_memory({Kernel::find("slope")});
  tight.resources.device_memory_bytes = engine.plan(tight).plan.bill.device_total;
  computed(engine, tight);
  buffers = 0;
  EXPECT_TRUE(same_bits(computed(engine, from_memory(svf, 1)), first));
  EXPECT_GT(buffers, 0);
}

TEST_F(Hosting, ALaterJobSeesItsOwnRasterAndParameters) {
  const Kernel kernel =
      pixel_kernel("//! param gain float = 1\n//! halo 0",
                   "return gain * raster_size.x + position.x + (signbit(gain) ? 7 : 0);");
  for (const auto& [width, gain] :
       {std::pair(150, 1.0), {100, 1.0}, {100, 2.0}, {100, 0.0}, {100, -0.0}}) {
    Floats flat(Size{width, 9});
    Job job = job_with({{Array{flat.view()}}}, {{kernel, {{"gain", gain}}}});
    job.window = {width - 50, 0, 50, 9};
    EXPECT_EQ(computed(engine, job).at(0, 0),
              gain * width + width - 50 + (std::signbit(gain) ? 7 : 0));
  }
}

TEST_F(Hosting, SeveralThreadsShareAnEngine) {
  const std::vector<Step> steps{{Kernel::find("slope")},
                                {Kernel::find("svf"), {{"radius", 4}}},
                                {Kernel::from_expression("A + 1")}};
  std::vector<Cells> wanted;
  wanted.reserve(steps.size());
  for (const Step& step : steps) wanted.push_back(computed(engine, from_memory(step)));
  const std::string path = write_raster("in.tif", {ground});

  Engine shared;
  std::vector<std::jthread> threads;
  for (std::size_t thread = 0; thread < 6; ++thread) {
    threads.emplace_back([&, thread] {
      for (std::size_t round = 0; round < 20; ++round) {
        const std::size_t which = (thread + round) % steps.size();
        Job job = from_memory(steps[which]);
        if (round % 5 == 0) job.inputs = {{path}};
        if (round % 2 == 0) job.resources.tile = {64, 50};
        EXPECT_TRUE(same_bits(computed(shared, job), wanted[which]));
      }
    });
  }
}

// PoCL loads a kernel anew for each launch that is larger than any before, and aborts if that
// happens while a smaller one runs, in whichever context.
TEST_F(Hosting, JobsOfGrowingSizesRunOneKernelAtOnce) {
  const Kernel kernel = pixel_kernel("//! halo 0",
                                     "real sum = 0;"
                                     "for (int i = 0; i < 1000; ++i) sum = sum / 2 + position.y;"
                                     "return sum;");
  Engine other;
  std::atomic<std::int64_t> rows = 0;
  std::vector<std::jthread> threads;
  for (Engine* own : {&engine, &engine, &other, &other}) {
    threads.emplace_back([&, own] {
      for (std::int64_t height = rows += 8; height <= 1200; height = rows += 8) {
        Floats flat(Size{4, height});
        const Cells result = computed(*own, job_with({{Array{flat.view()}}}, {{kernel}}));
        EXPECT_NEAR(result.at(0, height - 1), 2 * static_cast<double>(height - 1), 1e-3);
      }
    });
  }
}

TEST_F(Hosting, AJobWithRelativePathsFailsIfTheHostChangesItsFolder) {
  Job job = slope_of(ground);
  const fs::path home = fs::current_path();
  fs::create_directory("other");
  const Callbacks moving{.on_plan = [&](const Plan&) { fs::current_path(home / "other"); }};
  EXPECT_FAILS(usage, "give absolute ones", engine.run(job, moving));
  fs::current_path(home);
  EXPECT_EQ(listing(), (Names{"in.tif", "other"}));

  job.inputs[0].from = (home / "in.tif").string();
  output_of(job).to = (home / "out.tif").string();
  engine.run(job, moving);
  EXPECT_TRUE(fs::exists(home / "out.tif"));
}

TEST(EngineStartup, CreatesNoOpenClContextBeforeTheFirstJob) {
  const FaultyDriver driver;
  { const Engine unused; }
  EXPECT_EQ(driver.contexts, 0);
}

}  // namespace
}  // namespace rasterproc::test
