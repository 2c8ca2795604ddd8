#pragma once

#include <string>
#include <vector>

#include "raster/raster.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// A destination that turns cells into a few numbers, and can have that done in parts, anywhere.
///
/// Each pass then goes like this: a reducer for each part is given the earlier passes'
/// measurements, is swept, and tells its measurement; and those are merged.
class Reducer : public Destination {
 public:
  /// What the cells that it has been given in this pass add up to.
  [[nodiscard]] virtual Measurement measurement() = 0;
  /// Ends a pass with the measurement of all its cells. Returns whether that was the last.
  virtual bool take(const Measurement& merged) = 0;
};

/// The blocks in which a reducer takes `bands` bands of reals. They are small enough to stay in a
/// processor's cache, and for few cells to be computed round a small zone.
Raster raster_to_reduce(Size size, std::size_t bands, Precision precision);

}  // namespace rasterproc
