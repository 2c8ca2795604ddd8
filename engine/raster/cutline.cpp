#include "raster/cutline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace rasterproc {
namespace {

/// The first cell from `low` to `high` whose centre is at or beyond `position`.
std::int64_t first_centre(double position, std::int64_t low, std::int64_t high) {
  return static_cast<std::int64_t>(
      std::clamp(std::ceil(position - 0.5), static_cast<double>(low), static_cast<double>(high)));
}

}  // namespace

Cutline::Cutline(const std::vector<Polygon>& polygons, const Rect& window) {
  for (const Polygon& polygon : polygons) add(polygon, window);
  std::ranges::sort(runs_, {}, [](const Run& run) { return std::pair(run.y, run.begin); });
  std::vector<Run> merged;
  for (const Run& run : runs_) {
    if (merged.empty() || merged.back().y != run.y || merged.back().end < run.begin)
      merged.push_back(run);
    merged.back().end = std::max(merged.back().end, run.end);
  }
  runs_ = std::move(merged);
}

// Along each row's middle line, the polygon lies between one crossing of its rings and the next.
void Cutline::add(const Polygon& polygon, const Rect& window) {
  std::vector<std::pair<std::int64_t, std::int64_t>> crossings;
  for (const std::vector<Position>& ring : polygon) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const auto [top, bottom] = std::ranges::minmax(ring[i], ring[(i + 1) % ring.size()], {},
                                                     [](const Position& p) { return p[1]; });
      const std::int64_t end = first_centre(bottom[1], window.y, window.bottom());
      for (std::int64_t y = first_centre(top[1], window.y, window.bottom()); y < end; ++y) {
        const double share = (static_cast<double>(y) + 0.5 - top[1]) / (bottom[1] - top[1]);
        crossings.emplace_back(
            y, first_centre(std::lerp(top[0], bottom[0], share), window.x, window.right()));
      }
    }
  }
  std::ranges::sort(crossings);
  for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
    const Run run{crossings[i].first, crossings[i].second, crossings[i + 1].second};
    if (run.begin < run.end) runs_.push_back(run);
  }
}

std::span<const Cutline::Run> Cutline::runs_in(std::int64_t y, const Rect& cells) const {
  const auto first = std::ranges::partition_point(
      runs_, [&](const Run& run) { return std::pair(run.y, run.end) <= std::pair(y, cells.x); });
  return {first, std::find_if(first, runs_.end(), [&](const Run& run) {
            return run.y != y || run.begin >= cells.right();
          })};
}

bool Cutline::touches(const Rect& cells) const {
  for (std::int64_t y = cells.y; y < cells.bottom(); ++y) {
    if (!runs_in(y, cells).empty()) return true;
  }
  return false;
}

void Cutline::divide(const Rect& cells, const std::function<void(const Rect&, bool)>& visit) const {
  for (std::int64_t y = cells.y; y < cells.bottom(); ++y) {
    std::int64_t x = cells.x;
    const auto visit_up_to = [&](std::int64_t end, bool is_inside) {
      end = std::min(end, cells.right());
      if (end > x) visit({x, y, end - x, 1}, is_inside);
      x = std::max(x, end);
    };
    for (const Run& run : runs_in(y, cells)) {
      visit_up_to(run.begin, false);
      visit_up_to(run.end, true);
    }
    visit_up_to(cells.right(), false);
  }
}

std::string Cutline::description(const Rect& cells) const {
  std::string text;
  divide(cells, [&](const Rect& piece, bool is_inside) {
    text += fmt::format("{}{}", is_inside ? '+' : '-', piece.width);
  });
  return text;
}

}  // namespace rasterproc
