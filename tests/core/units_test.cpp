#include <gtest/gtest.h>

#include "raster/ground.hpp"

namespace rasterproc::test {
namespace {

TEST(LengthUnits, IgnoresCaseAndPunctuationButNotExtraWords) {
  EXPECT_EQ(metres_per_unit("Kilometres"), 1000);
  EXPECT_EQ(metres_per_unit("Foot_US"), 1200.0 / 3937);
  EXPECT_EQ(metres_per_unit(" ft."), 0.3048);
  EXPECT_EQ(metres_per_unit(""), std::nullopt);
  EXPECT_EQ(metres_per_unit("m metre"), std::nullopt);
}

TEST(LengthUnits, RecognisesMetresAndBothKindsOfFeet) {
  EXPECT_EQ(metres_per_unit("Meters"), 1);
  EXPECT_EQ(metres_per_unit("ft"), 0.3048);
  EXPECT_EQ(metres_per_unit("US survey foot"), 1200.0 / 3937);
  EXPECT_EQ(metres_per_unit("us-ft"), 1200.0 / 3937);
  EXPECT_EQ(metres_per_unit("m/s"), std::nullopt);
}

TEST(LengthUnits, HeightUnitsAreOnlyMetresAndFeet) {
  EXPECT_EQ(metres_per_height_unit("m"), 1);
  EXPECT_EQ(metres_per_height_unit("feet"), 0.3048);
  EXPECT_EQ(metres_per_height_unit("mm"), std::nullopt);
  EXPECT_EQ(metres_per_height_unit("km"), std::nullopt);
}

}  // namespace
}  // namespace rasterproc::test
