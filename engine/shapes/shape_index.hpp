#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "core/location.hpp"
#include "os/files.hpp"
#include "shapes/shape.hpp"

namespace rasterproc {

/// Shapes, found by the cells that they touch. Memory holds only their boxes and a few MiB of
/// vertices; the rest lie in a temporary file. Once it is finished, any thread may use it.
class ShapeIndex {
 public:
  /// One polygon, line or point of a shape.
  struct Part {
    enum class Kind { polygon, line, point };
    Rect box;  ///< The cells of the window that it may touch.
    std::size_t shape;
    std::size_t first_arc;
    std::uint32_t arcs;
    Kind kind;
  };
  using Parts = std::span<const Part* const>;

  /// Vertices beyond `most_held_vertices` go to a file in `folder`.
  ShapeIndex(const Rect& window, Location folder, std::size_t most_held_vertices = 1 << 18)
      : window_(window), folder_(std::move(folder)), most_held_vertices_(most_held_vertices) {}

  /// Keeps the parts that may touch the window.
  void add(std::size_t number, const Shape& shape);
  /// Call it after the last shape.
  void finish();

  [[nodiscard]] std::uint64_t bytes() const;

  /// Visits each shape that may touch `cells`, in the order of their numbers, with those of its
  /// parts that may.
  void find(const Rect& cells, const std::function<void(Parts)>& visit) const;

  /// Visits the stretches of a part that may touch `cells`. A polygon lies on the side of greater x
  /// where its rings run toward greater y. Of a stretch of a ring that passes wholly at lesser x,
  /// only the first and the last y are told, to `pass_by`.
  void for_each_stretch(const Part& part, const Rect& cells,
                        const std::function<void(std::span<const Position>)>& visit,
                        const std::function<void(double, double)>& pass_by = nullptr) const;

 private:
  /// Consecutive vertices of a ring or a line.
  struct Arc {
    Rect box;
    double first_y;
    double last_y;
    std::size_t first_vertex;
    std::size_t vertex_count;
  };

  void add_part(std::size_t number, Part::Kind kind, std::span<const Path> paths);
  void spill();
  void find_in(std::size_t level, std::size_t group, const Rect& cells,
               std::vector<const Part*>& found) const;

  Rect window_;
  Location folder_;
  std::size_t most_held_vertices_;
  std::deque<Part> parts_;
  /// The boxes round each few consecutive parts, which are neighbours, then round each few of
  /// those, and so on up to one.
  std::vector<std::vector<Rect>> levels_;
  std::deque<Arc> arcs_;
  std::unique_ptr<os::File> file_;  ///< Has the first `spilled_vertices_`, and `held_` the rest.
  std::size_t spilled_vertices_ = 0;
  std::vector<Position> held_;
};

}  // namespace rasterproc
