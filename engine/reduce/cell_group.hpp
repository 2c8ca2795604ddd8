// The cells of a block that count toward one result.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "reduce/exact_sum.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// Up to ExactSum::most_terms cells. An empty list of numbers stands for a 1 for each.
struct CellGroup {
  std::span<const std::uint32_t> offsets;  ///< From the first cell of a block's plane.
  std::span<const double> shares{};        ///< How much of each cell counts.
  std::span<const double> areas{};         ///< Its share times its area, in some unit.
  std::span<const double> weights{};
};

/// Collects cells into groups. Whole cells of equal weight, which most are, get groups of their
/// own, which are quicker to add up.
class CellGrouper {
 public:
  /// `areas` and `weights` are for each offset, or empty if all are 1. A weight multiplies an area.
  CellGrouper(std::span<const double> areas, std::span<const double> weights,
              std::function<void(const CellGroup&)> take)
      : areas_(areas), weights_(weights), take_(std::move(take)) {}

  void add_whole(std::uint32_t first_offset, std::uint32_t count);
  /// Adds those of a row's cells that have a share above 0.
  void add_shares(std::uint32_t first_offset, std::span<const double> shares);
  /// Passes on the groups that are not full yet.
  void flush();

 private:
  template <typename Number>
  using List = std::array<Number, ExactSum::most_terms>;

  void add_part(std::uint32_t offset, double share);
  void flush_wholes();
  void flush_parts();

  std::span<const double> areas_;
  std::span<const double> weights_;
  std::function<void(const CellGroup&)> take_;
  std::size_t wholes_ = 0;
  std::size_t parts_ = 0;
  List<std::uint32_t> whole_offsets_{};
  List<std::uint32_t> part_offsets_{};
  List<double> part_shares_{};
  List<double> part_areas_{};
  List<double> part_weights_{};
};

/// The cells of a group that are valid in one plane, and their values.
class ValidCells {
 public:
  /// The result refers to the group.
  ValidCells(const PlaneView& plane, const CellGroup& group);

  std::span<const double> values;
  std::span<const double> shares;  ///< These three are as in a CellGroup.
  std::span<const double> areas;
  std::span<const double> weights;
  bool are_floats;  ///< Whether the values have 24 bits at most, so that their squares are exact.

 private:
  std::array<std::array<double, ExactSum::most_terms>, 4> lists_;
};

}  // namespace rasterproc
