// An outline keeps its cell on its left, and turns toward it wherever it can. So cells that meet
// only at a corner stay apart, and where they are of one piece after all, its ring passes that
// corner twice. Such a ring is cut there, into a shell and holes that touch, which is valid.

#include "trace/polygon_tracer.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace rasterproc {
namespace {

/// The marks of a vertex: that another outline of the same value passes it, or that it is the last.
constexpr unsigned may_touch = 1;
constexpr unsigned ends_ring = 2;
constexpr unsigned ends_piece = 4;

bool differ_as_cells(double a, double b) { return a != b && !(std::isnan(a) && std::isnan(b)); }

/// Cuts rings into simple ones, and gathers those into polygons.
class PolygonBuilder {
 public:
  explicit PolygonBuilder(std::vector<Polygon>& polygons) : polygons_(polygons) {}

  void add(const Corner& vertex) {
    const std::size_t earlier = (vertex.marks & may_touch) == 0
                                    ? ring_.size()
                                    : places_.try_emplace(vertex.place, ring_.size()).first->second;
    if (earlier < ring_.size() && ring_[earlier] == vertex.place) {
      add_ring({ring_.begin() + static_cast<std::ptrdiff_t>(earlier), ring_.end()});
      ring_.resize(earlier);
    }
    ring_.push_back(vertex.place);
    if ((vertex.marks & ends_ring) == 0) return;
    add_ring(std::exchange(ring_, {}));
    places_.clear();
    if ((vertex.marks & ends_piece) != 0) polygons_.push_back(std::exchange(polygon_, {}));
  }

 private:
  void add_ring(Path ring) {
    const bool is_shell = signed_area(ring) < 0;
    polygon_.push_back(std::move(ring));
    if (is_shell) std::swap(polygon_.front(), polygon_.back());
  }

  std::vector<Polygon>& polygons_;
  Polygon polygon_;
  Path ring_;
  std::map<Position, std::size_t> places_;  ///< Where in `ring_` each vertex that may touch is.
};

/// An outline that comes to a corner along one side leaves by the next border, going clockwise.
std::size_t exit_for(std::size_t side, const std::array<bool, 4>& is_border) {
  std::size_t exit = (side + 3) % 4;
  while (!is_border[exit]) exit = (exit + 3) % 4;
  return exit;
}

}  // namespace

PolygonTracer::PolygonTracer(std::int64_t width, bool joins_at_corners, Outlines& outlines,
                             TakeRegion take)
    : width_(width),
      joins_at_corners_(joins_at_corners),
      outlines_(outlines),
      take_(std::move(take)),
      pieces_(outlines),
      regions_(outlines),
      from_above_(static_cast<std::size_t>(width + 1)) {
  find_runs({});
}

void PolygonTracer::find_runs(std::span<const double> cells) {
  lower_.assign(1, {-1, NAN});
  for (std::size_t x = 0; x < cells.size(); ++x) {
    if (differ_as_cells(cells[x], lower_.back().value))
      lower_.push_back({static_cast<std::int64_t>(x), cells[x]});
  }
  lower_.insert(lower_.end(), {{width_, NAN}, {width_ + 2, NAN}});
}

void PolygonTracer::label_runs(OpenRegions& labels, OpenRegions::Id Run::*label,
                               std::int64_t reach) {
  auto first_above = upper_.begin();
  for (auto run = lower_.begin(); run != lower_.end(); ++run) {
    if (std::isnan(run->value)) continue;
    while (first_above[1].begin + reach <= run->begin) ++first_above;
    bool is_labelled = false;
    for (auto above = first_above; above->begin < run[1].begin + reach; ++above) {
      if (above->value != run->value) continue;
      if (std::exchange(is_labelled, true)) {
        labels.unite((*run).*label, (*above).*label);
      } else {
        (*run).*label = (*above).*label;
      }
    }
    if (!is_labelled) (*run).*label = labels.add();
  }
  for (Run& run : lower_) {
    if (std::isnan(run.value)) continue;
    run.*label = labels.root_of(run.*label);
    labels[run.*label].last_row = y_;
  }
}

