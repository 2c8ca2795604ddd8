#pragma once

#include <string>

#include "rasterproc/job.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc::cli {

/// Refuses, before the work is done, a report that would land on a file that is no report, or in a
/// folder that is not there.
void check_report_path(const std::string& path, const Job& job);

void write_report(const std::string& path, const Report& report);

}  // namespace rasterproc::cli
