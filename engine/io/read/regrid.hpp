// Changes how an opened input is read: on the job's grid, in smaller blocks, or through a cache.
#pragma once

#include "io/read/input.hpp"

namespace rasterproc {

/// How the input's grid differs from `grid`, for a message. Nothing if it is the same.
std::optional<std::string> grid_difference(const Grid& grid, const OpenedInput& input);

/// Makes the input's source read on `grid`. Cells that lie on its lattice are only moved, and
/// others are resampled. Heights are brought to the vertical datum and unit of its CRS.
void bring_to_grid(OpenedInput& input, const Grid& grid, Resampling method, const Opener& opener);

/// Splits the input's blocks to fit `most_bytes` if it can, at the cost of repeated decoding.
void limit_blocks(OpenedInput& input, std::uint64_t most_bytes, const Opener& opener);

/// Has a file's decoded blocks outlast the sweep that reads them, for as long as `cache` has room.
void keep_blocks(OpenedInput& input, PartCache& cache);

}  // namespace rasterproc
