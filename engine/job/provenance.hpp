#pragma once

#include "io/journal.hpp"
#include "job/blueprint.hpp"

namespace rasterproc {

/// The metadata by which a file records what made it.
std::map<std::string, std::string> provenance(const Product& product);

/// All that a product's cells depend on. A job may be resumed only if none of it has changed.
Facts facts_of(const Task& task, const Blueprint& blueprint, std::size_t product);

/// Those that are the same on any device.
Facts facts_of(const Task& task, const Product& product, const Blueprint::File& output);

}  // namespace rasterproc
