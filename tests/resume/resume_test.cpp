#include <nlohmann/json.hpp>

#include <atomic>

#include <sstream>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/gdal/dataset_files.hpp"
#include "io/gdal/gdal.hpp"
#include "io/publish/journal.hpp"
#include "os/system.hpp"
#include "support/dice.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

namespace fs = std::filesystem;

const std::string partial_folder = "out.tif.rasterproc-partial/";

class Resume : public JobTest {
 protected:
  Resume() {
    job.resources.tile = {64, 32};
    job.keeps_unfinished = true;
    output_of(job).creation_options = {"BLOCKXSIZE=32", "BLOCKYSIZE=32"};
  }

  void interrupt_at(double share) {
    std::atomic<bool> is_time = false;
    const auto note = [&](const Progress& progress) {
      is_time = static_cast<double>(progress.done_cells) >=
                share * static_cast<double>(progress.total_cells);
    };
    EXPECT_FAILS(
        cancelled, "% is done and kept: to go on from there, run the same job with Job::resume",
        engine.run(job, {.on_progress = note, .should_stop = [&] { return is_time.load(); }}));
    EXPECT_FALSE(fs::exists(output_of(job).name()));
  }

  /// Returns the output's cells and those of its overviews, and removes the output.
  std::vector<Cells> take_result(int overviews = 0) {
    const std::string path = output_of(job).name();
    std::vector result{read_raster(path)};
    for (int level = 1; level <= overviews; ++level) result.push_back(read_overview(path, level));
    EXPECT_FALSE(fs::exists(path + ".rasterproc-partial"));
    fs::remove(path);
    return result;
  }

  /// Resumes the job, expects the bits of `wanted`, and returns the share of tiles it computed.
  double expect_resumed_to(const std::vector<Cells>& wanted) {
    Job again = job;
    again.resume = true;
    report = engine.run(again);
    const std::vector<Cells> got = take_result(static_cast<int>(wanted.size()) - 1);
    for (std::size_t level = 0; level < wanted.size(); ++level)
      EXPECT_TRUE(same_bits(got[level], wanted[level])) << level;
    return static_cast<double>(report.outcome->tiles_computed) /
           static_cast<double>(report.plan.tiles);
  }

  static void damage(const std::string& path, std::size_t at, std::size_t bytes) {
    write_text(path, read_text(path).replace(at, bytes, bytes, '\0'));
  }

  const Cells ground{{300, 330}, [rough = terrain({300, 330}, 0.01)](auto x, auto y) {
                       return x < 70 && y < 70 ? missing : rough.at(x, y);
                     }};
  Job job = slope_of(ground);
};

TEST_F(Resume, GivesTheSameBitsInEveryTiffLayoutEvenWithOtherTiles) {
  job.window = {3, 2, 290, 321};
  for (const Output& output :
       std::vector<Output>{output_of(job),
                           {"out.tif", "", {"TILED=NO", "COMPRESS=LZW", "SPARSE_OK=YES"}},
                           {"out.tif",
                            "COG",
                            {"BLOCKSIZE=32", "COMPRESS=DEFLATE", "PREDICTOR=YES", "SPARSE_OK=YES"}},
                           {.to = "out.tif",
                           .format = "COG",
                           .creation_options = {"BLOCKSIZE=32"},
                           .type = PixelType::int8,
                           .mask = true}}) {
    SCOPED_TRACE(join(output.creation_options));
    output_of(job) = output;
    job.resources.tile = {64, 32};
    engine.run(job);
    const std::vector<Cells> wanted = take_result(output.format == "COG" ? 4 : 0);
    interrupt_at(0.35);
    job.resume = true;
    job.resources.tile = {50, 21};
    interrupt_at(0.6);
    job.resume = false;
    EXPECT_LT(expect_resumed_to(wanted), 0.55);
  }
}

TEST_F(Resume, WorksForAFormatThatIsCopiedAndDrawsTheWholePreview) {
  output_of(job) = {.to = "out.img", .preview = "p.png"};
  engine.run(job);
  const std::vector<Cells> wanted = take_result();
  const Cells picture = read_raster("p.png");
  fs::remove("p.png");
  fs::remove("out.img.aux.xml");
  interrupt_at(1);
  EXPECT_EQ(expect_resumed_to(wanted), 0);
  EXPECT_TRUE(same_bits(read_raster("p.png"), picture));
}

