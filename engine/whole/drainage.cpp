#include "whole/drainage.hpp"

#include <bit>
#include <cmath>

#include "core/fail.hpp"
#include "whole/links.hpp"

namespace rasterproc::operations {
namespace {

bool is_code(double value) {
  constexpr int last = 128;
  const unsigned code = value >= 0 && value <= last ? static_cast<unsigned>(value) : 0;
  return code == value && (code & (code - 1)) == 0;
}

/// Follows each path from its source for as long as nothing else is still to join it.
void put_in_order(Paths& paths, const Tile& tile, Values<std::int8_t> waiting) {
  paths.order.reserve(static_cast<std::size_t>(tile.size));
  tile.for_each_cell([&](int cell) {
    while (waiting[cell] == 0) {
      waiting[cell] = -1;
      paths.order.push_back(cell);
      cell = paths.below[cell];
      if (cell == Paths::nowhere || paths.is_in_ring[cell] != 0) break;
      --waiting[cell];
    }
  });
  tile.for_each_cell([&](int cell) {
    if (waiting[cell] > 0) refuse_circle(tile.place_of(cell));
  });
}

}  // namespace

std::array<Direction, 8> directions_on(const Orientation& grid) {
  const auto sign = [](double part) -> std::int64_t { return part < 0 ? -1 : 1; };
  const bool rows_run_east = std::abs(grid.right[0]) >= 0.707;
  const Point east = rows_run_east ? Point{sign(grid.right[0]), 0} : Point{0, sign(grid.down[0])};
  const Point north = rows_run_east ? Point{0, sign(grid.down[1])} : Point{sign(grid.right[1]), 0};
  const auto toward = [&](int code, int e, int n) {
    return Direction{code, {e * east.x + n * north.x, e * east.y + n * north.y}};
  };
  return {toward(1, 1, 0),  toward(4, 0, -1),  toward(16, -1, 0), toward(64, 0, 1),
          toward(2, 1, -1), toward(8, -1, -1), toward(32, -1, 1), toward(128, 1, 1)};
}

Values<int> Paths::last_cells() const {
  Values<int> last(std::ssize(below), nowhere);
  for (auto cell = order.rbegin(); cell != order.rend(); ++cell) {
    const int next = below[*cell];
    last[*cell] = next == nowhere || is_in_ring[next] != 0 ? *cell : last[next];
  }
  return last;
}

Drainage::Drainage(WholeRaster& raster, const Store& directions)
    : raster_(raster), directions_(directions), is_valid_(raster.per_node<bool>()) {
  raster.sweep([this](const Tile& tile) {
    const Values<double> codes = read(directions_, tile);
    tile.for_each_cell([&](int cell) {
      if (is_code(codes[cell]) || std::isnan(codes[cell])) return;
      fail(ErrorKind::input,
           "the cell in column {}, row {} holds {:.9g}, which is no flow direction; give ESRI's "
           "codes 1, 2, 4 and so on to 128, "
           "or 0, as flow_direction makes them from a filled elevation model",
           tile.place_of(cell).x, tile.place_of(cell).y, codes[cell]);
    });
    tile.for_each_on_border(
        [&](int cell, Node node) { is_valid_[node] = !std::isnan(codes[cell]); });
  });
}

Paths Drainage::paths_in(const Tile& tile, const std::function<bool(int)>& is_stop) const {
  Values<double> codes = read(directions_, tile);
  Paths paths{Values<int>(tile.size, Paths::nowhere), Values<char>(tile.size), {}};
  tile.for_each_in_ring([&](int cell, Node node) {
    paths.is_in_ring[cell] = 1;
    if (is_valid_[node]) codes[cell] = 0;
  });
  Values<int> offsets(129);
  for (const auto& [code, step] : directions_on(raster_.orientation))
    offsets[code] = tile.offset_of(step);

  Values<std::int8_t> waiting(tile.size);
  tile.for_each_cell([&](int cell) {
    if (std::isnan(codes[cell])) {
      waiting[cell] = -1;
      return;
    }
    const int next = cell + offsets[static_cast<int>(codes[cell])];
    if (next == cell || std::isnan(codes[next]) || (is_stop && is_stop(cell))) return;
    paths.below[cell] = next;
    ++waiting[next];
  });
  put_in_order(paths, tile, std::move(waiting));
  return paths;
}

void Drainage::carry_upstream(const std::function<Ends(const Tile&)>& ends_in, Store* result) {
  auto* const next = raster_.per_node<Node>();
  auto* const end_values = raster_.per_node<double>();
  raster_.sweep([&](const Tile& tile) {
    const Ends ends = ends_in(tile);
    const Values<int> last = ends.paths.last_cells();
    tile.for_each_on_border([&](int cell, Node node) {
      if (last[cell] == Paths::nowhere) return;
      const int beyond = ends.paths.below[last[cell]];
      next[node] = beyond == Paths::nowhere ? node : tile.node_of(beyond);
      if (next[node] == node && beyond != Paths::nowhere) refuse_circle(tile.place_of(cell));
      end_values[node] = ends.values[last[cell]];
    });
  });

  skip_to_ends(
      next, raster_.tiling.nodes(), [this] { raster_.pace(); },
      [this](Node node) { refuse_circle(raster_.tiling.place_of(node)); });

  raster_.sweep([&](const Tile& tile) {
    Ends ends = ends_in(tile);
    Values<double> values(tile.size, NAN);
    tile.for_each_in_ring([&](int cell, Node node) { values[cell] = end_values[next[node]]; });
    for (auto cell = ends.paths.order.rbegin(); cell != ends.paths.order.rend(); ++cell) {
      const int below = ends.paths.below[*cell];
      values[*cell] = below == Paths::nowhere ? ends.values[*cell] : values[below];
    }
    write(result, tile, values);
  });
}

void refuse_circle(Point cell) {
  fail(ErrorKind::input,
       "the flow directions go round in a circle, through the cell in column {}, row {}", cell.x,
       cell.y);
}

}  // namespace rasterproc::operations
