// A job's list of phases: their order, bills and progress, what they share, and what they survive.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <filesystem>

#include "core/rect.hpp"
#include "core/text.hpp"
#include "support/dice.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

class JobPhases : public JobTest {
 protected:
  /// Runs the job, and returns each report of its progress.
  std::vector<Progress> progress_of(Job which) {
    std::vector<Progress> seen;
    for (Chain& chain : which.chains) chain.output.overwrite = true;
    report = engine.run(which, {.on_progress = [&](const Progress& now) { seen.push_back(now); }});
    return seen;
  }

  void stop_after(std::int64_t cells, std::string_view saying = "is done and kept") {
    std::atomic<std::int64_t> done = 0;
    EXPECT_FAILS(
        cancelled, saying,
        engine.run(job, {.on_progress = [&](const Progress& now) { done = now.done_cells; },
                         .should_stop = [&] { return done >= cells; }}));
  }

  /// The progress at the end of each earlier phase.
  static std::vector<std::int64_t> ends_of(const Plan& plan) {
    std::vector<std::int64_t> ends;
    for (const PhasePlan& phase : plan.phases)
      ends.push_back(phase.cells + (ends.empty() ? 0 : ends.back()));
    return ends;
  }

  const Cells dem = terrain({600, 140}, 0.002);
  /// It has a phase of every kind, each of which takes what the one before gives.
  Job job = job_with({{write_raster("in.tif", {dem})}},
                     {{Kernel::find("fill_depressions")},
                      {Kernel::find("horizon"), {{"azimuth", 90}, {"radius", 500}}},
                      {Kernel::find("color_relief")}});
};

TEST_F(JobPhases, AreEachBilledAndCountedInOneProgress) {
  const std::vector<Progress> seen = progress_of(job);
  const Plan& plan = report.plan;
  ASSERT_EQ(names_of(plan.phases),
            (Names{"input of fill_depressions", "fill_depressions", "coarser levels", "range"}));
  for (const PhasePlan& phase : plan.phases) {
    EXPECT_GT(phase.host_bytes, 0U) << phase.name;
    EXPECT_EQ(phase.device_bytes > 0, phase.name == "range" || phase.name == "fill_depressions")
        << phase.name;
    EXPECT_TRUE(phase.temporary_bytes > 0 && phase.temporary_bytes <= plan.temporary_bytes)
        << phase.name;
  }
  const std::int64_t total = ends_of(plan).back() + dem.size.area();
  EXPECT_EQ(total, 6 * dem.size.area());
  EXPECT_TRUE(std::ranges::is_sorted(seen, {}, &Progress::done_cells));
  EXPECT_EQ(std::ranges::count(seen, total, &Progress::total_cells), seen.size());
  for (const std::int64_t end : ends_of(plan))
    EXPECT_GT(std::ranges::count(seen, end, &Progress::done_cells), 0) << end;
  EXPECT_EQ(seen.back().done_cells, total);
}

TEST_F(JobPhases, ThePlanComesOnceAndBeforeAnyProgress) {
  std::string calls;
  engine.run(job, {.on_plan = [&](const Plan&) { calls += 'p'; },
                   .on_progress = [&](const Progress&) { calls += '.'; }});
  EXPECT_EQ(calls.rfind('p'), 0);
}

TEST_F(JobPhases, AreTheSameForWindowsJobFilesAndAnOutputForEachFile) {
  job.chains[0].steps.erase(job.chains[0].steps.begin());
  const std::int64_t total = progress_of(job).back().total_cells;
  ASSERT_EQ(total, 3 * dem.size.area());
  const Cells wanted = read_raster("out.tif");

  std::vector<std::uint8_t> cells(4 * static_cast<std::size_t>(dem.size.area()));
  std::vector<View> bands;
  for (std::int64_t band = 0; band < 4; ++band)
    bands.emplace_back(cells.data() + band * dem.size.area(), dem.size);
  Progress last;
  PreparedJob(engine, job)
      .read(whole(dem.size), bands, 0, {.on_progress = [&](const Progress& now) { last = now; }});
  EXPECT_EQ(std::pair(last.done_cells, last.total_cells), std::pair(total, total));
  EXPECT_EQ(cells[700], wanted.at(100, 1));

  output_of(job).to = "picture.rasterproc";
  engine.run(job);
  EXPECT_EQ(progress_of(job_with({{"picture.rasterproc"}}, {{Kernel::from_expression("A")}}))
                .back()
                .done_cells,
            total);

  write_tiles("tiles", dem, {300, 140});
  job.inputs[0].from = "tiles";
  output_of(job).to = "each/{name}.tif";
  EXPECT_EQ(progress_of(job).back().done_cells, total);
  EXPECT_TRUE(same_bits(read_raster("each/t1.tif"), wanted.part({300, 0, 300, 140})));
}

