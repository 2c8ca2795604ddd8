//! rasterproc 1
//! about  How many cells drain through each, or their area, or the sum of their weights.
//! input  directions "Flow directions, as flow_direction gives them"
//! output flow_accumulation uint32 nodata 0 "The cells upstream, and the cell itself"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! param  weights raster optional "A raster or a step whose values are summed in place of 1; a missing one counts as 0"
//! param  unit {cells, area} = cells "Whether a cell counts as 1, or as its area in square metres"
//! instead flow_accumulation real unit "m2" if unit == unit_area
//! instead flow_accumulation real nodata nan if weights_is_given
//! measures_ground if unit == unit_area
//! whole_raster of directions, weights

// After Barnes (2017), doi:10.1016/j.envsoft.2017.02.022. What enters a tile at one cell leaves it
// at one cell, so the borders form a drainage network of their own, which says what flows into each
// tile.

#include <unordered_set>

#include "core/fail.hpp"
#include "whole/drainage.hpp"
#include "whole/fixed_point.hpp"
#include "whole/row_metric.hpp"

namespace rasterproc::operations {
namespace {

struct Crossing {
  Node next = no_node;       ///< Where its path enters the next tile.
  std::int64_t own = 0;      ///< What goes there from the tile's own cells.
  std::int64_t inflow = 0;   ///< What enters the tile here.
  std::int64_t waiting = 0;  ///< The crossings that have yet to add to `inflow`.
};

/// Gives each cell the sum of its own total and those of all the cells upstream within the tile.
DeviceArray accumulated(DeviceTile& tile, DeviceArray links, DeviceArray totals) {
  DeviceArray later_links = tile.plane();
  DeviceArray later_totals = tile.plane(totals.type, 0);
  while (tile.queue.launch_and_ask("accumulate", tile.size, tile.shape(), tile.size, links, totals,
                                   later_links, later_totals)) {
    std::swap(links, later_links);
    std::swap(totals, later_totals);
  }
  return later_totals;
}

/// All that leaves the tile for one cell of the ring is put down to one of the nodes that lead
/// there.
void note_crossings(DeviceTile& tile, const DeviceArray& ends, const DeviceArray& totals,
                    Crossing* crossings) {
  const DeviceArray listed = tile.gather(ends, tile.list(tile.border()));
  const auto lasts = tile.values_of<int>(listed);
  const auto counts = tile.values_of<std::int64_t>(tile.gather(totals, listed));
  std::unordered_set<int> exits;
  for (std::int64_t i = 0; i < listed.count; ++i) {
    if (lasts[i] == no_cell || tile.holds(tile.place_of(lasts[i]))) continue;
    crossings[tile.first_node + i] = {tile.node_of(lasts[i]),
                                      exits.insert(lasts[i]).second ? counts[i] : 0};
  }
}

void find_inflows(WholeRaster& raster, Crossing* crossings) {
  raster.for_each_node([&](Node node) { ++crossings[crossings[node].next].waiting; });
  raster.for_each_node([&](Node node) {
    for (; node != no_node && crossings[node].waiting == 0; raster.poll()) {
      Crossing& from = crossings[node];
      node = from.next;
      from.waiting = -1;
      crossings[node].inflow += from.own + from.inflow;
      --crossings[node].waiting;
    }
  });
  raster.for_each_node([&](Node node) {
    if (crossings[node].waiting > 0) refuse_circle(raster.tiling.place_of(node));
  });
}

/// Adds what flows into a tile to the totals of its border.
void add_inflows(DeviceTile& tile, const Crossing* crossings, const DeviceArray& totals) {
  const DeviceArray border = tile.list(tile.border());
  Values<std::int64_t> sums = tile.values_of<std::int64_t>(tile.gather(totals, border));
  for (Node node = tile.first_node; std::int64_t & sum : sums) sum += crossings[node++].inflow;
  tile.scatter(totals, border, tile.list(totals.type, sums));
}

void count_cells(WholeRaster& raster, const Drainage& drainage, Crossing* crossings) {
  raster.sweep([&](DeviceTile& tile) {
    const DeviceArray ends = drainage.paths_in(tile).ends();
    note_crossings(tile, ends, tile.cells_ending_at(ends), crossings);
  });
  find_inflows(raster, crossings);
  raster.sweep([&](DeviceTile& tile) {
    DeviceArray links = drainage.paths_in(tile).links;
    DeviceArray totals = tile.plane(tile.types.count);
    tile.queue.launch("count_own_cells", tile.size, tile.size, links, totals);
    add_inflows(tile, crossings, totals);
    tile.save(accumulated(tile, std::move(links), std::move(totals)), raster.outputs[0]);
  });
}

/// What each cell adds: its weight, its area, or the product of the two.
class Weights {
 public:
  Weights(WholeRaster& raster, const Drainage& drainage)
      : raster_(raster), drainage_(drainage), scale_(take_census()) {}

