// Exact percentiles and modes in bounded memory, by going over the cells as often as that takes.
#pragma once

#include <cmath>
#include <functional>

#include "reduce/tallies.hpp"

namespace rasterproc {

/// Finds the values at which the weights, added up in the order of the values, pass some marks.
///
/// A pass that has had to coarsen its tallies leaves the bin in which each mark lies, and the next
/// looks at that alone. A bin has at most a 2,048th of the keys, which bounds the passes.
class RankSearch {
 public:
  static constexpr int most_passes = 6;
  /// Gives the marks for a total weight above 0.
  using Marks = std::function<std::vector<double>(double total)>;

  /// What is still to be looked at, with nothing in it.
  [[nodiscard]] RankSearch blank() const;
  void add(std::span<const double> values, std::span<const double> weights);
  void operator+=(const RankSearch& more);
  void sort();
  void shrink();
  [[nodiscard]] std::uint64_t bytes() const;

  /// Returns whether all the values have been found.
  bool end_pass(const Marks& marks_for);
  [[nodiscard]] double total() const { return total_; }
  /// The least value at which the weights pass that mark. NaN if there is no weight.
  [[nodiscard]] double value(std::size_t mark) const {
    return targets_.empty() ? NAN : targets_[mark].value;
  }

  /// These keep only what has been added in this pass.
  void save(SavedState& state);
  static RankSearch load(SavedState& state);

 private:
  struct Target {
    double mark = 0;
    std::size_t range = 0;  ///< Its place in `ranges_`, until its value is found.
    Weight below{};         ///< Of all the values below that range.
    double value = NAN;
  };

  std::vector<Tallies> ranges_{1};
  std::vector<Target> targets_;
  double total_ = 0;
};

/// Counts the different values, and finds the one with the most weight. A pass that has had to
/// narrow its tallies leaves the higher values to the next.
class Census {
 public:
  [[nodiscard]] Census blank() const;
  void add(std::span<const double> values, std::span<const double> weights);
  void operator+=(const Census& more) { tallies_ += more.tallies_; }
  void sort() { tallies_.sorted(); }
  void shrink() { tallies_.narrow(); }
  [[nodiscard]] std::uint64_t bytes() const { return tallies_.bytes(); }

  /// Returns whether all the values have been seen.
  bool end_pass();
  [[nodiscard]] double variety() const { return variety_; }
  /// The least of a tie. NaN if there is no weight.
  [[nodiscard]] double mode() const { return mode_; }

  /// These keep only what has been added in this pass.
  void save(SavedState& state) { tallies_.save(state); }
  static Census load(SavedState& state);

 private:
  Tallies tallies_;
  bool is_complete_ = false;
  double variety_ = 0;
  double mode_ = NAN;
  Weight weight_of_mode_;
};

}  // namespace rasterproc
