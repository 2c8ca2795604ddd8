#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/text.hpp"

namespace rasterproc::test {
namespace {

TEST(NaturalOrder, ComparesNumbersByValueHoweverLongTheyAre) {
  const std::vector<std::string> sorted{
      "d", "d2", "d2_9", "d2_10", "d003", "d10", "d99999999999999999999", "d100000000000000000000",
      "e1"};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    for (std::size_t j = 0; j < sorted.size(); ++j)
      EXPECT_EQ(precedes_naturally(sorted[i], sorted[j]), i < j) << sorted[i] << ", " << sorted[j];
  }
}

TEST(NaturalOrder, GivesNamesThatDifferOnlyInLeadingZerosOneOrder) {
  EXPECT_NE(precedes_naturally("d01", "d1"), precedes_naturally("d1", "d01"));
  EXPECT_NE(precedes_naturally("d01_2", "d1_02"), precedes_naturally("d1_02", "d01_2"));
}

}  // namespace
}  // namespace rasterproc::test