TEST_F(JobPhases, IdenticalStepsAreComputedOnceEvenWithoutAName) {
  const Step hand{Kernel::find("hand"), {{"threshold", 40}}};
  const Step twi{Kernel::find("twi")};
  const Cells hand_alone = run(job_with(job.inputs, {hand}));
  const Cells twi_alone = run(job_with(job.inputs, {twi}));
  job.chains = {{{hand}, {"out.tif"}},
                {{twi}, {"twi.tif"}},
                {{{hand.kernel, {{"threshold", "+40"}}}}, {"again.tif"}},
                {{{hand.kernel, {{"threshold", 9}}}}, {"other.tif"}}};
  EXPECT_TRUE(same_bits(run(job), hand_alone));
  EXPECT_EQ(names_of(report.plan.operations),
            (Names{"breach_depressions", "flow_direction", "flow_accumulation", "downstream",
                   "upslope_area", "downstream"}));
  EXPECT_TRUE(same_bits(read_raster("twi.tif"), twi_alone));
  EXPECT_TRUE(same_bits(read_raster("again.tif"), hand_alone));
  EXPECT_FALSE(same_bits(read_raster("other.tif"), hand_alone));
}

TEST_F(JobPhases, StepsThatDifferOnlyInTheirEdgeOrLabelsAreNotShared) {
  const Kernel classes = Kernel::find("reclassify");
  const Kernel slope = Kernel::find("slope");
  job.chains = {{{{slope}}, {"out.tif"}},
                {{{.kernel = slope, .edge = Edge::clamp}}, {"clamped.tif"}},
                {{{classes, {{"table", "-inf,inf,1,land"}}}}, {"land.tif"}},
                {{{classes, {{"table", "-inf,inf,1,sea"}}}}, {"sea.tif"}}};
  const Cells with_gaps = run(job);
  EXPECT_FALSE(same_bits(with_gaps, read_raster("clamped.tif")));
  EXPECT_TRUE(contains(gdalinfo("sea.tif"), "1: sea"));
}

TEST_F(JobPhases, AResumeKeepsThemUnderOtherCeilingsAndIsRefusedAfterAChange) {
  const Cells wanted = run(job);
  fs::remove("out.tif");
  job.resume = true;
  const std::int64_t filled = ends_of(report.plan)[1];
  stop_after(filled + 1);

  Job other = job;
  other.chains[0].steps[1].parameters["azimuth"] = 91;
  EXPECT_FAILS(usage, "parameters", engine.run(other));

  job.resources.tile = Size{128, 64};
  std::int64_t first = 0;
  engine.run(job, {.on_progress = [&](const Progress& now) {
               first = first > 0 ? first : now.done_cells;
             }});
  EXPECT_GE(first, filled);
  EXPECT_TRUE(same_bits(read_raster("out.tif"), wanted));
}

TEST_F(JobPhases, AnOutputIsLockedInEveryPhase) {
  const Cells wanted = run(job);
  fs::remove("out.tif");
  job.resume = true;
  std::vector<std::int64_t> ends = ends_of(report.plan);
  const auto intrude = [&](const Progress& now) {
    if (std::erase(ends, now.done_cells) == 0) return;
    EXPECT_THROW(engine.run(job), OutputInUse);
  };
  engine.run(job, {.on_progress = intrude});
  EXPECT_TRUE(ends.empty());
  EXPECT_TRUE(same_bits(read_raster("out.tif"), wanted));
}

TEST_F(JobPhases, EachThatIsFinishedIsTakenUpByAResumeAndByNothingElse) {
  const Cells wanted = run(job);
  fs::create_directory("scratch");
  for (const std::int64_t end : ends_of(Plan(report.plan))) {
    fs::remove("out.tif");
    job.temp_dir = job.temp_dir.empty() ? "scratch" : "";
    job.keeps_unfinished = true;
    job.resume = false;
    stop_after(end);
    job.resume = true;
    EXPECT_GE(progress_of(job).at(0).done_cells, end);
    EXPECT_TRUE(same_bits(read_raster("out.tif"), wanted)) << end;
    EXPECT_EQ(listing(), (Names{"in.tif", "out.tif", "scratch"}));
    EXPECT_TRUE(fs::is_empty("scratch"));
  }

  fs::remove("out.tif");
  stop_after(3 * dem.size.area());
  job.resume = false;
  EXPECT_EQ(progress_of(job).at(0).done_cells, 0);
  EXPECT_TRUE(contains(report.warnings.at(0), "Job::resume would have kept"));
  EXPECT_EQ(report.warnings.size(), 1U);
}

TEST_F(JobPhases, ThoseOfAnotherInputAreNotTakenUp) {
  job.resume = true;
  stop_after(4 * dem.size.area());
  write_raster("in.tif", {terrain(dem.size, 0, 2)});
  EXPECT_FAILS(usage, "this has changed: the inputs", engine.run(job));
  fs::remove("out.tif.rasterproc-partial/journal");
  EXPECT_EQ(progress_of(job).at(0).done_cells, 0);
  const Cells resumed = read_raster("out.tif");
  EXPECT_TRUE(same_bits(resumed, run(job)));
}

