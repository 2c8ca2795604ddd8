#pragma once

#include "support/dice.hpp"
#include "support/faulty_driver.hpp"
#include "support/tables.hpp"
#include "support/whole_references.hpp"

namespace rasterproc::test {

/// For each seed a small grid, which may go round the globe, and a device that may pose as a GPU.
class RandomRasters : public TableTest, public testing::WithParamInterface<unsigned> {
 protected:
  void SetUp() override;

  /// Whole numbers below `levels`: noise, plateaus or a spiral, and perhaps with holes.
  Cells random_cells(std::int64_t levels);
  Point random_valid_cell(const Cells& cells);

  /// Writes the cells on the grid, and returns the path.
  [[nodiscard]] std::string file_of(const std::string& name, const Cells& cells) const;
  /// Writes a table of the cells' centres, and returns its path.
  [[nodiscard]] std::string file_of(const std::string& name, const std::vector<Point>& cells) const;
  [[nodiscard]] Job job_of(const Step& step, const std::vector<Cells>& inputs) const;

  /// A band for each output. Expects the same bits in the default tiles, in random and in tiny
  /// ones.
  std::vector<Cells> cells_of(const Step& step, const std::vector<Cells>& inputs);
  void expect_cells(const Step& step, const std::vector<Cells>& inputs,
                    const std::vector<Cells>& wanted, double tolerance = 0);

  std::optional<FaultyDriver> driver;
  Dice dice{GetParam()};
  const bool wraps = GetParam() % 3 == 0;
  const Size size{dice.between(wraps ? 30 : 1, 45), dice.between(1, wraps ? 8 : 40)};
  const Land land = wraps ? Land{1 << 19, 1 << 19, true} : Land{2, dice.one_in(2) ? 2.0 : 3.0};

 private:
  [[nodiscard]] RasterOptions options() const;
};

/// Succeeds if the same cells are missing, and the others differ by at most that share.
testing::AssertionResult agree_in_ratio(const Cells& got, const Cells& wanted, double share);

}  // namespace rasterproc::test
