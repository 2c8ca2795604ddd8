// The host's memory, its disk, and inputs that change on it.

#include <filesystem>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class MachineLimits : public JobTest {
 protected:
  static Job wide_mean() {
    Job job = job_with({{gdal_translate(write_raster("in.tif", {terrain({9, 9})}), "large.vrt",
                                        {"-outsize", "4000", "4000"})}},
                       {{Kernel::find("focal"), {{"radius", 300}}}});
    job.resources.host_memory_bytes = 100 * mib;
    return job;
  }

  static std::uint64_t shared_bytes(const Bill& bill) {
    return bill.device_total + bill.host_total - bill.staging;
  }

  Engine cpu{"cpu"};
};

TEST_F(MachineLimits, ACpusPlanesCountAgainstTheHostsCeilingUnlessTheyHaveTheirOwn) {
  Job job = wide_mean();
  EXPECT_LE(shared_bytes(cpu.plan(job).plan.bill), 100 * mib);
  job.resources.device_memory_bytes = gib;
  EXPECT_GT(shared_bytes(cpu.plan(job).plan.bill), 100 * mib);
}

TEST_F(MachineLimits, AJobThatFitsOnlyWithoutItsPlanesWarnsAndTakesLittle) {
  Job job = wide_mean();
  job.resources.host_memory_bytes = 22 * mib;
  const Report planned = cpu.plan(job);
  EXPECT_TRUE(contains(join(planned.warnings), "which is over the ceiling of 22 MiB"));
  EXPECT_LT(shared_bytes(planned.plan.bill), 50 * mib);
}

TEST_F(MachineLimits, HundredsOfBandsFitASmallBudgetAndMakeASmallFile) {
  const Cells band = surface({20, 18}, [](double x, double y) { return x - y; });
  write_raster("in.tif", std::vector(200, band),
               {.type = "Int16", .creation = {"COMPRESS=DEFLATE"}});
  Job job = job_with({{"in.tif", Input::all_bands}}, {{Kernel::from_expression("A")}});
  job.resources.host_memory_bytes = 16 * mib;
  run(job);
  EXPECT_TRUE(agree(read_raster("out.tif", 200), band));
  EXPECT_LT(std::filesystem::file_size("out.tif"), mib);

  job.inputs[0].from = gdal_translate("in.tif", "large.vrt", {"-outsize", "3000", "3000"});
  job.resources.host_memory_bytes = 200 * mib;
  EXPECT_LE(engine.plan(job).plan.bill.host_total, 200 * mib);
  job.resources.host_memory_bytes = mib;
  EXPECT_FAILS(budget, "no tile fits: the job needs", engine.plan(job));
}

TEST_F(MachineLimits, AnOutputThatCannotFitOnItsDiskIsExplainedButRefused) {
  Job job = job_with({{gdal_translate(write_raster("in.tif", {terrain({9, 9})}), "huge.vrt",
                                      {"-outsize", "9000000", "9000000"})}},
                     {{Kernel::find("slope")}});
  EXPECT_FAILS(output, "the job needs 294.7 TiB on its disk", engine.run(job));
  EXPECT_EQ(listing(), (Names{"huge.vrt", "in.tif"}));
  job.window = {0, 0, 1000, 500};
  EXPECT_EQ(engine.plan(job).plan.outputs.at(0).bytes, 2'000'000U);
}

class ChangingInputs : public JobTest {};

TEST_F(ChangingInputs, FailTheJobBeforeAnythingIsPublished) {
  const Cells ground = terrain({60, 60});
  const std::map<std::string, std::function<void()>> changes{
      {"rewritten", [&] { write_raster("in.tif", {terrain(ground.size, 0, 2)}); }},
      {"replaced",
       [&] {
         std::filesystem::rename(write_raster("new.tif", {ground}, {.type = "Int16"}), "in.tif");
       }},
      {"given a scale", [] {
         write_text(
             "in.tif.aux.xml",
             R"(<PAMDataset><PAMRasterBand band="1"><Scale>2</Scale></PAMRasterBand></PAMDataset>)");
       }}};
  for (const auto& entry : changes) {
    Job job = job_with({{gdalbuildvrt("in.vrt", {write_raster("in.tif", {ground})})}},
                       {{Kernel::find("slope")}});
    job.resume = true;
    EXPECT_FAILS(input, "in.vrt has changed while it was read",
                 engine.run(job, {.on_plan = [&](const Plan&) { entry.second(); }}))
        << entry.first;
    EXPECT_FALSE(std::filesystem::exists("out.tif") ||
                 std::filesystem::exists(unfinished_folder("out.tif")));
  }
}

}  // namespace
}  // namespace rasterproc::test
