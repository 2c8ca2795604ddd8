// The lowest and the highest of some cells.
#pragma once

#include <limits>

#include "io/scratch/scratch_file.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// The state of a range while it is measured. States merge to the same bits in any order.
struct RangeState {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();

  void operator+=(const RangeState& more);

  /// The state as Measurement holds it. A text that is no such state is a usage error.
  [[nodiscard]] std::string text() const;
  static RangeState from_text(const std::string& text);
};

/// Measures the range of all the bands that it is given.
class RangeSink final : public Destination {
 public:
  /// Each block's state goes into the journal of the `file`, if there is one.
  RangeSink(Raster raster, std::unique_ptr<ScratchFile> file);

  [[nodiscard]] const RangeState& state() const { return state_; }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  Write encode(const Rect& cells, std::byte* block) override;
  [[nodiscard]] BlockSet restored() const override { return restored_; }

 private:
  Raster raster_;
  std::unique_ptr<ScratchFile> file_;
  BlockSet restored_;
  RangeState state_;
};

}  // namespace rasterproc
