// DEFLATE without a level, whose coder follows the data. GDAL reads every file back.

#include <cmath>
#include "core/pixel_type.hpp"
#include "support/dice.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class Deflating : public JobTest {
 protected:
  /// The file that holds `cells` with those options.
  std::string file_of_cells(const Cells& cells, PixelType type, const Names& options) {
    Job job = job_for(Kernel::from_expression("A"), cells);
    output_of(job).type = type;
    output_of(job).creation_options = options;
    job.resources.precision = Precision::float32;
    run(job);
    return read_text("out.tif");
  }

  static Names deflate(int predictor, const Names& more = {}) {
    Names options{"COMPRESS=DEFLATE", "PREDICTOR=" + std::to_string(predictor)};
    options.insert(options.end(), more.begin(), more.end());
    return options;
  }

  Dice dice{1};
  /// Noise that fills every byte of the smaller types, and most of the larger.
  const Cells noise{{300, 270}, [this](auto, auto) {
                      return static_cast<double>(dice.between(1, 120) * dice.between(1, 130'000));
                    }};
  const Cells classes{
      {300, 270}, [](auto x, auto y) { return static_cast<double>((x / 9 + x * y / 700) % 5); }};
};

TEST_F(Deflating, GivesGdalTheSameCellsForEachTypeAndPredictor) {
  for (int number = 0; number <= static_cast<int>(PixelType::float64); ++number) {
    const auto type = static_cast<PixelType>(number);
    const double range = size_of(type) == 1 ? 127 : (size_of(type) == 2 ? 32'000 : 1e9);
    const Cells cells{noise.size, [&](auto x, auto y) { return std::fmod(noise.at(x, y), range); }};
    file_of_cells(cells, type, {});
    const std::string plain = stored_bytes("out.tif");
    for (int predictor = 1; predictor <= (is_floating(type) ? 3 : 2); ++predictor) {
      file_of_cells(cells, type, deflate(predictor));
      EXPECT_TRUE(stored_bytes("out.tif") == plain) << to_string(type) << " " << predictor;
    }
  }
}

TEST_F(Deflating, TakesAQuickCoderForNoiseAtLittleCostAndLevelSixForClasses) {
  const std::string quick = file_of_cells(noise, PixelType::float32, deflate(3));
  const std::string thorough = file_of_cells(noise, PixelType::float32, deflate(3, {"ZLEVEL=6"}));
  EXPECT_TRUE(quick != thorough);
  EXPECT_LT(quick.size(), thorough.size() * 103 / 100);
  EXPECT_TRUE(quick == file_of_cells(noise, PixelType::float32, deflate(3)));
  EXPECT_TRUE(file_of_cells(classes, PixelType::uint8, deflate(2)) ==
              file_of_cells(classes, PixelType::uint8, deflate(2, {"ZLEVEL=6"})));
}

TEST_F(Deflating, UndoesTheFloatingPointPredictorInRowsOfAnyLength) {
  for (const std::int64_t width : {1, 3, 4, 5, 37, 300}) {
    for (const std::string type : {"Float32", "Float64"}) {
      const Cells cells = noise.part({0, 0, width, 20});
      EXPECT_TRUE(agree(
          run(job_for(Kernel::from_expression("A"), cells, {.type = type, .creation = deflate(3)})),
          cells))
          << width << " " << type;
    }
  }
}

}  // namespace
}  // namespace rasterproc::test