TEST_F(JobPhases, OnlyWhatVerifiesIsTakenUpAfterAPowerCut) {
  const Cells wanted = run(job);
  job.resume = true;
  Dice dice(4);
  for (int trial = 0; trial < 10; ++trial) {
    fs::remove("out.tif");
    stop_after(dice.between(1, 5) * dem.size.area());
    for (const fs::path& file : fs::directory_iterator("out.tif.rasterproc-partial/phases")) {
      std::string bytes = read_text(file.string());
      const auto at = static_cast<std::size_t>(dice.between(0, std::ssize(bytes)));
      if (dice.one_in(2))
        write_text(file.string(), dice.one_in(2) ? bytes.erase(at) : bytes.replace(at, 9, 9, '\0'));
    }
    EXPECT_TRUE(same_bits(run(job), wanted)) << trial;
  }
}

TEST_F(JobPhases, ThoseOfAnOutputForEachFileAreTakenUpToo) {
  write_tiles("tiles", dem, {300, 140});
  job = job_with({{"tiles"}}, {{Kernel::find("fill_depressions")}});
  output_of(job).to = "out/{name}.tif";
  job.keeps_unfinished = true;
  stop_after(3 * dem.size.area(), "0 of 2 files are done");
  job.resume = true;
  EXPECT_GE(progress_of(job).at(0).done_cells, 3 * dem.size.area());
  EXPECT_EQ(std::distance(fs::directory_iterator("out"), {}), 2);
}

TEST_F(JobPhases, AKillLosesNoneThatIsSavedAndAnyFirstRunCanBeResumed) {
  write_raster("in.tif", {terrain({900, 800}, 0.001)}, {.creation = {"TILED=YES"}});
  const std::string command = "rasterproc --kernel twi --tile 64x64 --progress json in.tif ";
  ASSERT_EQ(shell(command + "wanted.tif"), 0) << err;
  const auto progress_in = [](const std::string& events) {
    std::vector<std::int64_t> done{0};
    for (const std::string_view line : split_lines(events)) {
      const nlohmann::json event = nlohmann::json::parse(line, nullptr, false);
      if (event.contains("done_cells")) done.push_back(event["done_cells"]);
    }
    return done;
  };
  const auto events = std::ssize(split_lines(out));
  job = job_with({{"in.tif"}}, {{Kernel::find("twi")}});
  const std::vector<std::int64_t> ends = ends_of(engine.plan(job).plan);
  int taken_up = 0;
  for (std::int64_t round = 1; round < 7; ++round) {
    // Without the option, so short a job keeps its stores only in memory.
    const bool saves = round % 3 != 0;
    shell(
        fmt::format("{}out.tif --resume={} >events & until [ $(wc -l <events) -ge {} ]; do kill -0 "
                    "$! || exit; done;"
                    "kill -9 $!; wait; cat events; rm events",
                    command, saves, round * events / 8));
    // A phase is saved before the next begins.
    const auto unfinished = std::ranges::lower_bound(ends, progress_in(out).back());
    if (fs::remove("out.tif") || unfinished == ends.begin()) continue;
    ASSERT_EQ(shell(command + "out.tif --resume"), 0) << err;
    EXPECT_GE(progress_in(out).at(1), saves ? unfinished[-1] : 0);
    EXPECT_EQ(stored_bytes("out.tif"), stored_bytes("wanted.tif"));
    EXPECT_EQ(listing(), (Names{"in.tif", "out.tif", "wanted.tif"}));
    taken_up += fs::remove("out.tif") ? 1 : 0;
  }
  EXPECT_GT(taken_up, 0);
}

TEST_F(JobPhases, MeasurementsOfPartsMergeToThoseOfTheWholeRaster) {
  // The second picture's range is that of the first one's red.
  const Step relief{Kernel::find("color_relief"), {}, {"red"}};
  job.chains[0].steps = {job.chains[0].steps[1], relief, relief};
  const Cells wanted = run(job);
  output_of(job).to = "parts.vrt";
  for (int left = 2; left > 0; --left) {
    std::vector<Measurement> parts;
    for (const Rect& cells : cells_to_measure(job, {100, 100}))
      parts.push_back(engine.measure(job, cells));
    ASSERT_EQ(parts.size(), 2U);
    EXPECT_EQ(merge(parts).state, merge({parts[1], parts[0]}).state);
    job.measurements.push_back(merge(parts));
  }
  EXPECT_TRUE(cells_to_measure(job, {100, 100}).empty());
  EXPECT_FAILS(usage, "nothing more to measure", engine.measure(job, whole(dem.size)));

  output_of(job).to = "out.tif";
  EXPECT_EQ(outline(job).unmeasured, 0);
  EXPECT_EQ(progress_of(job).at(0).done_cells, 2 * dem.size.area());
  EXPECT_TRUE(same_bits(read_raster("out.tif"), wanted));
  job.measurements[1].state = "1,2";
  EXPECT_FAILS(usage, "a measurement is damaged", run(job));
}

}  // namespace
}  // namespace rasterproc::test
