#include "whole/drainage.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "whole/links.hpp"

namespace rasterproc::operations {
namespace {

/// Sorts the cells topologically: each comes after all that drain into it.
Values<int> order_of(const Values<int>& below, const Tile& tile, Values<std::int8_t> waiting) {
  Values<int> order = tile.cells_where([&](int cell) { return waiting[cell] == 0; });
  std::int64_t count = std::ssize(order);
  order.resize(static_cast<std::size_t>(tile.size));
  tile.for_each_in_ring([&](int cell, Node) { waiting[cell] = -1; });
  for (std::int64_t done = 0; done < count; ++done) {
    const int next = below[order[done]];
    if (next == Paths::nowhere) continue;
    order[count] = next;
    count += static_cast<int>(--waiting[next] == 0);
  }
  order.resize(static_cast<std::size_t>(count));
  tile.for_each_cell([&](int cell) {
    if (waiting[cell] > 0) refuse_circle(tile.place_of(cell));
  });
  return order;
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

Values<int> Paths::last_cells(const Tile& tile) const {
  Values<int> last = tile.array_of(nowhere);
  for (std::int64_t i = std::ssize(order); i-- > 0;) {
    const int cell = order[i];
    const int next = below[cell];
    last[cell] = next == nowhere || is_in_ring[next] != 0 ? cell : last[next];
  }
  return last;
}

Drainage::Drainage(WholeRaster& raster, const Store& directions)
    : raster_(raster), directions_(directions), codes_(raster), is_valid_(raster.per_node<bool>()) {
  raster.sweep([this](const Tile& tile) {
    const Values<double> codes = esri_codes_in(tile);
    tile.for_each_on_border(
        [&](int cell, Node node) { is_valid_[node] = !std::isnan(codes[cell]); });
  });
}

Values<double> Drainage::esri_codes_in(const Tile& tile) const {
  Values<double> values = read(directions_, tile);
  tile.for_each_cell([&](int cell) {
    const std::optional<double> code = codes_.to_esri(values[cell]);
    if (!code) {
      fail(ErrorKind::input,
           "the cell in column {}, row {} holds {:.9g}, which is no flow direction in {}; give "
           "directions as flow_direction makes them from a filled elevation model, or name "
           "another program's with the parameter 'codes'; or if that marks missing cells, give it "
           "as "
           "`--src-nodata`",
           tile.place_of(cell).x, tile.place_of(cell).y, values[cell], codes_.description());
    }
    values[cell] = *code;
  });
  return values;
}

Paths Drainage::paths_in(const Tile& tile, const std::function<bool(int)>& is_stop) const {
  Values<double> codes = esri_codes_in(tile);
  Values<int> below = tile.array_of(Paths::nowhere);
  Values<char> is_in_ring = tile.array_of<char>(0);
  tile.for_each_in_ring([&](int cell, Node node) {
    is_in_ring[cell] = 1;
    if (is_valid_[node]) codes[cell] = 0;
  });
  Values<int> offsets(129);
  for (const auto& [code, step] : directions_on(raster_.orientation))
    offsets[code] = tile.offset_of(step);

  Values<std::int8_t> waiting = tile.array_of<std::int8_t>(0);
  tile.for_each_cell([&](int cell) {
    if (std::isnan(codes[cell])) {
      waiting[cell] = -1;
      return;
    }
    const int next = cell + offsets[static_cast<int>(codes[cell])];
    if (next == cell || std::isnan(codes[next]) || (is_stop && is_stop(cell))) return;
    below[cell] = next;
    ++waiting[next];
  });
  Values<int> order = order_of(below, tile, std::move(waiting));
  return {std::move(below), std::move(is_in_ring), std::move(order)};
}

void Drainage::carry_upstream(const std::function<Ends(const Tile&)>& ends_in, Store* result) {
  auto* const next = raster_.per_node<Node>();
  auto* const end_values = raster_.per_node<double>();
  raster_.sweep([&](const Tile& tile) {
    const Ends ends = ends_in(tile);
    const Values<int> last = ends.paths.last_cells(tile);
    tile.for_each_on_border([&](int cell, Node node) {
      if (last[cell] == Paths::nowhere) return;
      const int beyond = ends.paths.below[last[cell]];
      next[node] = beyond == Paths::nowhere ? node : tile.node_of(beyond);
      if (next[node] == node && beyond != Paths::nowhere) refuse_circle(tile.place_of(cell));
      end_values[node] = ends.values[last[cell]];
    });
  });

  skip_to_ends(
      next, raster_.tiling.nodes(), [this] { raster_.poll(); },
      [this](Node node) { refuse_circle(raster_.tiling.place_of(node)); });

  raster_.sweep([&](const Tile& tile) {
    Ends ends = ends_in(tile);
    Values<double> values = tile.array_of<double>(NAN);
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
       "the flow directions go round in a circle, through the cell in column {}, row {}; they must "
       "be in the codes that the parameter 'codes' names, and never resampled",
       cell.x, cell.y);
}

}  // namespace rasterproc::operations
