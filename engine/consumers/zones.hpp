#pragma once

#include "consumers/consumer.hpp"
#include "reduce/cell_group.hpp"
#include "shapes/coverage.hpp"

namespace rasterproc {

/// The zones of a table: features, the values of a raster, or all the cells as one. Each has a key,
/// by which its rows are ordered: a feature's number, a value, or 0.
class Zones {
 public:
  /// Gives a zone's cells within a block to a grouper.
  using AddCells = std::function<void(CellGrouper&)>;
  using Visit = std::function<void(double key, const AddCells&)>;

  /// `features` may be null. Their polygons have the cells of the `rule`, or else what they cover.
  Zones(const ConsumerSetup& setup, Features* features, std::optional<Burning> rule,
        JobContext& context);

  [[nodiscard]] bool are_features() const { return index_.has_value(); }
  [[nodiscard]] std::size_t feature_count() const { return shares_in_window_.size(); }
  [[nodiscard]] std::uint64_t bytes() const;
  /// How much of a zone lies within the job's window.
  [[nodiscard]] double share_in_window(double key) const {
    return are_features() ? shares_in_window_[static_cast<std::size_t>(key)] : 1;
  }

  /// Visits the zones that may have some of a block's `cells`, on the job's grid. For features, the
  /// same cells always give the same zones. Otherwise, `labels` is the block's plane of zones if
  /// they are a raster. Rows are `pitch` apart.
  void for_each_in(const Rect& cells, std::int64_t pitch, const PlaneView* labels,
                   const Visit& visit) const;

 private:
  void for_each_feature(const Rect& cells, std::int64_t pitch, const Visit& visit) const;

  std::optional<Burning> rule_;
  std::optional<ShapeIndex> index_;
  std::deque<double> shares_in_window_;
};

}  // namespace rasterproc
