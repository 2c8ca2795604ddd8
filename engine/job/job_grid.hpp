// The grid that a job computes on.
#pragma once

#include <memory>

#include "io/read/input.hpp"

namespace rasterproc {

/// Whether the job asks for its inputs to be brought to one grid.
bool chooses_grid(const Job& job);

/// The grid that the request gives for those inputs, which are still on their own grids.
/// By default it covers that many `firsts` of the inputs.
Grid job_grid(const Job& job, const std::vector<const OpenedInput*>& inputs, std::size_t firsts,
              const Opener& opener);

/// The grid of a job that has no raster: the request's cells, round all the features.
Grid grid_round_features(const GridRequest& request, const std::vector<OpenedInput>& inputs);

}  // namespace rasterproc
