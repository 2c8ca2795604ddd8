#pragma once

#include <algorithm>
#include <cstdint>

#include "rasterproc/geometry.hpp"

namespace rasterproc {

// divide_up, round_up and round_down need a count of at least 0 and a step of at least 1.
constexpr std::int64_t divide_up(std::int64_t count, std::int64_t step) {
  return (count + step - 1) / step;
}
constexpr std::int64_t round_up(std::int64_t count, std::int64_t step) {
  return divide_up(count, step) * step;
}
constexpr std::int64_t round_down(std::int64_t count, std::int64_t step) {
  return count / step * step;
}

/// The remainder that is never negative.
constexpr std::int64_t modulo(std::int64_t value, std::int64_t period) {
  return (value % period + period) % period;
}

constexpr Halo operator+(Halo a, Halo b) { return {a.x + b.x, a.y + b.y}; }
constexpr Halo operator-(Halo a, Halo b) { return {a.x - b.x, a.y - b.y}; }
constexpr Halo larger(Halo a, Halo b) { return {std::max(a.x, b.x), std::max(a.y, b.y)}; }

constexpr Rect whole(Size size) { return {0, 0, size.width, size.height}; }

constexpr Rect grown(const Rect& rect, Halo halo) {
  return {rect.x - halo.x, rect.y - halo.y, rect.width + 2 * halo.x, rect.height + 2 * halo.y};
}

constexpr Rect moved(const Rect& rect, std::int64_t dx, std::int64_t dy) {
  return {rect.x + dx, rect.y + dy, rect.width, rect.height};
}

constexpr bool holds(const Rect& rect, Point cell) {
  return cell.x >= rect.x && cell.x < rect.x + rect.width && cell.y >= rect.y &&
         cell.y < rect.y + rect.height;
}

/// The least rectangle that holds both.
constexpr Rect enclosing(const Rect& a, const Rect& b) {
  const std::int64_t x = std::min(a.x, b.x);
  const std::int64_t y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x,
          std::max(a.y + a.height, b.y + b.height) - y};
}

inline Rect intersection(const Rect& a, const Rect& b) {
  const std::int64_t x = std::max(a.x, b.x);
  const std::int64_t y = std::max(a.y, b.y);
  const Rect both{x, y, std::min(a.right(), b.right()) - x, std::min(a.bottom(), b.bottom()) - y};
  return both.empty() ? Rect{} : both;
}

}  // namespace rasterproc
