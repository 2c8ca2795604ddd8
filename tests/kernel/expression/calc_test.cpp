#include "core/text.hpp"
#include "kernel/expression/expression.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

double on_the_host(const std::string& text) {
  return Expression(tokenize(text)).evaluate([](const std::string& name) {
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
                                            {"sign(B) * .5e1", -5}};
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
    const Names arguments{"A / 10", "B", "0.25"};
    calls.push_back(name + "(" +
                    join({arguments.begin(),
                          arguments.begin() + static_cast<int>(find_operation(name)->operands)}) +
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

TEST(CalcErrors, MessagesPointAtTheColumn) {
  EXPECT_FAILS(usage,
               "the expression, column 5: expected a number or a name, not '*'\n  A + * B\n      ^",
               Kernel::from_expression("A + * B"));
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"", "column 1: the expression ends where a number or a name should be"},
           {"(A + 1", "column 7: the expression ends where ')' should be"},
           {"A); } kernel void x() { (0", "column 2: expected an operator, not ')'"},
           {"2 * sqr(A)", "column 5: unknown function 'sqr'; did you mean 'sqrt'?"},
           {"a + 1", "column 1: unknown name 'a'"},
           {"1 + sin", "column 5: 'sin' is a function"},
           {"A(B, 0)", "column 3: expected a whole number of cells, not 'B'"},
           {"A(0.5, 0)", "expected a whole number of cells"},
           {"1 + A(200000, 0)", "column 5: a neighbour may be 100000 cells away"},
           {"A * 0,5", "write decimals with a point"},
           {"A * 1.2.3", "column 5: '1.2.3' is not a number"},
           {"(A > 1) & (A < 2)", "there is no '&'; write '&&'"},
           {"A // 2", "column 3: there is no '//'"},
           {"A /* 2", "column 4: expected a number"},
           {std::string(50'000, '(') + "A", "nested more than 200 deep"},
           {std::string(50'000, '-') + "A", "nested more than 200 deep"},
           {join(Names(3000, "A"), "+"), "more than 5000 terms"}}) {
    EXPECT_FAILS(usage, mistake.second, Kernel::from_expression(mistake.first));
  }
}

}  // namespace
}  // namespace rasterproc::test
