// What an expression makes of its inputs' units, and of the bounds of whole numbers.
#pragma once

#include <span>

#include "kernel/expression/calc.hpp"

namespace rasterproc {

struct Measure {
  struct Bounds {
    double lowest = 0;
    double highest = 0;

    /// Whether single precision may round a whole number within them.
    [[nodiscard]] bool exceed_float() const { return lowest < -0x1p24 || highest > 0x1p24; }
  };

  std::string unit{};
  /// Without a unit: the metres in the one that its CRS implies for heights, or 0 for the job's.
  double implied_metres = 0;
  std::optional<Bounds> whole{};  ///< Set if all its values are whole numbers.
};

struct MeasuredExpression {
  std::vector<Measure> outputs;
  bool needs_double = false;  ///< Whether arithmetic on whole numbers may pass 2^24 on its way.
};

/// docs/values.md has the rules. Throws a usage error if lengths in different units meet.
MeasuredExpression measure_expression(const Calculation& calculation,
                                      std::span<const Measure> inputs);

}  // namespace rasterproc
