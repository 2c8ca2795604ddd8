// Sums and statistics, whose digits must not depend on how the cells are shared out.

#include "reduce/summary.hpp"

#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "support/dice.hpp"

namespace rasterproc::test {
namespace {

/// Gives the values to a summary in groups of random sizes, as often as it asks for them.
std::vector<double> summarised(std::vector<double> values, const SummaryRequest& request,
                               Dice& dice, bool shrinks, int* passes = nullptr) {
  std::vector<std::uint32_t> offsets(ExactSum::most_terms);
  std::iota(offsets.begin(), offsets.end(), 0);
  Summary summary(request);
  do {
    for (std::size_t first = 0; first < values.size();) {
      const auto count =
          std::min(static_cast<std::size_t>(dice.between(1, 1024)), values.size() - first);
      Summary part = summary.blank();
      part.add({{&values[first], Precision::float64, {}, 0}, {std::span(offsets).first(count)}},
               request);
      SavedState state;
      part.save(state);
      state = SavedState::from_text(state.text());
      summary += Summary::load(state);
      if (shrinks && dice.one_in(8)) summary.shrink();
      first += count;
    }
    if (passes != nullptr) ++*passes;
  } while (!summary.end_pass(request));
  return summary.results(request);
}

TEST(ExactSums, AreTheSameInAnyOrderAndLoseNothing) {
  Dice dice(1);
  std::vector<double> terms{0.1};
  for (int i = 0; i < 500; ++i) {
    const double term = std::ldexp(static_cast<double>(dice.between(1, std::int64_t{1} << 52)),
                                   static_cast<int>(dice.between(-1074, 900)));
    terms.insert(terms.end(), {term, -term});
  }
  for (unsigned round = 0; round < 20; ++round) {
    std::shuffle(terms.begin(), terms.end(), std::mt19937(round));
    const auto cut = static_cast<std::size_t>(dice.between(1, 1000));
    ExactSum sum;
    sum.add_copies(std::span(terms).first(cut), cut);
    for (const double term : std::span(terms).subspan(cut)) sum.add(term);
    EXPECT_EQ(sum.value(), 0.1);
  }
}

TEST(ExactSums, RoundOnceAndShowAnOverflow) {
  ExactSum sum;
  for (const double term : {1.0, 0x1p-53, 0x1p-200}) sum.add(term);
  EXPECT_EQ(sum.value(), 1 + 0x1p-52);
  sum.add_copies(std::array{1.7e308, 1.7e308}, 2);
  EXPECT_TRUE(std::isnan(sum.value()));
}

TEST(Summaries, KeepASmallSpreadBesideALargeMean) {
  Dice dice(2);
  const std::vector<double> results =
      summarised({1e12 + 0.25, 1e12 + 0.5, 1e12 + 0.75, NAN},
                 {parse_statistics("mean,stddev,count")}, dice, false);
  EXPECT_EQ(results[0], 1e12 + 0.5);
  EXPECT_NEAR(results[1], std::sqrt(0.125 / 3), 1e-15);
  EXPECT_EQ(results[2], 3);
}

TEST(Summaries, APercentileThatIsMetExactlyLiesBetweenTwoValues) {
  Dice dice(3);
  const auto statistics = parse_statistics("p0,p25,p30,median,p100");
  EXPECT_EQ(summarised({4, -1, 10, 2}, {statistics}, dice, false),
            (std::vector<double>{-1, 0.5, 2, 3, 10}));
  EXPECT_EQ(summarised({4, -1, 10, 2}, {statistics, true}, dice, false),
            (std::vector<double>{-1, 1.25, std::lerp(-1, 2, 3 * 0.3), 3, 10}));
}

TEST(Summaries, TakeMorePassesInLessMemoryAndFindTheSame) {
  Dice dice(4);
  std::vector<double> values(30'001);
  for (double& value : values)
    value = std::ldexp(static_cast<double>(dice.between(-9999, 9999)),
                       static_cast<int>(dice.between(-3, 3)));
  std::map<double, int> counts;
  for (const double value : values) ++counts[value];
  const SummaryRequest request{parse_statistics("median,p90,mode,variety,mean,stddev")};
  int passes = 0;
  const std::vector<double> results = summarised(values, request, dice, true, &passes);
  EXPECT_GT(passes, 1);
  EXPECT_EQ(results, summarised(values, request, dice, false));
  std::ranges::sort(values);
  EXPECT_EQ(results[0], values[15'000]);
  EXPECT_EQ(results[1], values[27'000]);
  EXPECT_EQ(results[2], std::ranges::max_element(counts, {}, [](const auto& entry) {
                          return entry.second;
                        })->first);
  EXPECT_EQ(results[3], counts.size());
}

}  // namespace
}  // namespace rasterproc::test
