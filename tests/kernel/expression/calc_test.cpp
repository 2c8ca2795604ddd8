#include "core/text.hpp"
#include "kernel/expression/expression.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

double on_the_host(const std::string& text) {
  return Expression(tokenize(text, false), true).evaluate([](const std::string& name) {
    return name == "A" ? 7 : -3;
  });
}

class Calc : public JobTest {
 protected:
  Cells calculate(const std::string& expression, const std::vector<Cells>& bands,
                  const RasterOptions& options = {}) {
    write_raster("in.tif", bands, options);
    std::vector<Input> inputs;
    while (inputs.size() < bands.size())
      inputs.push_back({"in.tif", static_cast<int>(inputs.size()) + 1});
    return run(job_with(inputs, {{Kernel::from_expression(expression)}}));
  }

  /// Expects each expression, as one band of one job, to give its row of cells.
  void expect_bands(const std::string& statements, const std::vector<Cells>& inputs,
                    const std::vector<std::pair<std::string, std::vector<double>>>& cases,
                    const RasterOptions& options = {}) {
    Names expressions;
    for (const auto& each : cases) expressions.push_back(each.first);
    calculate(statements + "[" + join(expressions) + "]", inputs, options);
    int band = 0;
    for (const auto& [expression, cells] : cases)
      EXPECT_TRUE(agree(read_raster("out.tif", ++band), {inputs[0].size, cells})) << expression;
  }

  /// Each expression's value for A = 7 and B = -3, from one job.
  std::vector<double> on_the_device(const Names& expressions) {
    std::string all = "0 * B";
    std::vector<double> indices;
    for (const std::string& expression : expressions) {
      indices.push_back(static_cast<double>(indices.size()));
      all += " + where(C == " + std::to_string(indices.size() - 1) + ", " + expression + ", 0)";
    }
    const Size size{std::ssize(indices), 1};
    return calculate(all, {{size, std::vector(indices.size(), 7.0)},
                           {size, std::vector(indices.size(), -3.0)},
                           {size, indices}})
        .values;
  }
};

TEST_F(Calc, HasPythonsPrecedenceAndSigns) {
  const std::map<std::string, double> cases{{"1/2", 0.5},
                                            {"-2**2", -4},
                                            {"2**-1", 0.5},
                                            {"2^3^2", 512},
                                            {"-A^2", -49},
                                            {"B**3", -27},
                                            {"A % B", -2},
                                            {"B % A", 4},
                                            {"A - B - 1", 9},
                                            {"A / 2 * B", -10.5},
                                            {"1 < A < 5", 0},
                                            {"B < 0 < A", 1},
                                            {"!A > 9", 1},
                                            {"0 && 1 || 5", 1},
                                            {"A > 9 ? 1 : B < 0 ? 2 : 3", 2},
                                            {"max(1, A, 3) + +B", 4},
                                            {"round(-2.5)", -3},
                                            {"clip(A, B, 5)", 5},
                                            {"sign(B) * .5e1", -5},
                                            {"A // 2", 3},
                                            {"A // B", -3},
                                            {"-A // 2", -4},
                                            {"7.5 // 2 * 2", 6},
                                            {"A & B", 5},
                                            {"B | 2", -1},
                                            {"B >> 1", -2},
                                            {"8 | A & 2", 10},
                                            {"A & 1 + 1", 2},
                                            {"1 << 2 + 1", 8},
                                            {"A & 1 << 2", 4},
                                            {"A >> 1 >> 1", 1},
                                            {"A >> 1 == 3", 1},
                                            {"~A + 1", -7},
                                            {"~2**2", -5},
                                            {"(A & 0b110) == 0x6", 1},
                                            {"(A > 1) & (A < 2) | (B < 0)", 1},
                                            {"A or B and 0", 1},
                                            {"not A and 0", 0},
                                            {"not A == 1", 1},
                                            {"np.bitwise_xor(A, 2)", 5},
                                            {"np.bitwise_and(A, numpy.bitwise_or(1, 8))", 1},
                                            {"np.left_shift(1, 4) + np.right_shift(A, 1)", 19},
                                            {"np.where(A > 0, numpy.abs(B), 0)", 3},
                                            {"A.astype(float) / (B + 1).astype(np.float32)", -3.5}};
  Names expressions;
  for (const auto& each : cases) expressions.push_back(each.first);
  const std::vector<double> results = on_the_device(expressions);
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(results[i], cases.at(expressions[i])) << expressions[i];
    EXPECT_EQ(on_the_host(expressions[i]), cases.at(expressions[i])) << expressions[i];
  }
}

