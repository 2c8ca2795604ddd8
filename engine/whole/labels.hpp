#pragma once

#include "core/vectorised.hpp"
#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

template <typename Real, typename Combine>
RP_VECTORISED void revise_cells(std::span<Real> values, const std::uint16_t* labels,
                                const Real* by_label, Combine combine) {
  for (Real& value : values) value = combine(value, by_label[*labels++]);
}

/// Finishes a tile whose cells wait only for something of one node: the one that they are labelled
/// with, from 1. Each value, as that `type` of real, becomes `combine(value, by_label[label])`.
///
/// This look-up takes the host no longer than it would to hand the cell to a device.
void revise_by_label(const Tile& tile, Store& values, const Store& labels, PixelType type,
                     const std::vector<double>& by_label, const auto& combine) {
  const auto revise = [&]<typename Real>(Real) {
    const std::vector<Real> table(by_label.begin(), by_label.end());
    HostPlane<Real> cells(type, values.blocks()[0].size());
    labels.visit(tile.cells, [&](const TypedPlane& block) {
      values.read(cells.of(block.cells));
      revise_cells(std::span(cells).first(static_cast<std::size_t>(block.cells.area())),
                   static_cast<const std::uint16_t*>(block.data), table.data(), combine);
      values.write(cells.of(block.cells));
    });
  };
  type == PixelType::float32 ? revise(float{}) : revise(double{});
}

}  // namespace rasterproc::operations
