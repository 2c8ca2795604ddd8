#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "io/scratch/spilling_memory.hpp"
#include "raster/grid.hpp"

namespace rasterproc {

/// The lines that a scan of rows has begun and not finished, as linked vertices. They grow at both
/// ends and are joined in constant time, and beyond an allowance they lie in temporary files.
class Strands {
 public:
  using Id = std::uint32_t;
  static constexpr Id none = ~Id{0};

  struct Vertex {
    Position place;
    Id next;
    Id other_end;  ///< For a strand's first vertex its last, and for its last its first.
    unsigned marks;
  };

  Strands(std::uint64_t allowance_bytes, Location folder)
      : memory_(allowance_bytes, std::move(folder)) {}

  Vertex& operator[](Id id) { return slabs_[id / slab_vertices][id % slab_vertices]; }

  /// Makes a strand of one vertex.
  Id add(const Position& place, unsigned marks = 0) {
    const Id id = free_ != none ? std::exchange(free_, (*this)[free_].next) : fresh();
    (*this)[id] = {place, none, id, marks};
    return id;
  }

  /// Joins the end of one strand to the start of another, and returns the first vertex of both. If
  /// they are the same strand it stays as it is, and is then a ring.
  Id join(Id last, Id first) {
    const Id start = (*this)[last].other_end;
    if (start == first) return start;
    const Id end = (*this)[first].other_end;
    (*this)[last].next = first;
    (*this)[start].other_end = end;
    (*this)[end].other_end = start;
    return start;
  }

  /// Visits a strand's vertices from its `first`, and frees them.
  void consume(Id first, const auto& visit) {
    for (Id id = first; id != none;) {
      Vertex& vertex = (*this)[id];
      visit(std::as_const(vertex));
      free_ = std::exchange(id, std::exchange(vertex.next, free_));
    }
  }

  /// Call it now and then, so that the files' pages do not pile up in memory.
  void release_pages() const { memory_.release_pages(); }

 private:
  static constexpr Id slab_vertices = 1 << 17;

  Id fresh();

  SpillingMemory memory_;
  std::vector<Vertex*> slabs_;
  Id used_ = 0;
  Id free_ = none;
};

}  // namespace rasterproc
