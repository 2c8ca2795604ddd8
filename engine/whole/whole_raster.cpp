#include "whole/whole_raster.hpp"

#include <cmath>

#include "pipeline/parallel.hpp"

namespace rasterproc::operations {
namespace {

PlaneView plane_of(const Values<double>& values, const Tile& tile) {
  return {const_cast<double*>(&values[tile.cell_at(0, 0)]), Precision::float64, tile.cells,
          tile.pitch};
}

}  // namespace

void WholeRaster::sweep(const TileWork& work) {
  in_parallel(tiling.tiles().count(), [&](std::int64_t index) {
    const Tile each = tile(index);
    work(each);
    finish(each);
  });
}

void WholeRaster::in_parallel(std::int64_t count, const std::function<void(std::int64_t)>& work) {
  for_each_in_arena(static_cast<std::size_t>(count), threads, [&](std::size_t index) {
    work(static_cast<std::int64_t>(index));
    release_pages();
  });
  large_arrays_.release();
}

Tile WholeRaster::tile(std::int64_t index) {
  constexpr std::int64_t many_cells = 1 << 14;
  return {tiling, index,
          tiling.tiles()[0].area() > many_cells ? &large_arrays_ : std::pmr::new_delete_resource()};
}

void WholeRaster::finish(const Tile& tile) {
  progress_.advance(tile.cells.area());
  release_pages();
}

void WholeRaster::for_each_crossing(std::size_t neighbours,
                                    const std::function<void(Node, Node)>& action) {
  Values<Node> ring(Tile(tiling, 0).size, -1);
  for (std::int64_t index = 0; index < tiling.tiles().count(); ++index) {
    const Tile tile(tiling, index);
    tile.for_each_in_ring([&](int cell, Node node) { ring[cell] = node; });
    tile.for_each_on_border([&](int cell, Node node) {
      for (const int offset : std::span(tile.neighbours).first(neighbours)) {
        if (ring[cell + offset] >= 0) action(node, ring[cell + offset]);
      }
      poll();
    });
    tile.for_each_in_ring([&](int cell, Node) { ring[cell] = -1; });
  }
}

Store& WholeRaster::scratch() {
  const bool is_single = inputs[0]->raster().bands[0].type == PixelType::float32;
  return scratch_.emplace_back(Store::Shape{tiling.raster(), tiling.tiles()[0].size(),
                                            is_single ? Precision::float32 : Precision::float64},
                               std::make_unique<ScratchFile>(folder), context);
}

void WholeRaster::release_pages() {
  memory_.release_pages();
  context.check_stop();
}

Values<double> read(const Store& from, const Tile& tile) {
  Values<double> values = tile.array_of<double>(NAN);
  from.read(plane_of(values, tile));
  return values;
}

void write(Store* to, const Tile& tile, const Values<double>& values) {
  if (to != nullptr) to->write(plane_of(values, tile));
}

}  // namespace rasterproc::operations
