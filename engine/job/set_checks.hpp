#pragma once

#include "job/opened_job.hpp"

namespace rasterproc {

/// Throws if a set's files do not belong in one mosaic or stack, or lie on several lattices while
/// no option chooses the grid.
void check_sets(const OpenedJob& opened);

}  // namespace rasterproc
