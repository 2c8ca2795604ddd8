// A lattice is a grid's cells, continued without end. Its rectangles may lie outside the raster.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "raster/grid.hpp"

namespace rasterproc {

/// An x and a y, on the map or in columns and rows.
using Position = std::array<double, 2>;

/// The column and row, with their fractions, of a place on the map.
Position cell_position(const GeoTransform& t, Position on_map);

/// The whole cells that cover some `positions`, which may overshoot a cell by `tolerance_cells`.
Rect cells_covering(std::span<const Position> positions, double tolerance_cells);

/// The cells of `lattice` that cover a grid of the same CRS.
Rect cells_under(const GeoTransform& lattice, const Grid& grid);

/// The cells of `lattice` that are those of `grid`, if it has them. The CRS is ignored.
std::optional<Rect> place_on(const Grid& lattice, const Grid& grid);

/// What to add to the longitude `x` to come within half a turn of the grid's middle. 0 if the grid
/// is not geographic.
double turns_toward(const Grid& grid, double x);

/// The columns in a turn of longitude, if the grid is geographic and they are a whole number.
std::optional<std::int64_t> columns_per_turn(const Grid& grid);

}  // namespace rasterproc
