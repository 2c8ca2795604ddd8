// The least cost of travel within one tile.
#pragma once

#include "whole/bucket_queue.hpp"
#include "whole/row_metric.hpp"
#include "whole/tile_states.hpp"

namespace rasterproc::operations {

/// What is known of a cell.
struct Waypoint {
  double cost;
  double label;    ///< That of its nearest source, if labels are wanted.
  float friction;  ///< NaN for a barrier.
  float height;    ///< In metres, if heights count.
};

/// What all tiles know of travel.
struct TravelRules {
  RowMetric metric;
  double unreached;  ///< The cost of a cell that is not reached: the least that is too high.
  bool has_heights;
  bool has_labels;

  /// The cost at `to` of coming from `from` over that length.
  ///
  /// A step is a float and the sum a double, so that paths of the same steps tie exactly. Even a
  /// free step adds something, so that the cheapest paths form no circle.
  [[nodiscard]] double cost_after(const Waypoint& from, const Waypoint& to, float metres) const {
    float step = metres / 2 * (from.friction + to.friction);
    if (has_heights) step *= slowness((from.height - to.height) / metres);
    return from.cost + std::max<double>(step, from.cost * 0x1p-51 + 1e-200);
  }

  /// How many times as long as on the level it takes to walk up that gradient, after Tobler (1993).
  static float slowness(float gradient) {
    return std::exp(3.5F * (std::abs(gradient + 0.05F) - 0.05F));
  }
};

/// A tile's costs, during one visit. The ring holds what its neighbours have told it.
///
/// Costs only fall, toward the one solution, and so do not depend on the order of the work. A label
/// is the lowest among the neighbours from which the cost comes.
class TravelTile {
 public:
  static std::uint64_t state_bytes(bool has_heights, bool has_labels) {
    return sizeof(double) * (has_labels ? 2 : 1) + sizeof(float) * (has_heights ? 2 : 1) +
           sizeof(Mark);
  }

  TravelTile(const TravelRules& rules, const Tile& tile, TileStates::Lease& lease,
             BucketQueue& queue);

  /// Fills a new state from the operation's inputs. Throws if a friction is negative.
  void read(const WholeRaster& raster);
  /// Returns false if the cell is a barrier.
  bool add_source(int cell, double label);
  /// Takes what is known of a cell of the ring.
  void learn(int cell, const Waypoint& known);
  /// Lowers all costs that the new sources and the news from the ring can lower.
  void spread();

  [[nodiscard]] Waypoint operator[](int cell) const {
    return {costs_[cell], rules_.has_labels ? labels_[cell] : 0, frictions_[cell],
            rules_.has_heights ? heights_[cell] : 0};
  }
  /// Whether a cell has its cost and its label from the neighbour that way.
  [[nodiscard]] bool comes_from(int cell, std::size_t way) const;

 private:
  enum class Mark : std::uint8_t { settled, waiting, ring };

  [[nodiscard]] const RowMetric::Row& row_of(int cell) const {
    return rules_.metric[rules_.metric.is_uniform() ? 0 : tile_.place_of(cell).y];
  }
  [[nodiscard]] bool is_tight(int cell, std::size_t way) const;
  [[nodiscard]] double bucket_width() const;
  void offer(int cell, double cost, int from);
  void leave(int cell);

  const TravelRules& rules_;
  const Tile& tile_;
  std::array<int, 8> offsets_ = tile_.offsets();
  BucketQueue& queue_;
  double* costs_;
  double* labels_;
  float* frictions_;
  float* heights_;
  Mark* marks_;
};

/// Throws if any cell of a plane of floats is negative, and names it.
void refuse_negative_friction(const TypedPlane& frictions);

}  // namespace rasterproc::operations