  /// A plane of them in fixed point.
  [[nodiscard]] DeviceArray plane(DeviceTile& tile) const {
    return tile.load(tile.types.count, 0, [&](const TypedPlane& band) {
      for_each_weight(band.cells, [&](Point cell, double weight) {
        *band.at<std::int64_t>(cell.x, cell.y) = scale_.fixed(weight);
      });
    });
  }

  void save(DeviceTile& tile, const DeviceArray& sums) const {
    tile.read(sums, [&](const TypedPlane& band) {
      HostPlane<std::uint8_t> bytes(band.cells.size());
      const TypedPlane codes = bytes.of(band.cells);
      drainage_.read_codes(codes);
      save_cells(raster_.outputs[0], band.cells, [&](std::int64_t x, std::int64_t y) {
        const bool is_valid = *codes.at<std::uint8_t>(x, y) != DirectionCodes::missing;
        return is_valid ? scale_.real(*band.at<std::int64_t>(x, y)) : NAN;
      });
    });
  }

 private:
  void for_each_weight(const Rect& cells, const auto& take) const {
    HostPlane<double> weights(raster_.budget.block);
    HostPlane<std::uint8_t> codes(raster_.budget.block);
    const BlockGrid blocks(cells, raster_.budget.block);
    for (std::int64_t index = 0; index < blocks.count(); ++index) {
      const Rect block = blocks[index];
      drainage_.read_codes(codes.of(block));
      std::ranges::fill(weights, 1);
      if (raster_.inputs[1] != nullptr) raster_.inputs[1]->read(weights.of(block));
      for (std::int64_t y = block.y, i = 0; y < block.bottom(); ++y) {
        const double factor = is_by_area_ ? metric_[y].square_metres : 1;
        for (std::int64_t x = block.x; x < block.right(); ++x, ++i) {
          const bool counts = codes[i] != DirectionCodes::missing && !std::isnan(weights[i]);
          take(Point{x, y}, counts ? weights[i] * factor : 0);
        }
      }
    }
  }

  [[nodiscard]] FixedPoint::Census take_census() const {
    FixedPoint::Census all;
    std::mutex mutex;
    raster_.sweep_on_host([&](const Tile& tile) {
      FixedPoint::Census own;
      for_each_weight(tile.cells, [&](Point cell, double weight) {
        if (std::abs(weight) > 1e30)
          fail(ErrorKind::input,
               "the weight in column {}, row {} is {:.9g}, which cannot be summed", cell.x, cell.y,
               weight);
        own.add(weight);
      });
      const std::scoped_lock lock(mutex);
      all += own;
    });
    return all;
  }

  WholeRaster& raster_;
  const Drainage& drainage_;
  const bool is_by_area_ = raster_.numbers.at("unit") == raster_.numbers.at("unit_area");
  const RowMetric metric_{raster_.metric, raster_.tiling.raster()};
  const FixedPoint scale_;
};

void sum_weights(WholeRaster& raster, const Drainage& drainage, Crossing* crossings) {
  const Weights weights(raster, drainage);
  raster.sweep([&](DeviceTile& tile) {
    const DeviceArray ends = drainage.paths_in(tile).ends();  // which refuses a circle
    note_crossings(tile, ends,
                   accumulated(tile, drainage.paths_in(tile).links, weights.plane(tile)),
                   crossings);
  });
  find_inflows(raster, crossings);
  raster.sweep([&](DeviceTile& tile) {
    DeviceArray totals = weights.plane(tile);
    add_inflows(tile, crossings, totals);
    weights.save(tile, accumulated(tile, drainage.paths_in(tile).links, std::move(totals)));
  });
}

void accumulate_flow(WholeRaster& raster) {
  const Drainage drainage(raster);
  (raster.operation.has_wide_counts ? sum_weights : count_cells)(raster, drainage,
                                                                 raster.per_node<Crossing>());
}

void suit_to_weights(Operation& operation, const Numbers& numbers) {
  if (numbers.at("weights_is_given") == 0 && numbers.at("unit") == numbers.at("unit_cells")) return;
  operation.has_wide_counts = true;
  operation.planes.other_bytes += 5;
  ++operation.sweeps;
}

}  // namespace

extern const Operation flow_accumulation{.run = accumulate_flow,
                                         .sweeps = 3,
                                         .planes = {.counts = 2, .other_bytes = 9},
                                         .border_bytes = sizeof(Crossing) + 1,
                                         .suit = suit_to_weights};

}  // namespace rasterproc::operations