TEST_F(Resume, TrustsOnlyWhatVerifiesAfterAPowerCut) {
  output_of(job) = {"out.tif", "COG", {"BLOCKSIZE=32"}};
  engine.run(job);
  const std::vector<Cells> wanted = take_result(4);
  Dice dice(9);
  for (int trial = 0; trial < 12; ++trial) {
    interrupt_at(0.8);
    for (const std::string& path : {partial_folder + "blocks", partial_folder + "journal"}) {
      const auto size = static_cast<std::int64_t>(fs::file_size(path));
      for (int hole = 0; hole < 3; ++hole) {
        damage(path, static_cast<std::size_t>(dice.between(size / 4, size - size / 20)),
               static_cast<std::size_t>(size / 40));
      }
      fs::resize_file(path, static_cast<std::size_t>(dice.between(size / 2, size)));
    }
    EXPECT_LT(expect_resumed_to(wanted), 1);
  }
}

TEST_F(Resume, StartsAfreshWithNothingToResumeOrIfNotAsked) {
  engine.run(job);
  const std::vector<Cells> wanted = take_result();
  EXPECT_EQ(expect_resumed_to(wanted), 1);
  for (const unsigned bytes : {0U, 10U, 60U}) {
    interrupt_at(0.5);
    fs::resize_file(partial_folder + "journal", bytes);
    EXPECT_EQ(expect_resumed_to(wanted), 1);
  }
  interrupt_at(0.5);
  report = engine.run(job);
  EXPECT_EQ(report.outcome->tiles_computed, report.plan.tiles);
  EXPECT_TRUE(contains(report.warnings.at(0), "Job::resume would have kept"));
}

TEST_F(Resume, TheResumeOptionAlsoKeepsUnfinishedWork) {
  job.keeps_unfinished = false;
  job.resume = true;
  interrupt_at(0.5);
  EXPECT_TRUE(fs::exists(unfinished_folder("out.tif") / "journal"));
}