TEST_F(Calc, ComputesEveryFunctionAsTheHostDoes) {
  Names calls;
  for (const std::string& name : function_names()) {
    const Names arguments{name.starts_with("bitwise") ? "A" : "A / 10", "B", "0.25"};
    calls.push_back(name + "(" +
                    join({arguments.begin(),
                          arguments.begin() + static_cast<int>(find_primitive(name)->operands)}) +
                    ")");
  }
  const std::vector<double> results = on_the_device(calls);
  ASSERT_GT(results.size(), 30U);
  for (std::size_t i = 0; i < results.size(); ++i)
    EXPECT_NEAR(results[i], on_the_host(calls[i]), 1e-5) << calls[i];
}

TEST_F(Calc, DoesNotWrapUnsignedBandsOrRoundInt32) {
  EXPECT_TRUE(
      agree(calculate("(A-B)/(A+B)", {{{2, 1}, {1, 0}}, {{2, 1}, {3, 0}}}, {.type = "UInt16"}),
            {{2, 1}, {-0.5, missing}}));
  EXPECT_TRUE(agree(calculate("A + 0.1", {{{2, 1}, {2e9, 1}}}, {.type = "Int32"}),
                    {{2, 1}, {2e9 + 0.1, 1.1}}));
}

TEST_F(Calc, PropagatesMissingCellsUnlessTheExpressionTestsForThem) {
  const Cells a{{4, 1}, {1, missing, 3, 4}};
  const Cells b{{4, 1}, {10, 20, missing, 40}};
  EXPECT_TRUE(agree(calculate("A > 0 || B > 0", {a, b}), {{4, 1}, {1, missing, missing, 1}}));
  EXPECT_TRUE(agree(calculate("isnan(A) ? B : A", {a, b}), {{4, 1}, {1, 20, missing, 4}}));
  EXPECT_TRUE(agree(calculate("isnan(A) && !isnan(B) ? B : A", {a, b}), {{4, 1}, {1, 20, 3, 4}}));
  EXPECT_TRUE(
      agree(calculate("B(+1, 0) > 0 ? pi * 0 : nan", {a, b}), {{4, 1}, {0, missing, 0, missing}}));
}

TEST_F(Calc, DerivesTheHaloFromNeighbourOffsets) {
  const Cells ground = terrain({40, 30}, 0.02);
  EXPECT_TRUE(
      agree(run_in_several_tilings(job_for(Kernel::from_expression("A(3, -2) - A(-1, 0)"), ground)),
            {ground.size,
             [&](auto x, auto y) { return ground.at(x + 3, y - 2) - ground.at(x - 1, y); }}));
  EXPECT_EQ(report.plan.halo, (Halo{3, 2}));
}

TEST_F(Calc, EachBandIsMissingOnlyByWhatItReadsItself) {
  constexpr double gap = missing;
  expect_bands("twice = 2 * A; total = twice + B; twice = twice + 1; ",
               {{{5, 1}, {7, 2, gap, 4, gap}}, {{5, 1}, {-3, 6, 5, gap, gap}}},
               {{"twice", {15, 5, gap, 9, gap}},
                {"total", {11, 10, gap, gap, gap}},
                {"B > 0", {0, 1, 1, gap, gap}},
                {"42", {42, 42, 42, 42, 42}},
                {"A(1, 0) > 0", {1, gap, 1, gap, gap}},
                {"isnan(A) ? B : A", {7, 2, 5, gap, gap}},
                {"A > 0 or B > 0", {1, 1, gap, gap, gap}},
                {"isin(A, 1, 7, 4)", {1, 0, gap, 1, gap}},
                {"np.isin(B, [5, -3])", {1, 0, 1, gap, gap}},
                {"stretch(A, 3, 5)", {1, 0, gap, 0.5, gap}},
                {"stretch(A, 6, 2)", {0, 1, gap, 0.5, gap}},
                {"mean(A, B, 2, 0)", {1.5, 2.5, gap, gap, gap}},
                {"sum(A, B, 1)", {5, 9, gap, gap, gap}},
                {"min(3, A, B)", {-3, 2, gap, gap, gap}},
                {"max(3, A, B)", {7, 6, gap, gap, gap}},
                {"fmax(A, B)", {7, 6, gap, gap, gap}},
                {"nanmean(A, B)", {2, 4, 5, 4, gap}},
                {"np.nansum([A, B])", {4, 8, 5, 4, gap}},
                {"nanmin(A, B)", {-3, 2, 5, 4, gap}},
                {"nanmax(A, B)", {7, 6, 5, 4, gap}},
                {"coalesce(B, A, -1)", {-3, 6, 5, 4, -1}},
                {"coalesce(A > 3, -1)", {1, 0, -1, 1, -1}},
                {"coalesce(1 / (A - 2) * 0, -1)", {0, -1, -1, 0, -1}},
                {"nansum(A, B) + A", {11, 10, gap, 8, gap}},
                {"nansum(A, B) > 4", {0, 1, 1, 0, gap}},
                {"nanmax(A + B, coalesce(B, A))", {4, 8, 5, 4, gap}}});
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "Description = total"));
}

