// Two small algorithms on an array in which each entry links to another.
#pragma once

#include <utility>

namespace rasterproc::operations {

/// The root of an entry's set, in a union-find forest whose roots link to themselves. It halves
/// the path on the way, so `parent_of` returns a reference.
template <typename Index>
Index root_of(Index entry, const auto& parent_of) {
  while (parent_of(entry) != entry) entry = parent_of(entry) = parent_of(parent_of(entry));
  return entry;
}

/// Links each entry of a chain to the last, which links to itself. A circle is cut at one of its
/// entries, which is first given to `on_circle`. `on_step` is called at each step.
template <typename Index>
void skip_to_ends(Index* next, Index count, const auto& on_step, const auto& on_circle) {
  for (Index start = 0; start < count; ++start, on_step()) {
    // The entries on the way are marked by their sign.
    Index end = start;
    for (; next[end] != end && next[end] >= 0; on_step())
      end = std::exchange(next[end], ~next[end]);
    if (next[end] < 0) on_circle(end);
    for (Index entry = start; next[entry] < 0; on_step()) entry = ~std::exchange(next[entry], end);
  }
}

}  // namespace rasterproc::operations
