#include "raster/polygon_index.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/fail.hpp"
#include "core/rect.hpp"

namespace rasterproc {
namespace {

constexpr std::size_t edges_per_arc = 256;
constexpr std::size_t entries_per_group = 256;

/// The first cell from `low` to `high` whose centre is at or beyond `position`.
std::int64_t first_centre(double position, std::int64_t low, std::int64_t high) {
  return static_cast<std::int64_t>(
      std::clamp(std::ceil(position - 0.5), static_cast<double>(low), static_cast<double>(high)));
}

/// The cells of `window` whose centres lie in the box round some vertices. If there are none, the
/// empty result still says on which side the vertices are.
Rect centres_among(std::span<const Position> vertices, const Rect& window) {
  const auto along = [&](std::size_t axis, std::int64_t low, std::int64_t high) {
    const auto [least, most] =
        std::ranges::minmax(vertices, {}, [axis](const Position& p) { return p.at(axis); });
    return std::pair(first_centre(least.at(axis), low, high),
                     first_centre(most.at(axis), low, high));
  };
  const auto [left, right] = along(0, window.x, window.right());
  const auto [top, bottom] = along(1, window.y, window.bottom());
  return {left, top, right - left, bottom - top};
}

/// Finds the runs of one polygon within some cells. Along each row's middle line, the polygon lies
/// between one crossing of its rings and the next.
class RingScanner {
 public:
  explicit RingScanner(const Rect& cells) : cells_(cells) {}

  /// Adds a path on the left of the cells, from one row to another. Only its ends matter.
  void add_on_left(std::int64_t from_row, std::int64_t to_row) {
    for (const std::int64_t row : {from_row, to_row}) {
      const std::int64_t flip = std::clamp(row, cells_.y, cells_.bottom());
      if (!flips_.empty() && flips_.back() == flip) {
        flips_.pop_back();
      } else {
        flips_.push_back(flip);
      }
    }
  }

  void add_edge(const Position& a, const Position& b) {
    const auto [top, bottom] =
        std::ranges::minmax(a, b, {}, [](const Position& p) { return p[1]; });
    const RingEdge edge{top, bottom, first_centre(top[1], cells_.y, cells_.bottom()),
                        first_centre(bottom[1], cells_.y, cells_.bottom())};
    if (edge.first_row == edge.end_row) return;
    const auto [left, right] =
        std::minmax({crossing(edge, edge.first_row), crossing(edge, edge.end_row - 1)});
    if (right == cells_.x) {
      add_on_left(edge.first_row, edge.end_row);
    } else if (left < cells_.right()) {
      edges_.push_back(edge);
    }
  }

  /// Returns false as soon as `visit` does.
  bool scan(const auto& visit) {
    std::ranges::sort(flips_);
    std::ranges::stable_sort(edges_, {}, &RingEdge::first_row);
    auto next_flip = flips_.begin();
    auto next_edge = edges_.begin();
    bool starts_inside = false;
    std::vector<const RingEdge*> active;
    std::vector<std::int64_t> ends;
    for (std::int64_t y = cells_.y; y < cells_.bottom(); ++y) {
      for (; next_flip != flips_.end() && *next_flip == y; ++next_flip)
        starts_inside = !starts_inside;
      std::erase_if(active, [y](const RingEdge* edge) { return edge->end_row == y; });
      for (; next_edge != edges_.end() && next_edge->first_row == y; ++next_edge)
        active.push_back(&*next_edge);
      ends.assign(starts_inside ? 1 : 0, cells_.x);
      for (const RingEdge* edge : active) ends.push_back(crossing(*edge, y));
      std::ranges::sort(ends);
      ends.push_back(cells_.right());
      for (std::size_t i = 0; i + 1 < ends.size(); i += 2) {
        if (ends[i] < ends[i + 1] && !visit(Rect{ends[i], y, ends[i + 1] - ends[i], 1}))
          return false;
      }
    }
    return true;
  }

 private:
  struct RingEdge {
    Position top;
    Position bottom;
    std::int64_t first_row;
    std::int64_t end_row;
  };

  /// The first column on the right of the edge in row `y`.
  [[nodiscard]] std::int64_t crossing(const RingEdge& edge, std::int64_t y) const {
    const double share =
        (static_cast<double>(y) + 0.5 - edge.top[1]) / (edge.bottom[1] - edge.top[1]);
    return first_centre(std::lerp(edge.top[0], edge.bottom[0], share), cells_.x, cells_.right());
  }