TEST_F(Resume, RefusesAChangedJobAndKeepsItsFinishedBlocks) {
  job.inputs[0].from = gdalbuildvrt("outer.vrt", {gdalbuildvrt("inner.vrt", {"in.tif"})});
  job.resources.storage = Storage::buffer;
  engine.run(job);
  const std::vector<Cells> wanted = take_result();
  interrupt_at(0.5);
  const auto resume = [this](const std::function<void(Job&)>& change) {
    Job changed = job;
    changed.resume = true;
    change(changed);
    engine.run(changed);
  };
  EXPECT_FAILS(usage, "cannot resume out.tif, since this has changed: the parameters;",
               resume([](Job& j) {
                 step_of(j).parameters = {{"z_factor", 2}};
               }));
  EXPECT_FAILS(usage, "the parameters;", resume([](Job& j) { step_of(j).edge = Edge::clamp; }));
  EXPECT_FAILS(usage, "the kernel",
               resume([](Job& j) { step_of(j).kernel = Kernel::find("aspect"); }));
  EXPECT_FAILS(usage, "the storage (was buffer);",
               resume([](Job& j) { j.resources.storage = Storage::image; }));
  EXPECT_FAILS(usage, "the precision (was single);",
               resume([](Job& j) { j.resources.precision = Precision::float64; }));
  EXPECT_FAILS(usage, "the window", resume([](Job& j) { j.window = {0, 0, 300, 329}; }));
  EXPECT_FAILS(usage, "the inputs;", resume([](Job& j) { j.inputs[0].nodata = 800.0; }));
  EXPECT_FAILS(usage, "the output options;", resume([](Job& j) { output_of(j).compress = true; }));
  step_of(job).parameters = {{"z_factor", "1.0"}};
  write_text("in.tif.aux.xml", "<PAMDataset>\n<Metadata/>\n</PAMDataset>");  // as a viewer would
  EXPECT_LT(expect_resumed_to(wanted), 0.6);

  interrupt_at(0.5);
  write_text("in.tif.aux.xml",
             "<PAMDataset><PAMRasterBand "
             "band='1'>\n<NoDataValue>800</NoDataValue></PAMRasterBand></PAMDataset>");
  EXPECT_FAILS(usage, "the inputs;", resume([](Job&) {}));
  fs::remove("in.tif.aux.xml");
  const auto written = fs::last_write_time("in.tif");
  damage("in.tif", 100'000, 4);
  fs::last_write_time("in.tif", written);
  EXPECT_FAILS(usage, "the inputs;", resume([](Job&) {}));
}

TEST_F(Resume, AFingerprintHoldsWhatTheUserSaidAndNothingOfHowAKernelIsTuned) {
  const auto facts_of = [this](const Step& step) {
    step_of(job) = step;
    interrupt_at(0.5);
    return Journal::read(Location(partial_folder + "journal")).value().fingerprint;
  };
  const Kernel focal = Kernel::find("focal");
  Fingerprint facts =
      facts_of({focal, {{"radius", "03.0"}, {"stat", "max"}, {"percentile", "5e1"}}});
  EXPECT_EQ(facts["kernel"], digest("focal\n"));
  EXPECT_EQ(facts["parameters"], digest(" --param radius=3 --param stat=max\n"));
  EXPECT_EQ(facts_of({focal, {{"radius", 3}, {"stat", "max"}, {"fill", "no"}}}), facts);

  // With a time the default radius is another, so this one counts.
  const Kernel shadow = Kernel::find("shadow");
  facts = facts_of({shadow, {{"time", "2026-06-21T12:00"}, {"radius", 100}}});
  EXPECT_EQ(facts["kernel"], digest("shadow0.2.0shadow\n"));
  EXPECT_EQ(facts["parameters"], digest(" --param radius=100 --param time=9668\n"));
}

TEST_F(Resume, RefusesAChangedTableUnderTheSameName) {
  step_of(job) = {Kernel::find("convolve"), {{"weights", write_text("weights.txt", "1 2 1")}}};
  interrupt_at(0.5);
  write_text("weights.txt", "1\n2\n1");
  job.resume = true;
  EXPECT_FAILS(usage, "the parameters;", engine.run(job));
}

TEST_F(Resume, RefusesIfAMosaicPartsDataFileChanges) {
  job.inputs[0].from = gdalbuildvrt("all.vrt", {gdal_translate("in.tif", "part.ers")});
  interrupt_at(0.5);
  damage("part", 100, 4);
  job.resume = true;
  EXPECT_FAILS(usage, "the inputs;", engine.run(job));
}

TEST_F(Resume, RefusesChangedOverviewsOnlyIfTheJobReadsThem) {
  const auto resume_with_new_overviews = [this](const Input& input) {
    job.inputs[0] = input;
    job.resume = false;
    interrupt_at(0.5);
    fs::remove("in.tif.ovr");
    gdaladdo("in.tif", "AVERAGE");
    job.resume = true;
    engine.run(job);
  };
  gdaladdo("in.tif", "NEAREST");
  const Input halved{gdal_translate("in.tif", "half.vrt", {"-outsize", "50%", "50%"})};
  EXPECT_FAILS(usage, "the inputs;", resume_with_new_overviews(halved));
  const Input overview{.from = "in.tif", .open_options = {"OVERVIEW_LEVEL=0"}};
  EXPECT_FAILS(usage, "the inputs;", resume_with_new_overviews(overview));
  EXPECT_NO_THROW(resume_with_new_overviews({"in.tif"}));
}

TEST_F(Resume, RefusesIfAGeoPackagesLogHasNewChanges) {
  job.inputs[0].from = gdal_translate("in.tif", "in.gpkg");
  const auto stamp = [] { return DatasetFiles({"in.gpkg"}).change_stamp(false, settings_in_aux); };
  const std::string before = stamp();
  write_text("in.gpkg-wal", "");
  EXPECT_EQ(stamp(), before);
  const GdalMessages ignored;
  const Dataset editor(GDALOpen("in.gpkg", GA_Update));
  const auto execute = [&](const char* sql) {
    GDALDatasetReleaseResultSet(editor.get(),
                                GDALDatasetExecuteSQL(editor.get(), sql, nullptr, nullptr));
  };
  execute("PRAGMA journal_mode = WAL");
  interrupt_at(0.5);
  execute("DELETE FROM \"in\" WHERE tile_column = 1");
  job.resume = true;
  EXPECT_FAILS(usage, "the inputs;", engine.run(job));
}

TEST_F(Resume, RefusesAnotherDeviceButAcceptsAnotherRelease) {
  engine.run(job);
  const std::vector<Cells> wanted = take_result();
  const auto pretend = [](const std::string& key, const std::string& value) {
    std::istringstream file(read_text(partial_folder + "journal"));
    Journal::Contents contents = Journal::read(file).value();
    contents.fingerprint.at(key) = value;
    fs::remove(partial_folder + "journal");
    Journal journal(partial_folder + "journal", contents.fingerprint);
    for (const Journal::Entry& entry : contents.entries) journal.add(entry);
  };
  interrupt_at(0.5);
  pretend("release", "0.0.1");
  EXPECT_LT(expect_resumed_to(wanted), 0.6);
  EXPECT_TRUE(contains(report.warnings.at(0), "was begun by rasterproc 0.0.1"));
  interrupt_at(0.5);
  pretend("device", "Abacus");
  job.resume = true;
  EXPECT_FAILS(usage, "the device (was Abacus)", engine.run(job));
}

TEST_F(Resume, ReadsAVersion1JournalAndRefusesALaterVersion) {
  write_text("journal",
             "9b7ee880 rasterproc journal 1\n374097f5 device=A=B\tstorage=image\t\n497bc719 1 7 "
             "4096 99 10 0\n");
  std::istringstream file(read_text("journal"));
  const Journal::Contents contents = Journal::read(file).value();
  EXPECT_EQ(contents.fingerprint, (Fingerprint{{"device", "A=B"}, {"storage", "image"}}));
  const auto& [level, block, offset, sum, sizes] = contents.entries.at(0);
  EXPECT_EQ(std::tuple(level, block, offset, sum, sizes),
            std::tuple(1, 7, 4096U, 99U, std::vector<std::uint64_t>{10, 0}));

  fs::create_directory(partial_folder);
  write_text(partial_folder + "journal", "0277b93a rasterproc journal 2\n");
  job.resume = true;
  EXPECT_FAILS(output, "its journal is from a later release", engine.run(job));
  EXPECT_TRUE(fs::exists(partial_folder + "journal"));
}

/// The environment variable RASTERPROC_KILLS sets the number of kills, which is 20 by default.
TEST_F(Resume, GivesTheSameBitsAfterAKillAtAnyMoment) {
  const std::string asked = os::variable("RASTERPROC_KILLS");
  const std::int64_t kills = !asked.empty() ? parse_integer(asked) : 20;
  write_raster("in.tif", {terrain({900, 700}, 0.01)});
  const auto command = [](bool is_cog) {
    return std::string("rasterproc --quiet --kernel slope in.tif out.tif --co COMPRESS=DEFLATE ") +
           (is_cog ? "--of COG --co BLOCKSIZE=32" : "--co BLOCKXSIZE=32 --co BLOCKYSIZE=32");
  };
  ASSERT_EQ(shell(command(true)), 0) << err;
  const std::vector<Cells> wanted = take_result(5);

  Dice dice(10);
  int partly_done = 0;
  for (int kill = 0; kill < kills && !HasFailure(); ++kill) {
    // Kills are timed by the journal's length, so they span the job on a machine of any speed.
    const bool is_cog = kill % 2 == 0;
    const std::int64_t lines = dice.between(0, is_cog ? 900 : 670);
    shell(command(is_cog) + " --tile 64x32 & until [ -e out.tif ] || [ \"$(cat " + partial_folder +
          "journal | wc -l)\" -ge " + std::to_string(lines) +
          " ]; do kill -0 $! || exit; done; kill -9 $!; wait");
    if (!fs::exists("out.tif")) {
      ASSERT_EQ(shell(command(is_cog) + " --resume --tile 100x50 --report r.json"), 0) << err;
      partly_done += nlohmann::json::parse(read_text("r.json"))["tiles_computed"] < 9 * 14 ? 1 : 0;
    }
    fs::remove_all(partial_folder);  // a kill may leave this folder beside a whole output
    const std::vector<Cells> got = take_result(is_cog ? 5 : 0);
    for (std::size_t level = 0; level < got.size(); ++level)
      EXPECT_TRUE(same_bits(got[level], wanted[level])) << kill;
  }
  EXPECT_GT(partly_done, 0);
  RecordProperty("partly_done", partly_done);
}

}  // namespace
}  // namespace rasterproc::test
