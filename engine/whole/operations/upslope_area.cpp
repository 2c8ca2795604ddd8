//! rasterproc 1
//! about  The area that drains through each cell, if water spreads to all lower neighbours.
//! input  dem "Elevation"
//! output upslope_area real unit "m2" "The cell's own area, and all that it receives"
//! param  exponent float = 1.1 in [0, 100] "A neighbour's share goes with its gradient to this power"
//! param  conditioning {breach, fill, none} = breach "How water gets out of hollows; none is for a surface that has no false ones"
//! use    surface = breach_depressions(dem) if conditioning == conditioning_breach
//! use    surface = fill_depressions(dem) if conditioning == conditioning_fill
//! use    surface = dem if conditioning == conditioning_none
//! use    directions = flow_direction(surface)
//! measures_ground
//! whole_raster of directions, surface

// After Freeman (1991), doi:10.1016/0098-3004(91)90048-I. Areas are in fixed point, and the
// steepest neighbour gets what rounding leaves, so no water is made or lost.

#include "whole/direction_codes.hpp"
#include "whole/downhill.hpp"
#include "whole/fixed_point.hpp"
#include "whole/powers.hpp"
#include "whole/row_metric.hpp"

namespace rasterproc::operations {
namespace {

/// What all tiles know of how water spreads.
struct Spreading {
  explicit Spreading(const WholeRaster& of_raster) : raster(of_raster) {}

  [[nodiscard]] FixedPoint::Census census() const {
    FixedPoint::Census areas;
    const Size size = raster.tiling.raster();
    for (std::int64_t y = 0; y < size.height; ++y) areas.add(metric[y].square_metres, size.width);
    return areas;
  }

  const WholeRaster& raster;
  RowMetric metric{raster.metric, raster.tiling.raster()};
  FixedPoint scale{census()};
  WaysByCode ways = ways_on(raster.orientation);
  float exponent = static_cast<float>(raster.numbers.at("exponent"));
};

/// The share of each neighbour, given its gradient. `steepest` is the greatest of those.
RP_VECTORISED std::array<float, 8> shares_for(const std::array<float, 8>& gradients, float steepest,
                                              float exponent) {
  std::array<float, 8> shares{};
  for (std::size_t way = 0; way < shares.size(); ++way) {
    const float power = exponent * quick_log2(std::max(0.0F, gradients[way]) / steepest);
    shares[way] = gradients[way] > 0 ? quick_exp2(std::max(power, -100.0F)) : 0;
  }
  const float sum = ((shares[0] + shares[4]) + (shares[2] + shares[6])) +
                    ((shares[1] + shares[5]) + (shares[3] + shares[7]));
  for (float& share : shares) share /= sum;
  return shares;
}

/// The rule for Downhill.
template <typename Real>
class SpreadingCells {
 public:
  using Load = std::int64_t;
  using Shared = Spreading;

  SpreadingCells(const Spreading& shared, const Tile& tile, TileStates::Lease& lease)
      : shared_(shared),
        tile_(tile),
        heights_(lease.plane<Real>()),
        ways_(lease.plane<std::uint8_t>()) {}

  static Load merged(Load a, Load b) { return a + b; }

  void read(Load* loads) const {
    shared_.raster.read(0, tile_.view_of(ways_));
    shared_.raster.read(1, tile_.view_of(heights_));
    for (std::uint8_t& way : std::span(ways_, static_cast<std::size_t>(tile_.size)))
      way = shared_.ways[way];
    for (int y = 0; y < tile_.height; ++y)
      std::fill_n(loads + tile_.cell_at(0, y), tile_.width,
                  shared_.scale.fixed(shared_.metric[tile_.cells.y + y].square_metres));
  }

  [[nodiscard]] bool is_valid(int cell) const { return !std::isnan(heights_[cell]); }
  [[nodiscard]] bool gives(int cell, std::size_t way, int next) const {
    return (static_cast<int>(heights_[cell] > heights_[next]) |
            (static_cast<int>(heights_[cell] == heights_[next]) &
             static_cast<int>(ways_[cell] == static_cast<std::uint8_t>(way)))) != 0;
  }

  void pass_on(int cell, Load load, const auto& give) const {
    const RowMetric::Row& row =
        shared_.metric[shared_.metric.is_uniform() ? 0 : tile_.place_of(cell).y];
    std::array<float, 8> gradients{};
    unsigned receivers = 0;
    std::size_t steepest = ways_[cell] % no_way;
    for (std::size_t way = 0; way < steps.size(); ++way) {
      const Real drop = heights_[cell] - heights_[cell + offsets_[way]];
      gradients[way] = static_cast<float>(drop) * row.per_metre[way];
      receivers |= static_cast<unsigned>(drop > 0) << way;
    }
    if (ways_[cell] != no_way && gives(cell, steepest, cell + offsets_[steepest]))
      receivers |= 1U << steepest;
    if (receivers == 0) return;
    if ((receivers >> steepest & 1) == 0)
      steepest = static_cast<std::size_t>(std::countr_zero(receivers));
    receivers &= ~(1U << steepest);
    if (receivers != 0) {
      const std::array<float, 8> shares =
          shares_for(gradients, gradients[steepest], shared_.exponent);
      for (const auto all = static_cast<double>(load); receivers != 0; receivers &= receivers - 1) {
        const auto way = static_cast<std::size_t>(std::countr_zero(receivers));
        const auto part = static_cast<Load>(all * shares[way]);
        give(cell + offsets_[way], part);
        load -= part;
      }
    }
    give(cell + offsets_[steepest], load);
  }

  [[nodiscard]] double result(Load load) const { return shared_.scale.real(load); }

 private:
  const Spreading& shared_;
  const Tile& tile_;
  std::array<int, 8> offsets_ = tile_.offsets();
  Real* heights_;
  std::uint8_t* ways_;  ///< Those of flow_direction.
};

void spread_water(WholeRaster& raster) {
  const Spreading shared(raster);
  // The heights are taken as flow_direction has taken them.
  raster.inputs[1]->raster().bands[0].type == PixelType::float64
      ? Downhill<SpreadingCells<double>>(raster, shared).run()
      : Downhill<SpreadingCells<float>>(raster, shared).run();
}

}  // namespace

extern const Operation upslope_area{
    .run = spread_water, .sweeps = 2, .state_bytes = 10, .state_values = 1};

}  // namespace rasterproc::operations
