#include <cmath>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Chains : public JobTest {
 protected:
  /// Runs each step as a job of its own, with a file between steps.
  Cells one_by_one(const std::vector<Step>& steps) {
    std::string path = "in.tif";
    for (const Step& step : steps) {
      Job job = job_with({{path}}, {step});
      output_of(job) = {.to = path += ".tif", .type = PixelType::float32};
      run(job);
    }
    return read_raster(path);
  }

  static Step corners(Edge edge) {
    return {
        .kernel = pixel_kernel("//! halo 4, 7",
                               "return fmax(a(-4, -7), -1) + 2 * fmax(a(4, 7), -1) - 2 * a(0, 0);"),
        .edge = edge};
  }
  static Step calc(const std::string& expression) { return {Kernel::from_expression(expression)}; }

  const Cells ground = terrain({45, 38}, 0.02);
  const std::string input = write_raster("in.tif", {ground}, {.unit = "ft"});
};

TEST_F(Chains, MatchesSeparateRunsWithEachStepsOwnEdgeRule) {
  const std::vector steps{corners(Edge::mirror), corners(Edge::nodata), corners(Edge::clamp),
                          corners(Edge::mirror)};
  for (const Size size : {ground.size, Size{3, 2}, Size{1, 1}}) {
    write_raster("in.tif", {ground.part({1, 1, size.width, size.height})});
    const Cells wanted = one_by_one(steps);
    for (const Storage storage : {Storage::buffer, Storage::image}) {
      Job job = job_with({{input}}, steps);
      job.resources.storage = storage;
      EXPECT_TRUE(same_bits(run_in_several_tilings(job), wanted));
      EXPECT_EQ(report.plan.halo, (Halo{16, 28}));
    }
  }
}

TEST_F(Chains, MixesPassesAndPlainKernelsWithTheSameBitsInAWindow) {
  const Step plain{.kernel = Kernel::from_source(R"(
      kernel void k(image2d_t in, write_only image2d_t out, write_only image2d_t unwanted) {
        const int2 p = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, p, read_imagef(in, p + (int2)(2, -1)) - read_imagef(in, p));
      })"),
                   .edge = Edge::mirror,
                   .halo = Halo{2, 1}};
  const std::vector<Step> steps{{Kernel::find("gaussian")}, plain, corners(Edge::clamp)};
  Job job = job_with({{input}}, steps);
  const Cells whole = run_in_several_tilings(job);
  EXPECT_TRUE(agree(whole, one_by_one(steps), 1e-3));
  job.window = {3, 20, 30, 17};
  job.check = true;
  EXPECT_TRUE(same_bits(run(job), whole.part(*job.window)));
}

TEST_F(Chains, PassesValuesOnUnroundedAndInfinityAsMissing) {
  const Step as_byte{
      Kernel::from_source("//! rasterproc 1\n//! input a\n//! output o uint8 nodata 0\n//! halo "
                          "0\nreal pixel(PIXEL) { return position.x / (real)position.y; }")};
  const Cells result = run(job_with({{input}}, {as_byte, calc("isnan(A) ? -1 : A")}));
  EXPECT_EQ(result.at(1, 4), 0.25);
  EXPECT_EQ(result.at(0, 4), 0);
  EXPECT_EQ(result.at(1, 0), -1);
}

TEST_F(Chains, ALaterStepGetsThePreviousOutputsThenTheJobsInputs) {
  const Step two{.kernel = pixel_kernel("//! output twice real\n//! halo 0",
                                        "set_output(twice, 2 * a(0, 0)); return 1;"),
                 .outputs = {"twice", "out"}};
  write_raster("other.tif", {surface(ground.size, [](double x, double) { return x; })});
  const Job job = job_with({{input}, {"other.tif"}}, {two, calc("A - C + 10 * B + D(1, 0)")});
  EXPECT_TRUE(agree(run_in_several_tilings(job),
                    {ground.size, [this](auto x, auto y) {
                       return x == 44 ? missing : ground.at(x, y) + static_cast<double>(11 + x);
                     }}));
  EXPECT_FAILS(usage, "the expression takes 3 inputs (A, B, C), not 2",
               run(job_with({{input}}, {calc("A"), calc("C")})));
  EXPECT_FAILS(usage, "the expression takes 1 input (A), not 2",
               run(job_with({{input}, {input}}, {calc("A"), calc("B")})));
}

TEST_F(Chains, KeepsTheUnitOfHeights) {
  run(job_with({{input}}, {{Kernel::find("gaussian")}, {Kernel::find("tpi")}}));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Unit Type: ft"));
}

TEST_F(Chains, KeepsClassColoursOnlyThroughAMajorityFilter) {
  Job job = job_with({{input}},
                     {{Kernel::find("geomorphons")}, {Kernel::find("focal"), {{"stat", "mode"}}}});
  output_of(job).type = PixelType::uint8;
  run(job);
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "4: 255,80,20"));
  job.chains[0].steps[1].parameters = {{"stat", "max"}};
  run(job);
  EXPECT_EQ(gdalinfo("out.tif").find("Color Table"), std::string::npos);
}