TEST_F(Calc, BitOperationsAreMissingOnFractionsAndTildeNegatesTruthValues) {
  constexpr double gap = missing;
  expect_bands("is_high = A > 3; ", {{{5, 1}, {6, 1, 2.5, -4, gap}}},
               {{"A & 3", {2, 1, gap, 0, gap}},
                {"A | 1", {7, 1, gap, -3, gap}},
                {"A >> 1", {3, 0, gap, -2, gap}},
                {"1 << abs(A)", {64, 2, gap, 16, gap}},
                {"~A", {-7, -2, gap, 3, gap}},
                {"(A & 2) == 2", {1, 0, gap, 0, gap}},
                {"(A & 2) ? 10 : 20", {10, 20, gap, 20, gap}},
                {"A // 2", {3, 0, 1, -2, gap}},
                {"~(A > 3)", {0, 1, 1, 1, gap}},
                {"~~is_high", {1, 0, 0, 0, gap}},
                {"~is_high & (A > 0)", {0, 1, 1, 0, gap}},
                {"~(is_high | (A < 0))", {0, 1, 1, 0, gap}},
                {"~isin(A, 1, 6)", {0, 0, 1, 1, gap}},
                {"~isnan(A)", {1, 1, 1, 1, 0}},
                {"np.bitwise_not(not A)", {1, 1, 1, 1, gap}},
                {"~(is_high + 0)", {-2, -1, -1, -1, gap}}});
}

TEST_F(Calc, BitOperationsAreExactOnAll32Bits) {
  expect_bands("", {{{2, 1}, {0xFFFF'FFFF, 0x8000'0102}}},
               {{"A & 0x80000001", {0x8000'0001, 0x8000'0000}},
                {"A >> 1 & 0xFF", {0xFF, 0x81}},
                {"A << 8 | 1", {0xFF'FFFF'FF01, 0x80'0001'0201}}},
               {.type = "UInt32"});
}

TEST_F(Calc, TildeNegatesATruthValueFromANamedStep) {
  const Step test{.kernel = Kernel::from_expression("A > 0"), .known_as = "wet"};
  const Step use{Kernel::from_expression("[~wet, ~A, ~wet & (A < 0)]")};
  EXPECT_TRUE(
      agree(run(job_with({{write_raster("in.tif", {{{4, 1}, {1, 0, -2, missing}}})}}, {test, use})),
            {{4, 1}, {0, 1, 1, missing}}));
  EXPECT_TRUE(agree(read_raster("out.tif", 2), {{4, 1}, {-2, -1, 1, missing}}));
  EXPECT_TRUE(agree(read_raster("out.tif", 3), {{4, 1}, {0, 0, 1, missing}}));
}

TEST_F(Calc, RgbGivesAPictureThatIsTransparentWhereAnyChannelIsMissing) {
  const Cells a{{5, 1}, {0, 300, 10.75, missing, 9}};
  const Cells b{{5, 1}, {0, -5, 255, 1, missing}};
  EXPECT_TRUE(agree(calculate("rgb(A, B, 7)", {a, b}), {{5, 1}, {0, 255, 11, missing, missing}}));
  EXPECT_TRUE(agree(read_raster("out.tif", 2), {{5, 1}, {0, 0, 255, missing, missing}}));
  EXPECT_TRUE(agree(read_raster("out.tif", 3), {{5, 1}, {7, 7, 7, missing, missing}}));
  EXPECT_TRUE(agree(read_raster("out.tif", 4), {{5, 1}, {255, 255, 255, 0, 0}}));
}

