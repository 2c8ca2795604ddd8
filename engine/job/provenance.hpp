#pragma once

#include "io/journal.hpp"
#include "job/blueprint.hpp"

namespace rasterproc {

/// The metadata by which a file records what made it.
std::map<std::string, std::string> provenance(const Product& product);

/// For each product, all that its cells depend on. A job may be resumed only if none has changed.
std::vector<Facts> facts_of(const Task& task, const Blueprint& blueprint);

}  // namespace rasterproc
