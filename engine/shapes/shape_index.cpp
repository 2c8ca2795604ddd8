#include "shapes/shape_index.hpp"

#include <algorithm>
#include <optional>

#include "core/fail.hpp"
#include "core/rect.hpp"

namespace rasterproc {
namespace {

constexpr std::size_t edges_per_arc = 256;
constexpr std::size_t boxes_per_group = 32;

/// The cells that hold some vertices. Those outside the window count as just outside it.
Rect cells_holding(std::span<const Position> vertices, const Rect& window) {
  const auto along = [&](std::size_t axis, std::int64_t low, std::int64_t high) {
    const auto [least, most] =
        std::ranges::minmax(vertices, {}, [axis](const Position& p) { return p[axis]; });
    const auto cell = [&](double place) {
      return static_cast<std::int64_t>(
          std::floor(std::clamp(place, static_cast<double>(low - 1), static_cast<double>(high))));
    };
    return std::pair(cell(least[axis]), cell(snapped_to_sides(most)[axis] + 1e-9) + 1);
  };
  const auto [left, right] = along(0, window.x, window.right());
  const auto [top, bottom] = along(1, window.y, window.bottom());
  return {left, top, right - left, bottom - top};
}

bool share_rows(const Rect& a, const Rect& b) { return a.y < b.bottom() && b.y < a.bottom(); }

bool share_cells(const Rect& a, const Rect& b) {
  return share_rows(a, b) && a.x < b.right() && b.x < a.right();
}

}  // namespace

void ShapeIndex::add(std::size_t number, const Shape& shape) {
  for (Polygon polygon : shape.polygons) {
    for (Path& ring : polygon) {
      if ((signed_area(ring) > 0) == (&ring == polygon.data())) std::ranges::reverse(ring);
      if (!ring.empty() && ring.front() != ring.back()) ring.push_back(ring.front());
    }
    add_part(number, Part::Kind::polygon, polygon);
  }
  for (const Path& line : shape.lines) add_part(number, Part::Kind::line, {&line, 1});
  for (const Position& point : shape.points)
    add_part(number, Part::Kind::point, std::array{Path{point}});
}

void ShapeIndex::add_part(std::size_t number, Part::Kind kind, std::span<const Path> paths) {
  std::optional<Rect> box;
  for (const Path& path : paths) {
    const Rect own = path.empty() ? Rect{} : intersection(cells_holding(path, window_), window_);
    if (!own.empty()) box = enclosing(box.value_or(own), own);
  }
  if (!box) return;
  const std::size_t first_arc = arcs_.size();
  for (const std::span<const Position> path : paths) {
    for (std::size_t first = 0; first + 1 < path.size() || (first == 0 && !path.empty());
         first += edges_per_arc) {
      const std::span arc = path.subspan(first, std::min(edges_per_arc + 1, path.size() - first));
      const Rect own = cells_holding(arc, window_);
      if (!share_rows(own, window_)) continue;
      arcs_.push_back(
          {own, arc.front()[1], arc.back()[1], spilled_vertices_ + held_.size(), arc.size()});
      held_.insert(held_.end(), arc.begin(), arc.end());
      if (held_.size() + edges_per_arc >= most_held_vertices_) spill();
    }
  }
  parts_.push_back(
      {*box, number, first_arc, static_cast<std::uint32_t>(arcs_.size() - first_arc), kind});
}

void ShapeIndex::spill() {
  const std::string what =
      fmt::format("cannot keep features in {} (`--temp-dir` chooses the folder)", folder_.text());
  with_error_prefix(ErrorKind::output, what, [&] {
    // NOLINTNEXTLINE(modernize-make-unique): a File cannot be moved.
    if (!file_) file_.reset(new os::File(os::File::temporary(folder_)));
    file_->write(spilled_vertices_ * sizeof(Position), std::as_bytes(std::span(held_)));
  });
  spilled_vertices_ += held_.size();
  held_.clear();
}

// Sort-tile-recursive packing: slices from top to bottom, each cut into groups from left to right.
void ShapeIndex::finish() {
  const auto at = [&](std::size_t index) {
    return parts_.begin() + static_cast<std::ptrdiff_t>(std::min(index, parts_.size()));
  };
  const double slices = std::sqrt(static_cast<double>(parts_.size()) / boxes_per_group);
  const std::size_t slice = (static_cast<std::size_t>(slices) + 1) * boxes_per_group;
  std::ranges::sort(parts_, {}, [](const Part& part) { return part.box.y; });
  for (std::size_t first = 0; first < parts_.size(); first += slice)
    std::ranges::sort(at(first), at(first + slice), {},
                      [](const Part& part) { return part.box.x; });
  for (std::size_t count = parts_.size(); count > (levels_.empty() ? 0 : 1);
       count = levels_.back().size()) {
    std::vector<Rect> groups;
    for (std::size_t i = 0; i < count; ++i) {
      const Rect& box = levels_.empty() ? parts_[i].box : levels_.back()[i];
      if (i % boxes_per_group == 0) groups.push_back(box);
      groups.back() = enclosing(groups.back(), box);
    }
    levels_.push_back(std::move(groups));
  }
}

std::uint64_t ShapeIndex::bytes() const {
  return parts_.size() * sizeof(Part) + arcs_.size() * sizeof(Arc) +
         held_.capacity() * sizeof(Position);
}

void ShapeIndex::find_in(std::size_t level, std::size_t group, const Rect& cells,
                         std::vector<const Part*>& found) const {
  if (!share_cells(levels_[level][group], cells)) return;
  const std::size_t below = level > 0 ? levels_[level - 1].size() : parts_.size();
  for (auto i = group * boxes_per_group; i < std::min((group + 1) * boxes_per_group, below); ++i) {
    if (level > 0) {
      find_in(level - 1, i, cells, found);
    } else if (share_cells(parts_[i].box, cells)) {
      found.push_back(&parts_[i]);
    }
  }
}

void ShapeIndex::find(const Rect& cells, const std::function<void(Parts)>& visit) const {
  std::vector<const Part*> found;
  if (!levels_.empty()) find_in(levels_.size() - 1, 0, cells, found);
  std::ranges::sort(found, {}, &Part::shape);
  for (std::size_t first = 0, end = 0; first < found.size(); first = end) {
    while (end < found.size() && found[end]->shape == found[first]->shape) ++end;
    visit(std::span(found).subspan(first, end - first));
  }
}

void ShapeIndex::for_each_stretch(const Part& part, const Rect& cells,
                                  const std::function<void(std::span<const Position>)>& visit,
                                  const std::function<void(double, double)>& pass_by) const {
  std::array<Position, edges_per_arc + 1> buffer;
  for (std::size_t i = part.first_arc; i < part.first_arc + part.arcs; ++i) {
    const Arc& arc = arcs_[i];
    if (!share_rows(arc.box, cells) || arc.box.x >= cells.right()) continue;
    if (arc.box.right() <= cells.x) {
      if (pass_by) pass_by(arc.first_y, arc.last_y);
    } else if (arc.first_vertex >= spilled_vertices_) {
      visit(std::span(held_).subspan(arc.first_vertex - spilled_vertices_, arc.vertex_count));
    } else {
      const std::span vertices = std::span(buffer).first(arc.vertex_count);
      file_->read(arc.first_vertex * sizeof(Position), std::as_writable_bytes(vertices));
      visit(vertices);
    }
  }
}

}  // namespace rasterproc