class CalcOutlines : public InFolder {
 protected:
  static Outline outline_of(const std::string& expression) {
    return outline(job_with({{write_raster("in.tif", {terrain({4, 3})})}},
                            {{Kernel::from_expression(expression)}}));
  }
};

TEST_F(CalcOutlines, AReductionOfOneArgumentWarnsThatItIsNotOverTheRaster) {
  EXPECT_EQ(outline_of("A - mean(A)").unmeasured, 1);
  EXPECT_TRUE(outline_of("A - mean(A, 1)").warnings.empty());
}

TEST_F(CalcOutlines, AnUnknownNameIsPointedAtOnceTheJobsNamesAreKnown) {
  EXPECT_FAILS(usage, "column 5: unknown name 'a'", outline_of("A + a"));
  EXPECT_FAILS(usage, "column 5: unknown name 'later'", outline_of("d = later; later = A; d"));
}

TEST(CalcErrors, MessagesPointAtTheColumn) {
  EXPECT_FAILS(usage,
               "the expression, column 5: expected a number or a name, not '*'\n  A + * B\n      ^",
               Kernel::from_expression("A + * B"));
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"", "column 1: the expression ends where a number or a name should be"},
           {"(A + 1", "column 7: the expression ends where ')' should be"},
           {"A); } kernel void x() { (0", "column 2: expected an operator, not ')'"},
           {"2 * sqr(A)", "column 5: unknown function 'sqr'; did you mean 'sqrt'?"},
           {"1 + sin", "column 5: 'sin' is a function"},
           {"A(B, 0)", "column 3: expected a whole number of cells, not 'B'"},
           {"A(0.5, 0)", "expected a whole number of cells"},
           {"1 + A(200000, 0)", "column 5: a neighbour may be 100000 cells away"},
           {"A * 0,5", "write decimals with a point"},
           {"A * 1.2.3", "column 5: '1.2.3' is not a number"},
           {"A > 1 & A < 2", "column 7: a comparison beside '&' needs brackets"},
           {"A | 8 == 8", "column 3: a comparison beside '|' needs brackets"},
           {"(A > 1) & B < 2", "column 9: a comparison beside '&' needs brackets"},
           {"A + 1 = 2", "there is no '='; write '=='"},
           {"A = 2; A", "column 1: 'A' cannot be given a value"},
           {"sum = A + B; sum", "column 1: 'sum' cannot be given a value"},
           {"d = A - B", "the expression ends where ';' and then the result should be"},
           {"d = A - B;", "the expression ends where a number or a name should be"},
           {"d = A - B; d(1, 0)", "column 12: a statement's value has no neighbours"},
           {"[]", "column 2: expected a number or a name, not ']'"},
           {"[A, B", "the expression ends where ']' should be"},
           {"[A, B] * 2", "column 8: expected an operator, not '*'"},
           {"2 * [A, B]", "column 5: expected a number or a name, not '['"},
           {"rgb(A, B)", "column 9: expected ',', not ')'"},
           {"rgb(A, B, C, D)", "column 12: expected ')', not ','"},
           {"1 + rgb(A, B, C)", "column 5: rgb(...) can only be the whole result"},
           {"isin(A)", "column 7: expected ',', not ')'"},
           {"stretch(A, 1)", "column 13: expected ',', not ')'"},
           {"mean()", "column 6: expected a number or a name, not ')'"},
           {"np.nanmeen(A, B)", "unknown function 'nanmeen'; did you mean 'nanmean'?"},
           {"A.astype(int)", "column 10: astype takes only float"},
           {"A & 0xZ", "column 5: '0xZ' is not a number"},
           {"A /* 2", "column 4: expected a number"},
           {std::string(50'000, '(') + "A", "nested more than 200 deep"},
           {std::string(50'000, '-') + "A", "nested more than 200 deep"},
           {join(Names(3000, "A"), "+"), "more than 5000 terms"}}) {
    EXPECT_FAILS(usage, mistake.second, Kernel::from_expression(mistake.first));
  }
}

}  // namespace
}  // namespace rasterproc::test
