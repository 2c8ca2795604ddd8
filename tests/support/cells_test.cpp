// The comparisons that the other tests rely on.
#include "support/cells.hpp"

namespace rasterproc::test {
namespace {

TEST(CellComparison, SameBitsTellsZerosApartButNotNans) {
  const Cells cells{{2, 1}, {0.0, missing}};
  EXPECT_TRUE(same_bits(cells, {{2, 1}, {0.0, -missing}}));
  EXPECT_FALSE(same_bits(cells, {{2, 1}, {-0.0, missing}}));
  EXPECT_FALSE(same_bits(cells, {{2, 1}, {0.0, 1.0}}));
}

TEST(CellComparison, FailsIfEveryCellIsMissing) {
  const Cells empty{{2, 1}, {missing, missing}};
  EXPECT_FALSE(agree(empty, empty));
  EXPECT_FALSE(same_bits(empty, empty));
}

}  // namespace
}  // namespace rasterproc::test
