#pragma once

#include <string>

#include "rasterproc/report.hpp"

namespace rasterproc::cli {

/// What --explain prints: the plan, the bill, and where each number comes from.
std::string explanation(const Plan& plan);

}  // namespace rasterproc::cli
