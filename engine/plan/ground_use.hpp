// What a job asks of the ground, as far as that can be told before its inputs are open.
#pragma once

#include <set>

#include "plan/wiring.hpp"

namespace rasterproc {

/// Whether a kernel of the job may need the sizes or the directions of cells.
bool may_use_ground(const Wiring& wiring);

/// Whether one may need to know where on the globe they lie.
bool may_ask_for_place(const Wiring& wiring);

/// The readings whose values a kernel takes for heights, and sets against the size of a cell.
std::set<std::size_t> readings_of_heights(const Wiring& wiring);

}  // namespace rasterproc
