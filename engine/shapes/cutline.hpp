#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "shapes/burning.hpp"

namespace rasterproc {

/// The cells whose centres lie in any of some polygons. They are worked out when they are asked
/// for, a few rows at a time.
class Cutline {
 public:
  explicit Cutline(ShapeIndex polygons) : polygons_(std::move(polygons)) {}

  /// Whether any of `cells` is inside.
  [[nodiscard]] bool touches(const Rect& cells) const;

  /// Cuts each row of `cells` into the longest runs that are wholly inside or outside, and calls
  /// `visit` for each, in row order.
  void divide(const Rect& cells,
              const std::function<void(const Rect&, bool is_inside)>& visit) const;

  /// Gives `take`, piece by piece, a text that differs between cutlines that differ within `cells`.
  /// Stored journals hold its digest, so it may never change.
  void describe(const Rect& cells, const std::function<void(std::string_view)>& take) const;

 private:
  /// Visits the runs of one polygon after another, until `is_enough`. Returns whether it was.
  bool burn_until(const Rect& cells, const RunVisitor& visit,
                  const std::function<bool()>& is_enough) const;

  ShapeIndex polygons_;
};

}  // namespace rasterproc
