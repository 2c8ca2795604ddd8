// Burns polygons into any part of a grid. GDAL's rasteriser would hold every vertex in memory, and
// go through them all for each row of each block.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "os/files.hpp"
#include "raster/grid.hpp"

namespace rasterproc {

/// A polygon's outer ring and its holes, in columns and rows.
using Polygon = std::vector<std::vector<Position>>;

/// Calls its argument for each of some polygons.
using PolygonStream = std::function<void(const std::function<void(const Polygon&)>&)>;

/// Polygons, found by the cells that they cover. Memory holds only their boxes and a few MiB of
/// vertices; the rest lie in a temporary file. Any thread may use it.
class PolygonIndex {
 public:
  /// Is given a polygon's number and some cells of one row. Returns whether to go on.
  using RunVisitor = std::function<bool(std::size_t polygon, const Rect& run)>;

  /// Numbers the polygons from 0, and keeps those that may have a cell in `window`. Their
  /// coordinates must be finite. Vertices beyond `most_held_vertices` go to a file in `folder`.
  PolygonIndex(const PolygonStream& polygons, const Rect& window, Location folder,
               std::size_t most_held_vertices = 1 << 18);

  /// Visits the runs of `cells` whose centres lie in a polygon, one polygon after another in their
  /// order. Returns false if `visit` has stopped it. A centre on a border belongs to the polygon on
  /// its right or below it, whichever `cells` are asked for.
  [[nodiscard]] bool burn(const Rect& cells, const RunVisitor& visit) const;

 private:
  /// Consecutive edges of a ring. Every place in it is rounded to the next centre of a cell.
  struct Arc {
    Rect box;
    std::int64_t first_row;
    std::int64_t last_row;
    std::size_t first_vertex;
    std::size_t vertex_count;
  };

  struct Entry {
    Rect box;
    std::size_t number;
    std::size_t first_arc;
    std::size_t end_arc;
  };

  void add(const Polygon& polygon, std::size_t number);
  void spill();
  void group_entries();
  [[nodiscard]] std::span<const Position> vertices_of(const Arc& arc,
                                                      std::vector<Position>& buffer) const;
  [[nodiscard]] bool burn_one(const Entry& entry, const Rect& cells, const RunVisitor& visit) const;

  Rect window_;
  Location folder_;
  std::size_t most_held_vertices_;
  std::deque<Entry> entries_;
  std::vector<Rect> groups_;  ///< The box round each few consecutive entries, which are neighbours.
  std::deque<Arc> arcs_;
  std::unique_ptr<os::File> file_;  ///< Has the first `spilled_vertices_`, and `held_` the rest.
  std::size_t spilled_vertices_ = 0;
  std::vector<Position> held_;
};

}  // namespace rasterproc
