#include "trace/strands.hpp"

#include "core/fail.hpp"

namespace rasterproc {

Strands::Id Strands::fresh() {
  if (used_ == none)
    fail(ErrorKind::budget,
         "the unfinished lines have over 4 billion vertices; take a part with `--window`");
  if (used_ % slab_vertices == 0)
    slabs_.push_back(static_cast<Vertex*>(memory_.take(slab_vertices * sizeof(Vertex))));
  return used_++;
}

}  // namespace rasterproc
