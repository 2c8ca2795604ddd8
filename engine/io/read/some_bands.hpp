#pragma once

#include "io/read/input.hpp"

namespace rasterproc {

/// The input with only those of its bands, which are read without the others. It shares the open
/// file. The input's source must have a band_reader().
OpenedInput with_only_bands(const OpenedInput& input, std::vector<std::size_t> bands);

}  // namespace rasterproc
