// Results that meet the nodata value, and those that need more digits than a float has.

#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

Cells row_of(const std::vector<double>& values) { return {{std::ssize(values), 1}, values}; }

class NodataResults : public JobTest {
 protected:
  Cells calc(const std::string& expression, PixelType type, std::optional<NoData> nodata) {
    Job job =
        job_for(Kernel::from_expression(expression), row_of({-3, 0, 2, 255}), {.type = "Int16"});
    output_of(job).type = type;
    output_of(job).nodata = nodata;
    return run(job);
  }
};

TEST_F(NodataResults, AnExpressionThatGivesTheUsersNodataIsMissing) {
  EXPECT_TRUE(agree(calc("A > 0", PixelType::uint8, 0.0), row_of({missing, missing, 1, 1})));
  EXPECT_TRUE(agree(calc("A < 0 ? -9999.9 : A", PixelType::float32, -9999.9),
                    row_of({missing, 0, 2, 255})));
  EXPECT_EQ(report.warnings, Names{});
  EXPECT_EQ(report.outcome->valid_cells, 3);
}

TEST_F(NodataResults, OtherResultsMoveOffItAndAreCounted) {
  EXPECT_TRUE(agree(calc("A / 10", PixelType::uint8, 0.0), row_of({1, missing, 1, 26})));
  EXPECT_TRUE(
      contains(join(report.warnings), "out.tif: 2 valid cells would have had the nodata value 0"));

  Job level = slope_of(surface({30, 20}, [](double, double) { return 5; }));
  output_of(level).nodata = 0.0;
  level.resources.tile = {7, 9};
  EXPECT_GT(run(level).at(5, 5), 0);
  EXPECT_TRUE(contains(join(report.warnings), "504 valid cells"));
}

TEST_F(NodataResults, AResultWithoutAValidCellWarnsUnlessItIsAPart) {
  Job job = slope_of(row_of({1, 2, 3}));
  run(job);
  EXPECT_EQ(report.warnings, Names{"out.tif has no valid cell"});
  job.is_part = true;
  run(job);
  EXPECT_EQ(report.warnings, Names{});
}

TEST_F(NodataResults, HalfFloatsAreMissingHoweverTheirNodataWasRounded) {
  const RasterOptions halves{.nodata = -9999, .creation = {"NBITS=16"}};
  EXPECT_TRUE(agree(run(job_for(Kernel::from_expression("A"),
                                row_of({missing, -10'000, -9992, -9984, 7}), halves)),
                    row_of({missing, missing, missing, -9984, 7})));
}

TEST_F(NodataResults, ABandThatIsReadIsNotAlsoAlpha) {
  const Cells red = row_of({10, 20});
  write_raster("in.tif", {red, red, red, row_of({0, 90})}, {.type = "Byte"});
  const Kernel difference = Kernel::from_expression("A - B");
  EXPECT_TRUE(
      agree(run(job_with({{"in.tif", 4}, {"in.tif", 1}}, {{difference}})), row_of({-10, 70})));
  EXPECT_TRUE(
      agree(run(job_with({{"in.tif", 2}, {"in.tif", 1}}, {{difference}})), row_of({missing, 0})));
}

class Digits : public JobTest {
 protected:
  static Job codes(const Kernel& kernel, PixelType type) {
    Job job = job_for(kernel, row_of({9001, 9003}), {.type = "UInt16"});
    output_of(job).type = type;
    return job;
  }

  const Kernel wide = Kernel::from_expression("A * 10000 + A");
};

TEST_F(Digits, AWideOutputTypeIsComputedInDoublePrecision) {
  for (const PixelType type : {PixelType::int32, PixelType::uint64, PixelType::float64})
    EXPECT_TRUE(agree(run(codes(wide, type)), row_of({90'019'001, 90'039'003})));

  Job two = codes(wide, PixelType::int32);
  two.chains.push_back({{{Kernel::from_expression("A / 3")}}, {"other.tif"}});
  run(two);
  EXPECT_TRUE(contains(gdalinfo("other.tif"), "Type=Float32"));
}

TEST_F(Digits, AJobThatCannotHaveThemWarns) {
  Job on_images = codes(wide, PixelType::int32);
  on_images.resources.storage = Storage::image;
  run(on_images);
  EXPECT_TRUE(
      contains(join(report.warnings), "the int32 output has only about 7 digits, because images"));

  const Kernel mixed = pixel_kernel("//! halo 0", "float low = 2; return fmax(low, a(0, 0));");
  EXPECT_TRUE(agree(run(codes(mixed, PixelType::int32)), row_of({9001, 9003})));
  EXPECT_TRUE(contains(join(report.warnings), "a kernel cannot be built in double precision"));
}

TEST_F(Digits, AThresholdOnFloat32IsTheSameInEitherPrecision) {
  for (const auto& [expression, wanted] :
       std::map<std::string, std::vector<double>>{{"A == 0.1", {1, 0, 0}},
                                                  {"0.3 < A", {0, 0, 0}},
                                                  {"A <= -7/10", {0, 0, 1}},
                                                  {"max(A, 0) > 0.3", {0, 0, 0}},
                                                  {"abs(A) >= 0.7", {0, 0, 1}}}) {
    const Kernel test = Kernel::from_expression(expression);
    const Input floats{write_raster("floats.tif", {row_of({0.1, 0.3, -0.7})})};
    const Input tenths{
        write_raster("tenths.tif", {row_of({1, 3, -7})}, {.type = "Int16", .scale = 0.1})};
    for (Job job : {job_with({floats}, {{test}}), job_with({tenths}, {{test}}),
                    job_with({floats}, {{Kernel::from_expression("A < 9 ? A : nan")}, {test}})}) {
      for (const Precision precision : {Precision::float32, Precision::float64}) {
        job.resources.precision = precision;
        EXPECT_TRUE(agree(run(job), row_of(wanted))) << expression;
      }
    }
  }
  const Job doubles =
      job_for(Kernel::from_expression("A > 0.3"), row_of({0.3, 0.30000001}), {.type = "Float64"});
  EXPECT_TRUE(agree(run(doubles), row_of({0, 1})));
}

}  // namespace
}  // namespace rasterproc::test
