// An engine that lives long inside another program.

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <clocale>
#include <cmath>
#include <csignal>
#include <locale>
#include <random>
#include <sstream>
#include <thread>

#include "support/arrays.hpp"
#include "support/faulty_driver.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

class Hosting : public JobTest {
 protected:
  Job from_memory(const Step& step, double cell = 1) {
    return job_with({{Array{heights.view(), {{{0, cell, 0, 0, 0, -cell}}, "EPSG:32632"}}}}, {step});
  }

  const Cells ground = terrain({150, 120}, 0.02);
  Floats heights{ground};
};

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

TEST_F(Hosting, TheHostsRoundingModeAndTrapsDoNotAffectAJob) {
  const Job job = from_memory({Kernel::find("slope")}, 0.3);
  const Cells wanted = computed(engine, job);
  std::vector<float> got(wanted.values.size());
  Job again = job;
  output_of(again) = {View(got.data(), wanted.size)};
  std::thread([&] {
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID);
    Engine().run(again);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    EXPECT_EQ(fegetexcept(), FE_INVALID);
  }).join();
  EXPECT_TRUE(same_bits({wanted.size, {got.begin(), got.end()}}, wanted));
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

TEST_F(Hosting, AForkedChildGetsAnErrorInsteadOfHanging) {
  const Job job = slope_of(terrain({9, 9}));
  engine.plan(job);
  const pid_t child = fork();
  if (child == 0) {
    EXPECT_FAILS(device, "was forked", engine.run(job));
    EXPECT_FAILS(device, "was forked", list_devices());
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

struct ProcessResources {
  static ProcessResources now() {
    const auto entries = [](const char* folder) {
      return std::distance(fs::directory_iterator(folder), {});
    };
    int datasets = 0;
    GDALDatasetH* list = nullptr;
    GDALGetOpenDatasets(&list, &datasets);
    const auto heap = mallinfo2();
    return {static_cast<std::int64_t>(heap.uordblks + heap.hblkhd), entries("/proc/self/fd"),
            entries("/proc/self/task"), datasets};
  }

  std::int64_t heap_bytes;  ///< The heap in use; 0 under a sanitizer, which finds leaks itself.
  std::int64_t files;
  std::int64_t threads;
  int datasets;
};

TEST_F(Hosting, AThousandJobsLeakNothing) {
  const Job in_files = slope_of(ground.part({0, 0, 60, 50}));
  const Job in_memory = from_memory({Kernel::find("slope")});
  const auto run_jobs = [&](int count) {
    for (int i = 0; i < count; ++i) {
      Job job = in_memory;
      job.window = {0, 0, 20 + i % 100, 40};  // more sizes than the engine caches
      if (i % 20 == 0) {
        job = in_files;
        output_of(job).overwrite = true;
        engine.run(job);
      } else if (i % 20 == 1) {
        Floats result(job.window->size());
        output_of(job) = {result.view()};
        int polls = 0;
        job.resources.threads = 1;
        EXPECT_FAILS(cancelled, "stopped",
                     engine.run(job, {.should_stop = [&] { return ++polls > 3; }}));
      } else {
        computed(engine, job);
      }
    }
  };
  run_jobs(200);
  const ProcessResources before = ProcessResources::now();
  run_jobs(1000);
  const ProcessResources after = ProcessResources::now();
  EXPECT_LT(after.heap_bytes - before.heap_bytes, 100'000);
  EXPECT_EQ(after.files, before.files);
  EXPECT_EQ(after.datasets, before.datasets);
  EXPECT_LE(after.threads, before.threads + std::thread::hardware_concurrency());
}

int messages_heard = 0;

void note_signal(int /*number*/) {}

/// The process-wide settings that a host program may have changed, as text.
std::string host_settings() {
  std::ostringstream text;
  for (int number = 1; number < 32; ++number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    text << number << ":" << reinterpret_cast<void*>(action.sa_handler) << " ";
  }
  for (char** list : {CPLGetConfigOptions(), CPLGetThreadLocalConfigOptions()}) {
    for (int i = 0; i < CSLCount(list); ++i) text << list[i] << " ";
    text << "| ";
    CSLDestroy(list);
  }
  const char* locale = std::setlocale(LC_ALL, nullptr);  // NOLINT(concurrency-mt-unsafe): it asks
  text << CPLGetLastErrorMsg() << GDALGetCacheMax64() << " " << GDALGetDriverCount() << " "
       << locale << " " << std::locale().name() << " " << std::fegetround();
  return text.str();
}

void expect_jobs_to_keep_host_settings() {
  const Cells ground = terrain({50, 40});
  const std::string path = write_raster("in.tif", {ground});
  std::signal(SIGINT, note_signal);
  std::signal(SIGUSR1, note_signal);
  std::signal(SIGPIPE, SIG_IGN);
  std::locale::global(std::locale("C.UTF-8"));
  CPLSetConfigOption("GDAL_NUM_THREADS", "3");
  CPLSetThreadLocalConfigOption("VRT_SHARED_SOURCE", "1");
  GDALSetCacheMax64(12'345'678);
  CPLSetErrorHandler([](CPLErr, CPLErrorNum, const char*) { ++messages_heard; });
  CPLErrorSetState(CE_Warning, CPLE_AppDefined, "an earlier one");
  const std::string before = host_settings();

  list_devices();
  EXPECT_EQ(host_settings(), before);
  Engine engine;
  // The random term keeps the kernel out of every cache. It divides by zero, for which a CPU's
  // driver needs its own signal handler.
  const std::string body = "return 1 / (int)(a(0, 0) * 0) * 0 + " +
                           std::to_string(std::random_device()() % 1'000'000) + ";";
  for (const char* output : {"a.tif", "b.img"}) {
    engine.run({{{path}}, {{{{pixel_kernel("//! halo 0", body)}}, {output}}}});
    EXPECT_EQ(host_settings(), before);
  }
  EXPECT_FAILS(input, "lost.tif", engine.run(job_with({{"lost.tif"}}, {{Kernel::find("slope")}})));
  EXPECT_EQ(host_settings(), before);
  EXPECT_EQ(messages_heard, 0);
  CPLError(CE_Warning, CPLE_AppDefined, "the host's own");
  EXPECT_EQ(messages_heard, 1);
}

using HostSettings = InFolder;

TEST_F(HostSettings, JobsLeaveSignalsLocaleAndGdalSettingsUnchanged) {
  // A driver starts only once, so this test needs a process of its own.
  if (secure_getenv("RASTERPROC_TEST_IS_HOST") != nullptr)
    return expect_jobs_to_keep_host_settings();
  const std::string self = fs::read_symlink("/proc/self/exe");
  EXPECT_EQ(shell("env -u GTEST_TOTAL_SHARDS -u GTEST_SHARD_INDEX RASTERPROC_TEST_IS_HOST=1 " +
                  self + " --gtest_filter=HostSettings.*"),
            0)
      << out << err;
  EXPECT_TRUE(contains(out, "PASSED  ] 1 test"));
}

}  // namespace
}  // namespace rasterproc::test