TEST_F(Chains, RefusesSlopeOfAllBandsIfTheirUnitsDiffer) {
  const std::string mixed = write_text("mixed.vrt", R"(<VRTDataset rasterXSize="9" rasterYSize="9">
      <GeoTransform>500000, 1, 0, 5000000, 0, -1</GeoTransform><SRS>EPSG:32632</SRS>
      <VRTRasterBand dataType="Float32"><UnitType>m</UnitType></VRTRasterBand>
      <VRTRasterBand dataType="Float32"><UnitType>ft</UnitType></VRTRasterBand></VRTDataset>)");
  EXPECT_FAILS(usage, "have heights in different units, 'm' and 'ft'",
               run(job_with({{mixed, Input::all_bands}}, {{Kernel::find("slope")}})));
  EXPECT_NO_THROW(run(job_with({{mixed, Input::all_bands}}, {calc("A")})));
}

TEST_F(Chains, SeveralOutputsShareOneReadOfTheInput) {
  Job job{{{input}},
          {{{corners(Edge::clamp)}, {"a.tif", "COG", {"BLOCKSIZE=16"}}},
           {{corners(Edge::mirror)}, {"b.tif", "", {"TILED=NO", "BLOCKYSIZE=5"}}},
           {{corners(Edge::nodata), corners(Edge::clamp)}, {"c.img"}}}};
  job.resources.tile = {20, 9};
  run(job);
  EXPECT_EQ(report.outcome->blocks_decoded, 1);
  for (const Chain& chain : job.chains)
    EXPECT_TRUE(same_bits(read_raster(chain.output.name()), one_by_one(chain.steps)));

  job.chains[2].output.to = "./a.tif";
  EXPECT_FAILS(usage, "./a.tif is given for two outputs", run(job));
}

TEST_F(Chains, NoOutputIsPublishedIfAnotherIsRefused) {
  const Job clash{{{input}}, {{{calc("A")}, {"a.bil"}}, {{calc("A")}, {"a.flt", "EHdr"}}}};
  EXPECT_FAILS(usage, "two outputs need a file", run(clash));
  write_text("b.prj", "another's");
  EXPECT_FAILS(output, "b.prj exists",
               engine.run({{{input}}, {{{calc("A")}, {"a.tif"}}, {{calc("A")}, {"b.asc"}}}}));
  EXPECT_EQ(listing(), (Names{"b.prj", "in.tif"}));
}

TEST_F(Chains, NoOutputIsPublishedIfANetcdfOutputIsRefused) {
  if (!has_netcdf()) GTEST_SKIP() << "GDAL has no netCDF driver";
  const Job job{{{input}}, {{{calc("A")}, {"a.tif"}}, {{calc("A")}, {.to = "b.nc", .mask = true}}}};
  EXPECT_FAILS(usage, "cannot hold a mask", run(job));
  EXPECT_EQ(listing(), Names{"in.tif"});
}

TEST_F(Chains, AllBandsMeansEveryBandButAlpha) {
  const auto level = [](double base) {
    return surface({30, 20}, [=](double x, double) { return base + x; });
  };
  write_raster("rgba.tif",
               {level(1), level(50), level(100),
                surface({30, 20}, [](double x, double) { return x < 5 ? x : 255; })},
               {.type = "Byte", .creation = {"PHOTOMETRIC=RGB", "ALPHA=YES"}});
  Job job = job_with({{"rgba.tif", Input::all_bands}},
                     {{Kernel::find("focal"), {{"stat", "max"}}}, calc("A * 2")});
  run_in_several_tilings(job);
  EXPECT_EQ(read_raster("out.tif", 2).at(5, 5), 112);
  EXPECT_EQ(read_raster("out.tif", 3).at(5, 5), 212);
  EXPECT_TRUE(std::isnan(read_raster("out.tif", 3).at(0, 5)));
  EXPECT_EQ(gdalinfo("out.tif").find("Band 4"), std::string::npos);
  run(job_with({job.inputs[0], job.inputs[0]}, {calc("A + B")}));
  EXPECT_EQ(read_raster("out.tif", 3).at(5, 5), 210);
}

TEST_F(Chains, AFourthOutputBandDoesNotBecomeAlpha) {
  const Cells ones = surface({9, 9}, [](double, double) { return 1; });
  Job job = job_with({{write_raster("four.tif", {ones, ones, ones, ones}), Input::all_bands}},
                     {calc("A")});
  for (const Names& options : {Names{}, Names{"ENDIANNESS=NATIVE"}}) {
    output_of(job) = {.to = "out.tif", .creation_options = options, .type = PixelType::uint8};
    run(job);
    EXPECT_EQ(gdalinfo("out.tif").find("Alpha"), std::string::npos);
  }
}

}  // namespace
}  // namespace rasterproc::test