void PolygonTracer::add_row(std::span<const double> cells, std::span<const double> areas) {
  std::swap(upper_, lower_);
  find_runs(cells);
  label_runs(pieces_, &Run::piece, 0);
  if (joins_at_corners_) label_runs(regions_, &Run::region, 1);
  for (auto run = lower_.begin(); run != lower_.end(); ++run) {
    if (std::isnan(run->value)) continue;
    pieces_[run->piece].area += areas.empty() ? static_cast<double>(run[1].begin - run->begin)
                                              : std::accumulate(areas.begin() + run->begin,
                                                                areas.begin() + run[1].begin, 0.0);
  }

  // Outlines can turn only where a run begins, above or below.
  auto above = upper_.begin();
  auto below = lower_.begin();
  for (std::int64_t x = -1; x < width_;) {
    x = std::min(above[1].begin, below[1].begin);
    const Run& upper_left = *above;
    const Run& lower_left = *below;
    if (above[1].begin == x) ++above;
    if (below[1].begin == x) ++below;
    trace_corner(x, upper_left, *above, lower_left.value, below->value);
  }
  end_regions();
  ++y_;
}

// The four sides that meet at a corner go against the clock from the one above it. An outline that
// comes along side i has cell i on its left.
void PolygonTracer::trace_corner(std::int64_t x, const Run& upper_left, const Run& upper_right,
                                 double lower_left, double lower_right) {
  const std::array cells{upper_right.value, upper_left.value, lower_left, lower_right};
  std::array<bool, 4> is_border{};
  for (std::size_t side = 0; side < 4; ++side)
    is_border[side] = differ_as_cells(cells[side], cells[(side + 1) % 4]);
  Ends& vertical = from_above_[static_cast<std::size_t>(x)];
  std::array<Ends, 4> ends{vertical, from_left_};
  for (std::size_t side = 0; side < 4; ++side) {
    if (!is_border[side] || std::isnan(cells[side])) continue;
    const std::size_t exit = exit_for(side, is_border);
    const bool was_scanned = side < 2;
    if (exit == (side + 2) % 4) {
      if (was_scanned) {
        ends[exit].coming = ends[side].coming;
      } else {
        ends[side].leaving = ends[exit].leaving;
      }
      continue;
    }
    const bool is_pinch =
        is_border == std::array{true, true, true, true} && cells[side] == cells[(side + 2) % 4];
    const Outlines::Id corner = outlines_.add(
        {{static_cast<double>(x), static_cast<double>(y_)}, is_pinch ? may_touch : 0});
    if (was_scanned) {
      outlines_.join(ends[side].coming, corner);
    } else {
      ends[side].leaving = corner;
    }
    if (exit >= 2) {
      ends[exit].coming = corner;
    } else if (outlines_[corner].other_end != ends[exit].leaving) {
      outlines_.join(corner, ends[exit].leaving);
    } else {
      outlines_[corner].marks |= ends_ring;
      pieces_.add_outline((side == 0 ? upper_right : upper_left).piece, ends[exit].leaving);
    }
  }
  vertical = ends[2];
  from_left_ = ends[3];
}

void PolygonTracer::end_regions() {
  // Returns a region, once, if the lower row has none of its cells.
  const auto ended = [this](OpenRegions& labels, OpenRegions::Id label) -> OpenRegions::Region* {
    if (std::exchange(labels[label].last_row, y_) == y_) return nullptr;
    labels.retire(labels.root_of(label));
    return &labels[label];
  };
  for (const Run& run : upper_) {
    const OpenRegions::Region* piece = std::isnan(run.value) ? nullptr : ended(pieces_, run.piece);
    if (piece == nullptr) continue;
    outlines_[outlines_[piece->outline].other_end].marks |= ends_piece;
    if (joins_at_corners_) {
      regions_[run.region].area += piece->area;
      regions_.add_outline(run.region, piece->outline);
    } else {
      give(*piece, run.value);
    }
  }
  for (const Run& run : upper_) {
    if (!joins_at_corners_ || std::isnan(run.value)) continue;
    if (const OpenRegions::Region* region = ended(regions_, run.region)) give(*region, run.value);
  }
  pieces_.end_row();
  regions_.end_row();
}

void PolygonTracer::give(const OpenRegions::Region& region, double value) {
  polygons_.clear();
  PolygonBuilder builder(polygons_);
  outlines_.consume(region.outline, [&](const Corner& vertex) { builder.add(vertex); });
  take_(value, region.area, polygons_);
}

}  // namespace rasterproc
