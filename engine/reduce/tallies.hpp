// How much weight each value has.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "reduce/saved_state.hpp"

namespace rasterproc {

/// A weight in fixed point, with 64 bits on each side, so that weights add up in any order.
struct Weight {
  std::uint64_t whole = 0;
  std::uint64_t fraction = 0;

  /// `weight` must not be negative.
  static Weight of(double weight) {
    const double bounded = std::min(weight, 0x1p62);
    const auto whole = static_cast<std::int64_t>(bounded);
    const auto half = static_cast<std::int64_t>((bounded - static_cast<double>(whole)) * 0x1p63);
    return {static_cast<std::uint64_t>(whole), 2 * static_cast<std::uint64_t>(half)};
  }

  void operator+=(const Weight& more) {
    fraction += more.fraction;
    whole += more.whole + (fraction < more.fraction ? 1 : 0);
  }
  auto operator<=>(const Weight&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm

  [[nodiscard]] double value() const {
    return static_cast<double>(whole) + static_cast<double>(fraction) * 0x1p-64;
  }

  void save(SavedState& state) const {
    state.put(whole);
    state.put(fraction);
  }
  static Weight load(SavedState& state) { return {state.take(), state.take()}; }
};

/// Keys are in the order of their values, and 0 has that of -0.
inline std::uint64_t key_of(double value) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return (bits & sign) != 0 ? sign - (bits ^ sign) : bits | sign;
}

inline double value_of_key(std::uint64_t key) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  return std::bit_cast<double>((key & sign) != 0 ? key ^ sign : (sign - key) | sign);
}

/// The weight of each key within some bounds, or once it is coarsened, of each bin of keys.
class Tallies {
 public:
  struct Tally {
    std::uint64_t key = 0;  ///< A bin's lowest.
    Weight weight;
  };

  /// shrink() and narrow() leave this many.
  static constexpr std::size_t fewest = 4096;

  Tallies() = default;
  Tallies(std::uint64_t lowest, std::uint64_t highest) : lowest_(lowest), highest_(highest) {}
  /// The same bounds and bins, with nothing in them.
  [[nodiscard]] Tallies blank() const;

  /// Leaves out the values beyond the bounds. Without `weights`, each has 1.
  void add(std::span<const double> values, std::span<const double> weights);
  /// The result has the coarser bins of the two, and the lower upper bound.
  void operator+=(const Tallies& more);

  /// In rising order, each key once.
  std::span<const Tally> sorted();
  [[nodiscard]] std::size_t size() const { return tallies_.size(); }
  [[nodiscard]] std::uint64_t bytes() const { return tallies_.capacity() * sizeof(Tally); }
  [[nodiscard]] std::uint64_t highest() const { return highest_; }
  /// The keys in a bin, less one.
  [[nodiscard]] std::uint64_t bin_span() const { return bin_span_; }

  /// Frees memory by making the bins wider.
  void coarsen();
  /// Frees memory by lowering the upper bound, so that half of the keys go.
  void narrow();

  void save(SavedState& state);
  static Tallies load(SavedState& state);

 private:
  void rebin(std::uint64_t span);

  std::uint64_t lowest_ = 0;
  std::uint64_t highest_ = ~std::uint64_t{0};
  std::uint64_t bin_span_ = 0;
  std::vector<Tally> tallies_;
  std::size_t sorted_count_ = 0;  ///< How many of the first are as sorted() gives them.
};

}  // namespace rasterproc
