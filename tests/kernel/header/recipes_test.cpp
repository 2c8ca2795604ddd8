// The directives for stacks, pictures, tables and the use of other kernels.

#include <cmath>

#include "support/binding.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

/// A kernel's source, whose header has `lines` from line 4 on.
std::string recipe_source(const std::string& lines, const std::string& body = "return 0;") {
  return "//! rasterproc 1\n//! input a\n//! halo 1\n" + lines + "\nreal pixel(PIXEL) { " + body +
         " }\n";
}

Kernel recipe(const std::string& lines, const std::string& body = "return 0;") {
  return Kernel::from_source(recipe_source(lines, body), "k.cl");
}

std::vector<BoundKernel> kernels_for(const Step& step) {
  std::vector<BoundKernel> kernels;
  bind_all(step, {}, kernels);
  return kernels;
}

class RecipeHeaders : public InFolder {};

TEST_F(RecipeHeaders, DescribeStacksPicturesAndTables) {
  const KernelInfo info = recipe(R"(//! input dates stack "Layers"
//! picture "Colours"
//! param span interval of a
//! param colours ramp = grey over span
//! param kinds classes)")
                              .info();
  EXPECT_FALSE(info.inputs.at(0).is_stack);
  EXPECT_TRUE(info.inputs.at(1).is_stack);
  EXPECT_TRUE(info.is_picture);
  ASSERT_EQ(info.outputs.size(), 4U);
  EXPECT_EQ(info.outputs[3].name, "alpha");
  EXPECT_EQ(info.parameters.at(0).type, ParameterType::interval);
  EXPECT_EQ(info.parameters.at(1).type, ParameterType::ramp);
  EXPECT_EQ(info.parameters[1].default_value, "grey");
  EXPECT_EQ(info.parameters.at(2).type, ParameterType::classes);
}

TEST_F(RecipeHeaders, AMistakeIsReportedWithItsLine) {
  write_text("bare.cl", "kernel void k(global const float* in, global float* out) {}");
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"//! picture", "k.cl:5: a picture has no other outputs"},
           {"//! input b stack\n//! param b_layers int", "k.cl:5: 'b_layers' is declared twice"},
           {"//! require a_layers > 1 \"More\"", "k.cl:4: 'a_layers' is not a parameter"},
           {"//! input b missing_ok if lost", "k.cl:4: 'lost' is not a parameter"},
           {"//! param span interval", "k.cl:4: the line ends where 'of' should be"},
           {"//! param span interval of b", "k.cl:4: 'b' is not an input declared above"},
           {"//! param colours ramp", "k.cl:4: the line ends where 'over' should be"},
           {"//! param span float\n//! param colours ramp over span",
            "k.cl:5: 'span' is not a parameter of the type interval"},
           {"//! output kind real classes_of lost",
            "k.cl:4: 'lost' is not a parameter of the type classes"},
           {"//! use s = slop(a)", "k.cl:4: there is no built-in kernel 'slop'"},
           {"//! use s = \"lost.cl\"(a)", "lost.cl"},
           {"//! use s = \"bare.cl\"(a)", "bare.cl has no header"},
           {"//! use s = slope(b)", "k.cl:4: an argument is an input declared above"},
           {"//! use s = slope(s)", "k.cl:4: an argument is an input declared above"},
           {"//! use s = slope(a, a)", "k.cl:4: slope takes 1 input, not 2"},
           {"//! use s, t = tpi(a)", "k.cl:4: tpi has only 1 output"},
           {"//! use a = slope(a)", "k.cl:4: 'a' is declared twice"},
           {"//! use s slope(a)", "k.cl:4: expected '=', not 'slope'"},
           {"//! use s = slope(a", "k.cl:4: "},
           {"//! use s = svf(a, radius = 2 * far)", "k.cl:4: 'far' is not a parameter"},
           {"//! use s = slope(a) if lost", "k.cl:4: 'lost' is not a parameter"}}) {
    EXPECT_FAILS(kernel, mistake.second,
                 Kernel::from_file(
                     write_text("k.cl", recipe_source(mistake.first + "\n//! output out real"))));
  }
}

TEST_F(RecipeHeaders, ArePartOfThePixelFormOnly) {
  EXPECT_FAILS(kernel, "are for the pixel form",
               Kernel::from_source(
                   "//! rasterproc 1\n//! input in stack\n//! output out float32\n//! halo 0\n"
                   "kernel void k(global const float* in, global float* out) {}"));
}

TEST_F(RecipeHeaders, AKernelThatUsesItselfIsRefused) {
  write_text("other.cl", recipe_source("//! output out real\n//! use b = \"k.cl\"(a)"));
  write_text("k.cl", recipe_source("//! output out real\n//! use b = \"other.cl\"(a)"));
  EXPECT_FAILS(kernel, "kernels use each other in a circle", Kernel::from_file("k.cl"));
}

