#pragma once

#include <bit>
#include <string>

#include "io/vector/table_rows.hpp"
#include "shapes/shape.hpp"

namespace rasterproc {

/// Writes shapes that are in a grid's columns and rows as well-known binary on its map.
///
/// On a map that mirrors the grid, lines and rings are reversed, so that left and right stay.
class WkbWriter {
 public:
  /// The shapes count their cells from `corner`.
  WkbWriter(const Grid& grid, Point corner)
      : transform_(with_transform(grid).transform.value()),
        corner_{static_cast<double>(corner.x), static_cast<double>(corner.y)} {}

  [[nodiscard]] bool is_mirrored() const {
    return transform_[1] * transform_[5] > transform_[2] * transform_[4];
  }

  void add_point(const Position& point, std::string& wkb) const {
    begin(ShapeType::point, wkb);
    put(on_map(point), wkb);
  }

  void add_line(std::span<const Position> line, std::string& wkb) const {
    begin(ShapeType::line, wkb);
    put_path(line, line.size(), wkb);
  }

  /// A line that keeps its direction on any map.
  void add_course(std::span<const Position> line, std::string& wkb) const {
    begin(ShapeType::line, wkb);
    put(static_cast<std::uint32_t>(line.size()), wkb);
    for (const Position& vertex : line) put(on_map(vertex), wkb);
  }

  /// The ends of its rings are not repeated.
  void add_polygon(const Polygon& polygon, std::string& wkb) const {
    begin(ShapeType::polygon, wkb);
    put(static_cast<std::uint32_t>(polygon.size()), wkb);
    for (const Path& ring : polygon) put_path(ring, ring.size() + 1, wkb);
  }

  /// That many polygons must follow.
  static void begin_multipolygon(std::size_t count, std::string& wkb) {
    begin(ShapeType::multipolygon, wkb);
    put(static_cast<std::uint32_t>(count), wkb);
  }

  void add_multipolygon(std::span<const Polygon> polygons, std::string& wkb) const {
    begin_multipolygon(polygons.size(), wkb);
    for (const Polygon& polygon : polygons) add_polygon(polygon, wkb);
  }

  [[nodiscard]] Position on_map(const Position& cell) const {
    return map_position(transform_, corner_[0] + cell[0], corner_[1] + cell[1]);
  }

 private:
  static void put(const auto& plain, std::string& wkb) {
    wkb.append(reinterpret_cast<const char*>(&plain), sizeof plain);
  }

  static void begin(ShapeType type, std::string& wkb) {
    wkb += std::endian::native == std::endian::little ? '\1' : '\0';
    put(static_cast<std::uint32_t>(type), wkb);
  }

  /// A `count` beyond the path's own goes round it again.
  void put_path(std::span<const Position> path, std::size_t count, std::string& wkb) const {
    put(static_cast<std::uint32_t>(count), wkb);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t place = is_mirrored() ? count - 1 - i : i;
      put(on_map(path[place < path.size() ? place : 0]), wkb);
    }
  }

  GeoTransform transform_;
  Position corner_;
};

}  // namespace rasterproc
