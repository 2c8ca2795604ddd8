#pragma once

#include "io/publish/journal.hpp"
#include "plan/device_plan.hpp"

namespace rasterproc {

/// The metadata by which a file records what made it.
std::map<std::string, std::string> provenance(const Product& product);

/// All that a product's cells depend on. A job may be resumed only if none of it has changed.
Fingerprint fingerprint_of(const OpenedJob& task, const DevicePlan& blueprint, std::size_t product);

/// Those that are the same on any device.
Fingerprint fingerprint_of(const OpenedJob& task, const Product& product,
                           const DevicePlan::File& output);

}  // namespace rasterproc
