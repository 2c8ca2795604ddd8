// What an engine leaves as it was in the process that hosts it.

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <clocale>
#include <csignal>
#include <locale>
#include <random>
#include <sstream>
#include <thread>

#include "support/hosting.hpp"

namespace rasterproc::test {
namespace {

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
      return std::distance(std::filesystem::directory_iterator(folder), {});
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
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  EXPECT_EQ(shell("env -u GTEST_TOTAL_SHARDS -u GTEST_SHARD_INDEX RASTERPROC_TEST_IS_HOST=1 " +
                  self + " --gtest_filter=HostSettings.*"),
            0)
      << out << err;
  EXPECT_TRUE(contains(out, "PASSED  ] 1 test"));
}

}  // namespace
}  // namespace rasterproc::test
