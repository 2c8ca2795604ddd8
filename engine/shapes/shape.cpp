#include "shapes/shape.hpp"

#include <algorithm>

namespace rasterproc {
namespace {

/// Twice the signed area of a triangle.
double turn_at(const Position& a, const Position& b, const Position& c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

bool are_apart(const Position& a, const Position& b, const Position& c, const Position& d) {
  for (const std::size_t axis : {0U, 1U}) {
    if (std::max(a[axis], b[axis]) < std::min(c[axis], d[axis]) ||
        std::max(c[axis], d[axis]) < std::min(a[axis], b[axis]))
      return true;
  }
  return turn_at(a, b, c) * turn_at(a, b, d) > 0 || turn_at(c, d, a) * turn_at(c, d, b) > 0;
}

}  // namespace

double signed_area(std::span<const Position> ring) {
  double twice = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) twice += turn_at(ring[0], ring[i - 1], ring[i]);
  return twice / 2;
}

double area_of(const Polygon& polygon) {
  double area = 0;
  for (const Path& ring : polygon)
    area += (&ring == polygon.data() ? 1 : -1) * std::abs(signed_area(ring));
  return area;
}

Path ring_within(Path ring, const Position& lowest, const Position& highest) {
  const auto cut = [&ring](std::size_t axis, double limit, double inward) {
    const auto is_kept = [&](const Position& p) { return (p.at(axis) - limit) * inward >= 0; };
    Path kept;
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Position& a = ring[i];
      const Position& b = ring[(i + 1) % ring.size()];
      if (is_kept(a)) kept.push_back(a);
      if (is_kept(a) == is_kept(b)) continue;
      const double share = (limit - a.at(axis)) / (b.at(axis) - a.at(axis));
      kept.push_back({std::lerp(a[0], b[0], share), std::lerp(a[1], b[1], share)});
      kept.back().at(axis) = limit;
    }
    ring = std::move(kept);
  };
  for (const std::size_t axis : {0U, 1U}) {
    cut(axis, lowest[axis], 1);
    cut(axis, highest[axis], -1);
  }
  return ring;
}

bool is_plainly_simple(std::span<const Position> ring) {
  constexpr std::size_t most_vertices = 130;
  if (ring.size() < 4 || ring.size() > most_vertices || ring.front() != ring.back()) return false;
  for (std::size_t i = 1; i < ring.size(); ++i) {
    for (std::size_t j = i + 2; j < ring.size() - (i == 1 ? 1 : 0); ++j) {
      if (!are_apart(ring[i - 1], ring[i], ring[j - 1], ring[j])) return false;
    }
  }
  return true;
}

}  // namespace rasterproc
