// A repeated step gives what as many jobs would, however its rounds are cut.

#include <atomic>

#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

class Repeats : public JobTest {
 protected:
  /// Each cell takes its western neighbour's value, and half the rain.
  static Kernel drift() {
    return pixel_kernel("//! input rain\n//! halo 1\n//! edge mirror",
                        "return a(-1, 0) + rain(0, 1) / 2;");
  }

  Job drifting(int times) {
    write_raster("rain.tif", {rain});
    Job job = job_for(drift(), ground);
    job.inputs.push_back({"rain.tif"});
    step_of(job).repeat = times;
    return job;
  }

  [[nodiscard]] Cells drifted(int times) const {
    Cells now = ground;
    for (int i = 0; i < times; ++i) {
      now = {now.size, [&](auto x, auto y) {
               return now.at(x - 1, y, Edge::mirror) + rain.at(x, y + 1, Edge::mirror) / 2;
             }};
    }
    return now;
  }

  const Cells ground{{150, 70}, [](auto x, auto y) { return (x * 7 + y * 13) % 31; }};
  const Cells rain{{150, 70}, [](auto x, auto y) { return (x + y) % 3; }};
};

TEST_F(Repeats, FeedEachResultBackAndKeepTheOtherInputs) {
  for (const int times : {1, 3, 20, 300})
    EXPECT_TRUE(same_bits(run_in_several_tilings(drifting(times)), drifted(times))) << times;
}

TEST_F(Repeats, AllStatesEvolveWhicheverAreWritten) {
  write_raster("a.tif", {ground});
  write_raster("b.tif", {rain});
  const Kernel pair = Kernel::from_source(
      "//! rasterproc 1\n//! input a\n//! input b\n//! output sum real\n//! output next real\n"
      "//! output twice real\n//! halo 0\n"
      "real pixel(PIXEL) { set_output(next, b(0, 0) + 1); set_output(twice, 2 * b(0, 0));\n"
      "  return a(0, 0) + b(0, 0); }");
  for (const int times : {5, 300}) {
    const auto written = [&](const Names& outputs) {
      return run(job_with({{"a.tif"}, {"b.tif"}},
                          {{.kernel = pair, .outputs = outputs, .repeat = times}}))
          .at(4, 1);
    };
    const double sum = ground.at(4, 1) + times * rain.at(4, 1) + times * (times - 1) / 2.0;
    EXPECT_EQ(written({}), sum);
    EXPECT_EQ(written({"twice"}), 2 * (rain.at(4, 1) + times - 1));
    EXPECT_EQ(written({"next", "sum"}), rain.at(4, 1) + times);
    EXPECT_EQ(read_raster("out.tif", 2).at(4, 1), sum);
  }
}

TEST_F(Repeats, SmoothKeepsItsHolesAndItsVolume) {
  const Cells rough = terrain({90, 60}, 0.03);
  Cells wanted = rough;
  for (int i = 0; i < 140; ++i) wanted = diffused(wanted, 2);
  Job job = job_for(Kernel::find("smooth"), rough);
  step_of(job).parameters["contrast"] = 2.0;
  step_of(job).repeat = 140;
  job.resources.precision = Precision::float64;
  EXPECT_TRUE(agree(run_in_several_tilings(job), wanted, 1e-3));
}

TEST_F(Repeats, NeedNoMoreMemoryForMoreSteps) {
  const auto most_bytes = [&](int times) {
    Job job = drifting(times);
    job.resources.tile = {64, 32};
    const Plan plan = engine.plan(job).plan;
    std::uint64_t bytes = plan.bill.device_total;
    for (const PhasePlan& phase : plan.phases) bytes = std::max(bytes, phase.device_bytes);
    return bytes;
  };
  EXPECT_LE(most_bytes(100'000), 2 * most_bytes(1000));
  EXPECT_FAILS(usage, "must be from 1 to", run(drifting(0)));
}

TEST_F(Repeats, ResumeToTheSameResult) {
  Job job = drifting(600);
  job.resources.tile = {64, 32};
  job.keeps_unfinished = true;
  std::atomic<bool> is_time = false;
  const auto note = [&](const Progress& now) { is_time = 2 * now.done_cells >= now.total_cells; };
  EXPECT_FAILS(
      cancelled, "",
      engine.run(job, {.on_progress = note, .should_stop = [&] { return is_time.load(); }}));
  job.resume = true;
  EXPECT_TRUE(same_bits(run(job), drifted(600)));
  const std::int64_t resumed = report.outcome->launches;
  job.resume = false;
  run(job);
  EXPECT_LT(resumed, report.outcome->launches);
}

}  // namespace
}  // namespace rasterproc::test
