// Statistics of any number of cells, which have the same digits however the cells are shared out.
#pragma once

#include <limits>
#include <optional>

#include "core/statistic.hpp"
#include "reduce/cell_group.hpp"
#include "reduce/distribution.hpp"

namespace rasterproc {

struct SummaryRequest {
  std::vector<Statistic> statistics;
  /// Whether a percentile lies between two cells by its rank, as in NumPy, and is not weighted.
  bool interpolates = false;

  [[nodiscard]] bool has(Statistic::Kind kind) const {
    return std::ranges::count(statistics, kind, &Statistic::kind) > 0;
  }
};

/// What is known so far of some cells' statistics.
///
/// In each pass over the cells, any thread adds some to a blank() and merges that. Areas are in the
/// unit of CellGroup::areas, and `valid` is the area too.
class Summary {
 public:
  explicit Summary(const SummaryRequest& request);

  [[nodiscard]] Summary blank() const;
  void add(const ValidCells& cells, const SummaryRequest& request);
  /// Does now what merging or the pass's end would otherwise have to.
  void sort();
  void operator+=(const Summary& more);

  /// The memory that it holds. shrink() frees some, at the price of more passes.
  [[nodiscard]] std::uint64_t bytes() const;
  void shrink();

  /// Returns whether it is complete. If not, it needs the same cells again.
  bool end_pass(const SummaryRequest& request);
  /// Once it is complete, one number for each statistic. NaN for one that needs a cell and has
  /// none.
  [[nodiscard]] std::vector<double> results(const SummaryRequest& request) const;

  /// These keep only what has been added in this pass.
  void save(SavedState& state);
  static Summary load(SavedState& state);

 private:
  /// Each is a sum of its factor: the share, the area or the weight, times the value or its square.
  enum Sum {
    shares,
    shared_values,
    areas,
    volumes,
    weights,
    weighted_values,
    weighted_squares,
    sums
  };

  Summary() = default;
  void add_moments(const ValidCells& cells, const SummaryRequest& request);
  [[nodiscard]] double standard_deviation() const;
  [[nodiscard]] double percentile(double percent, std::size_t first_mark, bool interpolates) const;

  bool is_first_pass_ = true;
  double lowest_ = std::numeric_limits<double>::infinity();
  double highest_ = -std::numeric_limits<double>::infinity();
  std::array<ExactSum, sums> sums_;
  std::optional<RankSearch> ranks_;
  std::optional<Census> census_;
};

}  // namespace rasterproc
