// Sums that have the same digits in any order.
#pragma once

#include <span>
#include <vector>

#include "reduce/saved_state.hpp"

namespace rasterproc {

/// A sum of doubles that is rounded only when it is read. One that overflows is NaN.
///
/// It is held as a few doubles whose digits do not overlap (Shewchuk 1997, doi:10.1007/PL00009321).
class ExactSum {
 public:
  static constexpr std::size_t most_terms = 1024;

  void add(double term);
  /// Adds up to `most_terms` at once, many times as fast as one by one, and overwrites them.
  void add_all(std::span<double> terms);
  /// The same without overwriting them. If there are none, it adds a 1 for each of `count`.
  void add_copies(std::span<const double> terms, std::size_t count);
  void operator+=(const ExactSum& more);

  /// The product, which is exact too.
  [[nodiscard]] ExactSum times(double factor) const;
  /// The nearest double.
  [[nodiscard]] double value() const;

  void save(SavedState& state) const;
  static ExactSum load(SavedState& state);

 private:
  std::vector<double> parts_;  ///< In rising magnitude.
};

/// What rounding has taken from `product`, which is a times b (Dekker 1971). Unlike std::fma, this
/// is quick on every processor.
inline double product_error(double a, double b, double product) {
  constexpr double splitter = 0x1p27 + 1;
  const double a_high = a * splitter - (a * splitter - a);
  const double b_high = b * splitter - (b * splitter - b);
  const double a_low = a - a_high;
  const double b_low = b - b_high;
  return ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low;
}

}  // namespace rasterproc
