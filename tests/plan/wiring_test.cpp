// Which input or earlier step each step takes, by letter or by name. No file or device is needed.

#include "plan/wiring.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

Step formula_as(const std::string& expression, const std::string& name = {}) {
  return {.kernel = Kernel::from_expression(expression), .known_as = name};
}

Step kernel_as(const std::string& kernel, const std::string& name = {}, const Names& from = {}) {
  return {.kernel = Kernel::find(kernel), .known_as = name, .from = from};
}

/// A kernel whose inputs are `a` and `b`.
Step two_inputs_from(const Names& from = {}) {
  return {.kernel = pixel_kernel("//! input b\n//! halo 0", "return 0;"), .from = from};
}

/// An input whose path is its name, with ".tif".
Input input_known_as(const std::string& name) { return {.from = name + ".tif", .known_as = name}; }

/// For each step, what it takes: a path, a stack's paths in brackets, or "STEP:PLANE".
Names wires_of(const Job& job) {
  const Wiring wiring = wire(job);
  Names steps;
  for (const Wiring::WiredStep& step : wiring.steps) {
    Names taken;
    for (const auto& [is_from_step, index, plane] : step.inputs) {
      if (is_from_step) {
        taken.push_back(fmt::format("{}:{}", index, plane));
        continue;
      }
      Names paths;
      for (const Input& input : wiring.readings.at(index).inputs) paths.push_back(input.name());
      taken.push_back(wiring.readings[index].is_stack ? "[" + join(paths) + "]" : join(paths));
    }
    steps.push_back(join(taken));
  }
  return steps;
}

TEST(StepWiring, AKernelsInputTakesTheInputOfItsName) {
  EXPECT_EQ(wires_of(job_with({input_known_as("b"), input_known_as("a")}, {two_inputs_from()})),
            Names{"a.tif, b.tif"});
  EXPECT_EQ(wires_of(job_with({input_known_as("b"), {"other.tif"}}, {two_inputs_from()})),
            Names{"other.tif, b.tif"});
}

TEST(StepWiring, LettersCountNamedInputsToo) {
  EXPECT_EQ(
      wires_of(job_with({input_known_as("nir"), input_known_as("red")}, {formula_as("B - nir")})),
      Names{"nir.tif, red.tif, nir.tif"});
}

TEST(StepWiring, TheStepAfterANamedOneStartsAgainFromTheInputs) {
  EXPECT_EQ(wires_of(job_with({{"in.tif"}},
                              {kernel_as("gaussian"), kernel_as("slope", "smooth"),
                               kernel_as("slope", "rough"), formula_as("A + rough - smooth")})),
            (Names{"in.tif", "0:0", "in.tif", "in.tif, 2:0, 1:0"}));
}

TEST(StepWiring, AStepThatFollowsAnotherTakesItsResultDespiteAnInputOfItsName) {
  EXPECT_EQ(
      wires_of(job_with({input_known_as("dem")}, {kernel_as("gaussian"), kernel_as("slope")})),
      (Names{"dem.tif", "0:0"}));
}

TEST(StepWiring, FromGivesAStepItsInputsInOrderWhateverTheirNames) {
  EXPECT_EQ(wires_of(job_with({input_known_as("a")},
                              {kernel_as("slope", "steep"), two_inputs_from({"steep", "a"})})),
            (Names{"a.tif", "0:0, a.tif"}));
}

TEST(StepWiring, ANameWithADotIsAnotherOutputOfTheSameStep) {
  const Job job = job_with(
      {{"in.tif"}}, {kernel_as("svf", "sky"), kernel_as("tpi", "bumps", {"sky.negative_openness"}),
                     formula_as("bumps + sky.negative_openness + sky + sky.svf")});
  EXPECT_EQ(wires_of(job), (Names{"in.tif", "0:1", "1:0, 0:1, 0:0, 0:0"}));
  EXPECT_EQ(wire(job).steps.at(0).step.outputs, (Names{"svf", "negative_openness"}));
}

TEST(StepWiring, AKernelForOneStackThatComesFirstTakesAllTheFiles) {
  const std::vector<Input> files{{"a.tif"}, {"b.tif"}};
  EXPECT_EQ(wires_of(job_with(files, {kernel_as("series")})), Names{"[a.tif, b.tif]"});
  EXPECT_EQ(wires_of(job_with(files, {formula_as("A - B"), kernel_as("series")})),
            (Names{"[a.tif], [b.tif]", "0:0"}));
}

TEST(StepWiring, AnInputIsAStackOnlyInTheChainsThatHoldAKernelForStacks) {
  EXPECT_EQ(
      wires_of({{{"dates"}},
                {{{kernel_as("slope")}, {}}, {{kernel_as("slope"), kernel_as("series")}, {}}}}),
      (Names{"dates", "[dates]", "1:0"}));
}

TEST(StepWiring, RefusesANameThatIsReservedOrGivenTwice) {
  for (const char* name : {"A", "pi", "nan", "sqrt", "mean", "rgb", "and", "2nd", "a.b", "a-b"}) {
    EXPECT_FAILS(usage, "cannot be a name",
                 wire(job_with({input_known_as(name)}, {formula_as("A")})))
        << name;
    EXPECT_FAILS(usage, "cannot be a name", wire(job_with({{"in.tif"}}, {formula_as("A", name)})))
        << name;
  }
  EXPECT_FAILS(
      usage, "the name 'red' is given twice",
      wire(job_with({input_known_as("red"), input_known_as("red")}, {formula_as("A + B")})));
  EXPECT_FAILS(
      usage, "the name 'red' is given twice",
      wire(job_with({input_known_as("red")}, {formula_as("A", "red"), formula_as("red")})));
}

TEST(StepWiring, RefusesUnknownNamesAndUnusedSteps) {
  const Step fine = kernel_as("svf", "fine");
  for (const auto& mistake : std::vector<std::pair<std::vector<Step>, std::string>>{
           {{fine, formula_as("2 * fien")}, "column 5: unknown name 'fien'; did you mean 'fine'?"},
           {{fine, kernel_as("slope", "", {"fin"})}, "`--from`: unknown name 'fin'"},
           {{formula_as("fine", "early"), fine, formula_as("early")}, "unknown name 'fine'"},
           {{formula_as("own + 1", "own")}, "unknown name 'own'"},
           {{fine, formula_as("fine.opennes")},
            "svf has no output 'opennes'; did you mean 'openness'?"},
           {{formula_as("ground.red")}, "'ground' is an input, so there is no 'ground.red'"},
           {{fine, formula_as("A")}, "nothing uses 'fine'"},
           {{fine, kernel_as("tpi"), formula_as("fine")}, "nothing uses the result of tpi"},
           {{kernel_as("tpi"), kernel_as("slope", "", {"ground"})},
            "nothing uses the result of tpi"},
           {{fine, two_inputs_from({"fine"})}, "1 input, and it takes 2"},
           {{fine, kernel_as("slope", "", {"fine", "ground"})},
            "`--from` gives slope 2 inputs, and it takes 1"}}) {
    EXPECT_FAILS(usage, mistake.second, wire(job_with({input_known_as("ground")}, mistake.first)));
  }
  EXPECT_FAILS(usage, "nothing uses 'red'",
               wire(job_with({input_known_as("nir"), input_known_as("red")}, {formula_as("nir")})));
}

}  // namespace
}  // namespace rasterproc::test
