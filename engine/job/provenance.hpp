#pragma once

#include "job/opened_job.hpp"

namespace rasterproc {

/// The metadata by which a file records what made it.
std::map<std::string, std::string> provenance(const OpenedJob& opened, std::size_t output);

}  // namespace rasterproc