  Rect cells_;
  std::vector<std::int64_t> flips_;  ///< The rows at which a path on the left begins or ends.
  std::vector<RingEdge> edges_;
};

}  // namespace

PolygonIndex::PolygonIndex(const PolygonStream& polygons, const Rect& window, Location folder,
                           std::size_t most_held_vertices)
    : window_(window), folder_(std::move(folder)), most_held_vertices_(most_held_vertices) {
  std::size_t number = 0;
  polygons([&](const Polygon& polygon) { add(polygon, number++); });
  group_entries();
}

void PolygonIndex::add(const Polygon& polygon, std::size_t number) {
  std::optional<Rect> box;
  for (const std::vector<Position>& ring : polygon) {
    if (ring.empty()) continue;
    const Rect own = centres_among(ring, window_);
    if (!own.empty()) box = enclosing(box.value_or(own), own);
  }
  if (!box) return;
  const auto row_of = [&](const Position& p) {
    return first_centre(p[1], window_.y, window_.bottom());
  };
  const std::size_t first_arc = arcs_.size();
  std::vector<Position> path;
  for (const std::vector<Position>& ring : polygon) {
    for (std::size_t first = 0; first < ring.size(); first += edges_per_arc) {
      path.clear();
      for (std::size_t i = first; i <= std::min(first + edges_per_arc, ring.size()); ++i)
        path.push_back(ring[i % ring.size()]);
      const Rect own = centres_among(path, window_);
      if (own.height == 0) continue;
      arcs_.push_back({own, row_of(path.front()), row_of(path.back()),
                       spilled_vertices_ + held_.size(), path.size()});
      held_.insert(held_.end(), path.begin(), path.end());
      if (held_.size() + edges_per_arc >= most_held_vertices_) spill();
    }
  }
  entries_.push_back({*box, number, first_arc, arcs_.size()});
}

void PolygonIndex::spill() {
  const std::string what =
      fmt::format("cannot keep polygons in {} (`--temp-dir` chooses the folder)", folder_.text());
  with_error_prefix(ErrorKind::output, what, [&] {
    // NOLINTNEXTLINE(modernize-make-unique): a File cannot be moved.
    if (!file_) file_.reset(new os::File(os::File::temporary(folder_)));
    file_->write(spilled_vertices_ * sizeof(Position), std::as_bytes(std::span(held_)));
  });
  spilled_vertices_ += held_.size();
  held_.clear();
}

// Sort-tile-recursive packing: slices from top to bottom, each cut into groups from left to right.
void PolygonIndex::group_entries() {
  const auto at = [&](std::size_t index) {
    return entries_.begin() + static_cast<std::ptrdiff_t>(std::min(index, entries_.size()));
  };
  const double slices = std::sqrt(static_cast<double>(entries_.size()) / entries_per_group);
  const std::size_t slice = (static_cast<std::size_t>(slices) + 1) * entries_per_group;
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return entry.box.y; });
  for (std::size_t first = 0; first < entries_.size(); first += slice)
    std::ranges::sort(at(first), at(first + slice), {},
                      [](const Entry& entry) { return entry.box.x; });
  for (std::size_t first = 0; first < entries_.size(); first += entries_per_group) {
    Rect& group = groups_.emplace_back(entries_[first].box);
    for (auto entry = at(first); entry != at(first + entries_per_group); ++entry)
      group = enclosing(group, entry->box);
  }
}

std::span<const Position> PolygonIndex::vertices_of(const Arc& arc,
                                                    std::vector<Position>& buffer) const {
  if (arc.first_vertex >= spilled_vertices_)
    return std::span(held_).subspan(arc.first_vertex - spilled_vertices_, arc.vertex_count);
  buffer.resize(arc.vertex_count);
  file_->read(arc.first_vertex * sizeof(Position), std::as_writable_bytes(std::span(buffer)));
  return buffer;
}

bool PolygonIndex::burn(const Rect& cells, const RunVisitor& visit) const {
  std::vector<const Entry*> found;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    if (intersection(groups_[group], cells).empty()) continue;
    const std::size_t end = std::min((group + 1) * entries_per_group, entries_.size());
    for (std::size_t i = group * entries_per_group; i < end; ++i) {
      if (!intersection(entries_[i].box, cells).empty()) found.push_back(&entries_[i]);
    }
  }
  std::ranges::sort(found, {}, &Entry::number);
  return std::ranges::all_of(found, [&](const Entry* entry) {
    return burn_one(*entry, intersection(entry->box, cells), visit);
  });
}

bool PolygonIndex::burn_one(const Entry& entry, const Rect& cells, const RunVisitor& visit) const {
  RingScanner scanner(cells);
  std::vector<Position> buffer;
  for (std::size_t i = entry.first_arc; i < entry.end_arc; ++i) {
    const Arc& arc = arcs_[i];
    if (arc.box.bottom() <= cells.y || arc.box.y >= cells.bottom() || arc.box.x >= cells.right())
      continue;
    if (arc.box.right() <= cells.x) {
      scanner.add_on_left(arc.first_row, arc.last_row);
      continue;
    }
    const std::span<const Position> path = vertices_of(arc, buffer);
    for (std::size_t j = 1; j < path.size(); ++j) scanner.add_edge(path[j - 1], path[j]);
  }
  return scanner.scan([&](const Rect& run) { return visit(entry.number, run); });
}

}  // namespace rasterproc
