#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/bytes.hpp"
#include "core/fail.hpp"
#include "io/scratch/spilling_memory.hpp"

namespace rasterproc {

/// The lines that a scan of rows has begun and not finished, as linked `Piece`s. They grow at both
/// ends and are joined in constant time, and beyond an allowance they lie in temporary files.
template <typename Piece>
class Strands {
 public:
  using Id = std::uint32_t;
  static constexpr Id none = ~Id{0};

  struct Link : Piece {
    Id next;
    Id other_end;  ///< For a strand's first piece its last, and for its last its first.
  };

  Strands(std::uint64_t allowance_bytes, Location folder)
      : memory_(allowance_bytes, std::move(folder)) {}

  Link& operator[](Id id) { return slabs_[id / slab_links][id % slab_links]; }

  /// Makes a strand of one piece.
  Id add(const Piece& piece) {
    const Id id = free_ != none ? std::exchange(free_, (*this)[free_].next) : fresh();
    (*this)[id] = {piece, none, id};
    return id;
  }

  /// Joins the end of one strand to the start of another, and returns the first piece of both. If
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

  /// Visits a strand's pieces from its `first`, and frees them.
  void consume(Id first, const auto& visit) {
    for (Id id = first; id != none;) {
      Link& link = (*this)[id];
      visit(std::as_const(link));
      free_ = std::exchange(id, std::exchange(link.next, free_));
    }
  }

  /// Call it now and then, so that the files' pages do not pile up in memory.
  void release_pages() const { memory_.release_pages(); }

 private:
  static constexpr Id slab_links = 4 * mib / sizeof(Link);

  Id fresh() {
    if (used_ == none)
      fail(ErrorKind::budget,
           "the unfinished lines have over 4 billion vertices; take a part with `--window`");
    if (used_ % slab_links == 0)
      slabs_.push_back(static_cast<Link*>(memory_.take(slab_links * sizeof(Link))));
    return used_++;
  }

  SpillingMemory memory_;
  std::vector<Link*> slabs_;
  Id used_ = 0;
  Id free_ = none;
};

}  // namespace rasterproc