TEST_F(RecipeHeaders, AUsedKernelGetsFormulasChoicesTablesAndTheEdgeRule) {
  const Kernel kernel = recipe(R"(//! output out real
//! param reach int = 3
//! param way {max, median} = median
//! param mask matrix
//! use near = focal(a, radius = 2 * reach + 1, stat = way, shape = circle)
//! use sharp = convolve(near, weights = mask) if reach > 2)");
  Step step{.kernel = kernel, .parameters = {{"mask", "1 2 3"}}, .edge = Edge::mirror};
  const std::vector<BoundKernel> kernels = kernels_for(step);
  ASSERT_EQ(kernels.size(), 3U);
  EXPECT_EQ(kernels[0].halo, (Halo{7, 7}));
  EXPECT_EQ(kernels[0].texts.at("stat"), "median");
  EXPECT_EQ(kernels[0].texts.at("shape"), "circle");
  EXPECT_EQ(kernels[0].edge, Edge::mirror);
  EXPECT_EQ(kernels[1].tables.at(0).values, (std::vector<double>{1, 2, 3}));
  EXPECT_EQ(graph_for({{step}}, {{Band{}}}).halo, (Halo{9, 8}));
  step.parameters["reach"] = 2;
  EXPECT_EQ(kernels_for(step).size(), 2U);
}

TEST_F(RecipeHeaders, AWrongArgumentOfAUsedKernelIsReportedWithTheLineOfTheUse) {
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"svf(a, radios = 2)", "k.cl:5: svf has no parameter 'radios'"},
           {"svf(a, directions = 400)", "k.cl:5: directions: 400 is outside [1, 360]"},
           {"focal(a, stat = middle)", "k.cl:5: stat: 'middle' is not a choice"},
           {"reclassify(a)", "k.cl:5: reclassify needs a value for 'table'"}}) {
    EXPECT_FAILS(usage, mistake.second,
                 kernels_for({recipe("//! output out real\n//! use b = " + mistake.first)}));
  }
  EXPECT_FAILS(kernel, "k.cl:6: 'dates' is a stack, and slope takes none there",
               kernels_for({recipe(
                   "//! output out real\n//! input dates stack\n//! use b = slope(dates)")}));
}

TEST_F(RecipeHeaders, AnIntervalIsMeasuredOnlyIfItIsNeededAndNotGiven) {
  const Kernel relief = Kernel::find("color_relief");
  EXPECT_EQ(bind_step({relief}).measured_intervals, Names{"range"});
  EXPECT_EQ(bind_step({relief, {{"range", "0,9"}}}).measured_intervals, Names{});
  EXPECT_EQ(bind_step({relief, {{"ramp", "0 black; 9 white"}}}).measured_intervals, Names{});
}

TEST_F(RecipeHeaders, FormulasKnowTheLayersOfAStack) {
  const Step step{recipe(
      "//! output out real\n//! input dates stack\n//! require dates_layers == 3 \"three dates\"")};
  EXPECT_NO_THROW(graph_for({{step}}, {{Band{}}, {{}, {}, {}}}));
  EXPECT_FAILS(usage, "three dates", graph_for({{step}}, {{Band{}}, {{}, {}}}));
}

class UsedKernels : public JobTest {};

TEST_F(UsedKernels, OutputsOfAFileBesideTheUserAreReadLikeInputs) {
  std::filesystem::create_directories("kernels/parts");
  write_text("kernels/parts/step.cl",
             recipe_source("//! output unwanted real\n//! output rise real\n//! param gain float",
                           "set_output(rise, gain * (a(1, 0) - a(0, 0))); return 0;"));
  write_text("kernels/k.cl",
             recipe_source(R"(//! output out real
//! param gain float = 1
//! use _, rise = "parts/step.cl"(a, gain = 2 * gain)
//! use _, bend = "parts/step.cl"(rise, gain = -1)
//! use never = slope(a) if gain < 0)",
                           "return isnan(never(0, 0)) ? fmax(bend(0, -1), -99) + a(0, 0) : 0;"));
  const Cells ground = terrain({45, 38}, 0.02);
  Job job = job_for(Kernel::from_file("kernels/k.cl"), ground);
  step_of(job).parameters = {{"gain", 4}};
  const auto bend = [&](auto x, auto y) {
    return -8 * (ground.at(x + 2, y) - 2 * ground.at(x + 1, y) + ground.at(x, y));
  };
  // A missing output of a used kernel makes the result missing, as a missing input does.
  EXPECT_TRUE(agree(run_in_several_tilings(job), {ground.size, [&](auto x, auto y) {
                                                    return std::fmax(bend(x, y - 1), -99) +
                                                           ground.at(x, y) + 0 * bend(x, y);
                                                  }}));
  EXPECT_EQ(report.plan.halo, (Halo{3, 3}));
}

class Pictures : public JobTest {
 protected:
  Job job = job_for(recipe("//! picture\n//! param span interval of a",
                           "return rgba(span[0], span[1], a(0, 0), a(0, 0) == 30 ? NAN : 100);"),
                    {{5, 1}, {0, 255, 20, 30, missing}});
};

TEST_F(Pictures, HaveFourByteBandsWithAlphaZeroWhereAnyPartIsMissing) {
  step_of(job).parameters = {{"span", "-4,400"}};
  EXPECT_TRUE(agree(run(job), {{5, 1}, {0, 0, 0, missing, missing}}));
  EXPECT_TRUE(agree(read_raster("out.tif", 2), {{5, 1}, {255, 255, 255, missing, missing}}));
  EXPECT_TRUE(agree(read_raster("out.tif", 3), {{5, 1}, {0, 255, 20, missing, missing}}));
  EXPECT_TRUE(agree(read_raster("out.tif", 4), {{5, 1}, {100, 100, 100, 0, 0}}));
  const std::string info = gdalinfo("out.tif");
  EXPECT_TRUE(contains(info, "Type=Byte, ColorInterp=Red"));
  EXPECT_TRUE(contains(info, "Type=Byte, ColorInterp=Alpha"));
  EXPECT_EQ(info.find("NoData"), std::string::npos);
}

TEST_F(Pictures, AnIntervalThatIsNotGivenIsThatOfTheWholeInputEvenInAWindow) {
  write_raster("in.tif", {{{5, 1}, {missing, 200, 20, 7, 31}}}, {.nodata = -9999});
  job.window = {2, 0, 1, 1};
  EXPECT_EQ(run(job).at(0, 0), 7);
  EXPECT_EQ(read_raster("out.tif", 2).at(0, 0), 200);
}

}  // namespace
}  // namespace rasterproc::test
